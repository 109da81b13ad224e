//! Health by the table, by users' scripts and by the standard conditions, and the guards of the sandbox.

use fairway_gitops::{
    health::{
        Checks, Health,
        Status::{self, Degraded, Healthy, Progressing, Suspended, Unknown},
        assess,
    },
    unbuilt,
};
use fairway_manifest::{Value, object, read};

#[cfg(test)]
fn yaml(fields: &str) -> Value {
    read(&format!("{{{fields}}}")).unwrap().remove(0).value
}

/// An object of `GROUP/KIND` at generation 2, with conditions written as `TYPE=STATUS[:REASON]`.
fn resource(name: &str, conditions: &str, fields: &str) -> Value {
    let (version, kind) =
        name.split_once('/').map_or(("v1".into(), name), |(group, kind)| (format!("{group}/v1"), kind));
    let base = yaml(&format!("apiVersion: {version}, kind: {kind}, metadata: {{generation: 2}}")).merged(&yaml(fields));
    let conditions = Value::array(conditions.split_whitespace().map(|condition| {
        let mut parts = condition.split(['=', ':']);
        object! { "type": parts.next(), "status": parts.next(), "reason": parts.next() }
    }));
    if conditions.is_empty() { base } else { base.with(&["status", "conditions"], conditions) }
}

fn run(script: &str) -> Option<Health> {
    let settings = object! {
        "resource.customizations.health.example.com_Widget": script,
        "resource.customizations.useOpenLibs.example.com_Widget": "true",
    };
    Checks::read(&settings).assess(&resource("example.com/Widget", "Ready=True:Fine", "spec: {sizes: [3, null, 1.5]}"))
}

fn health(status: Status, message: &str) -> Option<Health> {
    Some(Health(status, message.to_owned()))
}

#[track_caller]
fn fails(script: &str, cause: &str) {
    let found = run(script);
    assert!(matches!(&found, Some(Health(Unknown, message)) if message.contains(cause)), "{script}: {found:?}");
}

#[test]
fn judges_listed_kinds() {
    let route = |generation: u8| {
        format!(
            "status: {{parents: [{{conditions: [{{type: Accepted, status: 'False', observedGeneration: {generation}}}]}}]}}"
        )
    };
    let runs = "status: {lastScheduleTime: '2026-02-02T00:00:00Z', lastSuccessfulTime: '2026-02-01T00:00:00Z'";
    let once = "spec: {restartPolicy: Never}, status: {phase: Running}, \
        metadata: {annotations: {argocd.argoproj.io/ignore-restart-policy: 'true'";
    for (name, conditions, fields, expected) in [
        ("cert-manager.io/Certificate", "", "", Progressing),
        ("cert-manager.io/Certificate", "Ready=False Issuing=True", "", Progressing),
        ("cert-manager.io/Certificate", "Ready=False", "", Degraded),
        ("cert-manager.io/Certificate", "Ready=True", "", Healthy),
        ("cert-manager.io/Issuer", "Ready=True", "metadata: {deletionTimestamp: now}", Progressing),
        ("cert-manager.io/Issuer", "", "status: {conditions: 7}", Progressing),
        ("external-secrets.io/ClusterExternalSecret", "Ready=True NotReady=True", "", Degraded),
        ("external-secrets.io/ClusterExternalSecret", "NotReady=True Ready=True", "", Healthy),
        ("helm.toolkit.fluxcd.io/HelmRelease", "Ready=True", "spec: {suspend: true}", Suspended),
        ("helm.toolkit.fluxcd.io/HelmRelease", "Ready=Unknown Reconciling=True", "", Progressing),
        ("argoproj.io/Rollout", "", "status: {phase: Healthy, observedGeneration: '1'}", Progressing),
        ("argoproj.io/Rollout", "", "status: {phase: Healthy, observedGeneration: 5c7f}", Healthy),
        ("argoproj.io/Workflow", "", "status: {phase: Error}", Degraded),
        ("gateway.networking.k8s.io/HTTPRoute", "", &route(1), Progressing),
        ("gateway.networking.k8s.io/HTTPRoute", "", &route(2), Degraded),
        ("postgresql.cnpg.io/Cluster", "Ready=False", "status: {phase: Failing over}", Degraded),
        ("s3.aws.crossplane.io/Bucket", "Synced=False:ReconcilePaused", "", Suspended),
        ("sql.gcp.crossplane.io/Database", "Ready=True Synced=False", "", Degraded),
        ("batch/CronJob", "", &format!("{runs}}}"), Degraded),
        ("batch/CronJob", "", &format!("{runs}, active: [{{name: a}}]}}"), Healthy),
        (
            "autoscaling/HorizontalPodAutoscaler",
            "AbleToScale=True ScalingActive=False:FailedGetPodsMetric",
            "",
            Degraded,
        ),
        ("Pod", "Ready=True", &format!("{once}}}}}"), Healthy),
        ("Pod", "Ready=True", &format!("{once}, argocd.argoproj.io/hook: Sync}}}}"), Progressing),
    ] {
        let found = assess(&resource(name, conditions, fields));
        assert_eq!(found.map(|health| health.0), Some(expected), "{name} {conditions} {fields}");
    }
}

