# For `promtool test rules`: each alert is quiet at one time and fires at a later one.
rule_files: [alerts.yml]
tests:
  - name: a node that stays away, and not one that restarts
    interval: 1m
    input_series:
      - {series: 'up{job="orderonce",instance="a"}', values: 1 0 1 1 0x5}
      - {series: 'up{job="other",instance="b"}', values: 0x9}
    alert_rule_test:
      - {alertname: OrderonceDown, eval_time: 2m}
      - alertname: OrderonceDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: orderonce, instance: a}
            exp_annotations: {summary: "a does not answer"}

  - name: failures that go on, and not one burst
    interval: 1m
    input_series:
      - {series: 'orderonce_failures_total{instance="a",code="unavailable"}', values: 0 90x9 91+1x9}
    alert_rule_test:
      - {alertname: OrderonceRequestsFail, eval_time: 3m}
      - alertname: OrderonceRequestsFail
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, code: unavailable}
            exp_annotations: {summary: "a keeps answering unavailable; check its database, disk and backend"}

  - name: an open case, once for all nodes
    interval: 1m
    input_series:
      - {series: 'orderonce_cases_open{job="orderonce",instance="a"}', values: 0 0 1}
      - {series: 'orderonce_cases_open{job="orderonce",instance="b"}', values: 0 0 1}
    alert_rule_test:
      - {alertname: OrderonceMoneyNeedsAPerson, eval_time: 1m}
      - alertname: OrderonceMoneyNeedsAPerson
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, job: orderonce}
            exp_annotations: {summary: "Payments or refunds wait in /admin/v1/cases?state=open"}

  - name: an unknown outcome that no late answer settles
    interval: 1m
    input_series:
      - {series: 'orderonce_gateway_unknown{job="orderonce",instance="a"}', values: 0 1 0 1x5}
    alert_rule_test:
      - {alertname: OrderonceOutcomeUnknown, eval_time: 1m}
      - alertname: OrderonceOutcomeUnknown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: orderonce}
            exp_annotations: {summary: "Requests wait in /admin/v1/requests?state=unknown"}

  - name: a channel whose calls fail or are held back
    interval: 1m
    input_series:
      - {series: 'orderonce_channel_calls_total{channel="wechat",outcome="answered"}', values: 0+20x25}
      - {series: 'orderonce_channel_calls_total{channel="wechat",outcome="failed"}', values: 0+1x25}
      - {series: 'orderonce_channel_calls_total{channel="wechat",outcome="held_back"}', values: 0x10 20+20x14}
    alert_rule_test:
      - {alertname: OrderoncePaymentChannelFails, eval_time: 10m}
      - alertname: OrderoncePaymentChannelFails
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, channel: wechat}
            exp_annotations: {summary: "Over a fifth of the calls to wechat fail"}

  - name: an event that stays unsent
    interval: 1m
    input_series:
      - {series: 'orderonce_events_oldest_unsent_seconds{instance="a",receiver="erp"}', values: 0+60x15}
    alert_rule_test:
      - {alertname: OrderonceEventsAreLate, eval_time: 10m}
      - alertname: OrderonceEventsAreLate
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, receiver: erp}
            exp_annotations: {summary: "erp has been owed an event for over ten minutes"}

  - name: commits that turn slow
    interval: 1m
    input_series:
      - {series: 'orderonce_batch_seconds_bucket{instance="a",le="0.25"}', values: 0+100x15 1590+90x20}
      - {series: 'orderonce_batch_seconds_bucket{instance="a",le="1"}', values: 0+100x36}
      - {series: 'orderonce_batch_seconds_bucket{instance="a",le="+Inf"}', values: 0+100x36}
    alert_rule_test:
      - {alertname: OrderonceCommitsAreSlow, eval_time: 15m}
      - alertname: OrderonceCommitsAreSlow
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "Commits on a take over 250 ms"}

  - name: a queue that stays long
    interval: 1m
    input_series:
      - {series: 'orderonce_queue_depth{instance="a"}', values: 0 9000 10 6000x5}
    alert_rule_test:
      - {alertname: OrderonceQueueIsLong, eval_time: 1m}
      - alertname: OrderonceQueueIsLong
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "Writes pile up on a"}

  - name: Redis away for minutes
    interval: 1m
    input_series:
      - {series: 'orderonce_redis_up{instance="a"}', values: 1 0 0 1 0x9}
    alert_rule_test:
      - {alertname: OrderonceRedisDown, eval_time: 2m}
      - alertname: OrderonceRedisDown
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a works without Redis; orders are safe, but rates are counted by each node"}

  - name: a storm of repeats, summed over the nodes
    interval: 1m
    input_series:
      - {series: 'orderonce_interceptions_total{instance="a",reason="replayed"}', values: 0+60x15 1300+400x20}
      - {series: 'orderonce_interceptions_total{instance="b",reason="replayed"}', values: 0+60x15 1300+400x20}
    alert_rule_test:
      - {alertname: OrderonceManyRepeats, eval_time: 15m}
      - alertname: OrderonceManyRepeats
        eval_time: 32m
        exp_alerts:
          - exp_labels: {severity: warning, reason: replayed}
            exp_annotations: {summary: "Over ten requests a second are replayed; see /admin/v1/interceptions"}

  - name: a reload that failed
    interval: 1m
    input_series:
      - {series: 'orderonce_secrets_reload_failed{instance="a"}', values: 0 1}
    alert_rule_test:
      - {alertname: OrderonceSecretsNotReloaded, eval_time: 0m}
      - alertname: OrderonceSecretsNotReloaded
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a kept its earlier secrets; secrets_not_reloaded in its log says why"}
