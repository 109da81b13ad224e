use crate::{Stub, check, policy, request, sound, yaml};

const HARDENED: &str =
    "{name: a, image: 'app:1', securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}";

/// The checks that a restricted Pod fails, after `spec` and `container` are merged over it.
#[track_caller]
fn failed(standard: &str, spec: &str, container: &str) -> String {
    let container = yaml(HARDENED).merged(&yaml(&format!("{{{container}}}")));
    let base = "{securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}}";
    let spec = yaml(base).with(&["containers"], vec![container].into()).merged(&yaml(&format!("{{{spec}}}")));
    let policy = sound(&policy("", &format!("validate: {{podSecurity: {{{standard}}}}}")));
    let finding = Stub::failing().evaluate(&policy, &request(&format!("object: {{spec: {spec}}}"))).remove(0);
    let controls = finding.properties.field("controls").text();
    assert_eq!(finding.status.name(), if controls.is_empty() { "pass" } else { "fail" });
    controls.to_owned()
}

#[test]
fn each_control_of_the_baseline_holds_at_both_levels() {
    for (spec, container, check) in [
        ("hostNetwork: true", "", "hostNamespaces"),
        ("hostPID: true", "", "hostNamespaces"),
        ("hostIPC: true", "", "hostNamespaces"),
        ("volumes: [{name: v, hostPath: {path: /}}]", "", "hostPathVolumes"),
        ("securityContext: {sysctls: [{name: kernel.msgmax}]}", "", "sysctls"),
        ("securityContext: {seLinuxOptions: {user: root}}", "", "seLinuxOptions"),
        ("securityContext: {appArmorProfile: {type: Unconfined}}", "", "appArmorProfile"),
        ("securityContext: {windowsOptions: {hostProcess: true}}", "", "windowsHostProcess"),
        ("initContainers: [{securityContext: {privileged: true}}]", "", "privileged"),
        ("ephemeralContainers: [{securityContext: {privileged: true}}]", "", "privileged"),
        ("", "ports: [{hostPort: 0}, {hostPort: 80}]", "hostPorts"),
        ("", "lifecycle: {preStop: {httpGet: {host: a.test}}}", "hostProbesAndHostLifecycle"),
        ("", "securityContext: {procMount: Unmasked}", "procMount"),
        ("", "securityContext: {capabilities: {add: [CHOWN, SYS_ADMIN]}}", "capabilities_baseline"),
        ("", "securityContext: {seccompProfile: {type: Unconfined}}", "seccompProfile_baseline"),
    ] {
        assert_eq!(failed("level: privileged", spec, container), "");
        assert_eq!(failed("level: baseline", spec, container), check);
        assert!(failed("level: restricted", spec, container).contains(check), "{check}");
    }
}

#[test]
fn the_restricted_level_asks_for_more() {
    for (spec, container, check) in [
        ("hostPID: false, volumes: [{name: v, emptyDir: {}}]", "ports: [{hostPort: 0}]", ""),
        ("volumes: [{name: v, nfs: {server: a.test}}]", "", "restrictedVolumes"),
        ("securityContext: {runAsUser: 0}", "", "runAsUser"),
        ("securityContext: {runAsNonRoot: null}", "", "runAsNonRoot"),
        ("securityContext: {runAsNonRoot: null}", "securityContext: {runAsNonRoot: true}", ""),
        ("", "securityContext: {runAsNonRoot: false}", "runAsNonRoot"),
        ("securityContext: {seccompProfile: null}", "", "seccompProfile_restricted"),
        ("securityContext: {seccompProfile: null}", "securityContext: {seccompProfile: {type: Localhost}}", ""),
        ("", "securityContext: {allowPrivilegeEscalation: true}", "allowPrivilegeEscalation"),
        ("", "securityContext: null", "allowPrivilegeEscalation,capabilities_restricted"),
        ("", "securityContext: {capabilities: {drop: [KILL]}}", "capabilities_restricted"),
        ("", "securityContext: {capabilities: {drop: []}}", "capabilities_restricted"),
        ("", "securityContext: {capabilities: {add: [CHOWN]}}", "capabilities_restricted"),
        ("", "securityContext: {capabilities: {add: [NET_BIND_SERVICE]}}", ""),
    ] {
        assert_eq!(failed("level: baseline", spec, container), "");
        assert_eq!(failed("level: restricted", spec, container), check, "{spec} {container}");
    }
}

