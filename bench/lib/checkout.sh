# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner and the scenario
# What the order scenarios share. Each may then change `skus`, `submits` and `connections`.
# Their targets also define NAME_orders, which prints the number of stored orders.
targets=(classic sqlite mysql)
skus=100 submits=1 connections=128

# checkout_load TARGET SECONDS CONNECTIONS SKUS SUBMITS
checkout_load() {
  [[ -f $work/secrets.toml ]] || write_secrets "$work/secrets.toml"
  wrk -t1 "-c$3" "-d$2s" --timeout 10s -s "$root/bench/loads/checkout.lua" "http://127.0.0.1:${port_of[$1]}" \
    -- "$(secret api_key)" "$4" "$5" | tail -n 1
}

measure() {
  checkout_load "$1" "$seconds" "$connections" "$skus" "$submits" |
    jq --compact-output '{done: .orders, per_second: .orders_per_s, repeats_per_second: .repeats_per_s,
      failed, p50_ms, p99_ms}'
}

# Each run ends with up to one request a connection in flight, which is stored but not counted.
verify() {
  local stored
  stored=$("$1_orders")
  (($2 > 0 && stored >= $2 && stored <= $2 + runs * connections)) ||
    complain "wrk counted $2 orders, and $1 stored $stored"
}
