# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# A webhook is owed the events of a day's orders, and gets them while the shop sells and makes more.
source "$root/bench/lib/webhook.sh"

# Events go out oldest first, and each look at the count adds one to it.
has_been_called() {
  looks=$((looks + 1))
  (($(webhook_calls) - looks >= $1))
}

is_all_sent() { (($(unsent sqlite) == 0)); }

resend_until() {
  admin sqlite /receivers/hook/resend --json '{"since": "2025-01-01T00:00:00Z"}'
  await has_been_called "$1"
}

catch_up() {
  local owed before looks=0
  fill_shop sqlite "$1" settled 86400
  owed=$(count_in sqlite events true)
  before=$(webhook_calls)
  start_orderonce sqlite serve '[[events.webhook]]' 'name = "hook"' "secret = \"$hook_secret\"" \
    "url = \"http://127.0.0.1:${port_of[webhook]}/hook\""
  while_selling "$owed" resend_until $((before + owed))
  await is_all_sent || complain 'the events were never all sent'
  expect calls $(($(webhook_calls) - looks - before - 1)) $((owed + $(count_in sqlite orders "status = 'pending'")))
  close_shop sqlite
}

need_webhook
compare 'A backlog of events to a webhook' events 5000 "orders' events" catch_up
