# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# A server starts with all of its orders overdue, as after an outage, and sells while it expires them.

has_none_overdue() {
  (($(query sqlite "SELECT EXISTS (SELECT 1 FROM orders WHERE due_at < ${EPOCHSECONDS}000)") == 0))
}

expire() {
  fill_shop sqlite "$1" unpaid 3600
  start_orderonce sqlite serve
  while_selling "$1" await has_none_overdue
  expect 'expired orders' "$(count_in sqlite orders "status = 'expired'")" "$1"
  expect 'units held' "$(query sqlite "SELECT SUM(supplied - stock) - (SELECT COUNT(*) FROM orders
    WHERE status = 'pending') + 1 FROM products")" 1
  close_stocked "$1"
}

compare 'Orders expiring at once' orders 100000 orders expire
