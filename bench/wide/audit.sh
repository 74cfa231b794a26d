# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# `orderonce audit` beside a server that sells.

audit_stocked() {
  open_stocked "$1"
  while_selling "$1" "$ORDERONCE" audit --config "$work/sqlite.toml"
  drop_server sqlite
}

compare audit orders 100000 'stored orders' audit_stocked
