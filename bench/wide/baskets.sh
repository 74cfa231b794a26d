# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# Baskets of neighbouring products out of 100, all with counted stock.

fill_baskets() {
  open_shop sqlite
  sell "items=$1"
  expect_counted 'orders of that many items' \
    "$(count_in sqlite orders "length(items) - length(replace(items, char(10), '')) = $1")"
  close_shop sqlite
}

compare 'Small baskets' orders 1 items fill_baskets
compare 'Large baskets' orders 5 items fill_baskets
