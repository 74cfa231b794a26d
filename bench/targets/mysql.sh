# shellcheck shell=bash disable=SC2154 # variables are shared with the runner
# One orderonce node on the classic design's MariaDB and Redis, with default settings.
source "$root/bench/lib/shop.sh"

mysql_open() {
  need_databases
  sql mariadb 'CREATE DATABASE orderonce'
  open_shop mysql "database = \"$mysql_url/orderonce\"" "redis = \"$redis_url\""
}

mysql_orders() { sql mariadb 'SELECT COUNT(*) FROM orderonce.orders'; }

mysql_close() {
  close_shop mysql
  sql mariadb 'DROP DATABASE orderonce'
  redis-cli -h 127.0.0.1 -p "${port_of[redis]}" flushall >/dev/null
}
