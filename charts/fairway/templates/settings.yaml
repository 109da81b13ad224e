{{- if and .Values.policy.enabled .Values.config.create }}
{{- $config := .Values.config }}
{{- $filters := list }}
{{- range $config.resourceFilters }}
  {{- $namespace := splitList "," . | rest | first | default "" | trim }}
  {{- if not (or (has . ($config.resourceFiltersExclude | default list)) (has $namespace ($config.resourceFiltersExcludeNamespaces | default list))) }}
    {{- $filters = append $filters . }}
  {{- end }}
{{- end }}
{{- range concat ($config.resourceFiltersIncludeNamespaces | default list) (ternary (list .Release.Namespace) list $config.excludeKyvernoNamespace) }}
  {{- $filters = append $filters (printf "[*/*,%s,*]" .) }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "fairway.metadata" (list . (include "fairway.settings" .)) | nindent 2 }}
data:
  resourceFilters: {{ concat $filters ($config.resourceFiltersInclude | default list) | join " " | quote }}
  {{- range $key := list "excludeGroups" "excludeUsernames" "excludeRoles" "excludeClusterRoles" }}
  {{ $key }}: {{ get $config $key | default list | join "," | quote }}
  {{- end }}
  {{- range $key := list "webhooks" "webhookAnnotations" "webhookLabels" "matchConditions" }}
  {{- with get $config $key }}
  {{ $key }}: {{ toJson . | quote }}
  {{- end }}
  {{- end }}
  defaultRegistry: {{ $config.defaultRegistry | default "" | quote }}
  enableDefaultRegistryMutation: {{ $config.enableDefaultRegistryMutation | quote }}
{{- end }}

{{- if .Values.gitops.enabled }}
{{- $configs := .Values.configs }}
{{- $maps := dict "argocd-cm" $configs.cm "argocd-cmd-params-cm" $configs.params "argocd-rbac-cm" $configs.rbac }}
{{- with compact (list $configs.ssh.knownHosts $configs.ssh.extraHosts) }}
  {{- $_ := set $maps "argocd-ssh-known-hosts-cm" (dict "ssh_known_hosts" (join "\n" .)) }}
{{- end }}
{{- with $configs.tls.certificates }}
  {{- $_ := set $maps "argocd-tls-certs-cm" . }}
{{- end }}
{{- range $name, $given := $maps }}
{{- $data := $given | default dict }}
{{- if dig "create" true $data }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "fairway.metadata" (list $ $name) | nindent 2 }}
  annotations: {{ $data.annotations | default dict | toJson }}
data:
  {{- range $key, $value := omit $data "create" "annotations" }}
  {{- if not (kindIs "invalid" $value) }}
  {{ quote $key }}: {{ ternary $value (toJson $value) (kindIs "string" $value) | toJson }}
  {{- end }}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}
