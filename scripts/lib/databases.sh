# shellcheck shell=bash disable=SC2034 # results are left in variables for the caller
# Starts the other databases that orderonce supports: Oracle's MySQL and a Galera cluster.
# shellcheck source=scripts/lib/servers.sh
source "$(dirname "${BASH_SOURCE[0]}")/servers.sh"

mysql_prefix=$root/.cache/mysql

need_oracle_mysql() {
  [[ ! -x $mysql_prefix/bin/mysqld ]] || return 0
  command -v micromamba >/dev/null ||
    die "Debian has no Oracle MySQL, and micromamba, which would fetch it from conda-forge, is not on PATH"
  say "Installing conda-forge's mysql-server in $mysql_prefix"
  micromamba create --yes --quiet --prefix "$mysql_prefix" --override-channels --channel conda-forge mysql-server
}

# Sets $mysql_url.
start_oracle_mysql() {
  local mysqld=("$mysql_prefix/bin/mysqld" --no-defaults --datadir="$work/mysql")
  ((EUID != 0)) || mysqld+=(--user=root)
  "${mysqld[@]}" --initialize-insecure &>"$work/mysql.log" || die "MySQL did not initialise: $(<"$work/mysql.log")"
  pick_port mysql
  spawn mysql "${mysqld[@]}" --socket=./socket --bind-address=127.0.0.1 --port="${port_of[mysql]}" --mysqlx=OFF \
    --max-connections=500
  await_ready mysql sql mysql 'SELECT 1'
  mysql_url=mysql://root@127.0.0.1:${port_of[mysql]}
}

# galera_status MEMBER VARIABLE
galera_status() { sql "$1" "SHOW GLOBAL STATUS LIKE '$2'" | cut -f2; }

is_synced() { [[ $(galera_status "$1" wsrep_local_state_comment) == Synced ]]; }

# start_galera_member NAME PEERS. With no peers, it founds the cluster.
start_galera_member() {
  local name=$1
  pick_port "$name"
  pick_port "$name-group"
  pick_port "$name-ist"
  pick_port "$name-sst"
  local provider="gmcast.listen_addr=tcp://127.0.0.1:${port_of[$name-group]};gcache.size=32M"
  provider+=";ist.recv_addr=127.0.0.1:${port_of[$name-ist]}"
  # Not as root: the rsync daemon that brings a new member its data would drop to a user who cannot write it.
  chmod o+x "$work"
  spawn "$name" env SERVER_USER=mysql "$root/scripts/servers/mariadb" "$work/$name" "${port_of[$name]}" \
    --binlog-format=ROW --innodb-autoinc-lock-mode=2 --wsrep-on=ON --wsrep-provider=/usr/lib/galera/libgalera_smm.so \
    --wsrep-provider-options="$provider" --wsrep-cluster-address="gcomm://$2" --wsrep-node-name="$name" \
    --wsrep-node-address="127.0.0.1:${port_of[$name-group]}" --wsrep-sst-method=rsync \
    --wsrep-sst-receive-address="127.0.0.1:${port_of[$name-sst]}"
  await_ready "$name" is_synced "$name"
}

# Starts galera1 to galera3, and sets $mysql_url to all three in that order.
start_galera() {
  start_galera_member galera1 ''
  start_galera_member galera2 "127.0.0.1:${port_of[galera1-group]}"
  start_galera_member galera3 "127.0.0.1:${port_of[galera1-group]}"
  [[ $(galera_status galera1 wsrep_cluster_size) == 3 ]] || die "the Galera members did not form one cluster"
  mysql_url=mysql://root@127.0.0.1:${port_of[galera1]},127.0.0.1:${port_of[galera2]},127.0.0.1:${port_of[galera3]}
}
