# With these defaults the chart runs a trial: a sandbox FHIR server, Readback, and a scripted agent.
# To run your own, set agent.image and config.upstream.

# Readback's image. None is published: build deploy/Dockerfile, and push it to your registry.
image:
  repository: readback
  tag: ""  # the chart's appVersion
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Readback's settings, by the keys of docs/configuration.md. The chart sets the addresses and the paths.
config: {}
#  upstream: https://fhir.example.org/r4
#  model_upstream: https://llm.example.org/v1  # to check what the model is told and claims
#  console_url: https://readback.example.org  # for the links in alerts; see docs/console.md
#  mode: observe
#  quiet_until: "2027-01-08"  # until then, alerts page nobody

# Settings that name a file, each taken from a Secret of yours.
secrets: {}
#  oauth_private_key_file: {name: readback-credential, key: key.pem}
#  encryption_key_file: {name: readback-ledger, key: keys}
# There is always an admin token, since the agent shares the pod's loopback. Unless admin_token_file is given
# here, the chart makes one. Give your own where charts are rendered without a cluster, as Argo CD does.

suppressions: []  # as in docs/findings.md

sidecar:
  native: true  # false for Kubernetes before 1.29
  port: 8080  # change it if the agent listens there itself
  adminPort: 9464
  modelPort: 8081  # with config.model_upstream
  mcpPort: 8082  # with config.mcp_upstream
  env: []  # such as OTEL_EXPORTER_OTLP_ENDPOINT
  volumeMounts: []  # of workload.volumes, such as a projected token
  resources:
    requests: {cpu: 100m, memory: 160Mi}
    limits: {memory: 1Gi}

agent:
  name: ""  # in metrics and alerts; the release's name
  version: ""  # the tag of its image
  image: ""
  container: agent
  command: []
  args: []
  env: []
  envFrom: []
  ports: []
  volumeMounts: []
  resources: {}
  securityContext: {}  # over the restricted defaults
  urlVariable: FHIR_BASE_URL  # in which it is given Readback's address
  modelUrlVariable: OPENAI_BASE_URL  # or ANTHROPIC_BASE_URL; set only with config.model_upstream
  mcpUrlVariable: MCP_URL
  stopSeconds: 30  # how long it may take to stop

workload:
  enabled: true  # false where the pod is yours: the chart then gives a named template and a patch
  replicas: 1
  serviceAccountName: ""
  automountServiceAccountToken: false
  podAnnotations: {}
  podLabels: {}
  securityContext: {}  # over the restricted defaults
  volumes: []
  nodeSelector: {}
  tolerations: []
  affinity: {}

# Where the ledger lives. It needs a block device, and never NFS.
persistence:
  enabled: true  # a volume for each pod of the StatefulSet
  size: 10Gi  # fixed once installed; to grow a volume, patch its claim
  folder: ledger  # in the volume; another one is for restoring a backup
  storageClass: ""
  existingClaim: ""  # instead, for one pod

podMonitor:
  enabled: false
  interval: 15s
  labels: {}

# The rules cover every sidecar that a Prometheus scrapes, so turn them on in one release only.
prometheusRule:
  enabled: false
  labels: {}
  runbookBase: ""  # the URL of your copy of docs/runbooks
  overrides: {}
#    ReadbackNoTraffic: {for: 12h}
#    ReadbackPassthroughOn: {enabled: false}
#    ReadbackMisreportedOrder: {labels: {ward: "4b"}}

dashboards:
  enabled: false
  labels: {grafana_dashboard: "1"}

networkPolicy:
  enabled: false
  adminFrom:  # who may reach the admin port
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  ingress: []  # more rules; agent.ports stay open to all
  egress: []  # if there are any, all else but DNS is refused
