{{- define "readback.fullname" -}}
{{- ternary .Release.Name (printf "%s-readback" (.Release.Name | trunc 42 | trimSuffix "-")) (contains "readback" .Release.Name) | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{/* For a pod that holds the sidecar. They do not collide with labels of your own. */}}
{{- define "readback.podLabels" -}}
readback-sidecar: {{ include "readback.fullname" . | quote }}
{{- end }}

{{- define "readback.labels" -}}
app.kubernetes.io/name: readback
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "readback.image" -}}
{{- with .Values.image }}{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}{{ end }}
{{- end }}

{{/* Not empty if the chart runs its sandbox and its scripted agent. */}}
{{- define "readback.isTrial" -}}
{{- $hasServer := .Values.config.upstream }}
{{- range .Values.upstreams }}{{ $hasServer = or $hasServer .config.upstream }}{{ end }}
{{- if not $hasServer }}
{{- if or .Values.agent.image (not .Values.workload.enabled) }}
{{- fail "config.upstream: not set; give the FHIR base, as in --set config.upstream=https://fhir.example.org/r4" }}
{{- end }}yes
{{- else if and .Values.workload.enabled (not .Values.agent.image) }}
{{- fail "agent.image: not set; give your agent's image, or set workload.enabled=false to add the sidecar to a pod of yours" }}
{{- end }}
{{- end }}

{{/* Not empty if the ledger is lost with its pod. */}}
{{- define "readback.isEphemeral" -}}
{{- if not (or .Values.persistence.existingClaim (and .Values.workload.enabled .Values.persistence.enabled)) }}yes{{ end }}
{{- end }}
