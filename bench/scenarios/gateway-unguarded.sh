# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# Writes with no key, which pass straight through.
source "$root/bench/lib/proxying.sh"

title='Gateway, unguarded'
submits=0
