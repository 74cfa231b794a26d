# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# One request at a time, so that no commit is shared.
source "$root/bench/lib/checkout.sh"

title='Orders, one connection'
connections=1
