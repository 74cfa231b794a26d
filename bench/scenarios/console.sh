# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# Orders at full speed into a shop with a million, first alone and then while a console asks for each view and search
# in turn, twenty a second. The table has the second rate. It fails if an answer was late, or lacked what it should hold.
source "$root/bench/lib/checkout.sh"

title='Orders beside the console, a million stored'
targets=(sqlite_million)
most_view_ms=200

console_url() { echo "http://127.0.0.1:${port_of[$1-admin]}"; }

# figures_since DAYS: the path for a bar a day.
figures_since() { echo "/figures?from=$(date --utc --date="-$(($1 - 1)) days" +%FT00:00:00Z)&step=1d&steps=$1"; }

# Each row of the store is counted twice, and the second count is the last to end.
past_is_counted() {
  (($(admin "$1" "$(figures_since 8)" | jq '.orders | add') >= million)) &&
    [[ $(query "$1" "SELECT COUNT(*) FROM figures WHERE late = '' AND id < (SELECT MAX(id) FROM payments)") == 0 ]]
}

# Prints a line for each request of the console's views: its name, a text that its answer must hold, its path, and
# for a search the text.
list_views() {
  local age order_no key transaction buyer status list
  for age in oldest:1 middle:$((million / 2 + 1)) newest:$((million - 2)); do
    IFS=$'\t' read -r order_no key buyer transaction _ < <(query "$1" "SELECT order_no || char(9) || request_key ||
      char(9) || payment_key FROM orders WHERE id = (SELECT id FROM orders ORDER BY id LIMIT 1 OFFSET ${age#*:})")
    age=${age%:*}
    echo "order-$age $order_no /v1/orders/$order_no"
    echo "timeline-$age \"timestamp\" /admin/v1/orders/$order_no/timeline"
    echo "list-from-$age \"order_no\" /v1/orders?limit=20&cursor=${order_no:0:13}"
    printf "search-%s-$age $order_no /admin/v1/orders/search %s\n" \
      number "$order_no" key "$key" transaction "$transaction" buyer "$buyer"
  done
  echo 'search-regular-buyer "has_more":true /admin/v1/orders/search regular'
  echo 'search-nothing "data":[] /admin/v1/orders/search NO-SUCH-CARD-KEY'
  echo 'orders-of-regular-buyer "order_no" /v1/orders?limit=20&user_id=regular'
  for status in '' pending completed cancelled refunded; do
    echo "orders-${status:-all} \"data\" /v1/orders?limit=20&status=$status"
  done
  for list in products coupons key-batches cases alerts interceptions blocked-buyers providers receivers events actions; do
    echo "$list \"data\" /admin/v1/$list?limit=20"
  done
  echo "figures-90-days \"revenue\" /admin/v1$(figures_since 90)"
  echo 'ledger "balance":9000000 /admin/v1/providers/busy/ledger?limit=20'
  echo 'status "database" /admin/v1/status'
}

# Logs in, and leaves in $work/views.curl what asks for all views once.
prepare_views() {
  local name path text token
  await_ready "$1" past_is_counted "$1"
  list_views "$1" >"$work/views"
  token=$(http "$(console_url "$1")/admin/v1/login" --cookie-jar "$work/cookies" \
    --json "{\"admin_key\": \"$(secret admin_key)\"}" | jq --raw-output .token)
  mkdir -p "$work/answers"
  while read -r name _ path text; do
    printf '%s\n' next "url $(console_url "$1")$path" "output \"$work/answers/$name\"" "cookie \"$work/cookies\"" \
      "header \"X-Console-Token: $token\"" "write-out \"$name %{time_total} %{http_code}\\n\"" 'noproxy *' 'max-time 30'
    [[ -z $text ]] || echo "json {\"text\":\"$text\"}"
  done <"$work/views" | tail -n +2 >"$work/views.curl"
}

measure() {
  local alone load
  [[ -f $work/views.curl ]] || prepare_views "$1"
  alone=$(checkout_load "$1" "$seconds" "$connections" "$skus" 1)
  checkout_load "$1" "$seconds" "$connections" "$skus" 1 >"$work/beside" &
  load=$!
  while is_running "$load"; do curl --silent --rate 20/s --config "$work/views.curl"; done >>"$work/view-times"
  wait "$load"
  jq --compact-output --argjson alone "$alone" '{done: (.orders + $alone.orders), per_second: .orders_per_s,
    alone_per_second: $alone.orders_per_s, failed: (.failed + $alone.failed), p50_ms, p99_ms,
    alone_p99_ms: $alone.p99_ms}' "$work/beside"
}

verify() {
  local name wanted stored late
  stored=$("$1_orders")
  (($2 > 0 && stored >= $2 && stored <= $2 + 2 * runs * connections)) ||
    complain "wrk counted $2 orders, and $1 stored $stored"
  while read -r name wanted _; do
    grep --quiet --fixed-strings "$wanted" "$work/answers/$name" || complain "the answer to $name lacks $wanted"
  done <"$work/views"
  late=$(awk -v most="$most_view_ms" '$2 * 1000 > most || $3 != 200 { print $1 }' "$work/view-times" | sort -u | xargs)
  [[ -z $late ]] || complain "these failed, or took more than $most_view_ms ms: $late"
  say "The slowest of $(wc -l <"$work/view-times") answers to the console: $(sort -k2,2nr "$work/view-times" |
    awk '!seen[$1]++ && ++shown <= 5 { printf "%s%s %.0f ms", (shown > 1 ? ", " : ""), $1, $2 * 1000 }')"
  say "$(jq --slurp --raw-output 'def mean(f): map(f) | add / length | round;
    "Orders a second: \(mean(.alone_per_second)) alone, \(mean(.per_second)) beside it"' "$work/$scenario-$1.runs")"
}
