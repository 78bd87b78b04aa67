# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: one node down is a warning, and all of them an outage
    interval: 1m
    input_series:
      - series: 'up{job="schemalog", instance="a"}'
        values: 0x20
      - series: 'up{job="schemalog", instance="b"}'
        values: 1x9 0x10
    alert_rule_test:
      - { eval_time: 4m, alertname: SchemalogNodeDown, exp_alerts: [] }
      - eval_time: 6m
        alertname: SchemalogNodeDown
        exp_alerts:
          - exp_labels: { job: schemalog, instance: a, severity: warning }
            exp_annotations:
              summary: a cannot be scraped.
      - { eval_time: 9m, alertname: SchemalogUnavailable, exp_alerts: [] }
      - eval_time: 12m
        alertname: SchemalogUnavailable
        exp_alerts:
          - exp_labels: { job: schemalog, severity: critical }
            exp_annotations:
              summary: No node of schemalog is ready. Read their logs.

  - name: a rolling restart is no outage, but nodes that are up and not ready are
    interval: 1m
    input_series:
      - series: 'schemalog_ready{job="schemalog", instance="a"}'
        values: 0x3 1x5 0x5
      - series: 'schemalog_ready{job="schemalog", instance="b"}'
        values: 1x3 0x11
    alert_rule_test:
      - { eval_time: 3m, alertname: SchemalogUnavailable, exp_alerts: [] }
      - { eval_time: 8m, alertname: SchemalogUnavailable, exp_alerts: [] }
      - eval_time: 12m
        alertname: SchemalogUnavailable
        exp_alerts:
          - exp_labels: { job: schemalog, severity: critical }
            exp_annotations:
              summary: No node of schemalog is ready. Read their logs.

  - name: server errors count, failed health checks do not
    interval: 1m
    input_series:
      - series: 'schemalog_http_requests_total{job="schemalog", instance="a", route="/subjects", status="200"}'
        values: 0+100x30
      - series: 'schemalog_http_requests_total{job="schemalog", instance="a", route="/health/ready", status="503"}'
        values: 0+100x30
      - series: 'schemalog_http_requests_total{job="schemalog", instance="a", route="/subjects", status="500"}'
        values: 0x14 20+20x15
    alert_rule_test:
      - { eval_time: 14m, alertname: SchemalogRequestsFailing, exp_alerts: [] }
      - eval_time: 28m
        alertname: SchemalogRequestsFailing
        exp_alerts:
          - exp_labels: { job: schemalog, severity: critical }
            exp_annotations:
              summary: Over 5% of requests to schemalog end in a server error.

  - name: each kind of problem raises one alert
    interval: 1m
    input_series:
      - series: 'schemalog_problems{job="schemalog", instance="a", kind="logUnreachable"}'
        values: 1x10
      - series: 'schemalog_problems{job="schemalog", instance="a", kind="logTruncated"}'
        values: 1x10
      - series: 'schemalog_problems{job="schemalog", instance="a", kind="topicCleanupPolicy"}'
        values: 1x10
      - series: 'schemalog_problems{job="schemalog", instance="a", kind="idClashes"}'
        values: 1x10
      - series: 'schemalog_problems{job="schemalog", instance="a", kind="readerStuck"}'
        values: 1x10
      - series: 'schemalog_problems{job="schemalog", instance="a", kind="idsLost"}'
        values: 1x10
      - series: 'schemalog_problems{job="schemalog", instance="a", kind="topicCopied"}'
        values: 1x10
    alert_rule_test:
      - eval_time: 1m
        alertname: SchemalogIdsLost
        exp_alerts:
          - exp_labels: { job: schemalog, severity: critical }
            exp_annotations:
              summary: schemalog may have lost schemas. Run schemalog loss list.
      - { eval_time: 1m, alertname: SchemalogLogUnreachable, exp_alerts: [] }
      - eval_time: 3m
        alertname: SchemalogLogUnreachable
        exp_alerts:
          - exp_labels: { job: schemalog, instance: a, kind: logUnreachable, severity: critical }
            exp_annotations:
              summary: a cannot reach Kafka. Writes fail, and reads may be stale.
      - eval_time: 1m
        alertname: SchemalogDataAtRisk
        exp_alerts:
          - exp_labels: { job: schemalog, instance: a, kind: logTruncated, severity: critical }
            exp_annotations:
              summary: a reports logTruncated. Read /api/v1/status before any restart.
          - exp_labels: { job: schemalog, instance: a, kind: topicCleanupPolicy, severity: critical }
            exp_annotations:
              summary: a reports topicCleanupPolicy. Read /api/v1/status before any restart.
      - eval_time: 6m
        alertname: SchemalogProblem
        exp_alerts:
          - exp_labels: { job: schemalog, instance: a, kind: readerStuck, severity: warning }
            exp_annotations:
              summary: a reports readerStuck. Read /api/v1/status.

  - name: followers need a leader, shadows do not
    interval: 1m
    input_series:
      - series: 'schemalog_leader{job="schemalog", instance="a"}'
        values: 1x9 0x10
      - series: 'schemalog_leader{job="schemalog", instance="b"}'
        values: 0x20
      - series: 'schemalog_role{job="schemalog", instance="b", role="follower"}'
        values: 1x20
      - series: 'schemalog_leader{job="schemalog-shadow", instance="c"}'
        values: 0x20
      - series: 'schemalog_role{job="schemalog-shadow", instance="c", role="shadow"}'
        values: 1x20
    alert_rule_test:
      - { eval_time: 9m, alertname: SchemalogNoLeader, exp_alerts: [] }
      - eval_time: 16m
        alertname: SchemalogNoLeader
        exp_alerts:
          - exp_labels: { job: schemalog, severity: warning }
            exp_annotations:
              summary: No node of schemalog leads. That is expected only while another product does.

  - name: one failover is not flapping
    interval: 1m
    input_series:
      - series: 'schemalog_fencings_total{job="schemalog", instance="a"}'
        values: 0x5 1x14 2+1x10
    alert_rule_test:
      - { eval_time: 20m, alertname: SchemalogLeaderFlapping, exp_alerts: [] }
      - eval_time: 30m
        alertname: SchemalogLeaderFlapping
        exp_alerts:
          - exp_labels: { job: schemalog, severity: warning }
            exp_annotations:
              summary: Nodes of schemalog keep deposing each other. Check that they can reach each other.

  - name: damage in the log alerts once, however many nodes see it
    interval: 1m
    input_series:
      - series: 'schemalog_id_clashes{job="schemalog", instance="a"}'
        values: 0x4 1x5
      - series: 'schemalog_id_clashes{job="schemalog", instance="b"}'
        values: 0x4 1x5
      - series: 'schemalog_log_skipped_records{job="schemalog", instance="a"}'
        values: 0x4 1x5
      - series: 'schemalog_log_skipped_records{job="schemalog", instance="b"}'
        values: 0x4 1x5
    alert_rule_test:
      - { eval_time: 4m, alertname: SchemalogIdClash, exp_alerts: [] }
      - { eval_time: 4m, alertname: SchemalogRecordsSkipped, exp_alerts: [] }
      - eval_time: 6m
        alertname: SchemalogIdClash
        exp_alerts:
          - exp_labels: { job: schemalog, severity: critical }
            exp_annotations:
              summary: The log of schemalog gives one id to two schemas. Read /api/v1/status.
      - eval_time: 6m
        alertname: SchemalogRecordsSkipped
        exp_alerts:
          - exp_labels: { job: schemalog, severity: warning }
            exp_annotations:
              summary: The log of schemalog holds unusable records. Read /api/v1/status.

  - name: lag matters only once a node has started
    interval: 1m
    input_series:
      - series: 'schemalog_log_lag{job="schemalog", instance="a"}'
        values: 5000x20
      - series: 'schemalog_ready{job="schemalog", instance="a"}'
        values: 0x9 1x10
    alert_rule_test:
      - { eval_time: 9m, alertname: SchemalogLagging, exp_alerts: [] }
      - eval_time: 16m
        alertname: SchemalogLagging
        exp_alerts:
          - exp_labels: { job: schemalog, instance: a, severity: warning }
            exp_annotations:
              summary: a is behind the log, so its reads wait.

  - name: appends turn slow
    interval: 1m
    input_series:
      - series: 'schemalog_log_append_duration_seconds_bucket{job="schemalog", instance="a", le="1"}'
        values: 0+10x15 150x20
      - series: 'schemalog_log_append_duration_seconds_bucket{job="schemalog", instance="a", le="2.5"}'
        values: 0+10x36
      - series: 'schemalog_log_append_duration_seconds_bucket{job="schemalog", instance="a", le="+Inf"}'
        values: 0+10x36
    alert_rule_test:
      - { eval_time: 15m, alertname: SchemalogSlowAppends, exp_alerts: [] }
      - eval_time: 35m
        alertname: SchemalogSlowAppends
        exp_alerts:
          - exp_labels: { job: schemalog, severity: warning }
            exp_annotations:
              summary: Appends to the log of schemalog take over a second. Check the brokers or the disk.

  - name: the heap fills up
    interval: 1m
    input_series:
      - series: 'nodejs_heap_size_used_bytes{job="schemalog", instance="a"}'
        values: 50x14 90x15
      - series: 'nodejs_heap_size_limit_bytes{job="schemalog", instance="a"}'
        values: 100x30
    alert_rule_test:
      - { eval_time: 14m, alertname: SchemalogHeapNearlyFull, exp_alerts: [] }
      - eval_time: 28m
        alertname: SchemalogHeapNearlyFull
        exp_alerts:
          - exp_labels: { job: schemalog, instance: a, severity: warning }
            exp_annotations:
              summary: a is close to its heap limit. Raise --max-old-space-size.

  - name: a certificate nears its end, and is renewed
    interval: 1m
    input_series:
      # 14 days and 10 minutes, then 90 days.
      - series: 'schemalog_certificate_expiry_timestamp_seconds{job="schemalog", instance="a", use="kafka", store="keystore"}'
        values: 1210200x19 7776000x5
    alert_rule_test:
      - { eval_time: 9m, alertname: SchemalogCertificateExpiring, exp_alerts: [] }
      - eval_time: 12m
        alertname: SchemalogCertificateExpiring
        exp_alerts:
          - exp_labels: { job: schemalog, instance: a, use: kafka, store: keystore, severity: warning }
            exp_annotations:
              summary: The keystore for kafka on a has under 14 days left.
      - { eval_time: 22m, alertname: SchemalogCertificateExpiring, exp_alerts: [] }

  - name: a mirror loses its source, and catches up
    interval: 1m
    input_series:
      - series: 'schemalog_mirror_lag_seconds{job="schemalog", instance="a"}'
        values: 1+60x9 1x5
    alert_rule_test:
      - { eval_time: 4m, alertname: SchemalogMirrorBehind, exp_alerts: [] }
      - eval_time: 7m
        alertname: SchemalogMirrorBehind
        exp_alerts:
          - exp_labels: { job: schemalog, severity: critical }
            exp_annotations:
              summary: schemalog is over 5 minutes behind its source. Run schemalog mirror status.
      - { eval_time: 12m, alertname: SchemalogMirrorBehind, exp_alerts: [] }

  - name: a healthy registry does not hide its namesake in another namespace
    interval: 1m
    input_series:
      - series: 'schemalog_ready{job="schemalog", namespace="east", instance="a"}'
        values: 0x10
      - series: 'schemalog_ready{job="schemalog", namespace="west", instance="b"}'
        values: 1x10
    alert_rule_test:
      - eval_time: 8m
        alertname: SchemalogUnavailable
        exp_alerts:
          - exp_labels: { job: schemalog, namespace: east, severity: critical }
            exp_annotations:
              summary: No node of schemalog is ready. Read their logs.

  - name: records name an unknown id until retention takes them, and then the observer stops
    interval: 1m
    input_series:
      - series: 'schemalog_usage_unknown_ids{job="schemalog", instance="a"}'
        values: 0x4 2x9 0x15
      - series: 'schemalog_usage_stale_observers{job="schemalog", instance="a"}'
        values: 0x19 1x10
    alert_rule_test:
      - { eval_time: 8m, alertname: SchemalogUnknownIds, exp_alerts: [] }
      - eval_time: 12m
        alertname: SchemalogUnknownIds
        exp_alerts:
          - exp_labels: { job: schemalog, severity: warning }
            exp_annotations:
              summary: Topics hold records whose schema schemalog does not know. Run "schemalog usage".
      - { eval_time: 18m, alertname: SchemalogUnknownIds, exp_alerts: [] }
      - { eval_time: 18m, alertname: SchemalogObserverStale, exp_alerts: [] }
      - eval_time: 27m
        alertname: SchemalogObserverStale
        exp_alerts:
          - exp_labels: { job: schemalog, severity: warning }
            exp_annotations:
              summary: An observer of schemalog sees nothing. Run "schemalog usage observers".

  - name: a sync loses offsets, and then stops for good
    interval: 1m
    input_series:
      - series: 'schemalog_sync_current_as_of_seconds{table="shop.orders", instance="a"}'
        values: 0x3 240+60x26 stale
      - series: 'schemalog_sync_lost_offsets_total{table="shop.orders", instance="a"}'
        values: 0x9 7x20 stale
    alert_rule_test:
      - { eval_time: 9m, alertname: SchemalogSyncLostRecords, exp_alerts: [] }
      - eval_time: 40m
        alertname: SchemalogSyncLostRecords
        exp_alerts:
          - exp_labels: { table: shop.orders, severity: critical }
            exp_annotations:
              summary: Kafka removed records before the sync of shop.orders had read them. Read its log.
      - { eval_time: 30m, alertname: SchemalogSyncBehind, exp_alerts: [] }
      - eval_time: 55m
        alertname: SchemalogSyncBehind
        exp_alerts:
          - exp_labels: { table: shop.orders, severity: warning }
            exp_annotations:
              summary: shop.orders has not caught up with its topic for over 10 minutes. Read the log of its sync.
