# shellcheck shell=bash disable=SC2154 # variables are shared with the runner
# The classic design (bench/baseline/Classic.java). Its JVM is warmed once, and stays up for every scenario.

start_classic() {
  need_packages default-jdk-headless libtomcat10-embed-java libhikaricp-java libmariadb-java libjackson2-databind-java
  need_databases
  pick_port classic
  spawn classic env TMPDIR="$work" "$root/bench/baseline/classic" \
    "${port_of[classic]}" "${port_of[mariadb]}" "${port_of[redis]}"
  await_ready classic http "http://127.0.0.1:${port_of[classic]}/"
  say "Warming the JVM for $warm_seconds s"
  checkout_load classic "$warm_seconds" 128 100 1 >/dev/null
}

# Requests that were in flight when a load ended must not be counted with the next one.
await_last_order() {
  local before=-1 now
  while now=$(classic_orders) && ((now != before)); do
    before=$now
    sleep 0.5
  done
}

# It starts each scenario with no orders, as orderonce does.
classic_open() {
  [[ -v pid_of[classic] ]] || start_classic
  await_last_order
  sql mariadb 'TRUNCATE classic.orders; TRUNCATE classic.outbox'
}

classic_orders() { sql mariadb 'SELECT COUNT(*) FROM classic.orders'; }

classic_close() { :; }
