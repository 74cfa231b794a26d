# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# Orders at full speed, while each one's event goes to a webhook: nginx, answering 204. The rate is that of events
# delivered, until the last one is; the latencies are the orders'. It fails if the events did not keep up.
source "$root/bench/lib/checkout.sh"
source "$root/bench/lib/webhook.sh"

title='Orders with events to a webhook'
targets=(sqlite mysql)
most_lag_ms=1000

need_webhook
use_settings "ORDERONCE_EVENTS_WEBHOOK_0_URL=http://127.0.0.1:${port_of[webhook]}/hook" \
  "ORDERONCE_EVENTS_WEBHOOK_0_SECRET=$hook_secret"

measure() {
  local before result ended_at deadline=$((SECONDS + seconds * 20))
  before=$(webhook_calls)
  result=$(checkout_load "$1" "$seconds" "$connections" "$skus" 1)
  ended_at=$(date +%s%3N)
  while (($(unsent "$1") > 0 && SECONDS < deadline)); do sleep 0.02; done
  jq --compact-output --argjson lag_ms $(($(date +%s%3N) - ended_at)) --argjson calls $(($(webhook_calls) - before - 1)) \
    '{done: .orders, per_second: (.orders / (.orders / .orders_per_s + $lag_ms / 1000) | round), orders_per_s, $lag_ms,
      $calls, failed, p50_ms, p99_ms}' <<<"$result"
}

verify() {
  local stored calls lag_ms
  stored=$("$1_orders")
  calls=$(jq --slurp 'map(.calls) | add' "$work/$scenario-$1.runs")
  lag_ms=$(jq --slurp 'map(.lag_ms) | max' "$work/$scenario-$1.runs")
  (($2 > 0 && stored >= $2 && calls == stored)) ||
    complain "wrk counted $2 orders, $1 stored $stored, and the webhook was called $calls times"
  ((lag_ms <= most_lag_ms)) || complain "the events of $1 ended $lag_ms ms after its orders"
  drop_settings
}
