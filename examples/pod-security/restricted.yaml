# After what the restricted level of Kubernetes' Pod Security Standards adds to the baseline.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: safe-volumes
spec:
  rules:
    - name: safe-volumes
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE, UPDATE]
      validate:
        failureAction: Audit
        message: A volume must be of a kind that the cluster manages.
        deny:
          conditions:
            all:
              - key: "{{ request.object.spec.volumes[].keys(@)[] || `[]` }}"
                operator: AnyNotIn
                value: [name, configMap, csi, downwardAPI, emptyDir, ephemeral, image, persistentVolumeClaim, projected, secret]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: no-privilege-escalation
spec:
  rules:
    - name: no-privilege-escalation
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE, UPDATE]
      validate:
        failureAction: Audit
        message: Every container must set allowPrivilegeEscalation to false.
        pattern:
          spec:
            containers:
              - &container
                securityContext:
                  allowPrivilegeEscalation: false
            =(initContainers): [*container]
            =(ephemeralContainers): [*container]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: run-as-non-root
spec:
  rules:
    - name: run-as-non-root
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE, UPDATE]
      validate:
        failureAction: Audit
        message: The Pod, or each of its containers, must set runAsNonRoot.
        anyPattern:
          - spec:
              securityContext:
                runAsNonRoot: true
              containers:
                - &container
                  =(securityContext):
                    =(runAsNonRoot): true
              =(initContainers): [*container]
              =(ephemeralContainers): [*container]
          - spec:
              containers:
                - &own
                  securityContext:
                    runAsNonRoot: true
              =(initContainers): [*own]
              =(ephemeralContainers): [*own]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: no-root-user
spec:
  rules:
    - name: no-root-user
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE, UPDATE]
      validate:
        failureAction: Audit
        message: runAsUser may not be 0.
        pattern:
          spec:
            =(securityContext):
              =(runAsUser): ">0"
            containers:
              - &container
                =(securityContext):
                  =(runAsUser): ">0"
            =(initContainers): [*container]
            =(ephemeralContainers): [*container]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: require-seccomp
spec:
  rules:
    - name: require-seccomp
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE, UPDATE]
      validate:
        failureAction: Audit
        message: The Pod, or each of its containers, must name a seccomp profile.
        anyPattern:
          - spec:
              securityContext:
                seccompProfile:
                  type: RuntimeDefault | Localhost
              containers:
                - &container
                  =(securityContext):
                    =(seccompProfile):
                      type: RuntimeDefault | Localhost
              =(initContainers): [*container]
              =(ephemeralContainers): [*container]
          - spec:
              containers:
                - &own
                  securityContext:
                    seccompProfile:
                      type: RuntimeDefault | Localhost
              =(initContainers): [*own]
              =(ephemeralContainers): [*own]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: drop-all-capabilities
spec:
  rules:
    - name: drop-all-capabilities
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE, UPDATE]
      validate:
        failureAction: Audit
        message: Every container must drop ALL capabilities.
        foreach:
          - list: request.object.spec.[containers, initContainers, ephemeralContainers][]
            deny:
              conditions:
                all:
                  - key: ALL
                    operator: AnyNotIn
                    value: "{{ element.securityContext.capabilities.drop || `[]` }}"
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: only-bind-capability
spec:
  rules:
    - name: only-bind-capability
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE, UPDATE]
      validate:
        failureAction: Audit
        message: Only NET_BIND_SERVICE may be added back.
        foreach:
          - list: request.object.spec.[containers, initContainers, ephemeralContainers][]
            deny:
              conditions:
                all:
                  - key: "{{ element.securityContext.capabilities.add || `[]` }}"
                    operator: AnyNotIn
                    value: [NET_BIND_SERVICE]
