apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: pod-security-levels
spec:
  rules:
    - name: baseline
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate:
        failureAction: Enforce
        podSecurity: {level: baseline, version: latest}
    - name: restricted
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate:
        failureAction: Audit
        podSecurity: {level: restricted, version: latest}