#[test]
fn takes_the_message_from_the_deciding_condition() {
    assert_eq!(
        assess(&resource("keda.sh/ScaledJob", "Ready=True:Fine Paused=True:Held", "")),
        health(Suspended, "Held")
    );
}

#[test]
fn uses_the_standard_conditions_only_when_asked() {
    let checks = Checks::read(&object! { "resource.health.standardConditions": "true" });
    for (conditions, fields, expected) in [
        ("", "", None),
        ("Other=False", "status: {observedGeneration: 1}", None),
        ("Ready=True", "", Some(Healthy)),
        ("Reconciling=False", "", Some(Healthy)),
        ("Ready=False", "", Some(Progressing)),
        ("Ready=True Reconciling=True", "", Some(Progressing)),
        ("Ready=False Stalled=True", "", Some(Degraded)),
        ("Stalled=True", "status: {observedGeneration: 1}", Some(Progressing)),
        ("", "status: {conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}", Some(Progressing)),
    ] {
        let widget = resource("example.com/Widget", conditions, fields);
        assert_eq!(checks.assess(&widget).map(|health| health.0), expected, "{conditions} {fields}");
        assert_eq!(Checks::default().assess(&widget), None);
    }
    assert_eq!(checks.assess(&resource("cert-manager.io/Issuer", "Ready=False", "")), health(Degraded, ""));
}

#[test]
fn picks_the_most_exact_script() {
    let says = |message: &str| format!("return {{status = \"Healthy\", message = \"{message}\" .. type(string)}}");
    let combined = object! {
        "*.example.com/*": object! { "health.lua": says("short ") },
        "*.example.com/Wid*": object! { "health.lua": says("long ") },
        "a.example.com/Widget": object! { "health.lua": says("older "), "health.lua.useOpenLibs": true },
    };
    let checks = Checks::read(&object! {
        "resource.customizations": combined.to_string(),
        "resource.customizations.health.a.example.com_Widget": says("exact "),
        "resource.customizations.health.Pod": says("core "),
    });
    for (name, message) in [
        ("a.example.com/Widget", "exact table"),
        ("b.example.com/Widget", "long nil"),
        ("b.example.com/Gadget", "short nil"),
        ("Pod", "core nil"),
        ("Service", ""),
    ] {
        assert_eq!(checks.assess(&resource(name, "", "")), health(Healthy, message));
    }
    let leaving = resource("Pod", "", "metadata: {deletionTimestamp: now}");
    assert_eq!(checks.assess(&leaving), health(Progressing, "Pending deletion"));
}

#[test]
fn unreadable_customizations_make_health_unknown() {
    for text in ["a: [", "words"] {
        let found = Checks::read(&object! { "resource.customizations": text }).assess(&resource("Service", "", ""));
        assert_eq!(found.unwrap().0, Unknown);
    }
}

#[test]
fn runs_scripts_as_they_are_written_for_argo_cd() {
    for (expression, expected) in [
        ("obj.status.conditions[1].reason .. obj.metadata.generation", "Fine2"),
        ("table.getn(obj.spec.sizes) .. ' ' .. table.concat(obj.spec.sizes, ',')", "2 3,1.5"),
        (
            "(function() for i = 1, 2 do if i == 1 then goto next end do return 'at ' .. i end ::next:: end end)()",
            "at 2",
        ),
        ("require('os').date('!%Y', 0) .. type(os.time())", "1970number"),
        ("table.concat({('v1.22-rc'):match('^v(%d+)%.(%d+)%-(.-)$')}, ' ')", "1 22 rc"),
        ("(('a (b) c'):gsub('%b()', '%%')) .. ('a.b'):find('.', 1, true) .. ('ab'):rep(2)", "a % c2abab"),
        ("('one two'):gmatch('%f[%w]t%a+')()", "two"),
        ("('word '):rep(400):match('(.*) (.*) (.*) (.*) (.*)'):sub(1, 4)", "word"),
        ("select(2, xpcall(function() error('no', 0) end, string.upper))", "NO"),
        ("(function(list) table.sort(list) return unpack(list) end)({'b', 'a'})", "a"),
    ] {
        assert_eq!(run(&format!("return {{status = 'Healthy', message = {expression}}}")), health(Healthy, expected));
    }
    assert_eq!((run("return {}"), run("print(1)")), (None, None));
}

