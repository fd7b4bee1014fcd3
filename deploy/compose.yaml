# A trial of the whole path, on invented data:  docker compose --file deploy/compose.yaml up --build
# The console is at 127.0.0.1:9464, Grafana at :3000, Prometheus at :9090 and Alertmanager at :9093.
name: readback

x-readback: &readback
  image: readback:0.1.0
  build: {context: .., dockerfile: deploy/Dockerfile}
  read_only: true
  cap_drop: [ALL]
  tmpfs: [/tmp]

services:
  sandbox:
    <<: *readback
    command: [sandbox, --listen, "0.0.0.0:8090"]

  readback:
    <<: *readback
    command: [serve]
    environment:
      READBACK_UPSTREAM: http://sandbox:8090/fhir
      READBACK_LISTEN: 0.0.0.0:8080
      READBACK_ADMIN_LISTEN: 0.0.0.0:9464
      READBACK_ADMIN_TOKEN: ${READBACK_ADMIN_TOKEN:-for-invented-data-only}
      READBACK_CONSOLE_URL: http://127.0.0.1:9464
      READBACK_AGENT: demo
      READBACK_SETTLE: "2"
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:9464:9464"]
    volumes: ["ledger:/var/lib/readback"]
    stop_grace_period: 30s

  agent:
    <<: *readback
    command: [demo-agent]
    environment: {FHIR_BASE_URL: "http://readback:8080/fhir"}

  prometheus:
    image: prom/prometheus:v2.42.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../helm/readback/files/rules.yaml:/etc/prometheus/rules.yaml:ro

  alertmanager:
    image: prom/alertmanager:v0.25.0
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - ./alertmanager.yaml:/etc/alertmanager/alertmanager.yml:ro

  grafana:
    image: grafana/grafana:13.2.3
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /var/lib/readback-dashboards/readback-truthfulness.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/readback.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/readback.yaml:ro
      - ../helm/readback/files/dashboards:/var/lib/readback-dashboards:ro

volumes:
  ledger:
