# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner and the scenario
# What the gateway's scenarios share. Each may then change `submits` (0 sends no key) and `connections`.
# A target that guards also defines NAME_keys, which prints the number of keys that it holds.
source "$root/bench/lib/shop.sh"

targets=(peer gateway nginx)
submits=1 connections=128

# One nginx is the backend of every target, and on a second port the plain proxy.
need_backend() {
  [[ ! -v pid_of[nginx] ]] || return 0
  need_packages nginx-light
  pick_port backend
  pick_port nginx
  spawn nginx env TMPDIR="$work" "$root/bench/baseline/upstream" "${port_of[backend]}" "${port_of[nginx]}"
  await_ready nginx http "http://127.0.0.1:${port_of[nginx]}/"
}

# open_gateway NAME [TOML_LINE...]: the lines name its callers, if not by their bearer tokens.
open_gateway() {
  local callers=("${@:2}")
  need_backend
  need_orderonce
  need_packages sqlite3
  start_orderonce "$1" gateway '[gateway]' "upstream = \"http://127.0.0.1:${port_of[backend]}\"" \
    "${callers[@]:-caller = \"header:Authorization\"}"
}

answered_in() { count_in "$1" gateway_requests "state = 'answered' AND status = 201"; }

# proxy_load TARGET SECONDS CONNECTIONS SUBMITS [ARGUMENT...]
proxy_load() {
  wrk -t1 "-c$3" "-d$2s" --timeout 10s -s "$root/bench/loads/gateway.lua" "http://127.0.0.1:${port_of[$1]}" \
    -- "${@:4}" | tail -n 1
}

# The peer refuses a repeat whose first request is in flight, where orderonce waits and replays. That counts as done.
measure() {
  proxy_load "$1" "$seconds" "$connections" "$submits" |
    jq --compact-output --arg target "$1" --argjson submits "$submits" \
      'if $target == "peer" and $submits > 1 then . else .failed += .refused end'
}

# Each run ends with up to one request a connection in flight, which is stored but not counted.
verify() {
  [[ $1 != nginx ]] || return 0
  local stored least=0 most=0
  stored=$("$1_keys")
  ((submits == 0)) || least=$(($2 / submits)) most=$(($2 / submits + runs * (connections + 2)))
  (($2 > 0 && stored >= least && stored <= most)) || complain "wrk counted $2 requests, and $1 holds $stored keys"
}
