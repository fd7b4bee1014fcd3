apiVersion: apps/v1
kind: Deployment
metadata: {name: ward-agent}
spec:
  replicas: 1
  strategy: {type: Recreate}  # a ledger serves one pod at a time
  selector: {matchLabels: {app: ward-agent}}
  template:
    metadata: {labels: {app: ward-agent}}
    spec:
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: assistant
          image: registry.example.org/ward-agent:1.4
          env: [{name: FHIR_BASE_URL, value: "https://fhir.example.org/r4"}]
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
