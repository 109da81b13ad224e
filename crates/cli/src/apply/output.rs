//! The three forms of `apply`'s output: failures, a table, and a report.

use std::io::Write;

use fairway_manifest::{Value, object, yaml};
use fairway_policy::{FROM_SCAN, Status};

use super::{Arguments, Judged, Summary};
use crate::{
    input::Place,
    judge::{Judge, Ruling},
    table,
    terminal::plain,
};

pub(super) fn print(
    out: &mut impl Write,
    (judge, exceptions): (&Judge, usize),
    judged: &[Judged<'_>],
    summary: Summary,
    arguments: &Arguments,
) -> anyhow::Result<()> {
    if arguments.policy_report {
        return report(out, judge, judged, summary, arguments);
    }
    let rules: usize = judge.set.policies().iter().map(|policy| policy.rules.len()).sum();
    let with = if exceptions > 0 { format!(" with {exceptions} exception(s)") } else { String::new() };
    if !arguments.stdin {
        writeln!(out, "\nApplying {rules} policy rule(s) to {} resource(s){with}...", judged.len())?;
    }
    if arguments.table {
        table::print(out, &rows(judged, arguments))?;
    } else {
        judged.iter().try_for_each(|one| failures(out, one, arguments))?;
    }
    let counts: Vec<String> = summary.pairs().map(|(result, count)| format!("{result}: {count}")).collect();
    Ok(writeln!(out, "\n{} ", counts.join(", "))?)
}

/// `namespace/Kind/name`.
fn resource_name(judged: &Judged<'_>) -> String {
    plain(&["namespace", "kind", "name"].map(|key| judged.reference.field(key).text()).join("/")).into_owned()
}

fn failures(out: &mut impl Write, judged: &Judged<'_>, arguments: &Arguments) -> std::io::Result<()> {
    let resource = resource_name(judged);
    super::products::print(out, judged, &resource, arguments)?;
    for group in judged.shown.chunk_by(|(a, _), (b, _)| std::ptr::eq(a.policy, b.policy)) {
        let Some((first, _)) = group.first() else { continue };
        let only_warns = group.iter().all(|(ruling, _)| ruling.result(arguments.audit_warn) == "warn");
        writeln!(
            out,
            "policy {} -> resource {resource} failed{}:",
            first.policy.name,
            if only_warns { " as audit warning" } else { "" }
        )?;
        for (number, (Ruling { finding, .. }, place)) in (1..).zip(group) {
            let kind = if finding.status == Status::Error { "error: " } else { "" };
            writeln!(out, "{number} - {} {kind}{}", finding.rule, plain(&finding.message()))?;
            if place.line != 0 {
                writeln!(out, "    at {place}")?;
            }
        }
        writeln!(out)?;
    }
    Ok(())
}

fn rows(judged: &[Judged<'_>], arguments: &Arguments) -> Vec<Vec<String>> {
    let heading = ["ID", "POLICY", "RULE", "RESOURCE", "RESULT", "REASON"]
        .into_iter()
        .chain(arguments.detailed_results.then_some("MESSAGE"));
    let mut rows = vec![heading.map(str::to_owned).collect::<Vec<String>>()];
    for one in judged {
        for (ruling, place) in &one.shown {
            let result = table::capitalized(ruling.result(arguments.audit_warn));
            let reason = failure_place(ruling, place).map(|place| format!("at {place}")).unwrap_or_default();
            let cells = [
                rows.len().to_string(),
                ruling.policy.id.to_string(),
                ruling.finding.rule.to_string(),
                resource_name(one),
                result,
                reason,
            ];
            rows.push(
                cells
                    .into_iter()
                    .chain(arguments.detailed_results.then(|| ruling.finding.message().into_owned()))
                    .collect(),
            );
        }
    }
    rows
}

fn failure_place<'a>(ruling: &Ruling<'_>, place: &'a Place) -> Option<&'a Place> {
    Some(place).filter(|place| place.line != 0 && matches!(ruling.finding.status, Status::Fail | Status::Error))
}

/// An OpenReports ClusterReport. Its results are written one by one, since together they can be far larger than the input.
fn report(
    out: &mut impl Write,
    judge: &Judge,
    judged: &[Judged<'_>],
    summary: Summary,
    arguments: &Arguments,
) -> anyhow::Result<()> {
    let head = object! {
        "apiVersion": "openreports.io/v1alpha1", "kind": "ClusterReport", "metadata": object! { "name": "merged" }, "source": "",
        "summary": Value::object(summary.pairs().map(|(result, count)| (result, count.into()))),
    };
    let mut results = judged
        .iter()
        .flat_map(|one| one.shown.iter().map(|(ruling, place)| result(judge, one, ruling, place, arguments)))
        .peekable();
    if arguments.output_format == "json" {
        let head = head.to_string();
        write!(out, "{},\"results\":[", head.strip_suffix('}').unwrap_or(&head))?;
        while let Some(result) = results.next() {
            write!(out, "{result}{}", if results.peek().is_some() { "," } else { "" })?;
        }
        return Ok(writeln!(out, "]}}")?);
    }
    writeln!(out, "{}results:{}", yaml::to_string(&head)?, if results.peek().is_some() { "" } else { " []" })?;
    results.try_for_each(|result| Ok(out.write_all(yaml::to_string(&Value::array([result]))?.as_bytes())?))
}

fn result(judge: &Judge, judged: &Judged<'_>, ruling: &Ruling<'_>, place: &Place, arguments: &Arguments) -> Value {
    let result = ruling.policy.result(&ruling.finding, &ruling.resource, FROM_SCAN, judge.now);
    let location = object! { "location": failure_place(ruling, place).map(Place::to_string) }.compact();
    result.merged(&object! {
        "result": ruling.result(arguments.audit_warn), "scored": result.field("scored").is_true(),
        "resources": Value::array([&judged.reference]), "properties": location,
    })
}
