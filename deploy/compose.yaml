# A trial of the whole path, on invented data:  docker compose --file deploy/compose.yaml up --build
# It is a fleet of one sidecar and one hub. The console is at 127.0.0.1:9464, Grafana at :3000,
# Prometheus at :9090 and Alertmanager at :9093.
# For a link that signs you in:  docker compose --file deploy/compose.yaml exec hub readback console
name: readback

x-readback: &readback
  image: readback:0.1.0
  build: {context: .., dockerfile: deploy/Dockerfile}
  read_only: true
  cap_drop: [ALL]
  tmpfs: [/tmp]

x-fleet: &fleet
  READBACK_REDIS: redis://redis:6379
  READBACK_REDIS_PASSWORD_FILE: /run/secrets/password
  READBACK_ADMIN_LISTEN: 0.0.0.0:9464
  READBACK_ADMIN_TOKEN: ${READBACK_ADMIN_TOKEN:-}  # with none, each makes its own, which the agent cannot read

services:
  sandbox:
    <<: *readback
    command: [sandbox, --listen, "0.0.0.0:8090"]

  readback:
    <<: *readback
    command: [serve]
    environment:
      <<: *fleet
      READBACK_UPSTREAM: http://sandbox:8090/fhir
      READBACK_LISTEN: 0.0.0.0:8080
      READBACK_CONSOLE_URL: http://127.0.0.1:9465
      READBACK_AGENT: demo
      READBACK_SETTLE: "2"
      READBACK_RETENTION_DAYS: "2"
    secrets: [password]
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:9465:9464"]
    volumes: ["ledger:/var/lib/readback"]
    depends_on: [redis]  # so that it stops first
    stop_grace_period: 40s

  hub:
    <<: *readback
    command: [hub]
    environment:
      <<: *fleet
      READBACK_DATABASE: postgresql://readback@postgres:5432/readback
      READBACK_DATABASE_PASSWORD_FILE: /run/secrets/password
      READBACK_DATA_DIR: /tmp/hub
      READBACK_CONSOLE_URL: http://127.0.0.1:9464
    secrets: [password]
    ports: ["127.0.0.1:9464:9464"]
    depends_on:
      redis: {condition: service_started}
      postgres: {condition: service_healthy}
    stop_grace_period: 30s

  redis:
    image: redis:8
    command: [redis-server, --appendonly, "yes", --requirepass, for-invented-data-only]
    volumes: ["redis:/data"]

  postgres:
    image: postgres:18
    environment: {POSTGRES_USER: readback, POSTGRES_PASSWORD_FILE: /run/secrets/password}
    secrets: [password]
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:  # by TCP, since the server that creates the database listens only on a socket
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, readback]
      interval: 2s
      retries: 30

  agent:
    <<: *readback
    command: [demo-agent]
    environment: {FHIR_BASE_URL: "http://readback:8080/fhir"}
    depends_on: [readback]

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

secrets:
  password: {file: ./trial.password}

volumes:
  ledger:
  redis:
  postgres:
