use crate::Folder;

const RULES: &str = "
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: sized}
spec:
  background: false
  rules:
    - name: small
      match:
        any:
          - resources: {kinds: [Deployment], namespaceSelector: {matchLabels: {stage: prod}}}
          - resources: {kinds: [Deployment], names: [b*]}
      exclude:
        any: [{subjects: [{kind: User, name: ann}]}]
      context: [{name: size, variable: {jmesPath: request.object.spec.replicas}}]
      preconditions:
        all: [{key: '{{ size }}', operator: GreaterThan, value: 2}]
      validate: {failureAction: Enforce, message: too large, pattern: {spec: {replicas: '<5'}}}
---
apiVersion: v1
kind: Namespace
metadata: {name: default, labels: {stage: test}}
---
apiVersion: kyverno.io/v2
kind: PolicyException
metadata: {name: shop}
spec: {exceptions: [{policyName: sized, ruleNames: [small]}], match: {any: [{resources: {names: [shop]}}]}}
";
const BAD: &str = "explain rules.yaml examples/resources/bad-deployment.yaml";

#[test]
fn every_clause_is_marked_beside_what_it_saw() {
    let tree = r#"
  rule small: denies
    ✓ match any of
      ✗ all of
        ✓ kinds: [Deployment]  ← apps/v1/Deployment
        ✗ namespaceSelector: stage=prod  ← {"kubernetes.io/metadata.name":"default","stage":"test"}
      ✓ all of
        ✓ kinds: [Deployment]  ← apps/v1/Deployment
        ✓ names: [b*]  ← blog
    ✗ exclude
      ✗ users: [ann]  ← bob
    ✓ preconditions
      ✓ {{ size }} GreaterThan 2  ← 8
    variable size  ← 8
    ✗ exception default/shop
      ✓ ruleNames: [small]  ← small
      ✗ match
        ✗ names: [shop]  ← blog
    ✗ pattern, at `spec.replicas`  ← 8
"#;
    Folder::with(&[("rules.yaml", RULES)]).check(
        &format!("{BAD} --as bob"),
        0,
        &[tree, "bad-deployment.yaml:6", "Verdict: denied"],
    );
}

#[test]
fn each_reason_for_not_firing_is_named() {
    let folder = Folder::with(&[
        ("rules.yaml", RULES),
        ("excused.yaml", &RULES.replace("names: [shop]", "names: [blog]")),
        ("lenient.yaml", &RULES.replace("value: 2", "value: 20")),
        (
            "tenant.yaml",
            &RULES
                .replace("ClusterPolicy\nmetadata: {name: sized}", "Policy\nmetadata: {name: sized, namespace: other}"),
        ),
        ("broken.yaml", &RULES.replace("GreaterThan", "Above")),
    ]);
    for (file, flags, expected) in [
        ("rules", "--as ann", "✓ users: [ann]  ← ann"),
        ("rules", "--as bob -n kube-system", "← [*/*,kube-system,*]"),
        ("rules", "--as bob --as-group system:nodes", "✗ the settings do not exclude the requester"),
        ("rules", "--as bob --subresource scale", "✗ kinds: [Deployment]  ← apps/v1/Deployment/scale"),
        ("rules", "--as bob --operation update", "pre-existing violations are allowed"),
        ("excused", "--as bob", "✓ exception default/shop"),
        ("lenient", "--as bob", "✗ {{ size }} GreaterThan 20  ← 8"),
        ("tenant", "--as bob", "✗ the object is in its namespace, other  ← default"),
        ("broken", "--as bob", "✗ it is valid  ← broken.yaml:17"),
    ] {
        folder.check(&format!("{} {flags}", BAD.replace("rules", file)), 0, &[expected, "Verdict: admitted"]);
    }
    folder.check(BAD, 0, &["it needs to know who writes", "Verdict: undecided"]);
    folder.check(
        "explain rules.yaml examples/resources/good-deployment.yaml -n other --as bob",
        0,
        &["it needs the labels of the namespace other", "Verdict: undecided"],
    );
    folder.check("explain examples/resources", 1, &["there is no policy in the paths"]);
}
