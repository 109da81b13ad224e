//! The Pod Security Standards, as a table of fields and the values that they may have.

use fairway_manifest::Value;

pub(super) struct Control {
    /// As Kubernetes calls the check.
    pub(super) id: &'static str,
    /// As the standards call it, and `exclude` does.
    pub(super) name: &'static str,
    pub(super) reason: &'static str,
    pub(super) is_restricted: bool,
    /// Whether Windows Pods are spared from version 1.25 on.
    pub(super) is_for_linux: bool,
    pub(super) tests: &'static [Test],
}

/// A path. `*` stands for each item of a list.
type Keys = &'static [&'static str];

/// `allows` is also given the minor version.
pub(super) enum Test {
    /// A field of the Pod's spec, if it is set.
    Pod(Keys, Allows),
    /// A field of each container, if it is set.
    Container(Keys, Allows),
    /// Both of those.
    Both(Keys, Allows),
    /// A list in each container. Its bad items make one violation.
    Items(Keys, &'static [&'static str]),
    /// Each container must set this field, unless the Pod sets it as `allows` says.
    Required(Keys, Option<Allows>),
    AppArmorAnnotations,
    VolumeTypes,
}

pub(super) type Allows = fn(&Value, u32) -> bool;

use Test::{AppArmorAnnotations, Both, Container, Items, Pod, Required, VolumeTypes};

#[rustfmt::skip]
const DEFAULT_CAPABILITIES: &[&str] = &[
    "AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP",
    "SETUID", "SYS_CHROOT",
];
#[rustfmt::skip]
pub(super) const SAFE_VOLUMES: [&str; 10] =
    ["name", "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image", "persistentVolumeClaim", "projected", "secret"];
/// Each with the minor version from which it is safe.
#[rustfmt::skip]
const SAFE_SYSCTLS: [(&str, u32); 12] = [
    ("kernel.shm_rmid_forced", 0), ("net.ipv4.ip_local_port_range", 0), ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.ping_group_range", 0), ("net.ipv4.ip_unprivileged_port_start", 0), ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.tcp_keepalive_time", 29), ("net.ipv4.tcp_fin_timeout", 29), ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29), ("net.ipv4.tcp_rmem", 32), ("net.ipv4.tcp_wmem", 32),
];

const OFF: Allows = |value, _| !value.is_true();
const ON: Allows = |value, _| value.is_true();
const EMPTY: Allows = |value, _| value.is_empty();
const CONFINED: Allows = |value, _| matches!(value.text(), "RuntimeDefault" | "Localhost");
const CONTEXT: &str = "securityContext";
const SECCOMP: Keys = &[CONTEXT, "seccompProfile", "type"];

const fn baseline(id: &'static str, name: &'static str, reason: &'static str, tests: &'static [Test]) -> Control {
    Control { id, name, reason, is_restricted: false, is_for_linux: false, tests }
}

const fn restricted(id: &'static str, name: &'static str, reason: &'static str, tests: &'static [Test]) -> Control {
    Control { is_restricted: true, ..baseline(id, name, reason, tests) }
}

const fn for_linux(id: &'static str, name: &'static str, reason: &'static str, tests: &'static [Test]) -> Control {
    Control { is_for_linux: true, ..restricted(id, name, reason, tests) }
}

