# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner and the scenario
# For scenarios that need more of a shop than its default settings.
hook_key=bench-only-key-of-thirty-2-bytes
hook_secret=whsec_$(printf %s "$hook_key" | base64)
targets=(sqlite mysql)

# use_settings NAME=VALUE...: for the shops that this scenario opens. Its `verify` ends with `drop_settings`.
use_settings() {
  used_settings=("${@%%=*}")
  # With no target to run, nothing would drop them.
  if ((${#only_targets[@]} == 0)) || contains sqlite "${only_targets[@]}" || contains mysql "${only_targets[@]}"; then
    export "${@?}"
  fi
}

drop_settings() { unset "${used_settings[@]}"; }

# admin TARGET PATH [CURL_ARGUMENT...]
admin() {
  http "http://127.0.0.1:${port_of[$1-admin]}/admin/v1$2" --header "Authorization: Bearer $(secret admin_key)" "${@:3}"
}

# count_in TARGET TABLE CONDITION
count_in() {
  if [[ $1 == sqlite ]]; then
    sqlite3 -init /dev/null -cmd '.timeout 10000' "$work/sqlite/orderonce.db" "SELECT COUNT(*) FROM $2 WHERE $3"
  else
    sql mariadb "SELECT COUNT(*) FROM orderonce.$2 WHERE $3"
  fi
}
