{{- $components := include "fairway.components" . | fromJson }}
{{- with $components.admission }}
---
apiVersion: v1
kind: Service
metadata: {{- include "fairway.metadata" (list $ (print (include "fairway.name" $) "-svc")) | nindent 2 }}
spec:
  selector: {{ toJson .selector }}
  ports: [{name: https, port: 443, targetPort: https, appProtocol: https}]
{{- end }}

{{- with $components.api }}
---
apiVersion: v1
kind: Service
metadata: {{- include "fairway.metadata" (list $ "argocd-server") | nindent 2 }}
    app.kubernetes.io/name: argocd-server
    app.kubernetes.io/component: server
  annotations: {{ toJson .values.service.annotations }}
spec:
  type: {{ .values.service.type }}
  selector: {{ toJson .selector }}
  ports:
    - {name: http, port: 80, targetPort: server}
    - {name: https, port: 443, targetPort: server}
{{- with .values.ingress }}
{{- if .enabled }}
{{- $isPlain := eq (get ($.Values.configs.params | default dict) "server.insecure" | toString) "true" }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {{- include "fairway.metadata" (list $ "argocd-server") | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .ingressClassName }}
  ingressClassName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ required "server.ingress.hostname must be given" .hostname | quote }}
      http:
        paths:
          - path: {{ quote .path }}
            pathType: Prefix
            backend:
              service: {name: argocd-server, port: {number: {{ ternary 80 443 $isPlain }}}}
  {{- if .tls }}
  tls: [{hosts: [{{ quote .hostname }}], secretName: argocd-server-tls}]
  {{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- range $one := $components }}
---
apiVersion: v1
kind: Service
metadata: {{- include "fairway.metadata" (list $ (print $one.name "-metrics")) | nindent 2 }}
    app.kubernetes.io/component: {{ $one.role }}-metrics
spec:
  selector: {{ toJson $one.selector }}
  ports: [{name: metrics, port: {{ $one.values.metering.port }}, targetPort: metrics}]
{{- if dig "serviceMonitor" "enabled" false $one.values }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $one.name | quote }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{ merge dict ($one.values.serviceMonitor.additionalLabels | default dict) (include "fairway.labels" $ | fromYaml) | toJson }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/instance: {{ $.Release.Name | quote }}
      app.kubernetes.io/component: {{ $one.role }}-metrics
  endpoints: [{port: metrics, interval: {{ $one.values.serviceMonitor.interval | default "30s" | quote }}}]
{{- end }}
{{- end }}
