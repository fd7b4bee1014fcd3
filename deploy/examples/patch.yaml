# For a Deployment or a Job that you have already, such as those in existing/.
workload: {enabled: false}
agent: {container: assistant, version: "1.4"}
config: {upstream: "https://fhir.example.org/r4"}
persistence: {existingClaim: readback-ledger}
podMonitor: {enabled: true}
