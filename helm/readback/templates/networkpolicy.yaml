{{- if and .Values.sidecar.enabled .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "readback.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ include "readback.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{ include "readback.podLabels" . | nindent 6 }}
  policyTypes: [Ingress{{ if .Values.networkPolicy.egress }}, Egress{{ end }}]
  ingress:
    {{- with .Values.networkPolicy.adminFrom }}
    - from: {{ toYaml . | nindent 8 }}
      ports: [{port: {{ $.Values.sidecar.adminPort }}}]
    {{- end }}
    {{- if .Values.config.cds_upstream }}
    - ports: [{port: {{ .Values.sidecar.cdsPort }}}]
    {{- end }}
    {{- range .Values.agent.ports }}
    - ports: [{port: {{ .containerPort }}, protocol: {{ .protocol | default "TCP" }}}]
    {{- end }}
    {{- with .Values.networkPolicy.ingress }}{{ toYaml . | nindent 4 }}{{ end }}
  {{- with .Values.networkPolicy.egress }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
