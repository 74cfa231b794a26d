# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner and the cases
# The wide cases: orderonce alone, on SQLite, with each input at a usual size and at ten times that.
#
# bench/wide/NAME.sh calls `compare` for each of its rows. The function that it names is given a size, and runs once:
# it opens the server `sqlite` or `gateway`, leaves JSON in $result, checks what was stored, and closes the server.
# $result has `done`, `per_second` and `failed`, and may have `seconds`, `cpu_us`, `orders_per_second` and `worst_ms`.
source "$root/bench/lib/fill.sh"
source "$root/bench/lib/proxying.sh"

run_case() {
  local scenario=$1 connections=128 started=$SECONDS
  need_orderonce
  need_packages sqlite3
  load_file wide "$scenario"
  say "$scenario took $((SECONDS - started)) s"
}

# compare TITLE WHAT_IS_COUNTED USUAL_SIZE UNIT_OF_SIZE FUNCTION [ARGUMENT...]: the size is its last argument.
compare() {
  local size result failed sizes=()
  for size in "$3" $(($3 * 10)); do
    "${@:5}" "$size"
    say "$1, $size $4: $result"
    failed=$(field failed)
    ((failed == 0)) || complain "$failed requests failed"
    sizes+=("$(jq --argjson size "$size" '{$size} + .' <<<"$result")")
  done
  jq --slurp --arg title "$1" --arg counted "$2" --arg unit "$4" '{$title, $counted, $unit, sizes: .}' \
    <<<"${sizes[*]}" >>"$work/wide-rows"
}

field() { jq ".$1" <<<"$result"; }

# expect WHAT FOUND LEAST [MOST]
expect() { (($2 > 0 && $2 >= $3 && $2 <= ${4:-$3})) || complain "$1: $2, and not $3${4:+ to $4}"; }

# expect_counted WHAT FOUND: a load ends with up to one request a connection in flight, stored but not counted.
expect_counted() { expect "$1" "$2" "$(field 'done')" $(($(field 'done') + connections)); }

cpu_ns() { cat "/proc/${pid_of[$1]}"/task/*/schedstat | awk '{ sum += $1 } END { printf "%.0f\n", sum }'; }

# on_server NAME LOAD...: sets $result to what the load prints, with the server's CPU time for each thing done.
on_server() {
  local before
  before=$(cpu_ns "$1")
  result=$("${@:2}")
  result=$(jq --compact-output --argjson ns $(($(cpu_ns "$1") - before)) \
    '.cpu_us = ($ns / 1000 / ([.done, 1] | max))' <<<"$result")
}

# buyers_command SECONDS [OPTION...]: sets $buyers to the command of a load. See buyers.lua for the options.
buyers_command() {
  buyers=(wrk -t1 "-c$connections" "-d$1s" --timeout 10s -s "$root/bench/loads/buyers.lua"
    "http://127.0.0.1:${port_of[sqlite]}" -- "api_key=$(secret api_key)" "${@:2}")
}

last_line_of() { "$@" | tail -n 1; }

# sell [OPTION...]
sell() {
  buyers_command "$case_seconds" "$@"
  on_server sqlite last_line_of "${buyers[@]}"
}

# while_selling COUNT COMMAND...: times a command that does COUNT things, while new buyers order at full speed.
while_selling() {
  local started ended
  buyers_command 600
  rm -f "$work/buyers.log"
  spawn buyers "${buyers[@]}"
  started=$(now_us)
  "${@:2}" >"$work/output" 2>&1 || complain "$2 failed: $(tail -c 500 "$work/output")"
  ended=$(now_us)
  stop_server buyers INT
  result=$(tail -n 1 "$work/buyers.log" | jq --compact-output --argjson count "$1" --argjson us $((ended - started)) \
    '{done: $count, per_second: ($count / $us * 1e6), seconds: ($us / 1e6), orders: .done,
      orders_per_second: .per_second, worst_ms, failed}')
}

# await CHECK...: for five minutes at most.
await() {
  local deadline=$((SECONDS + 300))
  until "$@"; do
    ((SECONDS < deadline)) || return 1
    sleep 0.1
  done
}

# open_copy FOLDER [TOML_LINE...]: a shop on a copy of that data, so that no case sees what another has added.
open_copy() {
  cp --recursive "$1" "$work/sqlite"
  sync "$work/sqlite/orderonce.db"
  start_orderonce sqlite serve "${@:2}"
}

# open_stocked ORDERS: a shop with that many orders behind it. Each size is filled once.
open_stocked() {
  [[ -d $work/stocked-$1 ]] || fill_shop "stocked-$1" "$1" settled "$usual_span"
  open_copy "$work/stocked-$1"
}

# Auditing a million orders after each case would take most of the run. The audit case does it once.
close_stocked() {
  if (($1 < 1000000)); then close_shop sqlite; else drop_server sqlite; fi
}

# put_product SKU MEMBERS
put_product() {
  admin sqlite "/products/$1" --request PUT --json "{\"name\": \"Sample\", \"price\": 100, $2}" >/dev/null
}

# make_key_pair NAME: $work/NAME.key and $work/NAME.pub.
make_key_pair() {
  openssl genpkey -quiet -algorithm RSA -out "$work/$1.key"
  openssl pkey -in "$work/$1.key" -pubout -out "$work/$1.pub"
}
