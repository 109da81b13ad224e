{{- range $id, $one := include "fairway.components" . | fromJson }}
{{- $rbac := $one.values.rbac | default dict }}
{{- $core := print $one.name ":core" }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "fairway.metadata" (list $ $one.account) | nindent 2 }}
  annotations: {{ dig "serviceAccount" "annotations" dict $rbac | toJson }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "fairway.metadata" (list $ $one.name) | nindent 2 }}
rules: {{- include "fairway.namespaceRules" $id | trim | nindent 2 }}
{{- include "fairway.binding" (list $ "Role" $one.name $one.account $one.name) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $core | quote }}
  labels: {{- include "fairway.labels" $ | nindent 4 }}
rules: {{- include "fairway.clusterRules" $id | trim | nindent 2 }}
  {{- range $role := list "coreClusterRole" "clusterRole" }}
  {{- range dig $role "extraResources" list $rbac }}
  - {{ toJson . }}
  {{- end }}
  {{- end }}
{{- include "fairway.binding" (list $ "ClusterRole" $core $one.account $core) }}

{{- if not (has $id (list "gitops" "api")) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $one.name | quote }}
  labels: {{- include "fairway.labels" $ | nindent 4 }}
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {rbac.kyverno.io/aggregate-to-{{ $one.role }}: "true"}
    {{- /* Kyverno's earlier way. */}}
    - matchLabels: {{ merge (dict "app.kubernetes.io/part-of" "kyverno") $one.selector | toJson }}
{{- include "fairway.binding" (list $ "ClusterRole" $one.name $one.account $one.name) }}
{{- if ne $id "cleanup" }}
{{- include "fairway.binding" (list $ "ClusterRole" "view" $one.account (print $one.name ":view")) }}
{{- end }}
{{- end }}
{{- end }}

{{- if and .Values.policy.enabled .Values.rbac.createAggregateRoles }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "fairway.name" . }}:view
  labels: {{- include "fairway.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - {apiGroups: [kyverno.io], resources: [clusterpolicies, policies, clustercleanuppolicies, cleanuppolicies], verbs: [get, list, watch]}
  - apiGroups: [wgpolicyk8s.io, openreports.io]
    resources: [policyreports, clusterpolicyreports, reports, clusterreports]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "fairway.name" . }}:admin
  labels: {{- include "fairway.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - {apiGroups: [kyverno.io], resources: [policies, cleanuppolicies], verbs: [create, update, patch, delete]}
{{- end }}
