# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner and the scenario
# What the notice scenarios share. Each run imports keys and places its orders first, outside the timing, and ends
# when all their notices are answered. A scenario sets `copies`, and `orders_a_second` to size a run.
source "$root/bench/lib/settings.sh"

use_settings "ORDERONCE_PAYMENTS_SIGNED_SECRET=$hook_secret"
key_products=10

# import_keys TARGET COUNT
import_keys() {
  local product
  for ((product = 0; product < key_products; product++)); do
    admin "$1" "/products/keys$product" --request PUT --json '{"name": "Sample", "kind": "keys", "price": 100}'
    seq --format "KEY-$SRANDOM-$product-%010.0f" $(($2 / key_products)) |
      admin "$1" "/products/keys$product/keys" --header 'Content-Type: text/plain' --data-binary @-
  done >/dev/null
}

# notice_load TARGET ARGUMENT...
notice_load() {
  wrk -t1 -c128 "-d$((seconds * 20))s" --timeout 10s -s "$root/bench/loads/notices.lua" \
    "http://127.0.0.1:${port_of[$1]}" -- "$work/unpaid" "${@:2}" | tail -n 1
}

measure() {
  local orders=$((seconds * orders_a_second))
  import_keys "$1" "$orders"
  notice_load "$1" order "$(secret api_key)" "$orders" "$key_products" >/dev/null
  notice_load "$1" pay "$hook_key" "$copies"
}

verify() {
  local payments delivered
  payments=$(count_in "$1" payments "result = 'applied'")
  delivered=$(count_in "$1" orders "status = 'completed'")
  (($2 == runs * seconds * orders_a_second && payments == $2 && delivered == $2)) ||
    complain "wrk counted $2 first notices, and $1 stored $payments payments and $delivered deliveries"
  drop_settings
}
