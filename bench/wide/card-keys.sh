# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# The whole purchase: a token, the order, and a signed notice that delivers its keys.

buy_keys() {
  open_shop sqlite '[payments.signed]' "secret = \"$hook_secret\""
  put_product cards '"kind": "keys"'
  # More than any machine sells in the time.
  seq --format 'KEY-%016.0f' $((case_seconds * (30000 + 15000 * $1))) | post_keys sqlite cards >/dev/null
  sell sku=cards "quantity=$1" "hook_key=$hook_key"
  expect_counted 'orders worth of delivered keys' $(($(count_in sqlite deliveries true) / $1))
  close_shop sqlite
}

source "$root/bench/lib/paying.sh"
compare 'Card keys, ordered, paid and delivered' orders 1 'keys an order' buy_keys
