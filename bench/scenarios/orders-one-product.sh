# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# A flash sale: every order takes stock from the same row.
source "$root/bench/lib/checkout.sh"

title='Orders, one product'
skus=1
