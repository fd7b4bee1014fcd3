{{- define "readback.secrets" -}}
{{- $secrets := merge (deepCopy .Values.secrets) (dict "admin_token_file" (dict "name" (include "readback.fullname" .) "key" "admin-token")) }}
{{- range $name, $one := .Values.upstreams }}
{{- range $key, $secret := $one.secrets }}{{ $_ := set $secrets (printf "%s.%s" $name $key) $secret }}{{ end }}
{{- end }}
{{- toYaml $secrets }}
{{- end }}

{{/* It takes settings, an upstream's name and that upstream's own settings, and adds those to the first. */}}
{{- define "readback.addNamed" -}}
{{- $config := first . }}
{{- $name := index . 1 }}
{{- range $key, $value := last . }}
{{- $earlier := get $config $key }}
{{- $items := ternary $earlier (compact (list $earlier)) (kindIs "slice" $earlier) }}
{{- range ternary $value (list $value) (kindIs "slice" $value) }}{{ $items = append $items (dict $name .) }}{{ end }}
{{- $_ := set $config $key $items }}
{{- end }}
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
{{- range $name, $one := .Values.upstreams }}
{{- if ne (len (pick $one.config "upstream" "model_upstream" "mcp_upstream")) 1 }}
{{- fail (printf "upstreams.%s.config: give exactly one of upstream, model_upstream and mcp_upstream" $name) }}
{{- end }}
{{- include "readback.checkNeeds" (list (printf "upstreams.%s.config" $name) (merge (dict) ($one.secrets | default dict) $one.config)) }}
{{- $ports = append $ports (int $one.port) }}
{{- end }}
{{- range .Values.agent.ports }}{{ if has (int .containerPort) $ports }}{{ $ports = append $ports (int .containerPort) }}{{ end }}{{ end }}
{{- if ne (len $ports) (len (uniq $ports)) }}
{{- fail "sidecar.port: the pod's containers share their ports; give it, adminPort, modelPort, mcpPort, cdsPort, otlpPort and each of upstreams ones that the agent does not use" }}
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
{{- if $config.upstream }}{{ $_ = set $config "listen" (printf "127.0.0.1:%d" (int .Values.sidecar.port)) }}{{ end }}
{{- $_ = set $config "admin_listen" (printf "0.0.0.0:%d" (int .Values.sidecar.adminPort)) }}
{{- if $config.model_upstream }}{{ $_ = set $config "model_listen" (printf "127.0.0.1:%d" (int .Values.sidecar.modelPort)) }}{{ end }}
{{- if $config.mcp_upstream }}{{ $_ = set $config "mcp_listen" (printf "127.0.0.1:%d" (int .Values.sidecar.mcpPort)) }}{{ end }}
{{- if .Values.sidecar.receivesTraces }}{{ $_ = set $config "otlp_listen" (printf "127.0.0.1:%d" (int .Values.sidecar.otlpPort)) }}{{ end }}
{{- if $config.cds_upstream }}{{ $_ = set $config "cds_listen" (printf "0.0.0.0:%d" (int .Values.sidecar.cdsPort)) }}{{ end }}
{{- $_ = set $config "data_dir" (printf "/var/lib/readback/%s" .Values.persistence.folder) }}
{{- $_ = set $config "suppressions_file" "/etc/readback/config/suppressions.yaml" }}
{{- $_ = set $config "drain_timeout" (int (include "readback.drainSeconds" .)) }}
{{- range $key, $_ := include "readback.secrets" . | fromYaml }}
{{- if not (contains "." $key) }}{{ $_ := set $config $key (printf "/etc/readback/secrets/%s" $key) }}{{ end }}
{{- end }}
{{- range $name, $one := .Values.upstreams }}
{{- $own := deepCopy $one.config }}
{{- $kind := pick $own "upstream" "model_upstream" "mcp_upstream" | keys | first }}
{{- $_ := set $own (replace "upstream" "listen" $kind) (printf "127.0.0.1:%d" (int $one.port)) }}
{{- range $key, $_ := $one.secrets }}{{ $_ := set $own $key (printf "/etc/readback/secrets/%s.%s" $name $key) }}{{ end }}
{{- include "readback.addNamed" (list $config $name $own) }}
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
