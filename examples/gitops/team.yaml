# What the platform team sets up: the namespaces that may hold Applications, and a project that fences one team in.
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cmd-params-cm, namespace: kyverno}
data:
  application.namespaces: team-*
---
apiVersion: v1
kind: Namespace
metadata: {name: team-shop}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: shop, namespace: kyverno}
spec:
  sourceNamespaces: [team-shop]
  sourceRepos: [https://git.example/shop.git]
  destinations:
    - {name: in-cluster, namespace: team-shop}
---
# What the team writes, in its own namespace.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop, namespace: team-shop}
spec:
  project: shop
  source: {repoURL: https://git.example/shop.git, targetRevision: main, path: shop}
  destination: {name: in-cluster, namespace: team-shop}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
