# shellcheck shell=bash disable=SC2154 # variables are shared with the runner
# `orderonce serve` as a target, on either database.

# open_shop NAME [TOML_LINE...]. Its products have counted stock, as the classic design's do.
open_shop() {
  need_orderonce
  start_orderonce "$1" serve "${@:2}"
  http --request PUT "http://127.0.0.1:${port_of[$1-admin]}/admin/v1/products/sku[0-99]" --fail-early \
    --header "Authorization: Bearer $(secret admin_key)" \
    --json '{"name": "Sample", "kind": "goods", "price": 100, "initial_stock": 1000000000}' >"$work/products.log" ||
    die "$1 refused a product: $(tail -c 500 "$work/products.log")"
}

close_shop() {
  local findings
  stop_server "$1"
  findings=$("$ORDERONCE" audit --config "$work/$1.toml" 2>&1) || complain "the audit of $1 failed: $findings"
  drop_server "$1"
}

# drop_server NAME: ends it if it runs, and removes its data.
drop_server() {
  [[ ! -v pid_of[$1] ]] || stop_server "$1" KILL
  rm -rf "${work:?}/$1" "$work/$1.log"
}

# admin TARGET PATH [CURL_ARGUMENT...]
admin() {
  http "http://127.0.0.1:${port_of[$1-admin]}/admin/v1$2" --header "Authorization: Bearer $(secret admin_key)" "${@:3}"
}

# query NAME SQL: on that server's SQLite file.
query() { sqlite3 -init /dev/null -cmd '.timeout 10000' "$work/$1/orderonce.db" "$2"; }

# count_in TARGET TABLE CONDITION
count_in() {
  if [[ $1 != mysql ]]; then
    query "$1" "SELECT COUNT(*) FROM $2 WHERE $3"
  else
    sql mariadb "SELECT COUNT(*) FROM orderonce.$2 WHERE $3"
  fi
}
