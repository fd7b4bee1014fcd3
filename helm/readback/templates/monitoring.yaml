{{- $monitors := list }}
{{- if .Values.sidecar.enabled }}
{{- $monitors = append $monitors (dict "job" "readback" "name" (include "readback.fullname" .) "pods" (include "readback.podLabels" .)) }}
{{- end }}
{{- if .Values.hub.enabled }}
{{- $monitors = append $monitors (dict "job" "readback-hub" "name" (include "readback.hub.name" .) "pods" (include "readback.hub.podLabels" .)) }}
{{- end }}
{{- range ternary $monitors list .Values.podMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ .name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{ include "readback.labels" $ | nindent 4 }}
    {{- with $.Values.podMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: {{ .pods | nindent 6 }}
  podMetricsEndpoints:
    - port: readback-admin
      interval: {{ $.Values.podMonitor.interval | quote }}
      relabelings:  # the alerts know a sidecar or a hub that never came up by its job
        - {action: replace, targetLabel: job, replacement: {{ .job }}}
{{- end }}

{{- if .Values.prometheusRule.enabled }}
{{- $groups := list }}
{{- $unknown := keys .Values.prometheusRule.overrides }}
{{- range $group := (.Files.Get "files/rules.yaml" | fromYaml).groups }}
{{- $rules := list }}
{{- range $rule := $group.rules }}
{{- $override := get $.Values.prometheusRule.overrides ($rule.alert | default "") | default dict }}
{{- $unknown = without $unknown $rule.alert }}
{{- if and $rule.alert $.Values.prometheusRule.runbookBase }}
{{- $_ := set $rule.annotations "runbook_url" (printf "%s/%s.md" (trimSuffix "/" $.Values.prometheusRule.runbookBase) $rule.alert) }}
{{- end }}
{{- if dig "enabled" true $override }}
{{- $rules = append $rules (mergeOverwrite $rule (omit $override "enabled")) }}
{{- end }}
{{- end }}
{{- $groups = append $groups (set $group "rules" $rules) }}
{{- end }}
{{- with $unknown }}{{ fail (printf "prometheusRule.overrides: there is no alert %s; docs/reference/alerts.md lists them" (first .)) }}{{ end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "readback.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ include "readback.labels" . | nindent 4 }}
    {{- with .Values.prometheusRule.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  groups: {{ toYaml $groups | nindent 4 }}
{{- end }}

{{- if .Values.dashboards.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "readback.fullname" . }}-dashboards
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ include "readback.labels" . | nindent 4 }}
    {{- with .Values.dashboards.labels }}{{ toYaml . | nindent 4 }}{{ end }}
data: {{ (.Files.Glob "files/dashboards/*.json").AsConfig | nindent 2 }}
{{- end }}
