# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# New buyers each fetch a token and order one of 100 products.
source "$root/bench/lib/checkout.sh"

title='Orders, 100 products'
