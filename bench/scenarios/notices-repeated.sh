# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# A channel that resends: one notice delivers, and nine repeats are acknowledged.
source "$root/bench/lib/notices.sh"

title='Notices, each sent ten times'
copies=10 orders_a_second=3000
