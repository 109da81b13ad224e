//! The four forms of `check`'s output.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    io::{self, Write},
    path::Path,
};

use fairway_manifest::{Document, Value, object};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use unicode_width::UnicodeWidthStr;

use super::{Arguments, Level, Remark, Report};
use crate::{
    estate::Estate,
    input::{File, Place},
    terminal::plain,
};

const URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_');
const LINES_BEFORE: usize = 2;
const MAX_LINE_BYTES: usize = 160;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Junit,
}

pub(super) fn print(out: &mut impl Write, report: &Report, estate: &Estate, arguments: &Arguments) -> io::Result<()> {
    match arguments.output {
        Format::Text => text(out, report, estate),
        Format::Json => writeln!(out, "{:#}", json(report)),
        Format::Sarif => writeln!(out, "{:#}", sarif(report)),
        Format::Junit => junit(out, report, arguments.strict),
    }
}

impl Level {
    const ALL: [Self; 6] = [Self::Violation, Self::Audit, Self::NotChecked, Self::Lint, Self::Exempt, Self::Error];

    fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Violation => "violation",
            Self::Audit => "audit",
            Self::NotChecked => "not checked",
            Self::Lint => "lint",
            Self::Exempt => "exempt",
        }
    }
}

impl Remark {
    /// `policy/rule`, or what else has made it.
    fn code(&self) -> String {
        match (self.policy.as_str(), self.rule.as_str()) {
            ("", _) if self.level == Level::Violation => "tenancy".to_owned(),
            ("", _) => "input".to_owned(),
            (policy, "") => policy.to_owned(),
            (policy, rule) => format!("{policy}/{rule}"),
        }
    }

    fn subject(&self) -> String {
        match (self.object.as_str(), self.application.as_str()) {
            (object, "") => object.to_owned(),
            ("", application) => format!("the Application {application}"),
            (object, application) => format!("{object}, of the Application {application}"),
        }
    }
}

impl Report {
    fn count(&self, level: Level) -> usize {
        self.remarks.iter().filter(|remark| remark.level == level).count()
    }
}

/// The worst comes last, where a terminal leaves it in view. What is not checked for one reason is told once.
fn text(out: &mut impl Write, report: &Report, estate: &Estate) -> io::Result<()> {
    let mut alike: HashMap<(String, &str), usize> = HashMap::new();
    let unchecked = report.remarks.iter().filter(|remark| matches!(remark.level, Level::NotChecked | Level::Exempt));
    unchecked.for_each(|remark| *alike.entry((remark.code(), &remark.message)).or_default() += 1);
    let mut files: HashMap<&str, Vec<String>> = HashMap::new();
    for remark in report.remarks.chunk_by(|a, b| a.level == b.level).rev().flatten() {
        let count = if matches!(remark.level, Level::NotChecked | Level::Exempt) {
            alike.remove(&(remark.code(), &remark.message))
        } else {
            Some(1)
        };
        let Some(count) = count else { continue };
        writeln!(out, "{}[{}]: {}", remark.level.name(), plain(&remark.code()), plain(&remark.message))?;
        writeln!(out, "    --> {}", plain(&remark.place.to_string()))?;
        if matches!(remark.level, Level::Violation | Level::Audit | Level::Lint) {
            snippet(
                out,
                files.entry(&remark.place.file).or_insert_with(|| lines(&remark.place.file, estate)),
                &remark.place,
            )?;
        }
        let others = if count > 1 { format!(", and {} more", count - 1) } else { String::new() };
        if !remark.subject().is_empty() {
            writeln!(out, "     = {}{others}", plain(&remark.subject()))?;
        }
        writeln!(out)?;
    }
    for (count, reason) in
        [(report.undelivered, "no Application delivers them"), (report.spared, "admission's settings skip them")]
    {
        if count > 0 {
            writeln!(out, "Objects that are not judged, since {reason}: {count}")?;
        }
    }
    let counted = |count: usize, one: &str, many: &str| format!("{count} {}", if count == 1 { one } else { many });
    let found = Level::ALL
        .map(|level| (level, report.count(level)))
        .into_iter()
        .filter(|(level, count)| *count > 0 || *level == Level::Violation);
    let found = found.map(|(level, count)| match level {
        Level::NotChecked | Level::Exempt => format!("{count} {}", level.name()),
        Level::Audit => counted(count, "failed Audit rule", "failed Audit rules"),
        _ => counted(count, level.name(), &format!("{}s", level.name())),
    });
    let (applications, objects) =
        (counted(report.names.len(), "Application", "Applications"), counted(report.objects, "object", "objects"));
    let policies = counted(report.policies, "policy", "policies");
    writeln!(out, "{applications}, {objects}, {policies}: {}", found.collect::<Vec<String>>().join(", "))
}

