# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# Buyers who call with their own JWTs. Each is new, and is sent twice: for the token and for the order.

log_in() {
  local secret
  secret=$(openssl rand -hex 32)
  ORDERONCE_SECRETS_JWT_SECRET=$secret open_shop sqlite
  sell "jwt_secret=$secret" "jwt_size=$1"
  expect_counted orders "$(count_in sqlite orders true)"
  close_shop sqlite
}

compare 'Buyers with HS256 JWTs' orders 200 'bytes a JWT' log_in
