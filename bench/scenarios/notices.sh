# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the runner
# Each signed notice pays an order and delivers its card key.
source "$root/bench/lib/notices.sh"

title='Notices with key delivery'
copies=1 orders_a_second=12000
