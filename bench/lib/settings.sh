# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner and the scenario
# For scenarios that need more of a shop than its default settings.
source "$root/bench/lib/shop.sh"

hook_key=bench-only-key-of-thirty-2-bytes
hook_secret=whsec_$(printf %s "$hook_key" | base64)

# use_settings NAME=VALUE...: for the shops that this scenario opens. Its `verify` ends with `drop_settings`.
use_settings() {
  used_settings=("${@%%=*}")
  # With no target to run, nothing would drop them.
  if ((${#only_targets[@]} == 0)) || contains sqlite "${only_targets[@]}" || contains mysql "${only_targets[@]}"; then
    export "${@?}"
  fi
}

drop_settings() { unset "${used_settings[@]}"; }
