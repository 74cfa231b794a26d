# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# New keys one after another, so that each pays for both of its fsyncs alone.
source "$root/bench/lib/proxying.sh"

title='Gateway, one connection'
connections=1
