apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: limit-pods
spec:
  background: false
  rules:
    - name: at-most-ten
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE]
              namespaces: [team-*]
      context:
        - name: pods
          apiCall:
            urlPath: "/api/v1/namespaces/{{ request.namespace }}/pods"
            jmesPath: items | length(@)
      validate:
        failureAction: Enforce
        message: "{{ request.namespace }} has {{ pods }} Pods, and may have 10."
        deny:
          conditions:
            any:
              - key: "{{ pods }}"
                operator: GreaterThanOrEquals
                value: 10
