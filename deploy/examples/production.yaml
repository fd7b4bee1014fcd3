# A fleet: two agent pods in enforce mode, and two hubs on PostgreSQL. Redis and PostgreSQL are yours.
# Another agent of the same FHIR server joins it with a release like member.yaml.
image: {repository: registry.example.org/readback}
agent:
  image: registry.example.org/ward-agent:1.4
  ports: [{name: http, containerPort: 8000}]
workload: {replicas: 2}
config:
  model_upstream: https://llm.example.org/v1
  upstream: https://fhir.example.org/r4
  mode: enforce
  oauth_client_id: readback
  oauth_key_id: readback-2027
  oauth_token_url: https://auth.example.org/token
  redis: rediss://sidecar@redis.example.org:6379
secrets:
  oauth_private_key_file: {name: readback-secrets, key: key.pem}
  encryption_key_file: {name: readback-secrets, key: ledger.keys}
  admin_token_file: {name: readback-secrets, key: admin.token}
  tokens_file: {name: readback-secrets, key: tokens.yaml}
  redis_password_file: {name: readback-secrets, key: redis.password}
  fleet_key_file: {name: readback-secrets, key: fleet.keys}
hub:
  enabled: true
  replicas: 2
  config:
    redis: rediss://hub@redis.example.org:6379
    database: postgresql://readback@db.example.org:5432/readback?sslmode=verify-full&sslrootcert=system
    console_url: https://readback.example.org
    retention_days: 365
    webhook_url: https://pager.example.org/readback
  secrets:
    redis_password_file: {name: readback-hub-secrets, key: redis.password}
    database_password_file: {name: readback-hub-secrets, key: database.password}
    admin_token_file: {name: readback-hub-secrets, key: admin.token}
    webhook_secret_file: {name: readback-hub-secrets, key: webhook.secret}
suppressions:
  - kind: altered
    resource_type: MedicationRequest
    path: priority
    value: routine
    owner: Pharmacy informatics
    reason: The server documents that it ignores priority on create
    expires: "2027-03-31"
sidecar:
  env:
    - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: "http://collector.example.org:4318"}
    - {name: OTEL_METRICS_EXPORTER, value: none}  # they are scraped, and would count twice
persistence: {size: 10Gi, storageClass: block-ssd}
podMonitor: {enabled: true, labels: {release: kube-prometheus-stack}}
prometheusRule:
  enabled: true
  labels: {release: kube-prometheus-stack}
  runbookBase: https://wiki.example.org/readback/runbooks
  overrides:
    ReadbackNoTraffic: {for: 12h}  # this agent sleeps at night
dashboards: {enabled: true}
networkPolicy:
  enabled: true
  egress: [{ports: [{port: 443}, {port: 4318}, {port: 6379}]}]
  hubEgress: [{ports: [{port: 443}, {port: 5432}, {port: 6379}]}]
  hubFrom:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: ingress}
