# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# Large SQLite stores in little time. A server writes a few real rows, and SQL multiplies them in the order of their
# time, with the indexes in place, so that random keys split pages as they do in a live store.
source "$root/bench/lib/settings.sh"
source "$root/bench/lib/shop.sh"

usual_span=$((100 * 86400))
# As in core/ids.cpp.
id_epoch_us=1735689600000000 ids_per_us=2048

# multiply NAME TABLE SOURCE [COLUMN=EXPRESSION...]: the SQL that inserts a row for each one of SOURCE. A column that
# is not named, such as one that a later migration adds, is copied from the model row, which SOURCE calls `model`.
multiply() {
  local column pair values=()
  local -A given=()
  for pair in "${@:4}"; do given[${pair%%=*}]=${pair#*=}; done
  for column in $(query "$1" "SELECT name FROM pragma_table_info('$2')"); do
    values+=("${given[$column]:-model.$column}")
  done
  echo "INSERT OR FAIL INTO $2 SELECT $(IFS=, && echo "${values[*]}") FROM $3;"
}

# take_models TABLE...: the SQL that moves their real rows to real_TABLE.
take_models() {
  local table
  for table; do echo "CREATE TEMP TABLE real_$table AS SELECT * FROM $table; DELETE FROM $table;"; done
}

# run_fill NAME: runs the SQL on standard input. Nothing is logged, since a store that is cut short is thrown away.
run_fill() {
  sqlite3 -init /dev/null -bail "$work/$1/orderonce.db" >/dev/null <<SQL
PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -600000;
BEGIN; $(cat)
-- A live store has counted its past for the console's charts, and would not be doing so during a load.
REPLACE INTO facts SELECT column1, '$((($(now_us) - id_epoch_us) * ids_per_us))'
  FROM (VALUES ('count figures'), ('recount figures'));
COMMIT;
PRAGMA journal_mode = WAL;
SQL
  sync "$work/$1/orderonce.db"
}

# These print SQL expressions. Row N is made at $first_us + N * $step_us.
scrambled() { echo "(($1) * 2654435761 % 4294967296)"; }
ms_of() { echo "(($first_us + ($1) * $step_us) / 1000)"; }
id_of() { echo "(($((first_us - id_epoch_us)) + ($1) * $step_us) * $ids_per_us + ($1) * 1031 % $ids_per_us)"; }
random_hex() { echo "lower(hex(randomblob($1)))"; }
# Three digits at a time, out of a list of all of them. Only in a blob does `substr` find its place at once.
base32_of() {
  local digits=({0..9} {A..H} J K M N {P..T} {V..Z}) high middle shift all parts=()
  all=$(for high in "${digits[@]}"; do for middle in "${digits[@]}"; do
    printf %s "${digits[@]/#/$high$middle}"
  done; done | basenc --base16 --wrap=0)
  for shift in 45 30 15 0; do parts+=("substr(x'$all', ($1 >> $shift & 32767) * 3 + 1, 3)"); done
  echo "printf('%d%s%s%s%s', $1 >> 60, $(IFS=, && echo "${parts[*]}"))"
}

# as_buyer NAME BUYER PATH [CURL_ARGUMENT...]
as_buyer() {
  http "http://127.0.0.1:${port_of[$1]}/v1$3" --header "Authorization: Bearer $(secret api_key)" \
    --header "X-User-Id: $2" --request POST "${@:4}"
}

# Leaves in $work/NAME a shop with a pending, a cancelled and a completed order, of buyers named so.
seed_shop() {
  local status body time signature
  local -A number
  open_shop "$1" '[payments.signed]' "secret = \"$hook_secret\""
  for status in pending cancelled completed; do
    number[$status]=$(as_buyer "$1" "buyer-$status" /orders --header 'Idempotency-Key: model' \
      --json '{"items": [{"sku": "sku0", "quantity": 1}]}' | jq --raw-output .order_no)
  done
  body=$(jq --null-input --compact-output --arg order_no "${number[completed]}" \
    '{type: "payment.succeeded", data: {$order_no, transaction_id: "model", amount: 100, currency: "CNY"}}')
  time=$EPOCHSECONDS
  signature=$(printf %s "model.$time.$body" | openssl dgst -sha256 -hmac "$hook_key" -binary | base64)
  {
    http "http://127.0.0.1:${port_of[$1]}/v1/callbacks/signed" --json "$body" --header 'webhook-id: model' \
      --header "webhook-timestamp: $time" --header "webhook-signature: v1,$signature"
    as_buyer "$1" buyer-completed "/orders/${number[completed]}/complete"
    as_buyer "$1" buyer-cancelled "/orders/${number[cancelled]}/cancel"
  } >/dev/null
  stop_server "$1"
}

# Buyers have two orders each, half of the span apart, and names that fall among those of the loads' new buyers. One
# order in a hundred is by the buyer `regular`. A fifth of the keys are random, and the rest begin with the time, as
# tokens do. Transaction ids are WeChat's: a time, then digits that look random.
orders_sql() {
  local column shifted=() gap="iif(value % 100 = 0, 100, $buyer_count)"
  for column in created_at pay_by due_at paid_at completed_at; do
    shifted+=("$column=model.$column - model.created_at + ms")
  done
  # OFFSET keeps SQLite from working a subquery's columns out again at each use.
  multiply "$1" orders "(SELECT *, $(base32_of new_id) AS digits FROM (
        SELECT value AS n, $(id_of value) AS new_id, $(ms_of value) AS ms,
          iif(value < $gap, 0, $(id_of "value - $gap")) AS before,
          iif(value % 100 = 0, 'regular', 'u' || $(scrambled "value % $buyer_count") || '-stored') AS buyer
        FROM generate_series(0, $2 - 1) LIMIT -1 OFFSET 0) LIMIT -1 OFFSET 0)
      CROSS JOIN model_orders model ON model.rowid = n % 100 + 1" \
    id=new_id 'order_no=digits || hex(randomblob(5))' user_id=buyer previous_id=before 'content=randomblob(16)' \
    "request_key=iif(n % 5 = 1, $(random_hex 16), 'ot_' || digits || hex(randomblob(13))) || char(9) || buyer" \
    "${shifted[@]}" \
    "payment_key=iif(model.paid_at, printf('4200%014d%010d' || char(9) || 'wechat', ms / 3600000, $(scrambled n)), '')"
}

