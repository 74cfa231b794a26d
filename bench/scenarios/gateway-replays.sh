# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# Each key is sent ten times in a row, so nine requests in ten are repeats.
source "$root/bench/lib/proxying.sh"

title='Gateway, each key ten times'
submits=10