#[test]
fn a_broken_script_gives_unknown_with_the_cause() {
    fails("\nreturn {", "health.lua:2:");
    fails("return obj.nothing.here", "health.lua:1: attempt to index field 'nothing'");
    fails("return 'Healthy'", "returned a string");
    fails("return {status = 'Fine'}", "`Fine` is not a health status");
    fails("return {status = 'Healthy', message = {}}", "`message` is not a string");
    fails("return ('a'):match('[a')", "malformed pattern");
}

#[test]
fn scripts_reach_nothing_outside() {
    let names = "io debug package coroutine load loadstring loadfile dofile module collectgarbage string.dump \
        os.execute os.getenv os.remove os.rename os.exit os.tmpname os.setlocale require('os').getenv";
    for name in names.split(' ') {
        assert_eq!(
            run(&format!("return {{status = 'Healthy', message = type({name})}}")),
            health(Healthy, "nil"),
            "{name}"
        );
    }
    fails("require('io')", "no module io");
    fails("\x1bLua", "binary chunk");
    for _ in 0..2 {
        assert_eq!(run("seen = (seen or '') .. 'x' return {status = 'Healthy', message = seen}"), health(Healthy, "x"));
    }
}

#[test]
fn scripts_cannot_run_on() {
    for script in [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "local function spin() while true do end end while true do xpcall(spin, spin) end",
        "error(setmetatable({}, {__tostring = function() while true do end end}))",
        "local big = ('x'):rep(1e6) while true do big:upper() end",
        "local big, list = ('x'):rep(4e6), {} for i = 1, 1e5 do list[i] = big end table.sort(list)",
        "string.rep('', 2^31 - 1)",
        "('a'):rep(1e6):match('[' .. ('a'):rep(1e6))",
        "('').find(('a'):rep(4e6), ('a'):rep(2e6) .. 'b', 1, true)",
    ] {
        fails(script, "over the limit");
    }
    for function in ["find", "match", "gmatch", "gsub"] {
        fails(&format!("string.{function}(('a'):rep(60), ('a*'):rep(20) .. 'b', 1)"), "over the limit");
    }
    fails("setmetatable({}, {__gc = function() while true do end end})", "__gc is not allowed");
}

#[test]
fn scripts_cannot_grow_without_end() {
    fails("local text = 'x' while true do text = text .. text end", "32 MiB");
    fails("local function deeper() return 1 + deeper() end deeper()", "failed");
    fails("local function deeper() return (('a'):gsub('a', deeper)) end deeper()", "stack overflow");
    assert_eq!(run("return {status = 'Healthy', message = ('x'):rep(1e5)}").unwrap().1.len(), 4096);
}

#[test]
fn scripts_do_not_show_a_secret() {
    let script = "return {status = 'Healthy', message = 'has ' .. obj.data.key}";
    let checks = Checks::read(&object! { "resource.customizations.health.Secret": script });
    let found = checks.assess(&resource("Secret", "", "data: {key: c3dvcmRmaXNo}")).unwrap();
    assert!(!found.1.contains("c3dvcmRmaXNo"), "{found:?}");
}

#[test]
fn health_settings_are_not_named_as_without_effect() {
    let named = |combined: &str| {
        let settings = object! {
            "resource.customizations": combined,
            "resource.customizations.health.Pod": "return {}",
            "resource.customizations.useOpenLibs.Pod": "true",
            "resource.health.standardConditions": "true",
        };
        unbuilt::without_effect(&settings, [].into_iter())
    };
    assert!(named("Pod: {health.lua: x}").is_empty());
    assert_eq!(named("Pod: {health.lua: x, actions: y}"), ["`resource.customizations` in argocd-cm"]);
}
