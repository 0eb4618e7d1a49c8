# promtool test rules alerts-test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a healthy pipeline raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="millrace"}', values: 1x30}
      - {series: 'millrace_ingest_heard_seconds{pipeline="p"}', values: 0+60x30}
      - {series: 'millrace_ingest_complete_before_seconds{pipeline="p"}', values: 0+60x30}
      - {series: 'millrace_partition_holds_frontier{pipeline="p",topic="t",partition="0"}', values: 1x30}
      - {series: 'millrace_partition_lag{pipeline="p",topic="t",partition="0"}', values: 50x30}
      - {series: 'millrace_partition_events_total{pipeline="p",topic="t",partition="0"}', values: 100+100x30}
      - {series: 'millrace_partition_rejects_total{pipeline="p",topic="t",partition="0"}', values: 7x30}
      - {series: 'millrace_aggregation_ingested_total{pipeline="p",aggregation="a"}', values: 0+100x30}
      - {series: 'millrace_aggregation_batches_total{pipeline="p",aggregation="a"}', values: 0+1x30}
      - {series: 'millrace_aggregation_late_total{pipeline="p",aggregation="a"}', values: 9x15 2x14}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 20m, exp_samples: []}

  - name: each trouble raises its alert
    interval: 1m
    input_series:
      - {series: 'up{job="millrace"}', values: 0x30}
      - {series: 'millrace_ingest_heard_seconds{pipeline="p"}', values: 0x30}
      - {series: 'millrace_ingest_complete_before_seconds{pipeline="p"}', values: 5x30}
      - {series: 'millrace_partition_holds_frontier{pipeline="p",topic="t",partition="0"}', values: 0x30}
      - {series: 'millrace_partition_holds_frontier{pipeline="p",topic="t",partition="1"}', values: 1x30}
      - {series: 'millrace_partition_lag{pipeline="p",topic="t",partition="0"}', values: 2000000x30}
      - {series: 'millrace_partition_events_total{pipeline="p",topic="t",partition="0"}', values: 100x30}
      - {series: 'millrace_partition_rejects_total{pipeline="p",topic="t",partition="0"}', values: 0+1x30}
      - {series: 'millrace_aggregation_ingested_total{pipeline="p",aggregation="a"}', values: 40x30}
      - {series: 'millrace_aggregation_batches_total{pipeline="p",aggregation="a"}', values: 3x30}
      - {series: 'millrace_aggregation_late_total{pipeline="p",aggregation="a"}', values: 0+1x30}
    promql_expr_test:
      - expr: count by (alertname, partition, aggregation) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="MillraceJobDown"}', value: 1}
          - {labels: '{alertname="MillraceIngestSilent"}', value: 1}
          - {labels: '{alertname="MillraceIngestLag"}', value: 1}
          - {labels: '{alertname="MillraceAggregationLag",aggregation="a"}', value: 1}
          - {labels: '{alertname="MillraceFrontierStuck",partition="1"}', value: 1}
          - {labels: '{alertname="MillraceRejects"}', value: 1}
          - {labels: '{alertname="MillraceLateEvents",aggregation="a"}', value: 1}
