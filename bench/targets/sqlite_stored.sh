# shellcheck shell=bash disable=SC2154 # variables are shared with the runner
# orderonce on SQLite, with default settings and $stored_count orders behind it.
source "$root/bench/lib/fill.sh"

sqlite_stored_open() {
  need_packages sqlite3
  fill_shop sqlite_stored "$stored_count" settled "$usual_span"
  time_start sqlite_stored start_orderonce sqlite_stored serve
}

# The stored ones are all settled.
sqlite_stored_orders() { count_in sqlite_stored orders "status = 'pending'"; }

sqlite_stored_close() { close_shop sqlite_stored; }
