//! Tables for a terminal.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use crate::terminal::plain;

/// The first row is the heading.
pub(crate) fn print(out: &mut impl Write, rows: &[Vec<String>]) -> io::Result<()> {
    let Some((heading, body)) = rows.split_first().filter(|(_, body)| !body.is_empty()) else { return Ok(()) };
    let width_of = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| plain(cell).width()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..heading.len()).map(width_of).collect();
    let rule: String = widths.iter().map(|width| format!("{}│", "─".repeat(width + 2))).collect();
    for part in [std::slice::from_ref(heading), body] {
        writeln!(out, "│{rule}")?;
        for row in part {
            for (cell, width) in row.iter().map(|cell| plain(cell)).zip(&widths) {
                write!(out, "│ {cell}{} ", " ".repeat(width - cell.width()))?;
            }
            writeln!(out, "│")?;
        }
    }
    writeln!(out, "│{rule}")
}

/// `pass` becomes `Pass`.
pub(crate) fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
