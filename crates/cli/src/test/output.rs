//! The results of tests, as tables or in a format for other programs.

use std::{collections::BTreeMap, io::Write};

use fairway_manifest::{Value, yaml};

use super::{
    Arguments,
    case::{Outcome, Row},
};
use crate::{table, terminal::plain};

const COLUMNS: [&str; 7] = ["ID", "POLICY", "RULE", "RESOURCE", "RESULT", "REASON", "MESSAGE"];

/// With a format, standard output holds that one document and the summary goes to standard error.
pub(super) fn print(out: &mut impl Write, outcomes: &[Outcome], arguments: &Arguments) -> anyhow::Result<()> {
    let is_shown = |row: &&Row| !arguments.fail_only || !row.is_as_expected;
    let all = || outcomes.iter().flat_map(|outcome| &outcome.rows);
    let (total, failed) = (all().count(), all().filter(|row| !row.is_as_expected).count());
    let summary = match arguments.fail_only {
        true => format!("Test Summary: {failed} out of {total} tests failed"),
        false => format!("Test Summary: {} tests passed and {failed} tests failed", total - failed),
    };
    outcomes.iter().flat_map(|outcome| &outcome.warnings).for_each(|warning| eprintln!("Warning: {}", plain(warning)));
    if let Some(format) = &arguments.output_format {
        document(out, format, &all().filter(is_shown).collect::<Vec<&Row>>(), arguments)?;
        eprintln!("{summary}");
        return Ok(());
    }
    for outcome in outcomes {
        writeln!(out, "Loading test {} ( {} ) ...\n", outcome.name, outcome.file)?;
        table::print(out, &cells(outcome.rows.iter().filter(is_shown), arguments))?;
        writeln!(out)?;
    }
    for row in all().filter(|row| !row.is_as_expected) {
        writeln!(
            out,
            "{}: {} on {}: {}\n    {}",
            row.places[0],
            row.rule,
            plain(&row.resource),
            row.reason,
            plain(&explanation(row))
        )?;
    }
    Ok(writeln!(out, "\n{summary}\n")?)
}

fn explanation(row: &Row) -> String {
    format!("{}: {}", row.places[1], row.message)
}

/// The heading, then a line for each row.
fn cells<'a>(rows: impl IntoIterator<Item = &'a Row>, arguments: &Arguments) -> Vec<Vec<String>> {
    let width = COLUMNS.len() - usize::from(!arguments.detailed_results);
    let body = (1_usize..).zip(rows).map(|(id, row)| {
        let result = if row.is_as_expected { "Pass" } else { "Fail" };
        [&id.to_string(), &row.policy, &row.rule, &row.resource, result, &row.reason, &row.message].map(str::to_owned)
    });
    [COLUMNS.map(str::to_owned)].into_iter().chain(body).map(|line| line.into_iter().take(width).collect()).collect()
}

fn document(out: &mut impl Write, format: &str, rows: &[&Row], arguments: &Arguments) -> anyhow::Result<()> {
    let lines = cells(rows.iter().copied(), arguments);
    let record = |(id, line): (usize, &Vec<String>)| {
        let keys = COLUMNS.map(|column| if column == "MESSAGE" { "Message" } else { column });
        Value::object(keys.into_iter().zip(line.iter().map(|cell| cell.as_str().into()))).with(&["ID"], id.into())
    };
    let records = || Value::array(lines.iter().enumerate().skip(1).map(record));
    match format {
        "json" => writeln!(out, "{:#}", records())?,
        "yaml" => write!(out, "{}", yaml::to_string(&records())?)?,
        "junit" => junit(out, rows)?,
        _ => {
            for (position, line) in lines.iter().enumerate() {
                let escaped: Vec<String> =
                    line.iter().map(|cell| plain(cell).replace('|', "\\|").replace('<', "&lt;")).collect();
                writeln!(out, "| {} |", escaped.join(" | "))?;
                if position == 0 {
                    writeln!(out, "|{}", "----|".repeat(line.len()))?;
                }
            }
        }
    }
    Ok(())
}

fn junit(out: &mut impl Write, rows: &[&Row]) -> std::io::Result<()> {
    let xml =
        |text: &str| plain(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    let counts = |rows: &[&Row]| {
        format!("tests=\"{}\" failures=\"{}\"", rows.len(), rows.iter().filter(|row| !row.is_as_expected).count())
    };
    let mut suites: BTreeMap<&str, Vec<&Row>> = BTreeMap::new();
    rows.iter().for_each(|row| suites.entry(&row.policy).or_default().push(row));
    writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>", counts(rows))?;
    for (policy, rows) in suites {
        writeln!(out, " <testsuite name=\"{}\" {}>", xml(policy), counts(&rows))?;
        for row in rows {
            let body = match row.is_as_expected {
                true => format!("<system-out>{}: {}</system-out>", xml(&row.reason), xml(&row.message)),
                false => format!(
                    "<failure message=\"{}\">{}\n{}</failure>",
                    xml(&row.reason),
                    xml(&row.places[0]),
                    xml(&explanation(row))
                ),
            };
            writeln!(
                out,
                "  <testcase classname=\"{}\" name=\"{}\">\n   {body}\n  </testcase>",
                xml(&row.rule),
                xml(&row.resource)
            )?;
        }
        writeln!(out, " </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}
