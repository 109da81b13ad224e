apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: limit-replicas
spec:
  # A subresource exists only in requests, so it cannot be scanned.
  background: false
  rules:
    - name: at-most-five
      match:
        any:
          - resources:
              # Without Deployment/scale, `kubectl scale` would get past the rule.
              kinds: [Deployment, Deployment/scale]
              operations: [CREATE, UPDATE]
      validate:
        failureAction: Enforce
        message: "A Deployment may have 5 replicas, not {{ request.object.spec.replicas }}."
        deny:
          conditions:
            any:
              - key: "{{ request.object.spec.replicas || `0` }}"
                operator: GreaterThan
                value: 5
