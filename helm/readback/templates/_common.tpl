{{/* What a sidecar and a hub have alike. */}}

{{/* It takes where the settings are among the values, and the settings. */}}
{{- define "readback.checkNeeds" -}}
{{- $where := first . }}
{{- $given := last . }}
{{- range $key, $needed := dict "webhook_url" (list "webhook_secret_file") "langfuse_url" (list "langfuse_keys_file") "langfuse_keys_file" (list "langfuse_url") "phoenix_key_file" (list "phoenix_url") "oauth_client_id" (list "oauth_private_key_file" "oauth_client_secret_file") "claims_url" (list "claims_model") "aws_region" (list "aws_keys_file" "aws_default_chain") "model_aws_region" (list "model_aws_keys_file" "model_aws_default_chain") "redis_key" (list "redis_cert") "database_password_file" (list "database") }}
{{- if and (get $given $key) (not (or (get $given (first $needed)) (get $given (last $needed)))) }}
{{- fail (printf "%s.%s: it needs %s; files go under `secrets`" $where $key (join " or " $needed)) }}
{{- end }}
{{- end }}
{{- range $key, $value := $given }}
{{- if and $value (regexMatch "^(redis_|fleet)" $key) (not $given.redis) }}
{{- fail (printf "%s.redis: not set, so %s has no effect; give Redis's URL to join a fleet" $where $key) }}
{{- end }}
{{- end }}
{{- if and (or $given.redis_ca $given.redis_cert) (not (hasPrefix "rediss" $given.redis)) }}
{{- fail (printf "%s.redis: certificates are set, but the URL is not TLS; begin it with rediss" $where) }}
{{- end }}
{{- with $given.quiet_until }}
{{- if regexMatch "^[0-9]{4}" . }}{{ $_ := mustToDate "2006-01-02" (trunc 10 . | replace "/" "-") }}
{{- else }}{{ $_ := mustToDate "2 Jan 2006" . }}{{ end }}
{{- end }}
{{- end }}

{{- define "readback.checkClass" -}}
{{- if regexMatch "(?i)nfs|efs|azurefile|filestore|smb" (last .) }}
{{- fail (printf "%s.storageClass: SQLite's locks fail on a network file system; use a class of block volumes" (first .)) }}
{{- end }}
{{- end }}

{{/* Of a settings file. It changes with the settings that need a restart. The others reload. */}}
{{- define "readback.checksum" -}}
checksum/readback: {{ omit (fromYaml .) "mode" "settle" "hold" "severities" "high_alert_drugs" "quiet_until" "agents" "agent_versions" "write_tools" "note_tools" "ignored_tools" "sign_on_viewers" "sign_on_reviewers" "drain_timeout" | toYaml | sha256sum }}
{{- end }}

{{/* It takes the chart's scope and a name. An upgrade keeps the token. */}}
{{- define "readback.tokenSecret" -}}
{{- $chart := first . }}
{{- $held := lookup "v1" "Secret" $chart.Release.Namespace (last .) -}}
apiVersion: v1
kind: Secret
metadata:
  name: {{ last . }}
  namespace: {{ $chart.Release.Namespace | quote }}
  labels: {{ include "readback.labels" $chart | nindent 4 }}
data:
  admin-token: {{ dig "data" "admin-token" (randAlphaNum 40 | b64enc) ($held | default dict) | quote }}
{{- end }}

{{- define "readback.probes" -}}
startupProbe:
  httpGet: {path: /readyz, port: readback-admin}
  periodSeconds: 1
  failureThreshold: 300
readinessProbe:
  httpGet: {path: /readyz, port: readback-admin}
  timeoutSeconds: 5
livenessProbe:
  httpGet: {path: /healthz, port: readback-admin}
  timeoutSeconds: 10
  failureThreshold: 6
{{- end }}

{{- define "readback.podSecurity" -}}
{{- mergeOverwrite (dict "fsGroup" 10001 "fsGroupChangePolicy" "OnRootMismatch") (deepCopy .) | toYaml }}
{{- end }}

{{/* It takes further mounts. */}}
{{- define "readback.mounts" -}}
- {name: readback-ledger, mountPath: /var/lib/readback}
- {name: readback-config, mountPath: /etc/readback/config, readOnly: true}
- {name: readback-secrets, mountPath: /etc/readback/secrets, readOnly: true}
- {name: readback-tmp, mountPath: /tmp}
{{- with . }}{{ toYaml . | nindent 0 }}{{ end }}
{{- end }}

{{/* It takes the ConfigMap's name, and the secrets. */}}
{{- define "readback.settingsVolumes" -}}
- name: readback-config
  configMap: {name: {{ first . }}}
- name: readback-secrets
  projected:
    sources:
      {{- range $key, $secret := last . }}
      - secret: {name: {{ quote $secret.name }}, items: [{key: {{ quote $secret.key }}, path: {{ $key }}}]}
      {{- end }}
- name: readback-tmp
  emptyDir: {}
{{- end }}

{{/* It takes a `persistence`. */}}
{{- define "readback.claim" -}}
- metadata: {name: readback-ledger}
  spec:
    accessModes: [ReadWriteOnce]
    {{- with .storageClass }}
    storageClassName: {{ quote . }}
    {{- end }}
    resources:
      requests: {storage: {{ quote .size }}}
{{- end }}

{{/* The user's packs of rules, as keys of a ConfigMap. */}}
{{- define "readback.rulePacks" -}}
{{- range $name, $pack := .Values.rulePacks }}
{{- printf "%s: %s" $name (toJson $pack) | nindent 2 }}
{{- end }}
{{- end }}
