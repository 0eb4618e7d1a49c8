groups:
  - name: millrace
    rules:
      - record: millrace:aggregation_unread
        expr: >
          sum by (pipeline) (millrace_partition_events_total)
          - on (pipeline) group_right millrace_aggregation_ingested_total

      - alert: MillraceJobDown
        expr: up{job="millrace"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The job at {{ $labels.instance }} does not answer."

      # Lag is only as fresh as ingest's last look at Kafka, so this alert stands in for it.
      - alert: MillraceIngestSilent
        expr: time() - millrace_ingest_heard_seconds > 300
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.pipeline }}: ingest cannot reach Kafka, or its batch does not end."

      - alert: MillraceIngestLag
        expr: sum by (pipeline) (millrace_partition_lag) > 1000000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }}: ingest is over a million records behind Kafka."

      - alert: MillraceAggregationLag
        expr: >
          millrace:aggregation_unread > 5000000
          or millrace:aggregation_unread > 0 and changes(millrace_aggregation_batches_total[5m]) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }}: {{ $labels.aggregation }} is far behind ingest, or has stopped."

      # A silent partition may hold the frontier for source.idle. Keep `for` above that.
      - alert: MillraceFrontierStuck
        expr: >
          millrace_partition_holds_frontier == 1
          and on (pipeline) changes(millrace_ingest_complete_before_seconds[5m]) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }}: {{ $labels.topic }}-{{ $labels.partition }} holds the frontier. `millrace status` says why."

      - alert: MillraceRejects
        expr: sum by (pipeline, topic) (increase(millrace_partition_rejects_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }}: records of {{ $labels.topic }} are rejected. `millrace status` gives the reasons."

      # A rebuild lowers this count, which increase() would take for a counter's restart.
      - alert: MillraceLateEvents
        expr: delta(millrace_aggregation_late_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }}: events came too late for {{ $labels.aggregation }}."
