# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# New keys at a gateway that holds many records, beside an empty one.
source "$root/bench/lib/proxying.sh"

title="Gateway, $(grouped "$stored_count") stored"
targets=(gateway gateway_stored)
