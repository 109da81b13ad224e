{{/* Where a component's Pods run, and as whom. */}}
{{- define "fairway.pod" -}}
{{- $ := first . }}{{ $values := (last .).values }}
{{- with coalesce $values.imagePullSecrets $.Values.global.imagePullSecrets $.Values.admissionController.imagePullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- range $key := list "nodeSelector" "tolerations" "priorityClassName" }}
{{- with get $values $key | default (get $.Values.global $key) }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- $context := dict "runAsNonRoot" true "runAsUser" 65532 "runAsGroup" 65532 "seccompProfile" (dict "type" "RuntimeDefault") }}
{{- range $key, $value := $values.podSecurityContext }}{{ $_ := set $context $key $value }}{{ end }}
securityContext: {{ toJson $context }}
enableServiceLinks: false
{{- end }}

{{- define "fairway.container" -}}
{{- $ := first . }}{{ $values := (last .).values }}
{{- $image := merge (deepCopy ($values.image | default dict)) $.Values.admissionController.container.image }}
{{- $registry := coalesce $image.registry $.Values.global.image.registry $image.defaultRegistry }}
{{- $path := compact (list $registry $image.repository) | join "/" }}
image: {{ print $path ":" ($image.tag | default $.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}

{{/* The limit is raised to a larger request, which Kubernetes would refuse. It takes the resources. */}}
{{- define "fairway.resources" -}}
{{- $resources := deepCopy (. | default dict) }}
{{- $bytes := dict }}
{{- range $side := list "requests" "limits" }}
  {{- $amount := dig $side "memory" "" $resources | toString }}
  {{- $unit := get (dict "Mi" 1048576 "Gi" 1073741824 "M" 1000000 "G" 1000000000) (regexFind "[A-Za-z]*$" $amount) }}
  {{- $_ := set $bytes $side (mulf (regexFind "^[0-9.]*" $amount) ($unit | default 0)) }}
{{- end }}
{{- if and $bytes.limits (gt $bytes.requests $bytes.limits) }}
  {{- $_ := set $resources.limits "memory" $resources.requests.memory }}
{{- end }}
{{- toJson $resources }}
{{- end }}

{{/* The flags of `fairway serve`, a line each. */}}
{{- define "fairway.flags" -}}
{{- $ := first . }}{{ $one := last . }}{{ $features := $.Values.features }}
--components={{ $one.id }}
--namespace={{ $.Release.Namespace }}
--health-listen=0.0.0.0:{{ $one.values.metering.port }}
--log-level={{ $one.values.logLevel | default "info" }}
{{- if eq $one.id "api" }}
--api-listen=0.0.0.0:{{ $one.values.port }}
{{- else if ne $one.id "gitops" }}
--settings={{ include "fairway.settings" $ }}
--background-scan={{ $features.backgroundScan.enabled }}
--background-scan-interval={{ $features.backgroundScan.backgroundScanInterval }}
{{- if $features.policyExceptions.enabled }}
--enable-policy-exceptions
--exception-namespace={{ $features.policyExceptions.namespace | required "features.policyExceptions.namespace must name the namespace whose exceptions count, or be \"*\"" }}
{{- end }}
{{- with $features.allowedHosts }}
--allowed-hosts={{ join "," . }}
{{- end }}
{{- end }}
{{- if eq $one.id "admission" }}
--webhook-listen=0.0.0.0:{{ $one.values.webhookServer.port }}
--webhook-service={{ include "fairway.name" $ }}-svc
{{- if $.Values.webhooksCleanup.enabled }}
--webhook-owner={{ $one.name }}:core
{{- end }}
{{- range pick (include "fairway.components" $ | fromJson) "background" "cleanup" "reports" }}
--controller-user={{ .id }}=system:serviceaccount:{{ $.Release.Namespace }}:{{ .account }}
{{- end }}
{{- else if eq $one.id "reports" }}
--reports-port={{ $one.values.results.port }}
{{- if $.Values.openreports.enabled }}
--openreports
{{- end }}
{{- if $.Values.policyReportsCleanup.enabled }}
--remove-old-reports
{{- end }}
{{- end }}
{{- end }}
