# One service a job, with Kafka and Prometheus. PIPELINE names a folder with a pipeline.conf.
name: millrace

x-job: &job
  image: millrace
  build: {context: .., dockerfile: deploy/Dockerfile}
  pull_policy: build
  restart: unless-stopped
  # A job finishes its batch before it stops.
  stop_grace_period: 45s
  mem_limit: 4g
  volumes:
    - ${PIPELINE:-../examples/clickstream}:/pipeline:ro
    - data:/data
  depends_on:
    kafka: {condition: service_healthy}

services:
  ingest:
    <<: *job
    command: ingest /pipeline/pipeline.conf --set storage=/data --set kafka.bootstrap.servers=kafka:9092
    ports: ["127.0.0.1:4040:4040"]

  aggregate:
    <<: *job
    command: aggregate /pipeline/pipeline.conf --set storage=/data --set kafka.bootstrap.servers=kafka:9092
    ports: ["127.0.0.1:4041:4040"]

  kafka:
    image: apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:9092 --list
      interval: 10s
      retries: 12

  prometheus:
    image: prom/prometheus:v2.42.0
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./alerts.yml:/etc/prometheus/alerts.yml:ro
    ports: ["127.0.0.1:9090:9090"]

volumes:
  data:
  kafka:
