# Scrape each registry as a job of its own, with a name that starts with "schemalog". Jobs in two namespaces may share one.
groups:
  - name: schemalog-availability
    rules:
      - alert: SchemalogUnavailable
        expr: max by (namespace, job) (schemalog_ready) == 0 or max by (namespace, job) (up{job=~"schemalog.*"}) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'No node of {{ $labels.job }} is ready. Read their logs.'

      - alert: SchemalogNodeDown
        expr: up{job=~"schemalog.*"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} cannot be scraped.'

      - alert: SchemalogRequestsFailing
        expr: |
          sum by (namespace, job) (rate(schemalog_http_requests_total{status=~"5..", route!~"/health.*|/metrics"}[5m]))
            / sum by (namespace, job) (rate(schemalog_http_requests_total{route!~"/health.*|/metrics"}[5m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'Over 5% of requests to {{ $labels.job }} end in a server error.'

      - alert: SchemalogLogUnreachable
        expr: schemalog_problems{kind="logUnreachable"} > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} cannot reach Kafka. Writes fail, and reads may be stale.'

      # Replicas and shadows never lead, so a job made only of those is left out.
      - alert: SchemalogNoLeader
        expr: max by (namespace, job) (schemalog_leader) == 0 and on (namespace, job) schemalog_role{role="follower"}
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'No node of {{ $labels.job }} leads. That is expected only while another product does.'

      - alert: SchemalogLeaderFlapping
        expr: sum by (namespace, job) (increase(schemalog_fencings_total[15m])) > 3
        labels: { severity: warning }
        annotations:
          summary: 'Nodes of {{ $labels.job }} keep deposing each other. Check that they can reach each other.'

  - name: schemalog-data
    rules:
      - alert: SchemalogDataAtRisk
        expr: |
          schemalog_problems{kind=~"logTruncated|logReplaced|unreadableBatches|diskFailed|fenceBroken|foreignWriter"} > 0
            or schemalog_problems{kind=~"topic(Deleted|Recreated|CleanupPolicy|Partitions)"} > 0
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} reports {{ $labels.kind }}. Read /api/v1/status before any restart.'

      - alert: SchemalogIdsLost
        expr: max by (namespace, job) (schemalog_problems{kind="idsLost"}) > 0
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.job }} may have lost schemas. Run schemalog loss list.'

      - alert: SchemalogMirrorBehind
        expr: min by (namespace, job) (schemalog_mirror_lag_seconds) > 300
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.job }} is over 5 minutes behind its source. Run schemalog mirror status.'

      # Every kind that has no alert of its own, but for topicCopied, which is normal on a standby.
      - alert: SchemalogProblem
        expr: |
          schemalog_problems{
            kind!~"logTruncated|logReplaced|unreadableBatches|diskFailed|fenceBroken|foreignWriter",
            kind!~"topic(Deleted|Recreated|CleanupPolicy|Partitions)",
            kind!~"logUnreachable|idClashes|skippedRecords|idsLost|topicCopied"
          } > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} reports {{ $labels.kind }}. Read /api/v1/status.'

      - alert: SchemalogIdClash
        expr: max by (namespace, job) (schemalog_id_clashes) > 0
        labels: { severity: critical }
        annotations:
          summary: 'The log of {{ $labels.job }} gives one id to two schemas. Read /api/v1/status.'

      - alert: SchemalogRecordsSkipped
        expr: max by (namespace, job) (schemalog_log_skipped_records) > 0
        labels: { severity: warning }
        annotations:
          summary: 'The log of {{ $labels.job }} holds unusable records. Read /api/v1/status.'

      - alert: SchemalogCertificateExpiring
        expr: schemalog_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: { severity: warning }
        annotations:
          summary: 'The {{ $labels.store }} for {{ $labels.use }} on {{ $labels.instance }} has under 14 days left.'

      - alert: SchemalogUnknownIds
        expr: max by (namespace, job) (schemalog_usage_unknown_ids) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Topics hold records whose schema {{ $labels.job }} does not know. Run "schemalog usage".'

      - alert: SchemalogObserverStale
        expr: min by (namespace, job) (schemalog_usage_stale_observers) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'An observer of {{ $labels.job }} sees nothing. Run "schemalog usage observers".'

      # Both look back, since a sync that has exited has no metrics, and one that restarts counts from 0.
      - alert: SchemalogSyncBehind
        expr: time() - max by (namespace, table) (max_over_time(schemalog_sync_current_as_of_seconds[6h])) > 600
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.table }} has not caught up with its topic for over 10 minutes. Read the log of its sync.'

      - alert: SchemalogSyncLostRecords
        expr: max by (namespace, table) (max_over_time(schemalog_sync_lost_offsets_total[1h])) > 0
        labels: { severity: critical }
        annotations:
          summary: 'Kafka removed records before the sync of {{ $labels.table }} had read them. Read its log.'

  - name: schemalog-capacity
    rules:
      - alert: SchemalogLagging
        expr: schemalog_log_lag > 100 and schemalog_ready == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} is behind the log, so its reads wait.'

      - alert: SchemalogSlowAppends
        expr: |
          histogram_quantile(0.99, sum by (namespace, job, le) (rate(schemalog_log_append_duration_seconds_bucket[10m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'Appends to the log of {{ $labels.job }} take over a second. Check the brokers or the disk.'

      - alert: SchemalogHeapNearlyFull
        expr: nodejs_heap_size_used_bytes{job=~"schemalog.*"} / nodejs_heap_size_limit_bytes > 0.85
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} is close to its heap limit. Raise --max-old-space-size.'
