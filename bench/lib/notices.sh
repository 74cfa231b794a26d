# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner and the scenario
# What the notice scenarios share. Each run imports keys and places its orders first, outside the timing, and ends
# when all their notices are answered. A scenario sets `copies`, and `orders_a_second` to size a run.
source "$root/bench/lib/paying.sh"

targets=(sqlite mysql)
use_settings "ORDERONCE_PAYMENTS_SIGNED_SECRET=$hook_secret"

measure() {
  local orders=$((seconds * orders_a_second))
  place_key_orders "$1" "$orders"
  notice_load "$1" signed "$hook_key" "$copies"
}

verify() {
  local payments delivered
  payments=$(count_in "$1" payments "result = 'applied'")
  delivered=$(count_in "$1" orders "status = 'completed'")
  (($2 == runs * seconds * orders_a_second && payments == $2 && delivered == $2)) ||
    complain "wrk counted $2 first notices, and $1 stored $payments payments and $delivered deliveries"
  drop_settings
}
