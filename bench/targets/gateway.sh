# shellcheck shell=bash disable=SC2154 # variables are shared with the runner
# `orderonce gateway` on SQLite, with default settings.
source "$root/bench/lib/shop.sh"

gateway_open() {
  need_backend
  need_orderonce
  need_packages sqlite3
  start_orderonce gateway gateway '[gateway]' "upstream = \"http://127.0.0.1:${port_of[backend]}\"" \
    'caller = "header:Authorization"'
}

gateway_keys() {
  sqlite3 -init /dev/null -cmd '.timeout 10000' "$work/gateway/orderonce.db" \
    "SELECT COUNT(*) FROM gateway_requests WHERE state = 'answered' AND status = 201"
}

gateway_close() { close_shop gateway; }
