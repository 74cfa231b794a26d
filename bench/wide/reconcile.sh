# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# `orderonce reconcile` with WeChat Pay's bills of every day that the shop has, beside a server that sells.

write_bills() {
  mkdir "$work/bills"
  query sqlite "SELECT datetime(paid_at / 1000, 'unixepoch', '+8 hours'), substr(payment_key, 1, 28), order_no
    FROM orders WHERE paid_at ORDER BY id" |
    awk -F '|' -v folder="$work/bills" '
      function end_bill() { if (file) { printf "总交易单数,应结订单总金额\r\n`%d,`%d.00\r\n", rows, rows > file; close(file) } }
      substr($1, 1, 10) != day {
        end_bill(); day = substr($1, 1, 10); file = folder "/" day ".csv"; rows = 0
        printf "交易时间,公众账号ID,商户号,特约商户号,设备号,微信订单号,商户订单号,用户标识,交易类型,交易状态,付款银行," \
          "货币种类,应结订单金额,代金券金额,商品名称,商户数据包,手续费,费率,订单金额,费率备注\r\n" > file
      }
      {
        rows++
        printf "`%s,`wxd678efh567hg6787,`1230000109,`0,`,`%s,`%s,`oUpF8uMuAJO_M2pxb1Q9zNjWeS6o,`NATIVE,`SUCCESS," \
          "`OTHERS,`CNY,`1.00,`0.00,`游戏点卡,`,`0.01000,`0.60%%,`1.00,`\r\n", $1, $2, $3 > file
      }
      END { end_bill() }'
}

reconcile_stocked() {
  local payments=$(($1 * 9 / 10))
  open_stocked "$1"
  write_bills
  while_selling "$payments" "$ORDERONCE" reconcile wechat "$work"/bills/* --config "$work/sqlite.toml"
  expect 'agreeing payments' "$(awk '$1 == "Agreeing:" { count = $2 } END { print count + 0 }' "$work/output")" \
    "$payments"
  rm -r "$work/bills"
  drop_server sqlite
}

compare reconcile payments 100000 'stored orders' reconcile_stocked
