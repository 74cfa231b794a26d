# shellcheck shell=bash disable=SC2154 # options come from scripts/bench, and the rest from the scenario
# Runs scenarios against targets. Adding either is adding a file.
#
# bench/targets/NAME.sh defines, for a server whose pid is pid_of[NAME] and whose port is port_of[NAME]:
#   NAME_open    leaves it ready, with no data from an earlier scenario
#   NAME_close   makes its last checks, and stops whatever should not run beside the next scenario
#
# bench/scenarios/NAME.sh sets `title` and `targets` (the first is the baseline of the ratios), and defines:
#   measure TARGET        one run; prints JSON with done, per_second, failed, p50_ms and p99_ms, and
#                         optionally repeats_per_second
#   verify TARGET DONE    calls `complain` unless the target really did the work that its runs counted

complaints=()

# complain MESSAGE: the benchmark goes on, and fails at its end.
complain() { complaints+=("$scenario: $1"); }

# names_in FOLDER
names_in() { basename --suffix=.sh "$root/bench/$1"/*.sh | sort; }

check_name() {
  [[ -f $root/bench/$1/$2.sh ]] || die "$2 is not one of the $1: $(names_in "$1" | xargs)"
}

# load_file FOLDER NAME
load_file() {
  # shellcheck source=/dev/null
  source "$root/bench/$1/$2.sh"
}

# One MariaDB and one Redis serve every target that needs them.
need_databases() {
  [[ -v pid_of[mariadb] ]] || start_mariadb --innodb-buffer-pool-size=1G --innodb-log-file-size=512M
  [[ -v pid_of[redis] ]] || start_redis
}

# record TARGET: sums up its runs as a row of the report, and checks them.
record() {
  local target=$1 peak_kb row failed
  is_running "${pid_of[$target]}" || die "$target died: $(tail -n 30 "$work/$target.log")"
  peak_kb=$(awk '$1 == "VmHWM:" { print $2 }' "/proc/${pid_of[$target]}/status")
  row=$(jq --slurp --compact-output --from-file "$root/bench/lib/summary.jq" --arg title "$title" \
    --arg target "$target" --arg baseline "${targets[0]}" --argjson peak_kb "$peak_kb" "$work/$scenario-$target.runs")
  echo "$row" >>"$work/rows"
  failed=$(jq .failed <<<"$row")
  ((failed == 0)) || complain "$failed requests to $target failed"
  verify "$target" "$(jq .done <<<"$row")"
}

run_scenario() {
  local scenario=$1 target run result chosen=()
  load_file scenarios "$scenario"
  for target in "${targets[@]}"; do
    if ((${#only_targets[@]} == 0)) || contains "$target" "${only_targets[@]}"; then chosen+=("$target"); fi
  done
  for target in "${chosen[@]}"; do
    load_file targets "$target"
    "${target}_open"
  done
  # In turn, so that a slow spell of the machine falls on every target alike.
  for ((run = 1; run <= runs; run++)); do
    for target in "${chosen[@]}"; do
      result=$(measure "$target")
      say "$scenario, run $run, $target (pid ${pid_of[$target]}): $result"
      echo "$result" >>"$work/$scenario-$target.runs"
    done
  done
  for target in "${chosen[@]}"; do
    record "$target"
    "${target}_close"
  done
}

# Prints the table, and fails if there were complaints.
print_report() {
  [[ -f $work/rows ]] || die "none of those scenarios has such a target"
  echo
  echo "Medians of $runs runs of $seconds s, on $(nproc) cores:$(grep -m1 '^model name' /proc/cpuinfo | cut -d: -f2)"
  echo
  jq --slurp --raw-output --from-file "$root/bench/lib/table.jq" "$work/rows"
  ((${#complaints[@]} == 0)) || die "$(printf '\n  %s' "${complaints[@]}")"
}
