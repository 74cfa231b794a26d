# shellcheck shell=bash disable=SC2154 # variables are shared with the runner
# node-idempotency on a Redis that persists nothing (bench/baseline/gateway-peer.cjs).

peer_redis() { redis-cli -h 127.0.0.1 -p "${port_of[redis]}" "$@"; }

peer_is_idle() { ! peer_redis client list | grep -v 'cmd=client' | grep -q ' idle=0 '; }

start_peer() {
  need_backend
  need_node_modules
  [[ -v pid_of[redis] ]] || start_redis
  pick_port peer
  spawn peer env TMPDIR="$data_parent" "$root/bench/baseline/gateway-peer" \
    "${port_of[peer]}" "${port_of[backend]}" "${port_of[redis]}"
  await_ready peer http --json '{}' "http://127.0.0.1:${port_of[peer]}/"
  say 'Warming the peer for 3 s'
  proxy_load peer 3 128 1 >/dev/null
}

# It starts each scenario with no keys, as orderonce does.
peer_open() {
  [[ -v pid_of[peer] ]] || start_peer
  await_ready peer peer_is_idle
  peer_redis flushall >/dev/null
}

peer_keys() { peer_redis dbsize; }

peer_close() { peer_redis flushall >/dev/null; }
