# promtool test rules deploy/alerts.test.yaml
rule_files: [alerts.yaml]
tests:
  - name: a breaker alerts once it stays open, once for all replicas, unless its Watcher is disabled
    interval: 1m
    input_series:
      - { series: 'fanpost_breaker_open{watcher="down",instance="a"}', values: 1+0x10 }
      - { series: 'fanpost_breaker_open{watcher="down",instance="b"}', values: 1+0x10 }
      - { series: 'fanpost_breaker_open{watcher="blip"}', values: 1 1 0+0x8 }
      - { series: 'fanpost_breaker_open{watcher="off"}', values: 1+0x10 }
      - { series: 'fanpost_watcher_enabled{watcher="down",instance="a"}', values: 1+0x10 }
      - { series: 'fanpost_watcher_enabled{watcher="down",instance="b"}', values: 1+0x10 }
      - { series: 'fanpost_watcher_enabled{watcher="blip"}', values: 1+0x10 }
      - { series: 'fanpost_watcher_enabled{watcher="off"}', values: 0+0x10 }
    alert_rule_test:
      - { alertname: FanpostBreakerOpen, eval_time: 1m }
      - alertname: FanpostBreakerOpen
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning, watcher: down }
            exp_annotations: { summary: "The recipient of down keeps failing, and its postbacks wait." }

  - name: a dead token alerts, and an operator's pause does not
    interval: 1m
    input_series:
      - { series: 'fanpost_watcher_paused{watcher="meta",by="recipient"}', values: 1 1 }
      - { series: 'fanpost_watcher_paused{watcher="crm",by="operator"}', values: 1 1 }
      - { series: 'fanpost_watcher_enabled{watcher="meta"}', values: 1 1 }
      - { series: 'fanpost_watcher_enabled{watcher="crm"}', values: 1 1 }
    alert_rule_test:
      - alertname: FanpostWatcherTokenDead
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: critical, watcher: meta }
            exp_annotations: { summary: "Replace the credentials of meta, then run: fanpost resume meta" }

  - name: old jobs and archive lag alert separately
    interval: 1m
    input_series:
      - { series: 'fanpost_oldest_job_age_seconds{stage="fanout"}', values: 0+60x20 }
      - { series: 'fanpost_oldest_job_age_seconds{stage="lanes"}', values: 20+0x20 }
      - { series: 'fanpost_oldest_job_age_seconds{stage="archive"}', values: 0+60x20 }
      - { series: fanpost_archive_lag_seconds, values: 0+60x20 }
    alert_rule_test:
      - { alertname: FanpostBacklogTooOld, eval_time: 5m }
      - alertname: FanpostBacklogTooOld
        eval_time: 9m
        exp_alerts:
          - exp_labels: { severity: critical, stage: fanout }
            exp_annotations: { summary: A job in fanout has waited over 5 minutes. }
      - { alertname: FanpostArchiveLag, eval_time: 10m }
      - alertname: FanpostArchiveLag
        eval_time: 17m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "Rows are not reaching ClickHouse, so PostgreSQL is growing." }

  - name: a source that never sent is silent, and a busy one is not
    interval: 1m
    input_series:
      - { series: 'fanpost_source_last_accepted_timestamp_seconds{source="never"}', values: 0+0x90 }
      - { series: 'fanpost_source_last_accepted_timestamp_seconds{source="busy"}', values: 0+60x90 }
    alert_rule_test:
      - { alertname: FanpostSourceSilent, eval_time: 59m }
      - alertname: FanpostSourceSilent
        eval_time: 80m
        exp_alerts:
          - exp_labels: { severity: warning, source: never }
            exp_annotations: { summary: No event of never was accepted in the last hour. }

  - name: cleanup's discrepancy alerts for an hour, and the sweep's does not
    interval: 1m
    input_series:
      - { series: 'fanpost_upkeep_last_discrepancy_timestamp_seconds{task="cleanup"}', values: 0+0x9 600+0x80 }
      - { series: 'fanpost_upkeep_last_discrepancy_timestamp_seconds{task="sweep"}', values: 1+60x90 }
    alert_rule_test:
      - { alertname: FanpostCleanupDiscrepancy, eval_time: 5m }
      - alertname: FanpostCleanupDiscrepancy
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: Cleanup found copies missing or stale in ClickHouse within the last hour. }
      - { alertname: FanpostCleanupDiscrepancy, eval_time: 75m }

  - name: unreadable gauges alert
    interval: 1m
    input_series:
      - { series: fanpost_queue_database_up, values: 1+0x4 0+0x5 }
    alert_rule_test:
      - { alertname: FanpostGaugesMissing, eval_time: 4m }
      - alertname: FanpostGaugesMissing
        eval_time: 8m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "The admin role is not scraped, or cannot read the queue database." }

  - name: a source that stays unread alerts, and so does its slot once it is far behind
    interval: 1m
    input_series:
      - { series: 'fanpost_source_reader_up{source="shop"}', values: 0+0x10 }
      - { series: 'fanpost_source_reader_up{source="blip"}', values: 0 0 1+0x8 }
      - { series: 'fanpost_cdc_slot_lag_bytes{source="shop"}', values: 2000000000+0x10 }
      - { series: 'fanpost_cdc_slot_lag_bytes{source="blip"}', values: 5000+0x10 }
    alert_rule_test:
      - alertname: FanpostSourceNotRead
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, source: shop }
            exp_annotations: { summary: The outbox or slot of shop is not being read. }
      - alertname: FanpostSlotLag
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, source: shop }
            exp_annotations: { summary: The database of shop keeps over 1 GB of log for its slot. }

  - name: expired postbacks alert, and delivered ones do not
    interval: 1m
    input_series:
      - { series: 'fanpost_postbacks_finished_total{watcher="sms",status="expired"}', values: 0 0 3+0x8 }
      - { series: 'fanpost_postbacks_finished_total{watcher="crm",status="delivered"}', values: 0+5x10 }
    alert_rule_test:
      - alertname: FanpostPostbacksExpiring
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning, watcher: sms }
            exp_annotations: { summary: Postbacks of sms expired unsent in the last 10 minutes. }
