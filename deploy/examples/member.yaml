# An agent whose sidecars join a fleet. Another release runs the hub, and has the rules and the dashboards.
image: {repository: registry.example.org/readback}
agent: {image: "registry.example.org/ward-agent:1.4"}
workload: {replicas: 3}
config:
  upstream: https://fhir.example.org/r4
  redis: rediss://sidecar@redis.example.org:6379
secrets:
  redis_password_file: {name: readback-secrets, key: redis.password}
  fleet_key_file: {name: readback-secrets, key: fleet.keys}
  encryption_key_file: {name: readback-secrets, key: ledger.keys}
podMonitor: {enabled: true, labels: {release: kube-prometheus-stack}}
