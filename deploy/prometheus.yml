global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: millrace
    metrics_path: /metrics/prometheus/
    static_configs:
      # The Spark UI of each job's driver.
      - targets: [ingest:4040, aggregate:4040]

    # Spark's metrics have no labels. These rules turn
    #   metrics_<application>_driver_millrace_aggregation_keys_PIPELINE_wiki_AGGREGATION_bursts_Value
    # into
    #   millrace_aggregation_keys{pipeline="wiki", aggregation="bursts"}
    metric_relabel_configs:
      # Remove this rule to keep Spark's own metrics too. Their names change with each start.
      - source_labels: [__name__]
        regex: &figure 'metrics_.+?_driver_millrace_([a-z_]+)_PIPELINE_(.+?)(?:_TOPIC_(.+)_PARTITION_(\d+)|_AGGREGATION_(.+))?_Value'
        action: keep
      - {source_labels: [__name__], regex: *figure, target_label: pipeline, replacement: '${2}'}
      - {source_labels: [__name__], regex: *figure, target_label: topic, replacement: '${3}'}
      - {source_labels: [__name__], regex: *figure, target_label: partition, replacement: '${4}'}
      - {source_labels: [__name__], regex: *figure, target_label: aggregation, replacement: '${5}'}
      - {source_labels: [__name__], regex: *figure, target_label: __name__, replacement: 'millrace_${1}'}
      - {regex: type, action: labeldrop}
