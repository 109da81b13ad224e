//! What is known while a policy compiles, and the problems found so far.

use std::fmt;

use fairway_manifest::{Path, Step, Text};

use super::Source;
use crate::language::Use;

/// More problems than this help nobody, and each costs time to look for.
const MAX_PROBLEMS: usize = 100;

/// Where a policy is going to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Cluster,
    /// On the command line, where the user can give values for variables and for what would be fetched.
    CommandLine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub severity: Severity,
    pub path: Path,
    pub message: String,
}

pub(crate) struct Compiler {
    pub(crate) setting: Setting,
    pub(crate) namespace: Option<Text>,
    pub(crate) runs_in_background: bool,
    /// The variables that the current rule has defined so far.
    pub(crate) variables: Vec<Text>,
    pub(crate) knows_all_variables: bool,
    /// How many `foreach` are open.
    pub(crate) loops: usize,
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
}

impl Compiler {
    pub(crate) fn new(setting: Setting, namespace: Option<Text>, runs_in_background: bool) -> Self {
        Self {
            setting,
            namespace,
            runs_in_background,
            variables: Vec::new(),
            knows_all_variables: setting == Setting::Cluster,
            loops: 0,
            errors: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub(crate) fn error(&mut self, source: &Source<'_>, message: impl Into<String>) {
        // The last place says that the list is cut. It belongs to no rule, and so it breaks all of them.
        let (path, message) = match self.errors.len() {
            ..MAX_PROBLEMS => (source.path.clone(), message.into()),
            MAX_PROBLEMS => (Path::default().key("spec"), format!("there are more than {MAX_PROBLEMS} errors")),
            _ => return,
        };
        self.errors.push(Problem { severity: Severity::Error, path, message });
    }

    pub(crate) fn warn(&mut self, source: &Source<'_>, message: impl Into<String>) {
        self.warn_at(source.path.clone(), message.into());
    }

    /// What only a cluster minds. On the command line it is a warning.
    pub(crate) fn error_in_cluster(&mut self, source: &Source<'_>, message: String) {
        match self.setting {
            Setting::Cluster => self.error(source, message),
            Setting::CommandLine => self.warn(source, message),
        }
    }

    pub(super) fn warn_at(&mut self, path: Path, message: String) {
        let problem = Problem { severity: Severity::Warning, path, message };
        if self.warnings.len() < MAX_PROBLEMS && !self.warnings.contains(&problem) {
            self.warnings.push(problem);
        }
    }

    /// Whether an error was found at or under `source`.
    pub(crate) fn has_error_in(&self, source: &Source<'_>) -> bool {
        self.errors.iter().any(|problem| problem.path.0.starts_with(&source.path.0))
    }

    /// The one of `keys` that `source` has.
    pub(crate) fn one_of<'a>(
        &mut self,
        source: &Source<'a>,
        keys: &[&'static str],
    ) -> Option<(&'static str, Source<'a>)> {
        let is_given =
            |key: &&str| source.value.given(key).is_some_and(|value| !value.is_empty() || value.as_object().is_some());
        let given: Vec<&'static str> = keys.iter().copied().filter(is_given).collect();
        match given.as_slice() {
            [key] => return Some((key, source.field(key))),
            // A misspelt or unbuilt field has already been named.
            [] if self.has_error_in(source) => {}
            [] => self.error(source, format!("one of `{}` is needed", keys.join("`, `"))),
            _ => self.error(source, format!("only one of `{}` may be given", given.join("`, `"))),
        }
        None
    }

    /// Checks the top-level variables that an expression reads.
    pub(crate) fn check_variables(&mut self, paths: &[&[Text]], source: &Source<'_>, place: Use) {
        let is_defined = |name: &Text| self.variables.iter().rev().take(1024).any(|known| known == name);
        let undefined: Vec<&Text> =
            paths.iter().filter_map(|path| path.first()).filter(|name| !is_defined(name)).collect();
        for name in undefined.iter().take(4) {
            let is_element = name.strip_prefix("element").is_some_and(|rest| rest.is_empty() || rest == "Index");
            let known = self.variables.iter().take(1024).map(Text::as_str);
            let message = if is_element {
                format!("`{name}` exists only inside a foreach")
            } else {
                unknown("variable", name, known)
            };
            match self.knows_all_variables {
                false if !is_element => {}
                _ if (place == Use::Braces || (place == Use::Call && is_element)) && undefined.len() == paths.len() => {
                    self.error(source, message)
                }
                _ => self.warn(source, message),
            }
        }
        let reads_requester = |path: &&&[Text]| match path {
            [first, second, ..] if first == "request" => {
                matches!(second.as_str(), "userInfo" | "roles" | "clusterRoles")
            }
            _ => path
                .first()
                .is_some_and(|first| matches!(first.as_str(), "serviceAccountName" | "serviceAccountNamespace")),
        };
        if let Some(path) =
            paths.iter().find(reads_requester).filter(|_| self.runs_in_background && place != Use::Field)
        {
            self.error(
                source,
                format!("invalid variable used: variable {{{{{}}}}} is not allowed in a background scan, which has no requester: set `spec.background` to false", path.join(".")),
            );
        }
    }

    pub(crate) fn into_problems(mut self) -> Vec<Problem> {
        self.errors.append(&mut self.warnings);
        self.errors
    }
}

impl Problem {
    /// An error breaks the rule that it is in, or all rules if it is in none.
    pub(super) fn breaks_rule(&self, rule: usize) -> bool {
        self.severity == Severity::Error
            && match self.path.0.as_slice() {
                [_, Step::Key(key), Step::Index(index), ..] if key == "rules" => *index == rule,
                _ => true,
            }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.0.is_empty() {
            out.write_str(&self.message)
        } else {
            write!(out, "{}: {}", self.path, self.message)
        }
    }
}

/// Says that `name` is no known `what`, and offers the nearest that is.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    match fairway_jmespath::nearest(name, known) {
        Some(nearest) => format!("unknown {what} `{name}` (did you mean `{nearest}`?)"),
        None => format!("unknown {what} `{name}`"),
    }
}