/// There are none for a file with a Secret in it, since this output goes into the logs of builds.
fn lines(name: &str, estate: &Estate) -> Vec<String> {
    let text =
        estate.texts.get(name).cloned().or_else(|| Some(File::read(Path::new(name)).ok()?.text)).unwrap_or_default();
    let has_secret =
        |documents: Vec<Document>| documents.into_iter().flat_map(Document::flatten).any(|one| one.value.is_secret());
    if text.contains("Secret") && fairway_manifest::read(&text).map_or(true, has_secret) {
        return Vec::new();
    }
    let shown = |line: &str| plain(&fairway_gitops::url::without_credentials(line)).into_owned();
    text.lines()
        .map(shown)
        .map(|line| line.get(..line.floor_char_boundary(MAX_LINE_BYTES)).unwrap_or_default().to_owned())
        .collect()
}

fn snippet(out: &mut impl Write, lines: &[String], place: &Place) -> io::Result<()> {
    let last = place.line as usize;
    let Some(own) = lines.get(last.wrapping_sub(1)) else { return Ok(()) };
    let shown = (1..).zip(lines).take(last).skip(last.saturating_sub(LINES_BEFORE + 1));
    shown.into_iter().try_for_each(|(number, line): (usize, _)| writeln!(out, "{number:>4} | {line}"))?;
    writeln!(out, "     | {}{}", " ".repeat(own.len() - own.trim_start().len()), "^".repeat(own.trim().width()))
}

fn json(report: &Report) -> Value {
    let finding = |remark: &Remark| {
        let fields = object! {
            "level": remark.level.name().replace(' ', "-"), "policy": &remark.policy, "rule": &remark.rule, "message": remark.message.as_str(),
            "file": &*remark.place.file, "line": remark.place.line as usize, "object": remark.object.as_str(),
            "application": remark.application.as_str(),
        };
        fields.compact()
    };
    let counts = Level::ALL.map(|level| (level.name().replace(' ', "-"), report.count(level).into()));
    let summary = object! { "applications": report.names.len(), "objects": report.objects, "policies": report.policies, "undelivered": report.undelivered, "skipped": report.spared };
    object! { "findings": Value::array(report.remarks.iter().map(finding)), "summary": summary.merged(&Value::object(counts)) }
}

fn sarif(report: &Report) -> Value {
    let result = |remark: &Remark| {
        let level = match remark.level {
            Level::Error | Level::Violation => "error",
            Level::Audit | Level::Lint => "warning",
            Level::NotChecked | Level::Exempt => "note",
        };
        let location = object! {
            "artifactLocation": object! { "uri": utf8_percent_encode(&remark.place.file, URI).to_string() },
            "region": object! { "startLine": remark.place.line.max(1) as usize },
        };
        let text = format!("{}: {} ({})", remark.level.name(), remark.message, remark.subject());
        object! {
            "ruleId": remark.code(), "level": level, "message": object! { "text": text },
            "locations": Value::array([object! { "physicalLocation": location }]),
        }
    };
    let rules: BTreeSet<String> = report.remarks.iter().map(Remark::code).collect();
    let driver = object! { "name": "fairway", "version": env!("CARGO_PKG_VERSION"), "rules": Value::array(rules.into_iter().map(|id| object! { "id": id })) };
    let run = object! {
        "tool": object! { "driver": driver }, "results": Value::array(report.remarks.iter().map(result)),
        "invocations": Value::array([object! { "executionSuccessful": report.count(Level::Error) == 0 }]),
    };
    object! { "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": Value::array([run]) }
}

/// A suite for each Application, with a case for each remark, or one that passes.
fn junit(out: &mut impl Write, report: &Report, is_strict: bool) -> io::Result<()> {
    let xml = |text: &str| {
        plain(text)
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
            .replace('"', "&quot;")
            .replace(['\u{fffe}', '\u{ffff}'], " ")
    };
    let tag = |remark: &Remark| match remark.level {
        Level::Error => "error",
        Level::Violation => "failure",
        level if is_strict && level != Level::Exempt => "failure",
        _ => "skipped",
    };
    let mut suites: BTreeMap<&str, Vec<&Remark>> =
        report.names.iter().map(|name| (name.as_str(), Vec::new())).collect();
    suites.extend(report.names.is_empty().then(|| ("", Vec::new())));
    report.remarks.iter().for_each(|remark| suites.entry(&remark.application).or_default().push(remark));
    writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"fairway check\">")?;
    for (name, remarks) in suites {
        let (name, tests) = (xml(if name.is_empty() { "files" } else { name }), remarks.len().max(1));
        let [failures, errors, skipped] =
            ["failure", "error", "skipped"].map(|own| remarks.iter().filter(|remark| tag(remark) == own).count());
        writeln!(
            out,
            r#"  <testsuite name="{name}" tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}">"#
        )?;
        if remarks.is_empty() {
            writeln!(out, r#"    <testcase classname="{name}" name="check"/>"#)?;
        }
        for remark in remarks {
            let (case, file, line) =
                (xml(&format!("{} {}", remark.code(), remark.object)), xml(&remark.place.file), remark.place.line);
            let message = xml(&format!("{}: {}: {}", remark.place, remark.level.name(), remark.message));
            writeln!(
                out,
                r#"    <testcase classname="{name}" name="{}" file="{file}" line="{line}">"#,
                case.trim_end()
            )?;
            writeln!(out, "      <{} message=\"{message}\"/>\n    </testcase>", tag(remark))?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}
