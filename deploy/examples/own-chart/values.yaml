readback:
  image: {repository: registry.example.org/readback}
  agent: {version: "1.4"}
  workload: {enabled: false}
  config: {upstream: "https://fhir.example.org/r4"}
  persistence: {existingClaim: readback-ledger}
