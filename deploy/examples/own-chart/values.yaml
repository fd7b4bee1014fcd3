readback:
  workload: {enabled: false}
  config: {upstream: "https://fhir.example.org/r4"}
  persistence: {existingClaim: readback-ledger}
