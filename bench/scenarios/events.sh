# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# Orders at full speed, while each one's event goes to a webhook: nginx, answering 204. The rate is that of events
# delivered, until the last one is; the latencies are the orders'. It fails if the events did not keep up.
source "$root/bench/lib/checkout.sh"
source "$root/bench/lib/settings.sh"

title='Orders with events to a webhook'
most_lag_ms=1000

start_webhook() {
  need_packages nginx-light
  pick_port webhook
  cat >"$work/nginx.conf" <<EOF
daemon off; master_process off; pid nginx.pid;
events {}
http {
  access_log off; keepalive_requests 100000;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {
    listen 127.0.0.1:${port_of[webhook]};
    location /hook { return 204; }
    location /count { stub_status; }
  }
}
EOF
  spawn webhook /usr/sbin/nginx -p "$work" -e stderr -c nginx.conf
  await_ready webhook webhook_calls
}

webhook_calls() { http "http://127.0.0.1:${port_of[webhook]}/count" | awk 'NR == 3 { print $3 }'; }

unsent() { admin "$1" /receivers | jq '.data[0].unsent'; }

[[ -v pid_of[webhook] ]] || start_webhook
use_settings "ORDERONCE_EVENTS_WEBHOOK_0_URL=http://127.0.0.1:${port_of[webhook]}/hook" \
  "ORDERONCE_EVENTS_WEBHOOK_0_SECRET=$hook_secret"

measure() {
  local before result ended_at deadline=$((SECONDS + seconds * 20))
  before=$(webhook_calls)
  result=$(checkout_load "$1" "$seconds" "$connections" "$skus" 1)
  ended_at=$(date +%s%3N)
  while (($(unsent "$1") > 0 && SECONDS < deadline)); do sleep 0.02; done
  jq --compact-output --argjson lag_ms $(($(date +%s%3N) - ended_at)) --argjson calls $(($(webhook_calls) - before - 1)) \
    '{done: .orders, per_second: (.orders / (.orders / .orders_per_s + $lag_ms / 1000) | round), orders_per_s, $lag_ms,
      $calls, failed, p50_ms, p99_ms}' <<<"$result"
}

verify() {
  local stored calls lag_ms
  stored=$("$1_orders")
  calls=$(jq --slurp 'map(.calls) | add' "$work/$scenario-$1.runs")
  lag_ms=$(jq --slurp 'map(.lag_ms) | max' "$work/$scenario-$1.runs")
  (($2 > 0 && stored >= $2 && calls == stored)) ||
    complain "wrk counted $2 orders, $1 stored $stored, and the webhook was called $calls times"
  ((lag_ms <= most_lag_ms)) || complain "the events of $1 ended $lag_ms ms after its orders"
  drop_settings
}
