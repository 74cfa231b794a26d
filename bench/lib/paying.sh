# shellcheck shell=bash disable=SC2154 # variables are shared with the runner
# Card keys, orders for them, and the notices that pay those.
source "$root/bench/lib/settings.sh"

key_products=10

# post_keys TARGET SKU: the keys on standard input.
post_keys() { admin "$1" "/products/$2/keys" --header 'Content-Type: text/plain' --data-binary @- --max-time 300; }

# import_keys TARGET COUNT
import_keys() {
  local product
  for ((product = 0; product < key_products; product++)); do
    admin "$1" "/products/keys$product" --request PUT --json '{"name": "Sample", "kind": "keys", "price": 100}'
    seq --format "KEY-$SRANDOM-$product-%010.0f" $(($2 / key_products)) | post_keys "$1" "keys$product"
  done >/dev/null
}

# notice_load TARGET ARGUMENT...
notice_load() {
  wrk -t1 -c128 "-d$((seconds * 20))s" --timeout 10s -s "$root/bench/loads/notices.lua" \
    "http://127.0.0.1:${port_of[$1]}" -- "$work/unpaid" "${@:2}" | tail -n 1
}

# place_key_orders TARGET COUNT: for notice_load to pay.
place_key_orders() {
  import_keys "$1" "$2"
  notice_load "$1" order "$(secret api_key)" "$2" "$key_products" >/dev/null
}
