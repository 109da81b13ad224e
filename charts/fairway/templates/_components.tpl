{{/* What the components have in common. A template that takes a component gets a list: the root, then it. */}}

{{- define "fairway.name" -}}
{{- $name := .Values.fullnameOverride | default .Release.Name | trunc 33 | trimSuffix "-" }}
{{- if not (regexMatch "^[a-z][a-z0-9-]*$" $name) }}
  {{- fail (printf "a Service's name cannot start with %q: set fullnameOverride" $name) }}
{{- end }}
{{- $name }}
{{- end }}

{{- define "fairway.labels" -}}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/part-of: fairway
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The metadata of a namespaced object. It takes the root and a name. */}}
{{- define "fairway.metadata" -}}
{{- $ := first . -}}
name: {{ last . | quote }}
namespace: {{ $.Release.Namespace | quote }}
labels: {{- include "fairway.labels" $ | nindent 2 }}
{{- end }}

{{/* The components that are enabled, as JSON, by their names in `fairway serve --components`. */}}
{{- define "fairway.components" -}}
{{- $all := dict }}
{{- if .Values.policy.enabled }}
  {{- range list "admission" "background" "cleanup" "reports" }}
    {{- $_ := set $all . (dict "role" (print . "-controller") "values" (get $.Values (print . "Controller"))) }}
  {{- end }}
{{- end }}
{{- if .Values.gitops.enabled }}
  {{- $_ := set $all "gitops" (dict "role" "gitops-controller" "values" .Values.controller) }}
  {{- $_ := set $all "api" (dict "role" "server" "values" .Values.server) }}
{{- end }}
{{- range $id, $one := $all }}
  {{- $name := print (include "fairway.name" $) "-" $one.role }}
  {{- $_ := set $one "id" $id }}
  {{- $_ := set $one "name" $name }}
  {{- $_ := set $one "account" (dig "rbac" "serviceAccount" "name" "" $one.values | default $name) }}
  {{- $_ := set $one "selector" (dict "app.kubernetes.io/instance" $.Release.Name "app.kubernetes.io/component" $one.role) }}
{{- end }}
{{- toJson $all }}
{{- end }}

{{- define "fairway.settings" -}}
{{ .Values.config.name | default (include "fairway.name" .) }}
{{- end }}
