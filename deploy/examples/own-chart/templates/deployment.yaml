{{- $readback := .Subcharts.readback }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: {{ .Release.Name }}}}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
        {{- include "readback.podLabels" $readback | nindent 8 }}
      annotations: {{ include "readback.podAnnotations" $readback | nindent 8 }}
    spec:
      terminationGracePeriodSeconds: {{ include "readback.graceSeconds" $readback }}
      securityContext: {fsGroup: 10001}
      initContainers: {{ include "readback.sidecar" $readback | nindent 8 }}
      containers:
        - name: assistant
          image: registry.example.org/ward-agent:1.4
          env: {{ include "readback.agentEnv" $readback | nindent 12 }}
          securityContext: {{ include "readback.restricted" $readback | nindent 12 }}
      volumes: {{ include "readback.volumes" $readback | nindent 8 }}
