{{- if .Values.sidecar.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "readback.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ include "readback.labels" . | nindent 4 }}
data:
  readback.yaml: |{{ include "readback.config" . | nindent 4 }}
  suppressions.yaml: |{{ toYaml .Values.suppressions | nindent 4 }}
  {{- include "readback.rulePacks" . }}
  {{- if not .Values.workload.enabled }}
  patch: |{{ include "readback.patch" . | nindent 4 }}
  {{- end }}
{{- if not .Values.secrets.admin_token_file }}
---
{{ include "readback.tokenSecret" (list . (include "readback.fullname" .)) }}
{{- end }}
{{- end }}
