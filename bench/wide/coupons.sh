# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# Every order uses a coupon, which each buyer may use once.

use_coupons() {
  open_shop sqlite
  admin sqlite "/coupons/save[0-$(($1 - 1))]" --request PUT \
    --json '{"amount_off": 10, "max_uses": 100000000}' >/dev/null
  sell "coupons=$1"
  expect_counted 'discounted orders' "$(count_in sqlite orders 'discount = 10 AND amount = 90')"
  close_shop sqlite
}

compare 'Orders with coupons' orders 10 codes use_coupons
