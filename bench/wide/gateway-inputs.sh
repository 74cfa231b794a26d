# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# New keys at the gateway, with JSON bodies up to its limit of 1 MiB, and with logins that a public key verifies.

# forward LOAD_ARGUMENT...
forward() {
  on_server gateway proxy_load gateway "$case_seconds" "$connections" 1 "$@"
  result=$(jq --compact-output '.failed += .refused' <<<"$result")
  expect_counted 'answered requests' "$(answered_in gateway)"
  close_shop gateway
}

send_bodies() {
  open_gateway gateway
  forward "$1"
}

send_logins() {
  open_gateway gateway 'caller = "jwt:sub"' "jwt_public_key_file = '$work/login.pub'"
  forward 100 "$1" "$work/login.key"
}

compare 'Gateway, small bodies' requests 100 bytes send_bodies
compare 'Gateway, middling bodies' requests 5000 bytes send_bodies
connections=16 compare 'Gateway, large bodies' requests 104857 bytes send_bodies
make_key_pair login
compare 'Gateway, callers with RS256 JWTs' requests 600 'bytes a JWT' send_logins
