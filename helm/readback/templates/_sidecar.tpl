{{/* The templates for a pod of your own. Pass each the chart's scope: `.Subcharts.readback`. */}}

{{/* One item for `initContainers`, or for `containers` if sidecar.native is false. */}}
{{- define "readback.sidecar" -}}
- name: readback
  image: {{ include "readback.image" . | quote }}
  imagePullPolicy: {{ .Values.image.pullPolicy }}
  args: [serve]
  {{- if .Values.sidecar.native }}
  restartPolicy: Always
  {{- else }}
  lifecycle:
    postStart:  # the next container starts once this has ended
      exec:
        command: [bash, -c, "until (: </dev/tcp/127.0.0.1/{{ .Values.sidecar.port }}) 2>/dev/null; do sleep 0.2; done"]
    preStop:  # the agent is told to stop at the same moment, and may still write
      exec:
        command: [sleep, {{ .Values.agent.stopSeconds | quote }}]
  {{- end }}
  env:
    - {name: READBACK_CONFIG, value: /etc/readback/config/readback.yaml}
    {{- $tag := regexFind ":[^:/@]+$" (splitList "@" .Values.agent.image | first) | trimPrefix ":" | trunc 64 }}
    {{- with .Values.agent.version | default $tag }}
    - {name: READBACK_AGENT_VERSION, value: {{ quote . }}}
    {{- end }}
    {{- with .Values.sidecar.env }}{{ toYaml . | nindent 4 }}{{ end }}
  ports:
    - {name: readback-admin, containerPort: {{ .Values.sidecar.adminPort }}}
    {{- if .Values.config.cds_upstream }}
    - {name: readback-cds, containerPort: {{ .Values.sidecar.cdsPort }}}
    {{- end }}
  {{- include "readback.probes" . | nindent 2 }}
  resources: {{ toYaml .Values.sidecar.resources | nindent 4 }}
  securityContext: {{ include "readback.ownSecurity" . | nindent 4 }}
  volumeMounts: {{ include "readback.mounts" .Values.sidecar.volumeMounts | nindent 4 }}
{{- end }}

{{/* Items for `volumes`. */}}
{{- define "readback.volumes" -}}
{{- with .Values.persistence.existingClaim }}
- name: readback-ledger
  persistentVolumeClaim: {claimName: {{ quote . }}}
{{- end }}
{{- if include "readback.isEphemeral" . }}
- name: readback-ledger  # {{ if .Values.config.redis }}WHAT HAS NOT REACHED REDIS IS{{ else }}THE LEDGER AND ITS OPEN FINDINGS ARE{{ end }} LOST WITH THE POD. Set persistence.existingClaim.
  emptyDir: {}
{{- end }}
{{ include "readback.settingsVolumes" (list (include "readback.fullname" .) (include "readback.secrets" . | fromYaml)) }}
{{- end }}

{{/* The items for the agent's `env`. */}}
{{- define "readback.agentEnv" -}}
{{- with .Values.config.upstream | default (and (include "readback.isTrial" .) (include "readback.config" . | fromYaml).upstream) -}}
- name: {{ $.Values.agent.urlVariable | quote }}
  value: {{ printf "http://127.0.0.1:%d%s" (int $.Values.sidecar.port) (urlParse .).path | quote }}
{{- end }}
{{- range .Values.upstreams }}
- name: {{ .urlVariable | quote }}
  value: {{ printf "http://127.0.0.1:%d%s" (int .port) (pick .config "upstream" "model_upstream" "mcp_upstream" | values | first | urlParse).path | quote }}
{{- end }}
{{- range $tap := list "model" "mcp" }}
{{- with get $.Values.config (printf "%s_upstream" $tap) }}
- name: {{ get $.Values.agent (printf "%sUrlVariable" $tap) | quote }}
  value: {{ printf "http://127.0.0.1:%d%s" (int (get $.Values.sidecar (printf "%sPort" $tap))) (urlParse .).path | quote }}
{{- end }}
{{- end }}
{{- /* An agent that is given an endpoint of its own, such as a Collector in its pod, keeps that. */}}
{{- if and .Values.sidecar.receivesTraces (not (regexMatch "OTEL_EXPORTER_OTLP_[A-Z_]*ENDPOINT" (toJson .Values.agent.env))) }}
{{- range $signal := list "traces" "logs" }}
- name: {{ printf "OTEL_EXPORTER_OTLP_%s_ENDPOINT" (upper $signal) | quote }}
  value: {{ printf "http://127.0.0.1:%d/v1/%s" (int $.Values.sidecar.otlpPort) $signal | quote }}
- name: {{ printf "OTEL_EXPORTER_OTLP_%s_PROTOCOL" (upper $signal) | quote }}
  value: http/protobuf
{{- end }}
{{- end }}
{{- end }}

{{- define "readback.restricted" -}}
allowPrivilegeEscalation: false
capabilities: {drop: [ALL]}
runAsNonRoot: true
seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "readback.ownSecurity" -}}
{{ include "readback.restricted" . }}
readOnlyRootFilesystem: true
{{- end }}

{{/* A strategic merge patch, for a Deployment, a StatefulSet or a Job. */}}
{{- define "readback.patch" -}}
spec:
  template:
    metadata:
      labels: {{ include "readback.podLabels" . | nindent 8 }}
      annotations: {{ include "readback.podAnnotations" . | nindent 8 }}
    spec:
      terminationGracePeriodSeconds: {{ include "readback.graceSeconds" . }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets: {{ toYaml . | nindent 8 }}
      {{- end }}
      {{- if .Values.persistence.existingClaim }}
      securityContext: {fsGroup: {{ .Values.workload.securityContext.fsGroup | default 10001 | int }}}
      {{- end }}
      {{- if .Values.sidecar.native }}
      initContainers: {{ include "readback.sidecar" . | nindent 8 }}
      {{- end }}
      containers:
        {{- if not .Values.sidecar.native }}{{ include "readback.sidecar" . | nindent 8 }}{{ end }}
        - name: {{ .Values.agent.container | quote }}
          env: {{ include "readback.agentEnv" . | nindent 12 }}
              valueFrom: null
      volumes: {{ include "readback.volumes" . | nindent 8 }}
{{- end }}
