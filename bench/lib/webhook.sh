# shellcheck shell=bash disable=SC2154 # variables are shared with the runner
# A receiver of events: nginx, answering 204 and counting its calls, those for the count too.
source "$root/bench/lib/settings.sh"

need_webhook() {
  [[ ! -v pid_of[webhook] ]] || return 0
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
