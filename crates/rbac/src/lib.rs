//! Argo CD's `policy.csv` and project roles: who may do what to which object.

use std::collections::{HashMap, HashSet};

use fairway_manifest::{Text, Value, glob, text};
use regex::Regex;

const READABLE: [&str; 8] =
    ["applications", "applicationsets", "certificates", "clusters", "repositories", "projects", "accounts", "logs"];

#[derive(Debug, Default)]
pub struct Rules {
    grants: HashMap<Text, Vec<Grant>>,
    roles: HashMap<Text, Vec<Text>>,
    default_role: Text,
}

/// Resource, action and object.
pub type Permission<'a> = [&'a str; 3];

#[derive(Debug)]
struct Grant {
    patterns: [Pattern; 3],
    allows: bool,
}

#[derive(Debug)]
enum Pattern {
    Glob(Text),
    Regex(Regex),
}

impl Rules {
    /// Only the built-in roles.
    pub fn built_in() -> Self {
        let mut rules = Self::default();
        let grant = |patterns: Permission<'_>| Grant {
            patterns: patterns.map(|text| Pattern::Glob(text.into())),
            allows: true,
        };
        rules.grants.insert("role:readonly".into(), READABLE.map(|resource| grant([resource, "get", "*"])).into());
        rules.grants.insert("role:admin".into(), vec![grant(["*", "*", "*"])]);
        rules.roles.insert("admin".into(), vec!["role:admin".into()]);
        rules
    }

    /// Reads the data of `argocd-rbac-cm`. One bad line refuses all of it, since that line may have been a deny.
    pub fn read(data: &Value) -> Result<Self, String> {
        let mut rules = Self { default_role: data.field("policy.default").text().trim().into(), ..Self::built_in() };
        let is_regex = data.field("policy.matchMode").text().trim() == "regex";
        for file in
            data.entries().iter().filter(|entry| entry.key.starts_with("policy.") && entry.key.ends_with(".csv"))
        {
            for (number, line) in (1..).zip(file.value.text().trim_start_matches('\u{feff}').lines()) {
                rules.add(line, is_regex).map_err(|cause| format!("{}, line {number}: {cause}", file.key))?;
            }
        }
        Ok(rules)
    }

    /// Adds a project's roles, or nothing if one of them reaches outside the project.
    pub fn add_project(&mut self, project: &Value) -> Result<(), String> {
        let (name, mut own) = (project.name(), Self::default());
        for role in project.at(&["spec", "roles"]).items() {
            let subject = text!("proj:{name}:{}", role.field("name").text());
            for line in role.field("policies").texts() {
                let is_inside = |object: &str| object.strip_prefix(name).is_some_and(|rest| rest.starts_with('/'));
                if !matches!(fields(line).as_slice(), ["p", who, _, _, object, _] if *who == subject && is_inside(object))
                {
                    return Err(format!(
                        "`{line}` must have the form `p, {subject}, RESOURCE, ACTION, {name}/OBJECT, allow`"
                    ));
                }
                own.add(line, false)?;
            }
            let patterns = ["projects", "get", name].map(|text| Pattern::Glob(text.into()));
            own.grants.entry(subject).or_default().push(Grant { patterns, allows: true });
        }
        own.grants.into_iter().for_each(|(subject, grants)| self.grants.entry(subject).or_default().extend(grants));
        Ok(())
    }

    /// What the default role allows, no deny takes away.
    pub fn allows(&self, subject: &str, permission: Permission<'_>) -> bool {
        [self.default_role.as_str(), subject]
            .into_iter()
            .any(|subject| !subject.is_empty() && self.allows_alone(subject, permission))
    }

    fn allows_alone(&self, subject: &str, permission: Permission<'_>) -> bool {
        let (mut pending, mut seen, mut is_allowed) = (vec![subject], HashSet::from([subject]), false);
        while let Some(subject) = pending.pop() {
            for grant in self.grants.get(subject).into_iter().flatten() {
                if grant.patterns.iter().zip(permission).all(|(pattern, text)| pattern.matches(text)) {
                    if !grant.allows {
                        return false;
                    }
                    is_allowed = true;
                }
            }
            pending.extend(
                self.roles.get(subject).into_iter().flatten().map(Text::as_str).filter(|role| seen.insert(role)),
            );
        }
        is_allowed
    }

    fn add(&mut self, line: &str, is_regex: bool) -> Result<(), String> {
        let pattern = |text: &str| match is_regex {
            true => Regex::new(text).map(Pattern::Regex).map_err(|_| format!("`{text}` is not a regular expression")),
            false => Ok(Pattern::Glob(text.into())),
        };
        match *fields(line).as_slice() {
            [""] => {}
            [first, ..] if first.starts_with('#') => {}
            ["g", member, role] => self.roles.entry(member.into()).or_default().push(role.into()),
            ["p", subject, resource, action, object, effect @ ("allow" | "deny")] => {
                let patterns = [pattern(resource)?, pattern(action)?, pattern(object)?];
                self.grants.entry(subject.into()).or_default().push(Grant { patterns, allows: effect == "allow" });
            }
            _ => {
                return Err(
                    "expected `p, subject, resource, action, object, allow|deny` or `g, member, role`".to_owned()
                );
            }
        }
        Ok(())
    }
}

/// Commas inside double quotes do not separate.
fn fields(line: &str) -> Vec<&str> {
    let mut is_quoted = false;
    let parts = line.split(|c: char| {
        is_quoted ^= c == '"';
        c == ',' && !is_quoted
    });
    parts.map(|part| part.trim().trim_matches('"')).collect()
}

impl Pattern {
    fn matches(&self, text: &str) -> bool {
        match self {
            Self::Glob(pattern) => glob::matches(pattern, text, None),
            Self::Regex(regex) => regex.is_match(text),
        }
    }
}
