apiVersion: batch/v1
kind: Job
metadata: {name: night-round}
spec:
  backoffLimit: 0  # a rerun would place its orders again
  template:
    spec:
      restartPolicy: Never
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: assistant
          image: registry.example.org/ward-agent:1.4
          env: [{name: FHIR_BASE_URL, valueFrom: {configMapKeyRef: {name: ehr, key: url}}}]
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
