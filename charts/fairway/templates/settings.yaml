{{- if and .Values.policy.enabled .Values.config.create }}
{{- $config := .Values.config }}
{{- $all := $config.resourceFilters | default list }}
{{- range concat ($config.resourceFiltersIncludeNamespaces | default list) (ternary (list .Release.Namespace) list $config.excludeKyvernoNamespace) }}
  {{- $all = append $all (printf "[*/*,%s,*]" .) }}
{{- end }}
{{- range $config.resourceFiltersExclude }}
  {{- if not (has . $all) }}{{ fail (printf "config.resourceFiltersExclude: %s is none of %s" . (join " " $all)) }}{{ end }}
  {{- $all = without $all . }}
{{- end }}
{{- $filters := list }}
{{- range $all }}
  {{- if not (has (splitList "," . | rest | first | default "" | trim) ($config.resourceFiltersExcludeNamespaces | default list)) }}
    {{- $filters = append $filters . }}
  {{- end }}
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

{{- if .Values.policy.enabled }}
{{- /* The reports controller fills it. If it could create it, it could make it another account's token. */}}
---
apiVersion: v1
kind: Secret
metadata: {{- include "fairway.metadata" (list . "fairway-reports-tls") | nindent 2 }}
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
