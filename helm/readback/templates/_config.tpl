{{- define "readback.secrets" -}}
{{- merge (deepCopy .Values.secrets) (dict "admin_token_file" (dict "name" (include "readback.fullname" .) "key" "admin-token")) | toYaml }}
{{- end }}

{{/* The settings file. */}}
{{- define "readback.config" -}}
{{- $config := deepCopy .Values.config }}
{{- if include "readback.isTrial" . }}
{{- $config = merge $config (dict "upstream" "http://127.0.0.1:8090/fhir" "settle" 5) }}
{{- end }}
{{- $_ := set $config "agent" (.Values.agent.name | default .Release.Name) }}
{{- $_ = set $config "listen" (printf "127.0.0.1:%d" (int .Values.sidecar.port)) }}
{{- $_ = set $config "admin_listen" (printf "0.0.0.0:%d" (int .Values.sidecar.adminPort)) }}
{{- $_ = set $config "data_dir" "/var/lib/readback/ledger" }}
{{- $_ = set $config "suppressions_file" "/etc/readback/config/suppressions.yaml" }}
{{- $_ = set $config "drain_timeout" (int (include "readback.drainSeconds" .)) }}
{{- range $key, $_ := include "readback.secrets" . | fromYaml }}
{{- $_ := set $config $key (printf "/etc/readback/secrets/%s" $key) }}
{{- end }}
{{- toYaml $config }}
{{- end }}

{{- define "readback.drainSeconds" -}}
{{- .Values.config.drain_timeout | default (addf (.Values.config.settle | default 30) 10) | ceil | int }}
{{- end }}

{{/* The agent stops first, then checks end, and then the ledger and the exporters are flushed. */}}
{{- define "readback.graceSeconds" -}}
{{- add .Values.agent.stopSeconds (include "readback.drainSeconds" .) 30 }}
{{- end }}

{{/* It changes with the settings that need a restart. The others reload. */}}
{{- define "readback.podAnnotations" -}}
checksum/readback: {{ omit (include "readback.config" . | fromYaml) "mode" "settle" "hold" "severities" "high_alert_drugs" "quiet_until" "drain_timeout" | toYaml | sha256sum }}
{{- end }}
