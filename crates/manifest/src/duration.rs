//! Go's durations, such as `1h30m`, held as nanoseconds.

pub const SECOND: i64 = 1_000_000_000;

pub fn parse(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total: i128 = 0;
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        if number.is_empty() || number == "." {
            return None;
        }
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let unit = i128::from(match unit {
            "ns" => 1,
            "us" | "µs" | "μs" => 1_000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => 60 * SECOND,
            "h" => 3600 * SECOND,
            _ => return None,
        });
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let fraction = fraction.get(..18).unwrap_or(fraction);
        let digits =
            |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse::<i64>().ok().map(i128::from) };
        total += digits(whole)? * unit + digits(fraction)? * unit / 10_i128.pow(fraction.len() as u32);
        if after.is_empty() {
            return i64::try_from(if text.starts_with('-') { -total } else { total }).ok();
        }
        rest = after;
    }
}

pub fn format(nanoseconds: i64) -> String {
    let (sign, size) = (if nanoseconds < 0 { "-" } else { "" }, nanoseconds.unsigned_abs());
    let decimal = |size: u64, places: usize| {
        let unit = 10_u64.pow(places as u32);
        let text = format!("{}.{:0places$}", size / unit, size % unit);
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    };
    let minute = 60 * SECOND.unsigned_abs();
    match (size, size / minute) {
        (0, _) => "0s".to_owned(),
        (..1_000, _) => format!("{sign}{size}ns"),
        (..1_000_000, _) => format!("{sign}{}µs", decimal(size, 3)),
        (..1_000_000_000, _) => format!("{sign}{}ms", decimal(size, 6)),
        (_, 0) => format!("{sign}{}s", decimal(size, 9)),
        (_, minutes @ ..60) => format!("{sign}{minutes}m{}s", decimal(size % minute, 9)),
        (_, minutes) => format!("{sign}{}h{}m{}s", minutes / 60, minutes % 60, decimal(size % minute, 9)),
    }
}
