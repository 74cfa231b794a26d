# Example Prometheus rules for the order service and the gateway. They expect the scrape job to be named orderonce.
groups:
  - name: orderonce
    rules:
      - alert: OrderonceDown
        expr: up{job="orderonce"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      - alert: OrderonceRequestsFail
        expr: increase(orderonce_failures_total[2m]) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} keeps answering {{ $labels.code }}; check its database, disk and backend"

      - alert: OrderonceMoneyNeedsAPerson
        expr: max by (job) (orderonce_cases_open) > 0
        labels: {severity: critical}
        annotations:
          summary: "Payments or refunds wait in /admin/v1/cases?state=open"

      - alert: OrderonceOutcomeUnknown
        expr: max by (job) (orderonce_gateway_unknown) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Requests wait in /admin/v1/requests?state=unknown"

      - alert: OrderoncePaymentChannelFails
        expr: |
          sum by (channel) (rate(orderonce_channel_calls_total{outcome!="answered"}[5m]))
            / sum by (channel) (rate(orderonce_channel_calls_total[5m])) > 0.2
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Over a fifth of the calls to {{ $labels.channel }} fail"

      - alert: OrderonceEventsAreLate
        expr: max by (receiver) (orderonce_events_oldest_unsent_seconds) > 600
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.receiver }} has been owed an event for over ten minutes"

      - alert: OrderonceCommitsAreSlow
        expr: histogram_quantile(0.99, rate(orderonce_batch_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Commits on {{ $labels.instance }} take over 250 ms"

      - alert: OrderonceQueueIsLong
        # Half of the default limits.queue, past which writes get 503.
        expr: orderonce_queue_depth > 5000
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Writes pile up on {{ $labels.instance }}"

      - alert: OrderonceRedisDown
        expr: orderonce_redis_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} works without Redis; orders are safe, but rates are counted by each node"

      - alert: OrderonceManyRepeats
        expr: sum by (reason) (rate(orderonce_interceptions_total[5m])) > 10
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over ten requests a second are {{ $labels.reason }}; see /admin/v1/interceptions"

      - alert: OrderonceSecretsNotReloaded
        expr: orderonce_secrets_reload_failed == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} kept its earlier secrets; secrets_not_reloaded in its log says why"
