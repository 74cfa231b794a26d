# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# One file of random card keys, sent while the shop sells.
source "$root/bench/lib/paying.sh"

import_file() {
  open_shop sqlite
  put_product cards '"kind": "keys"'
  openssl rand $(($1 * 15)) | base32 --wrap=24 >"$work/keys.txt"
  while_selling "$1" send_key_file
  expect 'keys on sale' "$(admin sqlite /products/cards | jq .stock)" "$1"
  rm "$work/keys.txt"
  close_stocked "$1"
}

send_key_file() { post_keys sqlite cards <"$work/keys.txt"; }

compare 'Importing card keys' keys 100000 keys import_file
