# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# Every request has a new, random key.
source "$root/bench/lib/proxying.sh"

title='Gateway, new keys'
