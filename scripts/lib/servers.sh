# shellcheck shell=bash disable=SC2034 # results are left in variables for the caller
# Runs servers in the background on free loopback ports, with their data and logs in $work.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

declare -A pid_of=() port_of=()
taken_ports=()

# use_temporary_folder PARENT: sets $work. On exit, the servers are ended and the folder is removed.
use_temporary_folder() {
  work=$(mktemp -d "$1/orderonce.XXXXXX")
  trap 'kill_servers; rm -rf "$work"' EXIT
}

# pick_port NAME: sets port_of[NAME]. The range lies above the end-to-end harness's and below the
# kernel's, so that neither a test nor an outgoing connection takes the port first.
pick_port() {
  local port
  while :; do
    port=$((20000 + SRANDOM % 12000))
    contains "$port" "${taken_ports[@]}" || grep -qs "$(printf ':%04X ' "$port")" /proc/net/tcp{,6} || break
  done
  taken_ports+=("$port")
  port_of[$1]=$port
}

# spawn NAME COMMAND...
spawn() {
  "${@:2}" </dev/null >>"$work/$1.log" 2>&1 &
  pid_of[$1]=$!
  # Otherwise the shell reports each server that it kills.
  disown
}

# is_running PID. A zombie has ended, though `kill -0` would still find it.
is_running() { grep -qs '^State:\s*[^Z[:space:]]' "/proc/$1/status"; }

# await_ready NAME CHECK...: waits until the check passes, and gives up with the server's log.
await_ready() {
  local deadline=$((SECONDS + 120))
  until "${@:2}" &>/dev/null; do
    if ! is_running "${pid_of[$1]}" || ((SECONDS > deadline)); then
      tail -n 30 "$work/$1.log" >&2
      die "$1 did not start"
    fi
    sleep 0.05
  done
}

# end_process PID SIGNAL: returns once it has gone, killing it if the signal has not worked in 30 s.
end_process() {
  local deadline=$((SECONDS + 30))
  kill "-$2" "$1" 2>/dev/null || return 0
  while is_running "$1"; do
    ((SECONDS < deadline)) || kill -KILL "$1" 2>/dev/null || true
    sleep 0.05
  done
}

# stop_server NAME [SIGNAL]
stop_server() {
  end_process "${pid_of[$1]}" "${2:-TERM}"
  unset "pid_of[$1]"
}

kill_servers() {
  local name
  for name in "${!pid_of[@]}"; do stop_server "$name" KILL; done
}

# sql NAME STATEMENT: prints the rows that the MySQL server NAME answers.
sql() {
  mariadb --no-defaults --host=127.0.0.1 --port="${port_of[$1]}" --user=root --batch --skip-column-names --execute="$2"
}

# start_mariadb [OPTION...]: sets $mysql_url.
start_mariadb() {
  pick_port mariadb
  spawn mariadb "$root/scripts/servers/mariadb" "$work/mariadb" "${port_of[mariadb]}" "$@"
  await_ready mariadb sql mariadb 'SELECT 1'
  mysql_url=mysql://root@127.0.0.1:${port_of[mariadb]}
}

# Sets $redis_url.
start_redis() {
  pick_port redis
  spawn redis "$root/scripts/servers/redis" "$work/redis" "${port_of[redis]}"
  await_ready redis redis-cli -h 127.0.0.1 -p "${port_of[redis]}" ping
  redis_url=redis://127.0.0.1:${port_of[redis]}
}

# http CURL_ARGUMENT...: fails on an error status, and never goes through a proxy.
http() { curl --silent --show-error --fail-with-body --noproxy '*' --max-time 30 "$@"; }

# write_secrets FILE: the three secrets as a TOML table, readable by their owner only.
write_secrets() (
  umask 077
  {
    echo '[secrets]'
    for name in api_key admin_key master_key; do echo "$name = \"$(openssl rand -hex 32)\""; done
  } >"$1"
)

# secret NAME
secret() { sed -n "s/^$1 = \"\(.*\)\"/\1/p" "$work/secrets.toml"; }

# start_orderonce NAME COMMAND [TOML_LINE...]: a node with default settings, the given ones and the
# secrets of $work/secrets.toml. Its settings are $work/NAME.toml, and its admin port is port_of[NAME-admin].
start_orderonce() {
  local name=$1
  [[ -f $work/secrets.toml ]] || write_secrets "$work/secrets.toml"
  pick_port "$name"
  pick_port "$name-admin"
  install -m 600 /dev/null "$work/$name.toml"
  printf '%s\n' "listen = \"127.0.0.1:${port_of[$name]}\"" "admin_listen = \"127.0.0.1:${port_of[$name-admin]}\"" \
    "data_dir = \"$work/$name\"" "${@:3}" | cat - "$work/secrets.toml" >"$work/$name.toml"
  spawn "$name" "$ORDERONCE" "$2" --config "$work/$name.toml"
  await_ready "$name" http "http://127.0.0.1:${port_of[$name-admin]}/readyz"
}

# Sets $ORDERONCE to the optimised build, unless it already names a binary.
need_orderonce() {
  [[ -n ${ORDERONCE:-} ]] || "$root/scripts/build"
  ORDERONCE=$(readlink -f "${ORDERONCE:-$root/build/orderonce}")
}
