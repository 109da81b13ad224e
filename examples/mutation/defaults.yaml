apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: pod-defaults
spec:
  rules:
    - name: label
      match: {any: [{resources: {kinds: [Pod]}}]}
      mutate:
        patchStrategicMerge:
          metadata:
            labels: {+(tier): standard}
    - name: seccomp
      match: {any: [{resources: {kinds: [Pod]}}]}
      mutate:
        patchStrategicMerge:
          spec:
            +(automountServiceAccountToken): false
            securityContext:
              +(seccompProfile): {type: RuntimeDefault}
    - name: pull-policy
      match: {any: [{resources: {kinds: [Pod]}}]}
      mutate:
        patchStrategicMerge:
          spec:
            containers:
              - (name): "*"
                imagePullPolicy: Always
    - name: mirror
      match: {any: [{resources: {kinds: [Pod]}}]}
      mutate:
        foreach:
          - list: request.object.spec.containers
            patchStrategicMerge:
              spec:
                containers:
                  - name: "{{ element.name }}"
                    image: "{{ regex_replace_all('^[^/]+/', '{{ element.image }}', 'mirror.example/') }}"
    - name: tolerate
      match: {any: [{resources: {kinds: [Pod]}}]}
      mutate:
        patchesJson6902: |-
          - op: add
            path: /spec/tolerations/-
            value: {key: shared, operator: Exists}
