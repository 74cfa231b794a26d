# shellcheck shell=bash disable=SC2154 # variables are shared with the runner
# `orderonce gateway` on SQLite, with default settings.
source "$root/bench/lib/shop.sh"

gateway_open() { open_gateway gateway; }

gateway_keys() { answered_in gateway; }

gateway_close() { close_shop gateway; }
