{{- define "readback.secrets" -}}
{{- merge (deepCopy .Values.secrets) (dict "admin_token_file" (dict "name" (include "readback.fullname" .) "key" "admin-token")) | toYaml }}
{{- end }}

{{/* Mistakes that would keep the sidecar from starting, and so the agent. */}}
{{- define "readback.check" -}}
{{- $given := merge (dict) .Values.secrets .Values.config }}
{{- range $key, $needed := dict "webhook_url" (list "webhook_secret_file") "oauth_client_id" (list "oauth_private_key_file" "oauth_client_secret_file") "claims_url" (list "claims_model") "aws_region" (list "aws_keys_file" "aws_default_chain") }}
{{- if and (get $given $key) (not (or (get $given (first $needed)) (get $given (last $needed)))) }}
{{- fail (printf "config.%s: it needs %s; files go under `secrets`" $key (join " or " $needed)) }}
{{- end }}
{{- end }}
{{- $ports := list (int .Values.sidecar.port) (int .Values.sidecar.adminPort) }}
{{- if .Values.config.model_upstream }}{{ $ports = append $ports (int .Values.sidecar.modelPort) }}{{ end }}
{{- if .Values.config.mcp_upstream }}{{ $ports = append $ports (int .Values.sidecar.mcpPort) }}{{ end }}
{{- range .Values.agent.ports }}{{ if has (int .containerPort) $ports }}{{ $ports = append $ports (int .containerPort) }}{{ end }}{{ end }}
{{- if ne (len $ports) (len (uniq $ports)) }}
{{- fail "sidecar.port: the pod's containers share their ports; give it, adminPort, modelPort and mcpPort ones that the agent does not use" }}
{{- end }}
{{- if and .Values.config.console_url (gt (int .Values.workload.replicas) 1) (not (contains "{hostname}" .Values.config.console_url)) }}
{{- fail "config.console_url: each replica has its own ledger and console; put {hostname} in the URL" }}
{{- end }}
{{- with .Values.config.quiet_until }}{{ $_ := mustToDate "2006-01-02" (trunc 10 .) }}{{ end }}
{{- end }}

{{/* The settings file. */}}
{{- define "readback.config" -}}
{{- include "readback.check" . }}
{{- $config := deepCopy .Values.config }}
{{- if include "readback.isTrial" . }}
{{- $config = merge $config (dict "upstream" "http://127.0.0.1:8090/fhir" "settle" 5) }}
{{- end }}
{{- $_ := set $config "agent" (.Values.agent.name | default .Release.Name) }}
{{- $_ = set $config "listen" (printf "127.0.0.1:%d" (int .Values.sidecar.port)) }}
{{- $_ = set $config "admin_listen" (printf "0.0.0.0:%d" (int .Values.sidecar.adminPort)) }}
{{- if $config.model_upstream }}{{ $_ = set $config "model_listen" (printf "127.0.0.1:%d" (int .Values.sidecar.modelPort)) }}{{ end }}
{{- if $config.mcp_upstream }}{{ $_ = set $config "mcp_listen" (printf "127.0.0.1:%d" (int .Values.sidecar.mcpPort)) }}{{ end }}
{{- $_ = set $config "data_dir" (printf "/var/lib/readback/%s" .Values.persistence.folder) }}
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
checksum/readback: {{ omit (include "readback.config" . | fromYaml) "mode" "settle" "hold" "severities" "high_alert_drugs" "quiet_until" "write_tools" "note_tools" "ignored_tools" "sign_on_viewers" "sign_on_reviewers" "drain_timeout" | toYaml | sha256sum }}
{{- end }}