# fill_shop NAME ORDERS settled|unpaid SPAN_SECONDS: leaves the data in $work/NAME. Of settled orders, nine in ten are
# paid and completed, and the rest cancelled. The span ends just long enough ago for every unpaid order to be overdue.
fill_shop() {
  local first_us=$(($(now_us) - ($4 + 16 * 60) * 1000000)) step_us=$(($4 * 1000000 / $2)) buyer_count=$(($2 / 2))
  local events_from=$((($(now_us) - 7 * 86400 * 1000000 - id_epoch_us) * ids_per_us)) started=$SECONDS
  local status="iif(value % 10 = 9, 'cancelled', 'completed')"
  [[ $3 == settled ]] || status="'pending'"
  seed_shop "$1"
  {
    take_models orders payments buyers events
    echo "CREATE TEMP TABLE model_orders AS SELECT real_orders.*, 'sku' || value AS sku
        FROM generate_series(0, 99) CROSS JOIN real_orders ON status = $status;
      UPDATE model_orders SET items = replace(items, 'sku0', sku);
      UPDATE products SET stock = supplied - $2 / 100
        * (sku IN (SELECT sku FROM model_orders WHERE status <> 'cancelled'));
      CREATE TEMP TABLE model_events AS SELECT e.*, e.rowid AS ordinal, status, order_no AS model_no,
        user_id AS model_buyer
        FROM real_events e JOIN real_orders ON instr(data, order_no);"
    orders_sql "$1" "$2"
    multiply "$1" payments 'orders o CROSS JOIN real_payments model WHERE o.paid_at' "id=o.id + $ids_per_us" \
      payment_key=o.payment_key "channel='wechat'" 'transaction_id=substr(o.payment_key, 1, 28)' order_no=o.order_no \
      order_id=o.id
    multiply "$1" buyers "orders o CROSS JOIN real_buyers model ON model.rowid = 1
      WHERE o.id >= $(id_of "$buyer_count") AND (o.user_id <> 'regular' OR o.id = $(id_of "$2 - 100"))" \
      user_id=o.user_id last_order_id=o.id \
      "open_orders=printf('%d %d %d' || char(10), o.id, abs(random() >> 1), o.pay_by)"
    # Only those that the default retention would have kept.
    multiply "$1" events "orders o CROSS JOIN model_events model USING (status)
      WHERE o.id >= $events_from" \
      "id=o.id + ordinal * $ids_per_us" 'data=replace(replace(data, model_no, o.order_no), model_buyer, o.user_id)'
  } | run_fill "$1"
  say "Filled $1 with $2 orders in $((SECONDS - started)) s: $(du -sh "$work/$1" | cut -f1)"
}

# fill_gateway NAME RECORDS: for a stopped gateway that has one answered request. The records span 23 of the 24 hours
# for which they are kept. Their answers are copies that would not open, and nobody knows their keys.
fill_gateway() {
  local span_us=$((23 * 3600 * 1000000)) started=$SECONDS
  local first_us=$(($(now_us) - span_us)) step_us=$((span_us / $2))
  {
    take_models gateway_requests gateway_keys
    multiply "$1" gateway_requests "generate_series(0, $2 - 1) CROSS JOIN real_gateway_requests model" \
      "id=$(id_of value)" 'owner=abs(random() >> 1)' 'scoped_key=randomblob(16)' 'content=randomblob(16)' \
      "caller=$(random_hex 16)" "sent_key=$(random_hex 18)" "lease_until=$(ms_of value) + 10000" \
      "settled_at=$(ms_of value)"
    multiply "$1" gateway_keys 'gateway_requests r CROSS JOIN real_gateway_keys model' \
      digest=r.scoped_key request_id=r.id
  } | run_fill "$1"
  say "Filled $1 with $2 records in $((SECONDS - started)) s: $(du -sh "$work/$1" | cut -f1)"
}
