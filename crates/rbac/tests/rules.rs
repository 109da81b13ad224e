//! `policy.csv` and project roles.
#![cfg(test)]

use fairway_manifest::{Value, object};
use fairway_rbac::Rules;

const CSV: &str = "\u{feff}# teams\r
p, role:dev, applications, *, shop/*, allow\r
p, role:dev, applications, sync, \"shop/{prod,bank}/*\", deny\r
\r
g, ann, role:lead\r
g, role:lead, role:dev\r
g, role:dev, role:lead";

#[test]
fn roles_are_inherited_and_a_deny_wins() {
    let rules = Rules::read(&object! { "policy.csv": CSV, "policy.extra.csv": "g, bob, role:readonly" }).unwrap();
    let may = |who, action, object| rules.allows(who, ["applications", action, object]);
    assert!(
        may("ann", "sync", "shop/dev/web")
            && may("ann", "get", "shop/prod/web")
            && may("bob", "get", "a/b")
            && may("admin", "sync", "a/b")
    );
    assert!(
        !may("ann", "sync", "shop/prod/web")
            && !may("ann", "get", "shopping/web")
            && !may("bob", "sync", "a/b")
            && !may("eve", "get", "shop/web")
    );
}

#[test]
fn no_deny_undoes_the_default_role() {
    let rules =
        Rules::read(&object! { "policy.csv": "p, ann, *, *, *, deny", "policy.default": "role:readonly" }).unwrap();
    assert!(rules.allows("ann", ["clusters", "get", "a"]) && !rules.allows("ann", ["clusters", "delete", "a"]));
}

#[test]
fn the_match_mode_can_be_regex() {
    let rules = Rules::read(
        &object! { "policy.csv": "p, ann, applications, get|sync, ^a+/, allow", "policy.matchMode": "regex" },
    )
    .unwrap();
    assert!(
        rules.allows("ann", ["applications", "sync", "aa/b"])
            && !rules.allows("ann", ["applications", "sync", "b/aa/"])
    );
}

#[test]
fn a_bad_line_refuses_the_whole_file() {
    assert!(
        Rules::read(&object! { "policy.csv": "g, a, b\np, a, *, *, *, denied" })
            .unwrap_err()
            .starts_with("policy.csv, line 2")
    );
}

#[test]
fn a_project_role_reaches_only_into_its_project() {
    let project = |line: &str| {
        let role = object! { "name": "ci", "policies": Value::array([line]) };
        object! { "metadata": object! { "name": "shop" }, "spec": object! { "roles": Value::array([role]) } }
    };
    let mut rules = Rules::built_in();
    for line in [
        "p, proj:shop:ci, applications, *, *, allow",
        "p, proj:shop:ci, applications, *, shop*/*, allow",
        "p, eve, applications, *, shop/*, allow",
        "g, proj:shop:ci, role:admin",
    ] {
        assert!(rules.add_project(&project(line)).is_err(), "{line}");
    }
    rules.add_project(&project("p, proj:shop:ci, applications, sync, shop/*, allow")).unwrap();
    assert!(
        rules.allows("proj:shop:ci", ["applications", "sync", "shop/web"])
            && rules.allows("proj:shop:ci", ["projects", "get", "shop"])
    );
    assert!(!rules.allows("proj:shop:ci", ["applications", "sync", "bank/web"]));
}
