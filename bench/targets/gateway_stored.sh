# shellcheck shell=bash disable=SC2154 # variables are shared with the runner
# `orderonce gateway` on SQLite, with default settings and $stored_count records behind it.
source "$root/bench/lib/fill.sh"

gateway_stored_open() {
  open_gateway gateway_stored
  http "http://127.0.0.1:${port_of[gateway_stored]}/orders" --json '{}' --header 'Authorization: Bearer model' \
    --header 'Idempotency-Key: model' >/dev/null
  stop_server gateway_stored
  fill_gateway gateway_stored "$stored_count"
  time_start gateway_stored open_gateway gateway_stored
}

gateway_stored_keys() { echo $(($(answered_in gateway_stored) - stored_count)); }

gateway_stored_close() { close_shop gateway_stored; }
