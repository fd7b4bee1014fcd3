# For a Deployment that you have already, such as the one in existing/.
image: {repository: registry.example.org/readback}
workload: {enabled: false}
agent: {container: assistant, version: "1.4"}
config: {upstream: "https://fhir.example.org/r4"}
persistence: {existingClaim: readback-ledger}
podMonitor: {enabled: true, labels: {release: kube-prometheus-stack}}
prometheusRule: {enabled: true, labels: {release: kube-prometheus-stack}}
