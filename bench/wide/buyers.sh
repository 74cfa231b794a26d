# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# Buyers in a shop with a past, where their names and random keys fall all over large indexes. The first row is the
# rate to compare the other cases with.

# order_in_stocked NEW_BUYERS_AN_ORDER OPTION ORDERS
order_in_stocked() {
  local before placed
  open_stocked "$3"
  before=$(count_in sqlite buyers true)
  sell "${2/BUYERS/$(($3 / 2))}"
  placed=$(count_in sqlite orders "status = 'pending'")
  expect_counted 'new orders' "$placed"
  # An order may commit between the two counts.
  expect buyers "$(count_in sqlite buyers true)" $((before + $1 * placed)) $((before + $1 * (placed + connections)))
  close_stocked "$3"
}

compare 'New buyers' orders 100000 'stored orders' order_in_stocked 1 items=1
compare 'Buyers with their own random keys, and no tokens' orders 100000 'stored orders' order_in_stocked 1 own_keys=1
compare 'Returning buyers' orders 100000 'stored orders' order_in_stocked 0 returning=BUYERS
