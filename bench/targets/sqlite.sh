# shellcheck shell=bash disable=SC2154 # variables are shared with the runner
# orderonce on SQLite, with default settings.
source "$root/bench/lib/shop.sh"

sqlite_open() {
  need_packages sqlite3
  open_shop sqlite
}

sqlite_orders() { query sqlite 'SELECT COUNT(*) FROM orders'; }

sqlite_close() { close_shop sqlite; }
