# After the baseline level of Kubernetes' Pod Security Standards. The benchmark runs these.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: no-host-process
spec:
  rules:
    - name: no-host-process
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE, UPDATE]
      validate:
        failureAction: Audit
        message: Windows HostProcess containers own the node.
        pattern:
          spec:
            =(securityContext):
              =(windowsOptions):
                =(hostProcess): false
            containers:
              - &container
                =(securityContext):
                  =(windowsOptions):
                    =(hostProcess): false
            =(initContainers): [*container]
            =(ephemeralContainers): [*container]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: no-host-namespaces
spec:
  rules:
    - name: no-host-namespaces
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE, UPDATE]
      validate:
        failureAction: Audit
        message: A Pod may not share the node's network, processes or IPC.
        pattern:
          spec:
            =(hostNetwork): false
            =(hostPID): false
            =(hostIPC): false
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: no-privileged
spec:
  rules:
    - name: no-privileged
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE, UPDATE]
      validate:
        failureAction: Audit
        message: A container may not be privileged.
        pattern:
          spec:
            containers:
              - &container
                =(securityContext):
                  =(privileged): false
            =(initContainers): [*container]
            =(ephemeralContainers): [*container]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: default-capabilities
spec:
  rules:
    - name: default-capabilities
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE, UPDATE]
      validate:
        failureAction: Audit
        message: Only a runtime's default capabilities may be added.
        foreach:
          - list: request.object.spec.[containers, initContainers, ephemeralContainers][]
            deny:
              conditions:
                all:
                  - key: "{{ element.securityContext.capabilities.add || `[]` }}"
                    operator: AnyNotIn
                    value: [AUDIT_WRITE, CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, MKNOD, NET_BIND_SERVICE,
                            SETFCAP, SETGID, SETPCAP, SETUID, SYS_CHROOT]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: no-host-path
spec:
  rules:
    - name: no-host-path
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE, UPDATE]
      validate:
        failureAction: Audit
        message: A Pod may not mount the node's files.
        pattern:
          spec:
            =(volumes):
              - X(hostPath): "null"
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: no-host-ports
spec:
  rules:
    - name: no-host-ports
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE, UPDATE]
      validate:
        failureAction: Audit
        message: A container may not take a port of the node.
        pattern:
          spec:
            containers:
              - &container
                =(ports):
                  - =(hostPort): 0
            =(initContainers): [*container]
            =(ephemeralContainers): [*container]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: keep-apparmor
spec:
  rules:
    - name: keep-apparmor
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE, UPDATE]
      validate:
        failureAction: Audit
        message: AppArmor may not be turned off.
        pattern:
          =(metadata):
            =(annotations):
              =(container.apparmor.security.beta.kubernetes.io/*): runtime/default | localhost/*
          spec:
            =(securityContext):
              =(appArmorProfile):
                =(type): RuntimeDefault | Localhost
            containers:
              - &container
                =(securityContext):
                  =(appArmorProfile):
                    =(type): RuntimeDefault | Localhost
            =(initContainers): [*container]
            =(ephemeralContainers): [*container]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: keep-selinux
spec:
  rules:
    - name: keep-selinux
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE, UPDATE]
      validate:
        failureAction: Audit
        message: SELinux takes only a container type, and no user or role.
        pattern:
          spec:
            =(securityContext):
              =(seLinuxOptions):
                =(type): container_t | container_init_t | container_kvm_t | container_engine_t
                X(user): "null"
                X(role): "null"
            containers:
              - &container
                =(securityContext):
                  =(seLinuxOptions):
                    =(type): container_t | container_init_t | container_kvm_t | container_engine_t
                    X(user): "null"
                    X(role): "null"
            =(initContainers): [*container]
            =(ephemeralContainers): [*container]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: keep-proc-masked
spec:
  rules:
    - name: keep-proc-masked
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE, UPDATE]
      validate:
        failureAction: Audit
        message: /proc must stay masked.
        pattern:
          spec:
            containers:
              - &container
                =(securityContext):
                  =(procMount): Default
            =(initContainers): [*container]
            =(ephemeralContainers): [*container]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: keep-seccomp
spec:
  rules:
    - name: keep-seccomp
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE, UPDATE]
      validate:
        failureAction: Audit
        message: Seccomp may not be turned off.
        pattern:
          spec:
            =(securityContext):
              =(seccompProfile):
                =(type): RuntimeDefault | Localhost
            containers:
              - &container
                =(securityContext):
                  =(seccompProfile):
                    =(type): RuntimeDefault | Localhost
            =(initContainers): [*container]
            =(ephemeralContainers): [*container]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: safe-sysctls
spec:
  rules:
    - name: safe-sysctls
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE, UPDATE]
      validate:
        failureAction: Audit
        message: Only sysctls that stay inside the Pod may be set.
        pattern:
          spec:
            =(securityContext):
              =(sysctls):
                - name: >-
                    kernel.shm_rmid_forced | net.ipv4.ip_local_port_range | net.ipv4.ip_local_reserved_ports |
                    net.ipv4.ip_unprivileged_port_start | net.ipv4.ping_group_range | net.ipv4.tcp_syncookies |
                    net.ipv4.tcp_fin_timeout | net.ipv4.tcp_keepalive_*