#[test]
fn a_later_version_allows_more() {
    for (since, spec, container) in [
        (25, "os: {name: windows}", "securityContext: null"),
        (27, "securityContext: {sysctls: [{name: net.ipv4.ip_local_reserved_ports}]}", ""),
        (29, "securityContext: {sysctls: [{name: net.ipv4.tcp_keepalive_time}]}", ""),
        (31, "", "securityContext: {seLinuxOptions: {type: container_engine_t}}"),
        (32, "securityContext: {sysctls: [{name: net.ipv4.tcp_rmem}]}", ""),
    ] {
        let passes = [format!("v1.{}", since - 1), format!("v1.{since}"), "latest".to_owned()]
            .map(|version| failed(&format!("level: restricted, version: {version}"), spec, container).is_empty());
        assert_eq!(passes, [false, true, true], "{spec} {container}");
    }
}

#[test]
fn an_exclusion_covers_only_its_control_images_field_and_values() {
    let adds = "securityContext: {capabilities: {add: [NET_ADMIN, NET_RAW]}}";
    let add = "controlName: Capabilities, images: ['*'], restrictedField: 'spec.containers[*].securityContext.capabilities.add'";
    let (unconfined, seccomp) = ("securityContext: {seccompProfile: {type: Unconfined}}", "seccompProfile_baseline");
    let host_path = "controlName: HostPath Volumes, restrictedField: 'spec.volumes[*].hostPath', values: ['/var/*']";
    for (exclusion, spec, container, left) in [
        ("controlName: Host Namespaces", "hostPID: true", adds, "capabilities_baseline"),
        ("controlName: Capabilities, images: ['app:*']", "", adds, ""),
        ("controlName: Capabilities, images: ['db:*']", "", adds, "capabilities_baseline"),
        (&format!("{add}, values: ['NET_*']"), "", adds, ""),
        (&format!("{add}, values: [NET_RAW]"), "", adds, "capabilities_baseline"),
        (&format!("{add}, values: ['*']"), &format!("initContainers: [{{{adds}}}]"), "", "capabilities_baseline"),
        ("controlName: Seccomp", unconfined, "", ""),
        ("controlName: Seccomp", "", unconfined, seccomp),
        ("controlName: Seccomp, images: ['*']", unconfined, "", seccomp),
        (host_path, "volumes: [{hostPath: {path: /var/log}}]", "", ""),
        (host_path, "volumes: [{hostPath: {path: /var/log}}, {hostPath: {path: /etc}}]", "", "hostPathVolumes"),
    ] {
        assert_eq!(
            failed(&format!("level: baseline, exclude: [{{{exclusion}}}]"), spec, container),
            left,
            "{exclusion}"
        );
    }
}

#[test]
fn an_app_armor_annotation_is_excluded_by_its_key() {
    let key = "container.apparmor.security.beta.kubernetes.io/a1";
    for (excluded, profile, expected) in [
        ("spec.other", "localhost/own", "pass"),
        ("spec.other", "unconfined", "fail"),
        (&format!("metadata.annotations[{key}]"), "unconfined", "pass"),
        (&format!("metadata.annotations[{}]", key.replace('1', "*")), "unconfined", "pass"),
        (&format!("metadata.annotations[{}]", key.replace('1', "")), "unconfined", "fail"),
    ] {
        let exclusion = format!("{{controlName: AppArmor, restrictedField: '{excluded}', values: [unconfined]}}");
        check(
            &format!("validate: {{podSecurity: {{level: baseline, exclude: [{exclusion}]}}}}"),
            &format!("object: {{metadata: {{annotations: {{{key}: {profile}}}}}}}"),
            expected,
        );
    }
}

#[test]
fn a_failure_names_the_field_in_the_controller() {
    let rule = "validate: {podSecurity: {level: baseline, version: v1.30}}";
    check(
        rule,
        "object: {apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {hostPID: true}}}}",
        "fail: Validation rule 'autogen-r' failed. It violates PodSecurity \"baseline:v1.30\": (Forbidden reason: host \
         namespaces, field error list: [spec.template.spec.hostPID is forbidden, forbidden values found: true])",
    );
    let job = "object: {apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: {template: {spec: {hostPID: true}}}}}}";
    check(rule, job, "fail");
    check(&format!("match: {{resources: {{kinds: [Secret]}}}}, {rule}"), "object: {kind: Secret}", "error");
    check(
        rule,
        "operation: DELETE, object: null, oldObject: {apiVersion: v1, kind: Pod, spec: {hostPID: true}}",
        "none",
    );
}
