# Only a hub, with SQLite on a volume. Each agent joins it with a release like member.yaml.
image: {repository: registry.example.org/readback}
sidecar: {enabled: false}
config:
  redis: rediss://hub@redis.example.org:6379
secrets:
  redis_password_file: {name: readback-hub-secrets, key: redis.password}
  fleet_key_file: {name: readback-secrets, key: fleet.keys}
  encryption_key_file: {name: readback-secrets, key: ledger.keys}
hub:
  enabled: true
  config: {console_url: "https://readback.example.org", retention_days: 365}
podMonitor: {enabled: true, labels: {release: kube-prometheus-stack}}
prometheusRule: {enabled: true, labels: {release: kube-prometheus-stack}}
dashboards: {enabled: true}
