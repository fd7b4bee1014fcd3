{{- define "readback.secrets" -}}
{{- merge (deepCopy .Values.secrets) (dict "admin_token_file" (dict "name" (include "readback.fullname" .) "key" "admin-token")) | toYaml }}
{{- end }}

{{/* Mistakes that would keep the sidecar from starting, and so the agent. */}}
{{- define "readback.check" -}}
{{- $given := merge (dict) .Values.secrets .Values.config }}
{{- range $key := (.Files.Get "files/settings.json" | fromJson).exporters }}
{{- if and $given.redis (get $given $key) }}
{{- fail (printf "%s: in a fleet the hub exports, or each event would go out twice; move it to hub.config or hub.secrets" $key) }}
{{- end }}
{{- end }}
{{- include "readback.checkNeeds" (list "config" $given) }}
{{- $ports := list (int .Values.sidecar.port) (int .Values.sidecar.adminPort) }}
{{- if .Values.config.model_upstream }}{{ $ports = append $ports (int .Values.sidecar.modelPort) }}{{ end }}
{{- if .Values.config.mcp_upstream }}{{ $ports = append $ports (int .Values.sidecar.mcpPort) }}{{ end }}
{{- if .Values.config.cds_upstream }}{{ $ports = append $ports (int .Values.sidecar.cdsPort) }}{{ end }}
{{- if .Values.sidecar.receivesTraces }}{{ $ports = append $ports (int .Values.sidecar.otlpPort) }}{{ end }}
{{- range .Values.agent.ports }}{{ if has (int .containerPort) $ports }}{{ $ports = append $ports (int .containerPort) }}{{ end }}{{ end }}
{{- if ne (len $ports) (len (uniq $ports)) }}
{{- fail "sidecar.port: the pod's containers share their ports; give it, adminPort, modelPort, mcpPort, cdsPort and otlpPort ones that the agent does not use" }}
{{- end }}
{{- if and .Values.config.console_url (gt (int .Values.workload.replicas) 1) (not (contains "{hostname}" .Values.config.console_url)) }}
{{- fail "config.console_url: each replica has its own ledger and console; put {hostname} in the URL. A fleet's console is at hub.config.console_url" }}
{{- end }}
{{- end }}

{{/* The settings file. */}}
{{- define "readback.config" -}}
{{- include "readback.check" . }}
{{- $config := deepCopy .Values.config }}
{{- if include "readback.isTrial" . }}
{{- $config = merge $config (dict "upstream" "http://127.0.0.1:8090/fhir" "settle" 5) }}
{{- end }}
{{- if $config.redis }}
{{- $config = merge $config (dict "retention_days" 2) }}
{{- end }}
{{- $_ := set $config "agent" (.Values.agent.name | default .Release.Name) }}
{{- $_ = set $config "listen" (printf "127.0.0.1:%d" (int .Values.sidecar.port)) }}
{{- $_ = set $config "admin_listen" (printf "0.0.0.0:%d" (int .Values.sidecar.adminPort)) }}
{{- if $config.model_upstream }}{{ $_ = set $config "model_listen" (printf "127.0.0.1:%d" (int .Values.sidecar.modelPort)) }}{{ end }}
{{- if $config.mcp_upstream }}{{ $_ = set $config "mcp_listen" (printf "127.0.0.1:%d" (int .Values.sidecar.mcpPort)) }}{{ end }}
{{- if .Values.sidecar.receivesTraces }}{{ $_ = set $config "otlp_listen" (printf "127.0.0.1:%d" (int .Values.sidecar.otlpPort)) }}{{ end }}
{{- if $config.cds_upstream }}{{ $_ = set $config "cds_listen" (printf "0.0.0.0:%d" (int .Values.sidecar.cdsPort)) }}{{ end }}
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

{{/* The agent stops first, then checks end, and then the ledger, the exporters and the outbox are flushed. */}}
{{- define "readback.graceSeconds" -}}
{{- add .Values.agent.stopSeconds (include "readback.drainSeconds" .) 30 (ternary 0 10 (empty .Values.config.redis)) }}
{{- end }}

{{- define "readback.podAnnotations" -}}
{{- include "readback.checksum" (include "readback.config" .) }}
{{- end }}
