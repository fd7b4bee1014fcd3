{{- define "readback.hub.name" -}}
{{- include "readback.fullname" . | trunc 48 | trimSuffix "-" }}-hub
{{- end }}

{{- define "readback.hub.podLabels" -}}
readback-hub: {{ include "readback.hub.name" . | quote }}
{{- end }}

{{- define "readback.hub.metadata" -}}
name: {{ include "readback.hub.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels: {{ include "readback.labels" . | nindent 2 }}
{{- end }}

{{/* The hub's own `config` and `secrets`, over those of the sidecar's that concern it. So it gets no FHIR credential. */}}
{{- define "readback.hub.given" -}}
{{- $shared := (.Files.Get "files/settings.json" | fromJson).shared }}
{{- $own := merge (dict) .Values.hub.config .Values.hub.secrets }}
{{- $given := dict "config" (deepCopy .Values.hub.config) "secrets" (deepCopy .Values.hub.secrets) }}
{{- range $part, $values := pick .Values "config" "secrets" }}
{{- range $key, $value := $values }}
{{- if and (has $key $shared) (not (hasKey $own $key)) }}{{ $_ := set (get $given $part) $key $value }}{{ end }}
{{- end }}
{{- end }}
{{- $_ := merge $given.secrets (dict "admin_token_file" (dict "name" (include "readback.hub.name" .) "key" "admin-token")) }}
{{- toYaml $given }}
{{- end }}

{{/* The hub's settings file. */}}
{{- define "readback.hub.config" -}}
{{- $given := include "readback.hub.given" . | fromYaml }}
{{- $config := $given.config }}
{{- $_ := set $config "admin_listen" (printf "0.0.0.0:%d" (int .Values.hub.port)) }}
{{- $_ = set $config "data_dir" (printf "/var/lib/readback/%s" .Values.hub.persistence.folder) }}
{{- $_ = set $config "suppressions_file" "/etc/readback/config/suppressions.yaml" }}
{{- range $key, $_ := $given.secrets }}
{{- $_ := set $config $key (printf "/etc/readback/secrets/%s" $key) }}
{{- end }}
{{- range $name, $one := .Values.upstreams }}
{{- include "readback.addNamed" (list $config $name (pick $one.config "upstream" "ehr_url")) }}
{{- end }}
{{- toYaml $config }}
{{- end }}

{{/* Mistakes that would keep the hub from starting, or lose what it holds. */}}
{{- define "readback.hub.check" -}}
{{- $hub := .Values.hub }}
{{- $config := include "readback.hub.config" . | fromYaml }}
{{- if not (or .Values.config.redis (and $config.redis (not .Values.sidecar.enabled))) }}
{{- fail "config.redis: not set, and the hub hears from the sidecars through Redis; give its URL, as in rediss://redis.example.org:6379" }}
{{- end }}
{{- include "readback.checkNeeds" (list "hub.config" $config) }}
{{- if and (or $config.audit_url $config.audit_file) (not $config.upstream) }}
{{- fail "config.upstream: not set, and AuditEvents name the FHIR server; give its base" }}
{{- end }}
{{- $users := list (regexFind "[^/]*@" $config.redis) (regexFind "[^/]*@" (.Values.config.redis | default $config.redis)) }}
{{- if and (ne (first $users) (last $users)) .Values.secrets.redis_password_file (not $hub.secrets.redis_password_file) }}
{{- fail "hub.secrets.redis_password_file: not set, and the hub has a Redis user of its own; give that user's password" }}
{{- end }}
{{- if $config.database }}
{{- if $hub.persistence.existingClaim }}
{{- fail "hub.persistence.existingClaim: with hub.config.database the ledger is in PostgreSQL; take one of them out" }}
{{- end }}
{{- range $key, $path := pick $config "audit_file" "jsonl_file" "csv_file" }}
{{- if regexMatch "^/(var/lib/readback|tmp)/" $path }}
{{- fail (printf "hub.config.%s: with a database, that folder is lost with the pod; use a path in hub.volumeMounts" $key) }}
{{- end }}
{{- end }}
{{- else if gt (int $hub.replicas) 1 }}
{{- fail "hub.replicas: SQLite serves one hub; for more, set hub.config.database to a PostgreSQL URL" }}
{{- else }}
{{- include "readback.checkClass" (list "hub.persistence" $hub.persistence.storageClass) }}
{{- end }}
{{- if not .Values.sidecar.enabled }}
{{- $shared := (.Files.Get "files/settings.json" | fromJson).shared }}
{{- range $part, $values := pick .Values "config" "secrets" }}
{{- range $key, $_ := $values }}
{{- if not (has $key $shared) }}
{{- fail (printf "%s.%s: only a sidecar takes it from there, and this release has none; take it out, or move it to hub.%[1]s" $part $key) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
