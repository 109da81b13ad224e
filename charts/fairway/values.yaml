# The names are those of Kyverno's and Argo CD's charts. A name that is not listed here is refused.

# Admission, reports, generation and cleanup.
policy:
  enabled: true
# The delivery controller and Argo CD's API.
gitops:
  enabled: false

# The start of every name. The default is the release's name.
fullnameOverride: ""

# A parent chart shares this, so other names are let be here.
global:
  image:
    # Takes the place of every `defaultRegistry`.
    registry: ""
  # These hold for each component that has none of its own.
  imagePullSecrets: []
  nodeSelector: {}
  tolerations: []
  priorityClassName: ""
  extraEnvVars: []

crds:
  # Kyverno's and Argo CD's kinds. They are never deleted, since that would delete every object of the kind.
  install: true
  # API groups that another installation has brought, such as argoproj.io.
  skipGroups: []

# Kyverno's settings ConfigMap. A change needs no restart.
config:
  create: true
  # The default is the release's name.
  name: ""
  # What is never judged: [kind,namespace,name].
  resourceFilters:
    - "[*/*,kube-system,*]"
    - "[*/*,kube-public,*]"
    - "[*/*,kube-node-lease,*]"
    - "[/v1/Event,*,*]"
    - "[events.k8s.io/*/Event,*,*]"
    - "[/v1/Node/*,*,*]"
    - "[/v1/Binding,*,*]"
    - "[/v1/Pod/binding,*,*]"
    - "[apps/*/ReplicaSet/*,*,*]"
    - "[apiregistration.k8s.io/*/APIService/*,*,*]"
    - "[authentication.k8s.io/*/TokenReview,*,*]"
    - "[authorization.k8s.io/*/SubjectAccessReview,*,*]"
    - "[authorization.k8s.io/*/SelfSubjectAccessReview,*,*]"
  # Filters to add, and whole namespaces to add.
  resourceFiltersInclude: []
  resourceFiltersIncludeNamespaces: []
  # Filters to take out, and namespaces whose filters to take out. kube-system is in `webhooks` as well.
  resourceFiltersExclude: []
  resourceFiltersExcludeNamespaces: []
  # If false, the release's namespace is judged too, but only while admission is up.
  excludeKyvernoNamespace: true
  excludeGroups: [system:nodes]
  excludeUsernames: []
  excludeRoles: []
  excludeClusterRoles: []
  defaultRegistry: ""
  enableDefaultRegistryMutation: true
  webhooks:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
    objectSelector: {}
  webhookAnnotations:
    # Without it, AKS rewrites the webhooks' selectors.
    admissions.enforcer/disabled: "true"
  webhookLabels: {}
  matchConditions: []

features:
  backgroundScan:
    enabled: true
    backgroundScanInterval: 1h
  policyExceptions:
    enabled: false
    # The namespace whose exceptions count, or "*". It must be given.
    namespace: ""
  # Hosts that a namespaced Policy may call.
  allowedHosts: []
openreports:
  # Write the kinds of openreports.io, and not those of wgpolicyk8s.io.
  enabled: false
webhooksCleanup:
  # Remove the webhook configurations with the release.
  enabled: true
policyReportsCleanup:
  # Delete the reports of older Kyvernos, which are not about one object.
  enabled: true

rbac:
  # Let `view` read policies and reports, and a namespace's `admin` write its policies.
  createAggregateRoles: true

# All six components take the values that are comments under `admissionController`, with those defaults.
# A memory limit below the request is raised to it.
admissionController:
  # One image, with its pull secrets, serves every component. Another takes a different one through its own `image`.
  container:
    image:
      registry: ""
      defaultRegistry: localhost
      repository: fairway
      # The default is the chart's appVersion.
      tag: ""
      pullPolicy: IfNotPresent
    resources:
      requests: {cpu: 50m, memory: 64Mi}
      limits: {memory: 1Gi}
  webhookServer:
    port: 9443
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 10
    targetCPUUtilizationPercentage: 80
    behavior: {}
  metering:
    # /metrics, /readyz and /healthz.
    port: 8000
  # replicas: 1
  # podDisruptionBudget: {enabled: false, minAvailable: ~, maxUnavailable: 1}   # On with more than one replica.
  # imagePullSecrets: []
  # nodeSelector: {}
  # tolerations: []
  # nodeAffinity: {}
  # podAffinity: {}
  # antiAffinity: {enabled: true}   # Prefer one replica on each node.
  # podAntiAffinity: {}             # In place of that preference.
  # topologySpreadConstraints: []
  # priorityClassName: ""
  # hostNetwork: false
  # dnsPolicy: ClusterFirst         # ClusterFirstWithHostNet with hostNetwork.
  # podLabels: {}
  # podAnnotations: {}
  # podSecurityContext: {}          # Merged over the defaults.
  # extraEnvVars: []
  # extraVolumes: []
  # extraVolumeMounts: []
  # logLevel: info
  # serviceMonitor: {enabled: false, additionalLabels: {}, interval: 30s}
  # rbac:
  #   serviceAccount: {name: "", annotations: {}}
  #   clusterRole: {extraResources: []}

backgroundController:
  resources:
    requests: {cpu: 10m, memory: 48Mi}
    limits: {memory: 512Mi}
  metering:
    port: 8001
  rbac:
    # What policies may generate and change from the start.
    coreClusterRole:
      extraResources:
        - apiGroups: [""]
          resources: [configmaps, limitranges, resourcequotas]
          verbs: [get, list, watch, create, update, patch, delete]
        - apiGroups: [networking.k8s.io]
          resources: [ingresses, ingressclasses, networkpolicies]
          verbs: [get, list, watch, create, update, patch, delete]
        - apiGroups: [rbac.authorization.k8s.io]
          resources: [roles, rolebindings]
          verbs: [get, list, watch, create, update, patch, delete]

cleanupController:
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {memory: 512Mi}
  metering:
    port: 8002

reportsController:
  resources:
    requests: {cpu: 10m, memory: 64Mi}
    limits: {memory: 1Gi}
  metering:
    port: 8003
  # Where admission's results arrive.
  results:
    port: 9444

# The delivery controller.
controller:
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 1Gi}
  metering:
    port: 8082

# Argo CD's API.
server:
  resources:
    requests: {cpu: 10m, memory: 64Mi}
    limits: {memory: 1Gi}
  metering:
    port: 8083
  # `argocd --port-forward` expects 8080.
  port: 8080
  service:
    type: ClusterIP
    annotations: {}
  ingress:
    enabled: false
    hostname: ""
    path: /
    ingressClassName: ""
    annotations: {}
    # Serve the hostname with the certificate in the Secret argocd-server-tls.
    tls: false

# Argo CD's ConfigMaps, key by key. `create: false` leaves one to you.
configs:
  # argocd-cm
  cm: {}
  # argocd-cmd-params-cm
  params: {}
  # argocd-rbac-cm
  rbac: {}
  ssh:
    # Lines of known_hosts.
    knownHosts: ""
    extraHosts: ""
  tls:
    # Host name: PEM.
    certificates: {}
