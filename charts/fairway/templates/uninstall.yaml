{{- /* Takes the webhooks out while admission still answers. If this is skipped, they go with their owner, a ClusterRole. */}}
{{- $admission := (include "fairway.components" . | fromJson).admission }}
{{- if and $admission .Values.webhooksCleanup.enabled }}
{{- $name := print (include "fairway.name" .) "-unregister" }}
---
apiVersion: batch/v1
kind: Job
metadata: {{- include "fairway.metadata" (list . $name) | nindent 2 }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  template:
    metadata:
      labels: {{ $admission.values.podLabels | default dict | toJson }}
      annotations: {{ $admission.values.podAnnotations | default dict | toJson }}
    spec:
      {{- with $admission.values.nodeAffinity }}
      affinity: {nodeAffinity: {{ toJson . }}}
      {{- end }}
      restartPolicy: Never
      serviceAccountName: {{ quote $name }}
      {{- include "fairway.pod" (list . $admission) | trim | nindent 6 }}
      containers:
        - name: fairway
          {{- include "fairway.container" (list . $admission) | trim | nindent 10 }}
          args: [unregister, "--namespace={{ .Release.Namespace }}", "--deployment={{ $admission.name }}"]
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {memory: 64Mi}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "fairway.metadata" (list . $name) | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "fairway.metadata" (list . $name) | nindent 2 }}
rules:
  - {apiGroups: [apps], resources: [deployments/scale], resourceNames: [{{ quote $admission.name }}], verbs: [patch]}
{{- include "fairway.binding" (list . "Role" $name $name $name) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ quote $name }}
  labels: {{- include "fairway.labels" . | nindent 4 }}
rules: {{- include "fairway.webhookRule" (list "get" "delete") | nindent 2 }}
{{- include "fairway.binding" (list . "ClusterRole" $name $name $name) }}
{{- end }}
