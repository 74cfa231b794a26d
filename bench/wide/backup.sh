# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# `orderonce backup` beside a server that sells.

back_up() {
  open_stocked "$1"
  while_selling "$1" "$ORDERONCE" backup "$work/backup" --config "$work/sqlite.toml"
  drop_server sqlite
  "$ORDERONCE" restore "$work/backup" --check --config "$work/sqlite.toml" >"$work/output" 2>&1 ||
    complain "the backup is not whole: $(tail -c 500 "$work/output")"
  rm "$work/backup"
}

compare backup orders 100000 'stored orders' back_up
