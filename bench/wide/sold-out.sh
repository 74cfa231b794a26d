# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# A crowd after a thousand units. Nearly all of it is told `out_of_stock`, which counts as done.

rush() {
  local connections=$1
  open_shop sqlite
  put_product scarce '"kind": "goods", "initial_stock": 1000'
  sell sku=scarce refusal=out_of_stock
  expect 'units sold' "$(count_in sqlite orders true)" 1000
  close_shop sqlite
}

ulimit -Sn "$(ulimit -Hn)"
compare 'A sold-out rush' buyers 128 connections rush
