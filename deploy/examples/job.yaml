# For a Job. It needs a release and a claim of its own, and pages through a webhook.
image: {repository: registry.example.org/readback}
workload: {enabled: false}
agent: {container: assistant, version: "1.4"}
config:
  upstream: https://fhir.example.org/r4
  webhook_url: https://pager.example.org/readback
secrets:
  webhook_secret_file: {name: readback-webhook, key: secret}
persistence: {existingClaim: night-round-ledger}
