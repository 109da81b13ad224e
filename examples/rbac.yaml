# What `fairway serve` needs when it runs in the namespace `kyverno` under its own ServiceAccount.
apiVersion: v1
kind: ServiceAccount
metadata: {name: fairway, namespace: kyverno}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: fairway, namespace: kyverno}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [fairway-webhook-tls], verbs: [get, list, watch, update]}
  # The probe is a dry run.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: fairway, namespace: kyverno}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: fairway}
subjects: [{kind: ServiceAccount, name: fairway, namespace: kyverno}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: fairway}
rules:
  - {apiGroups: [kyverno.io], resources: [clusterpolicies, policies], verbs: [list, watch]}
  - {apiGroups: [kyverno.io], resources: [clusterpolicies/status, policies/status], verbs: [patch]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list, watch]}
  - {apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [list, watch]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], verbs: [create, list, watch]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [kyverno-policy-validating-webhook-cfg, kyverno-resource-validating-webhook-cfg]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: fairway}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fairway}
subjects: [{kind: ServiceAccount, name: fairway, namespace: kyverno}]
---
# What policies may look up. Add whatever your `apiCall` entries read.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: fairway-look-ups}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings, clusterrolebindings], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: fairway-look-ups}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fairway-look-ups}
subjects: [{kind: ServiceAccount, name: fairway, namespace: kyverno}]
