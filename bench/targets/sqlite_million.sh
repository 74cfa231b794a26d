# shellcheck shell=bash disable=SC2154 # variables are shared with the runner
# orderonce on SQLite with a million orders, all so recent that each of their events is still kept.
source "$root/bench/lib/fill.sh"

million=1000000

sqlite_million_open() {
  need_packages sqlite3
  fill_shop sqlite_million "$million" settled $((6 * 86400))
  # The overview's figures are to be counted by the server itself.
  query sqlite_million "DELETE FROM facts WHERE name LIKE '%count figures'; DELETE FROM figures"
  start_orderonce sqlite_million serve
}

# The stored ones are all settled.
sqlite_million_orders() { count_in sqlite_million orders "status = 'pending'"; }

sqlite_million_close() { close_shop sqlite_million; }
