# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# New buyers in a shop that has many orders behind it, beside an empty shop.
source "$root/bench/lib/checkout.sh"

title="Orders, $(grouped "$stored_count") stored"
targets=(sqlite sqlite_stored)
