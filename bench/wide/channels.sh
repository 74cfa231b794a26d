# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# Notices as WeChat Pay and Alipay send them, signed before the timing starts. Each delivers a card key.
source "$root/bench/lib/paying.sh"

# notify CHANNEL COUNT. The shop has no call to make, and its channel's address is a closed port on loopback.
notify() {
  local -A settings=(
    [wechat]="app_id = 'wxd678efh567hg6787'
      mch_id = '1230000109'
      api_v3_key = '$hook_key'
      certificate_serial = '01'
      public_key_id = 'PUB_KEY_ID_01'
      public_key_file = '$work/channel.pub'"
    [alipay]="app_id = '2021000122671234'
      seller_id = '2088102177846880'
      alipay_public_key_file = '$work/channel.pub'"
  )
  pick_port channel
  open_shop sqlite "[payments.$1]" "${settings[$1]}" "private_key_file = '$work/merchant.key'" \
    "base_url = 'https://127.0.0.1:${port_of[channel]}/'" "notify_url = 'https://shop.example/v1/callbacks/$1'"
  place_key_orders sqlite "$2"
  on_server sqlite notice_load sqlite "$1" "$work/channel.key" 1
  expect payments "$(count_in sqlite payments "result = 'applied' AND channel = '$1'")" "$2"
  expect deliveries "$(count_in sqlite deliveries true)" "$2"
  close_shop sqlite
}

make_key_pair channel
make_key_pair merchant
compare 'WeChat Pay notices' notices 1000 notices notify wechat
compare 'Alipay notices' notices 1000 notices notify alipay
