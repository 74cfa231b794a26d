# shellcheck shell=bash disable=SC2154 # variables are shared with the runner
# orderonce on SQLite with a million orders, all so recent that each of their events is still kept.
source "$root/bench/lib/fill.sh"

million=1000000

sqlite_million_open() {
  need_packages sqlite3
  fill_shop sqlite_million "$million" settled $((6 * 86400))
  # The overview's figures are to be counted by the server itself.
  query sqlite_million "DELETE FROM facts WHERE name LIKE '%count figures'; DELETE FROM figures"
  # One provider has a tenth of all orders, since a balance is summed for each page of a ledger.
  query sqlite_million "INSERT INTO ledger SELECT id, id, 1, order_no, 'busy', 100, 10, 90 FROM orders
    WHERE status = 'cancelled'"
  start_orderonce sqlite_million serve
}

# The stored ones are all settled.
sqlite_million_orders() { count_in sqlite_million orders "status = 'pending'"; }

sqlite_million_close() {
  # No order earned those entries, as the audit would find.
  query sqlite_million 'DELETE FROM ledger'
  close_shop sqlite_million
}
