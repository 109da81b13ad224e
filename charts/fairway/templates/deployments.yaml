{{- range $id, $one := include "fairway.components" . | fromJson }}
{{- $values := $one.values }}
{{- $isScaled := dig "autoscaling" "enabled" false $values }}
{{- $replicas := ternary 1 $values.replicas (kindIs "invalid" $values.replicas) | int }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "fairway.metadata" (list $ $one.name) | nindent 2 }}
    app.kubernetes.io/component: {{ $one.role }}
spec:
  {{- if not $isScaled }}
  replicas: {{ $replicas }}
  {{- end }}
  selector:
    matchLabels: {{ toJson $one.selector }}
  strategy:
    rollingUpdate:
      maxSurge: 1
      {{- /* On the host's network, a new Pod may find no node with its ports free until an old one has gone. */}}
      maxUnavailable: {{ if $values.hostNetwork }}1{{ else }}0{{ end }}
  template:
    metadata:
      {{- /* `argocd --port-forward` finds the API by this name. */}}
      {{- $labels := dict "app.kubernetes.io/name" (ternary "argocd-server" "fairway" (eq $id "api")) }}
      labels: {{ merge $labels $one.selector (include "fairway.labels" $ | fromYaml) ($values.podLabels | default dict) | toJson }}
      {{- $annotations := deepCopy ($values.podAnnotations | default dict) }}
      {{- if eq $id "api" }}
      {{- $readOnce := pick ($.Values.configs.params | default dict) "server.insecure" "server.rootpath" }}
      {{- $_ := set $annotations "checksum/params" (toJson $readOnce | sha256sum) }}
      {{- end }}
      {{- with $annotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: {{ $one.account | quote }}
      {{- include "fairway.pod" (list $ $one) | trim | nindent 6 }}
      hostNetwork: {{ $values.hostNetwork | default false }}
      dnsPolicy: {{ $values.dnsPolicy | default (ternary "ClusterFirstWithHostNet" "ClusterFirst" ($values.hostNetwork | default false)) }}
      affinity:
        {{- range $key := list "nodeAffinity" "podAffinity" "podAntiAffinity" }}
        {{- with get $values $key }}
        {{ $key }}: {{ toJson . }}
        {{- end }}
        {{- end }}
        {{- if and (dig "antiAffinity" "enabled" true $values) (not $values.podAntiAffinity) }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {{ toJson $one.selector }}
        {{- end }}
      {{- with $values.topologySpreadConstraints }}
      topologySpreadConstraints: {{ toJson . }}
      {{- end }}
      containers:
        - name: fairway
          {{- include "fairway.container" (list $ $one) | trim | nindent 10 }}
          args:
            - serve
            {{- range include "fairway.flags" (list $ $one) | trim | splitList "\n" }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            {{- range concat ($.Values.global.extraEnvVars | default list) ($values.extraEnvVars | default list) }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: {{ $values.metering.port }}}
            {{- if eq $id "admission" }}
            - {name: https, containerPort: {{ $values.webhookServer.port }}}
            {{- else if eq $id "reports" }}
            - {name: results, containerPort: {{ $values.results.port }}}
            {{- else if eq $id "api" }}
            - {name: server, containerPort: {{ $values.port }}}
            {{- end }}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ include "fairway.resources" ($values.container | default $values).resources }}
          {{- $mounts := $values.extraVolumeMounts | default list }}
          {{- $volumes := $values.extraVolumes | default list }}
          {{- if has $id (list "gitops" "api") }}
          {{- $mounts = append $mounts (dict "name" "clones" "mountPath" "/tmp") }}
          {{- $volumes = append $volumes (dict "name" "clones" "emptyDir" dict) }}
          {{- end }}
          {{- with $mounts }}
          volumeMounts: {{ toJson . }}
          {{- end }}
      {{- with $volumes }}
      volumes: {{ toJson . }}
      {{- end }}

{{- $budget := $values.podDisruptionBudget | default dict }}
{{- if or $budget.enabled $isScaled (gt $replicas 1) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "fairway.metadata" (list $ $one.name) | nindent 2 }}
spec:
  {{- if not (kindIs "invalid" $budget.minAvailable) }}
  minAvailable: {{ toJson $budget.minAvailable }}
  {{- else }}
  maxUnavailable: {{ ternary 1 $budget.maxUnavailable (kindIs "invalid" $budget.maxUnavailable) | toJson }}
  {{- end }}
  selector:
    matchLabels: {{ toJson $one.selector }}
{{- end }}

{{- if $isScaled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "fairway.metadata" (list $ $one.name) | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $one.name | quote }}}
  minReplicas: {{ $values.autoscaling.minReplicas }}
  maxReplicas: {{ $values.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ $values.autoscaling.targetCPUUtilizationPercentage }}}
  {{- with $values.autoscaling.behavior }}
  behavior: {{ toJson . }}
  {{- end }}
{{- end }}
{{- end }}
