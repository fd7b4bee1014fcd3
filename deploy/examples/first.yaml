# The least for your own agent, with the Prometheus Operator.
image: {repository: registry.example.org/readback}
agent:
  image: registry.example.org/ward-agent:1.4
  urlVariable: FHIR_BASE_URL
config:
  upstream: https://fhir.example.org/r4
  quiet_until: "2027-01-08"  # the first week pages nobody
podMonitor:
  enabled: true
  labels: {release: kube-prometheus-stack}  # whatever your Prometheus selects
prometheusRule:
  enabled: true
  labels: {release: kube-prometheus-stack}
  runbookBase: https://git.example.org/readback/docs/runbooks  # so that a page's link opens
dashboards: {enabled: true}
