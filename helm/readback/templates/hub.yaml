{{- if not .Values.sidecar.enabled }}
{{- if or .Values.agent.image (not .Values.hub.enabled) }}
{{- fail "sidecar.enabled: false is for a release that runs only the hub; set hub.enabled, and no agent.image. To bypass a sidecar, set config.mode=passthrough" }}
{{- end }}
{{- end }}
{{- if and (not .Values.hub.enabled) (or .Values.hub.config .Values.hub.secrets) }}
{{- fail "hub.enabled: it is false, so hub.config and hub.secrets have no effect; set it, or move them to the release that runs the hub" }}
{{- end }}

{{- if .Values.hub.enabled }}
{{- include "readback.hub.check" . }}
{{- $hub := .Values.hub }}
{{- $name := include "readback.hub.name" . }}
{{- $config := include "readback.hub.config" . }}
apiVersion: v1
kind: ConfigMap
metadata: {{ include "readback.hub.metadata" . | nindent 2 }}
data:
  readback.yaml: |{{ $config | nindent 4 }}
  suppressions.yaml: |{{ toYaml .Values.suppressions | nindent 4 }}
  {{- include "readback.rulePacks" . }}
{{- if not $hub.secrets.admin_token_file }}
---
{{ include "readback.tokenSecret" (list . $name) }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata: {{ include "readback.hub.metadata" . | nindent 2 }}
  {{- with $hub.serviceAnnotations }}
  annotations: {{ toYaml . | nindent 4 }}
  {{- end }}
spec:
  selector: {{ include "readback.hub.podLabels" . | nindent 4 }}
  sessionAffinity: ClientIP  # a console session is in one hub's memory
  ports:
    - {name: readback-admin, port: {{ $hub.port }}}
---
apiVersion: apps/v1
kind: {{ if $hub.config.database }}Deployment{{ else }}StatefulSet{{ end }}
metadata: {{ include "readback.hub.metadata" . | nindent 2 }}
spec:
  replicas: {{ $hub.replicas }}
  {{- if $hub.config.database }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  {{- else }}
  serviceName: {{ $name }}
  podManagementPolicy: Parallel
  {{- end }}
  selector:
    matchLabels: {{ include "readback.hub.podLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{ merge (include "readback.hub.podLabels" . | fromYaml) $hub.podLabels | toYaml | nindent 8 }}
      annotations: {{ merge (include "readback.checksum" $config | fromYaml) $hub.podAnnotations | toYaml | nindent 8 }}
    spec:
      terminationGracePeriodSeconds: 60
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext: {{ include "readback.podSecurity" $hub.securityContext | nindent 8 }}
      {{- range $name, $value := pick $hub "serviceAccountName" "nodeSelector" "tolerations" "affinity" | merge (pick .Values "imagePullSecrets") }}
      {{- if $value }}
      {{ $name }}: {{ toYaml $value | nindent 8 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{ include "readback.hub.podLabels" . | nindent 14 }}
      containers:
        - name: readback
          image: {{ include "readback.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [hub]
          env:
            - {name: READBACK_CONFIG, value: /etc/readback/config/readback.yaml}
            {{- with $hub.env }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - {name: readback-admin, containerPort: {{ $hub.port }}}
          {{- include "readback.probes" . | nindent 10 }}
          resources: {{ toYaml $hub.resources | nindent 12 }}
          securityContext: {{ include "readback.ownSecurity" . | nindent 12 }}
          volumeMounts: {{ include "readback.mounts" $hub.volumeMounts | nindent 12 }}
      volumes:
        {{- if $hub.config.database }}
        - name: readback-ledger  # only a scratch folder
          emptyDir: {}
        {{- else if $hub.persistence.existingClaim }}
        - name: readback-ledger
          persistentVolumeClaim: {claimName: {{ quote $hub.persistence.existingClaim }}}
        {{- end }}
        {{- include "readback.settingsVolumes" (list $name (include "readback.hub.given" . | fromYaml).secrets) | nindent 8 }}
        {{- with $hub.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
  {{- if not (or $hub.config.database $hub.persistence.existingClaim) }}
  volumeClaimTemplates: {{ include "readback.claim" $hub.persistence | nindent 4 }}
  {{- end }}
{{- if gt (int $hub.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{ include "readback.hub.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow  # or a database outage would hold up every node's drain
  selector:
    matchLabels: {{ include "readback.hub.podLabels" . | nindent 6 }}
{{- end }}
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{ include "readback.hub.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{ include "readback.hub.podLabels" . | nindent 6 }}
  policyTypes: [Ingress{{ if .Values.networkPolicy.hubEgress }}, Egress{{ end }}]
  {{- with concat .Values.networkPolicy.adminFrom .Values.networkPolicy.hubFrom }}
  ingress:
    - from: {{ toYaml . | nindent 8 }}
      ports: [{port: {{ $hub.port }}}]
  {{- end }}
  {{- with .Values.networkPolicy.hubEgress }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
