{{/* What each component may do, in the whole cluster and in the release's namespace. */}}

{{- define "fairway.clusterRules" -}}
{{- if eq . "gitops" }}
# It delivers whatever a project allows.
- {apiGroups: ["*"], resources: ["*"], verbs: ["*"]}
{{- else if eq . "api" }}
# A diff reads the live objects, and may need a dry run of a patch.
- {apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch, patch]}
- {apiGroups: [argoproj.io], resources: [applications], verbs: [create, update, delete]}
- {apiGroups: [""], resources: [events], verbs: [create]}
{{- else }}
- {apiGroups: [kyverno.io], resources: [clusterpolicies, policies, policyexceptions, globalcontextentries], verbs: [get, list, watch]}
- {apiGroups: [kyverno.io], resources: [globalcontextentries/status], verbs: [patch]}
- {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list, watch]}
- {apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [list, watch]}
- {apiGroups: [""], resources: [namespaces, configmaps], verbs: [get, list, watch]}
- {apiGroups: [""], resources: [events], verbs: [create, patch]}
{{- end }}
{{- if has . (list "admission" "background") }}
- {apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings, clusterrolebindings], verbs: [list, watch]}
{{- end }}
{{- if eq . "admission" }}
- {apiGroups: [kyverno.io], resources: [clusterpolicies/status, policies/status], verbs: [patch]}
- {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [get]}
- {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  verbs: [create, list, watch]
{{- /* Some clusters let only one who may delete an object give it an owner. */}}
{{ include "fairway.webhookRule" (list "get" "update" "delete") }}
{{- else if eq . "cleanup" }}
- {apiGroups: [kyverno.io], resources: [clustercleanuppolicies, cleanuppolicies], verbs: [get, list, watch]}
- {apiGroups: [kyverno.io], resources: [clustercleanuppolicies/status, cleanuppolicies/status], verbs: [patch]}
{{- else if eq . "reports" }}
- apiGroups: [wgpolicyk8s.io, openreports.io]
  resources: [policyreports, clusterpolicyreports, reports, clusterreports]
  verbs: [get, list, watch, create, update, delete]
{{- end }}
{{- end }}

{{- define "fairway.webhookRule" -}}
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  resourceNames:
    - kyverno-policy-mutating-webhook-cfg
    - kyverno-policy-validating-webhook-cfg
    - kyverno-resource-mutating-webhook-cfg
    - kyverno-resource-validating-webhook-cfg
  verbs: {{ toJson . }}
{{- end }}

{{- define "fairway.namespaceRules" -}}
{{- $leases := dict "admission" "kyverno" "gitops" "fairway-gitops" }}
{{- if eq . "api" }}
- {apiGroups: [""], resources: [secrets], verbs: [create, update, delete]}
- {apiGroups: [argoproj.io], resources: [appprojects], verbs: [create, update, delete]}
{{- else }}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, get, list, watch]}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ get $leases . | default (printf "kyverno-%s-controller" .) }}]
  verbs: [update]
{{- end }}
{{- if eq . "admission" }}
- {apiGroups: [""], resources: [secrets], verbs: [create]}
- {apiGroups: [""], resources: [secrets], resourceNames: [fairway-webhook-tls], verbs: [get, list, watch, update]}
- {apiGroups: [""], resources: [secrets], resourceNames: [fairway-reports-tls], verbs: [get]}
- {apiGroups: [fairway.dev], resources: [triggerrecords], verbs: [create]}
- {apiGroups: [fairway.dev], resources: [ledgers], verbs: [get, list, create, update, delete]}
{{- else if eq . "background" }}
- {apiGroups: [fairway.dev], resources: [triggerrecords], verbs: [get, list, watch, delete]}
- {apiGroups: [""], resources: [secrets], resourceNames: [fairway-reports-tls], verbs: [get]}
{{- else if eq . "reports" }}
- {apiGroups: [""], resources: [secrets], resourceNames: [fairway-reports-tls], verbs: [get, list, watch, update]}
{{- end }}
{{- end }}

{{/* It takes the root, the kind and name of a role, a ServiceAccount, and the binding's name. */}}
{{- define "fairway.binding" -}}
{{- $ := first . }}{{ $kind := index . 1 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ index . 4 | quote }}
  {{- if eq $kind "Role" }}
  namespace: {{ $.Release.Namespace | quote }}
  {{- end }}
  labels: {{- include "fairway.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ index . 2 | quote }}}
subjects: [{kind: ServiceAccount, name: {{ index . 3 | quote }}, namespace: {{ $.Release.Namespace | quote }}}]
{{- end }}
