# Prometheus rules; docs/operations.md says what to do about each. `max` merges the admin replicas' copies of a gauge.
groups:
  - name: fanpost
    rules:
      - alert: FanpostBreakerOpen
        expr: max by (watcher) (fanpost_breaker_open and fanpost_watcher_enabled == 1) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The recipient of {{ $labels.watcher }} keeps failing, and its postbacks wait."

      - alert: FanpostWatcherTokenDead
        expr: max by (watcher) (fanpost_watcher_paused{by="recipient"} and ignoring (by) fanpost_watcher_enabled == 1)
        labels: { severity: critical }
        annotations:
          summary: "Replace the credentials of {{ $labels.watcher }}, then run: fanpost resume {{ $labels.watcher }}"

      - alert: FanpostBacklogTooOld
        expr: max by (stage) (fanpost_oldest_job_age_seconds{stage!="archive"}) > 300
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "A job in {{ $labels.stage }} has waited over 5 minutes."

      - alert: FanpostPostbacksExpiring
        expr: sum by (watcher) (increase(fanpost_postbacks_finished_total{status="expired"}[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "Postbacks of {{ $labels.watcher }} expired unsent in the last 10 minutes."

      - alert: FanpostSourceSilent
        expr: time() - max by (source) (fanpost_source_last_accepted_timestamp_seconds) > 3600
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "No event of {{ $labels.source }} was accepted in the last hour."

      - alert: FanpostArchiveLag
        expr: max(fanpost_archive_lag_seconds) > 600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Rows are not reaching ClickHouse, so PostgreSQL is growing.

      - alert: FanpostCleanupDiscrepancy
        expr: time() - max(fanpost_upkeep_last_discrepancy_timestamp_seconds{task="cleanup"} > 0) < 3600
        labels: { severity: critical }
        annotations:
          summary: Cleanup found copies missing or stale in ClickHouse within the last hour.

      - alert: FanpostSourceNotRead
        expr: max by (source) (fanpost_source_reader_up) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The outbox or slot of {{ $labels.source }} is not being read.

      - alert: FanpostSlotLag
        expr: max by (source) (fanpost_cdc_slot_lag_bytes) > 1e9
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The database of {{ $labels.source }} keeps over 1 GB of log for its slot.

      # Without the gauges, none of the alerts above can fire.
      - alert: FanpostGaugesMissing
        expr: absent(fanpost_queue_database_up == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The admin role is not scraped, or cannot read the queue database.
