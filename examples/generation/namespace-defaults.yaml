apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: namespace-defaults
spec:
  rules:
    - name: deny-ingress
      match: {any: [{resources: {kinds: [Namespace]}}]}
      generate:
        synchronize: true
        apiVersion: networking.k8s.io/v1
        kind: NetworkPolicy
        name: deny-ingress
        namespace: "{{ request.object.metadata.name }}"
        data:
          spec: {podSelector: {}, policyTypes: [Ingress]}
    - name: limits
      match: {any: [{resources: {kinds: [Namespace]}}]}
      generate:
        synchronize: true
        apiVersion: v1
        kind: LimitRange
        name: defaults
        namespace: "{{ request.object.metadata.name }}"
        data:
          spec:
            limits: [{type: Container, defaultRequest: {cpu: 100m, memory: 64Mi}}]
