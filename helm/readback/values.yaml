# With these defaults the chart runs a trial: a sandbox FHIR server, Readback, and a scripted agent.
# To run your own, set agent.image and config.upstream. For production, run a fleet: see `hub`.

# Readback's image. None is published: build deploy/Dockerfile, and push it to your registry.
image:
  repository: readback
  tag: ""  # the chart's appVersion
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Readback's settings, by the keys of docs/reference/configuration.md. The chart sets the addresses and the paths.
config: {}
#  upstream: https://fhir.example.org/r4
#  model_upstream: https://llm.example.org/v1  # to check what the model is told and claims
#  console_url: https://readback.example.org  # for the links in alerts; see docs/how-to/set-up-paging.md
#  mode: observe
#  quiet_until: "2027-01-08"  # until then, alerts page nobody
#  redis: rediss://sidecar@redis.example.org:6379  # to join a fleet; retention_days is then 2 unless given

# Settings that name a file, each taken from a Secret of yours.
secrets: {}
#  oauth_private_key_file: {name: readback-credential, key: key.pem}
#  encryption_key_file: {name: readback-ledger, key: keys}
#  redis_password_file: {name: readback-fleet, key: sidecar.password}
#  fleet_key_file: {name: readback-fleet, key: keys}
# There is always an admin token, since the agent shares the pod's loopback. Unless admin_token_file is given
# here, the chart makes one. Give your own where charts are rendered without a cluster, as Argo CD does.

# More FHIR, model and MCP upstreams, by name; see docs/how-to/use-several-upstreams.md.
upstreams: {}
#  lab:
#    port: 8090  # of its listener
#    urlVariable: LAB_FHIR_URL  # in which the agent gets that listener's URL
#    config: {upstream: https://lab.example.org/r4}  # or model_upstream, or mcp_upstream, and its own settings
#    secrets: {read_token_file: {name: lab-credential, key: token}}

suppressions: []  # as in docs/how-to/suppress-findings.md

rulePacks: {}  # the text of your packs, by a name such as rules-ours.yaml, which config.rules then lists

sidecar:
  enabled: true  # false for a release that runs only the hub
  native: true  # false for Kubernetes before 1.29
  port: 8080  # change it if the agent listens there itself
  adminPort: 9464
  modelPort: 8081  # with config.model_upstream
  mcpPort: 8082  # with config.mcp_upstream
  cdsPort: 8083  # with config.cds_upstream; the EHR calls it, so it is open beyond the pod
  receivesTraces: false  # true to check the agent's traces; its OTLP exporter is then pointed at otlpPort
  otlpPort: 4318
  env: []  # such as OTEL_EXPORTER_OTLP_ENDPOINT
  volumeMounts: []  # of workload.volumes, such as a projected token
  resources:
    requests: {cpu: 100m, memory: 256Mi}  # for a sidecar that remembers all that it may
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

# A fleet's ledger, console, alerts and exporters. One release of the fleet runs it. Redis and PostgreSQL are yours.
hub:
  enabled: false
  replicas: 1  # more need config.database
  # From `config` and `secrets` above, the hub takes Redis, the keys, named tokens, sign-on and the rules for findings.
  # It takes `suppressions` too. These two replace those, and hold what is the hub's alone.
  config: {}
  #  redis: rediss://hub@redis.example.org:6379  # as a user of its own
  #  database: postgresql://readback@db.example.org/readback  # without it, SQLite on a volume
  #  console_url: https://readback.example.org
  #  retention_days: 365
  #  webhook_url: https://pager.example.org/readback
  #  phoenix_url: https://phoenix.example.org
  #  langfuse_url: https://langfuse.example.org
  secrets: {}
  #  phoenix_key_file: {name: readback-hub, key: phoenix.key}
  #  langfuse_keys_file: {name: readback-hub, key: langfuse.keys}
  #  redis_password_file: {name: readback-hub, key: redis.password}
  #  database_password_file: {name: readback-hub, key: database.password}
  #  admin_token_file: {name: readback-hub, key: admin.token}  # or the chart makes one
  port: 9464
  serviceAnnotations: {}
  env: []
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {memory: 1Gi}
  persistence:  # for SQLite; as `persistence` above
    size: 50Gi
    folder: ledger
    storageClass: ""
    existingClaim: ""
  serviceAccountName: ""
  podAnnotations: {}
  podLabels: {}
  securityContext: {}
  volumes: []
  volumeMounts: []
  nodeSelector: {}
  tolerations: []
  affinity: {}

podMonitor:
  enabled: false
  interval: 15s
  labels: {}

# The rules cover every sidecar and hub that a Prometheus scrapes, so turn them on in one release only.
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
  egress: []  # if there are any, all else but DNS is refused. In a fleet, allow Redis
  hubFrom: []  # who else may reach the hub, such as your ingress controller
  hubEgress: []  # as `egress`, for the hub: allow Redis, PostgreSQL and the exporters' targets
