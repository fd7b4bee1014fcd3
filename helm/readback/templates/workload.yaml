{{- if and .Values.sidecar.enabled .Values.workload.enabled }}
{{- $trial := include "readback.isTrial" . }}
{{- $keeps := and .Values.persistence.enabled (not .Values.persistence.existingClaim) }}
{{- include "readback.checkClass" (list "persistence" .Values.persistence.storageClass) }}
{{- if and .Values.persistence.existingClaim (gt (int .Values.workload.replicas) 1) }}
{{- fail "persistence.existingClaim: a ledger serves one pod; take it out, and each replica gets a volume of its own" }}
{{- end }}
{{- range .Values.agent.env }}
{{- if contains (printf "- name: %q\n" .name) (include "readback.agentEnv" $) }}
{{- fail (printf "agent.env: %s would send the agent round Readback; take it out, and give that URL as config.upstream, model_upstream or mcp_upstream" .name) }}
{{- end }}
{{- end }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "readback.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ include "readback.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector: {{ include "readback.podLabels" . | nindent 4 }}
  ports:
    - {name: readback-admin, port: {{ .Values.sidecar.adminPort }}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ include "readback.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ include "readback.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.workload.replicas }}
  serviceName: {{ include "readback.fullname" . }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{ include "readback.podLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{ merge (include "readback.podLabels" . | fromYaml) .Values.workload.podLabels | toYaml | nindent 8 }}
      annotations: {{ merge (include "readback.podAnnotations" . | fromYaml) .Values.workload.podAnnotations | toYaml | nindent 8 }}
    spec:
      terminationGracePeriodSeconds: {{ include "readback.graceSeconds" . }}
      enableServiceLinks: false
      automountServiceAccountToken: {{ .Values.workload.automountServiceAccountToken }}
      securityContext: {{ include "readback.podSecurity" .Values.workload.securityContext | nindent 8 }}
      {{- range $name, $value := pick .Values.workload "serviceAccountName" "nodeSelector" "tolerations" "affinity" | merge (pick .Values "imagePullSecrets") }}
      {{- if $value }}
      {{ $name }}: {{ toYaml $value | nindent 8 }}
      {{- end }}
      {{- end }}
      {{- if .Values.sidecar.native }}
      initContainers: {{ include "readback.sidecar" . | nindent 8 }}
      {{- end }}
      containers:
        {{- if not .Values.sidecar.native }}{{ include "readback.sidecar" . | nindent 8 }}{{ end }}
        - name: {{ .Values.agent.container | quote }}
          image: {{ .Values.agent.image | default (include "readback.image" .) | quote }}
          {{- if $trial }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [demo-agent]
          {{- end }}
          {{- range $name, $value := pick .Values.agent "command" "args" "envFrom" "ports" "volumeMounts" "resources" }}
          {{- if $value }}
          {{ $name }}: {{ toYaml $value | nindent 12 }}
          {{- end }}
          {{- end }}
          env: {{ include "readback.agentEnv" . | nindent 12 }}
            {{- with .Values.agent.env }}{{ toYaml . | nindent 12 }}{{ end }}
          securityContext: {{ mergeOverwrite (include "readback.restricted" . | fromYaml) (deepCopy .Values.agent.securityContext) | toYaml | nindent 12 }}
        {{- if $trial }}
        - name: sandbox
          image: {{ include "readback.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [sandbox]
          securityContext: {{ include "readback.ownSecurity" . | nindent 12 }}
        {{- end }}
      volumes: {{ include "readback.volumes" . | nindent 8 }}
        {{- with .Values.workload.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
  {{- if $keeps }}
  volumeClaimTemplates: {{ include "readback.claim" .Values.persistence | nindent 4 }}
  {{- end }}
{{- end }}
