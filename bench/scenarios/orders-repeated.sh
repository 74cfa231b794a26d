# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# A storm of duplicates: one order is made, and nine repeats are answered.
source "$root/bench/lib/checkout.sh"

title='Orders, each sent ten times'
submits=10
