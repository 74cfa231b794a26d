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
declare -A start_seconds_of=()
export LUA_PATH="$root/bench/loads/?.lua"

# complain MESSAGE: the benchmark goes on, and fails at its end.
complain() { complaints+=("$scenario: $1"); }

# names_in FOLDER
names_in() { basename --suffix=.sh "$root/bench/$1"/*.sh | sort; }

# is_in FOLDER NAME
is_in() { [[ -f $root/bench/$1/$2.sh ]]; }

now_us() { echo "${EPOCHREALTIME/[.,]/}"; }

# run_jq ARGUMENT...: with the modules of bench/lib.
run_jq() { jq --raw-output -L "$root/bench/lib" "$@"; }

grouped() { run_jq --null-input "include \"markdown\"; $1 | figure"; }

# time_start TARGET COMMAND...: for a command that returns when the target is ready.
time_start() {
  local started
  started=$(now_us)
  "${@:2}"
  start_seconds_of[$1]=$(($(now_us) - started))e-6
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
    --arg target "$target" --arg baseline "${targets[0]}" --argjson peak_kb "$peak_kb" --arg scenario "$scenario" \
    --argjson start_seconds "${start_seconds_of[$target]:-null}" "$work/$scenario-$target.runs")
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

# Prints the tables, keeps the scenarios' rows for the chart, and fails if there were complaints.
print_report() {
  local machine
  machine="on $(nproc) cores:$(grep -m1 '^model name' /proc/cpuinfo | cut -d: -f2)"
  [[ -f $work/rows || -f $work/wide-rows ]] || die "none of those scenarios has such a target"
  if [[ -f $work/rows ]]; then
    printf '\n%s\n\n' "Medians of $runs runs of $seconds s, $machine"
    run_jq --slurp --from-file "$root/bench/lib/table.jq" "$work/rows"
    install -D -m 644 "$work/rows" "$results_file"
  fi
  if [[ -f $work/wide-rows ]]; then
    printf '\n%s\n\n' "A usual size → ten times that, in single runs with loads of $case_seconds s, $machine"
    run_jq --slurp --from-file "$root/bench/lib/wide.jq" "$work/wide-rows"
  fi
  ((${#complaints[@]} == 0)) || die "$(printf '\n  %s' "${complaints[@]}")"
}
