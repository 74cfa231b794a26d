# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# Pages far down the lists, and searches that find little, read one after another while the shop sells.

# The order that is 2,000 from the oldest, whose number begins with its cursor.
old_order() { query sqlite 'SELECT order_no FROM orders ORDER BY id LIMIT 1 OFFSET 2000'; }

# read_pages PAGES ROWS_IN_EACH PATH ORDERS
read_pages() {
  local number path
  open_stocked "$4"
  number=$(old_order)
  path=${3/CURSOR/${number:0:13}}
  while_selling "$1" http "http://127.0.0.1:${port_of[sqlite-admin]}$path&_=[1-$1]" \
    --header "Authorization: Bearer $(secret admin_key)"
  expect 'pages of the right length' "$(jq --slurp "map(select(.data | length == $2)) | length" "$work/output")" "$1"
  drop_server sqlite
}

compare 'The last pages of all orders' pages 100000 'stored orders' read_pages 200 100 '/v1/orders?cursor=CURSOR'
compare 'The last pages of one status' pages 100000 'stored orders' \
  read_pages 200 100 '/v1/orders?status=cancelled&cursor=CURSOR'
compare "One buyer's orders, for a status that none has" pages 100000 'stored orders' \
  read_pages 40 0 '/v1/orders?user_id=regular&status=refunded'