#[rustfmt::skip]
pub(super) static CONTROLS: [Control; 18] = [
    for_linux("allowPrivilegeEscalation", "Privilege Escalation", "allowPrivilegeEscalation != false", &[
        Container(&[CONTEXT, "allowPrivilegeEscalation"], OFF),
        Required(&[CONTEXT, "allowPrivilegeEscalation"], None),
    ]),
    baseline("appArmorProfile", "AppArmor", "forbidden AppArmor profile", &[
        Both(&[CONTEXT, "appArmorProfile", "type"], CONFINED),
        AppArmorAnnotations,
    ]),
    baseline("capabilities_baseline", "Capabilities", "non-default capabilities", &[
        Items(&[CONTEXT, "capabilities", "add"], DEFAULT_CAPABILITIES),
    ]),
    for_linux("capabilities_restricted", "Capabilities", "unrestricted capabilities", &[
        Container(&[CONTEXT, "capabilities", "drop"], |list, _| list.is_empty() || list.texts().any(|name| name == "ALL")),
        Required(&[CONTEXT, "capabilities", "drop"], None),
        Items(&[CONTEXT, "capabilities", "add"], &["NET_BIND_SERVICE"]),
    ]),
    baseline("hostNamespaces", "Host Namespaces", "host namespaces", &[
        Pod(&["hostNetwork"], OFF), Pod(&["hostPID"], OFF), Pod(&["hostIPC"], OFF),
    ]),
    baseline("hostPathVolumes", "HostPath Volumes", "hostPath volumes", &[Pod(&["volumes", "*", "hostPath"], |_, _| false)]),
    baseline("hostPorts", "Host Ports", "hostPort", &[Container(&["ports", "*", "hostPort"], |port, _| port.as_i64() == Some(0))]),
    baseline("hostProbesAndHostLifecycle", "Host Probes / Lifecycle Hooks", "probe or lifecycle host", &[
        Container(&["livenessProbe", "httpGet", "host"], EMPTY),
        Container(&["livenessProbe", "tcpSocket", "host"], EMPTY),
        Container(&["readinessProbe", "httpGet", "host"], EMPTY),
        Container(&["readinessProbe", "tcpSocket", "host"], EMPTY),
        Container(&["startupProbe", "httpGet", "host"], EMPTY),
        Container(&["startupProbe", "tcpSocket", "host"], EMPTY),
        Container(&["lifecycle", "postStart", "httpGet", "host"], EMPTY),
        Container(&["lifecycle", "postStart", "tcpSocket", "host"], EMPTY),
        Container(&["lifecycle", "preStop", "httpGet", "host"], EMPTY),
        Container(&["lifecycle", "preStop", "tcpSocket", "host"], EMPTY),
    ]),
    baseline("privileged", "Privileged Containers", "privileged", &[Container(&[CONTEXT, "privileged"], OFF)]),
    baseline("procMount", "/proc Mount Type", "procMount", &[
        Container(&[CONTEXT, "procMount"], |mount, _| matches!(mount.text(), "" | "Default")),
    ]),
    restricted("restrictedVolumes", "Volume Types", "restricted volume types", &[VolumeTypes]),
    restricted("runAsNonRoot", "Running as Non-root", "runAsNonRoot != true", &[
        Both(&[CONTEXT, "runAsNonRoot"], ON),
        Required(&[CONTEXT, "runAsNonRoot"], Some(ON)),
    ]),
    restricted("runAsUser", "Running as Non-root user", "runAsUser=0", &[
        Both(&[CONTEXT, "runAsUser"], |user, _| user.as_i64() != Some(0)),
    ]),
    baseline("seLinuxOptions", "SELinux", "seLinuxOptions", &[
        Both(&[CONTEXT, "seLinuxOptions", "type"], |kind, minor| {
            matches!((kind.text(), minor), ("" | "container_t" | "container_init_t" | "container_kvm_t", _) | ("container_engine_t", 31..))
        }),
        Both(&[CONTEXT, "seLinuxOptions", "user"], EMPTY),
        Both(&[CONTEXT, "seLinuxOptions", "role"], EMPTY),
    ]),
    baseline("seccompProfile_baseline", "Seccomp", "seccompProfile", &[Both(SECCOMP, CONFINED)]),
    for_linux("seccompProfile_restricted", "Seccomp", "seccompProfile", &[
        Both(SECCOMP, CONFINED),
        Required(SECCOMP, Some(|kind, _| !kind.is_null())),
    ]),
    baseline("sysctls", "Sysctls", "forbidden sysctls", &[
        Pod(&[CONTEXT, "sysctls", "*", "name"], |name, minor| SAFE_SYSCTLS.iter().any(|(safe, since)| *safe == name.text() && minor >= *since)),
    ]),
    baseline("windowsHostProcess", "HostProcess", "hostProcess", &[Both(&[CONTEXT, "windowsOptions", "hostProcess"], OFF)]),
];

/// Whether a control is about the Pod, and whether it is about containers.
pub(super) fn levels(name: &str) -> (bool, bool) {
    let tests = || CONTROLS.iter().filter(|control| control.name == name).flat_map(|control| control.tests);
    (
        tests().any(|test| matches!(test, Pod(..) | Both(..) | AppArmorAnnotations | VolumeTypes)),
        tests().any(|test| matches!(test, Container(..) | Both(..) | Items(..) | Required(..))),
    )
}
