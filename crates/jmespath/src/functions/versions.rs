//! Semantic version ranges as Kyverno writes them: `>=1.2.0 <2.0.0 || 3.x`.

use semver::Version;

use super::{Call, Function, Returned, Type as T, function};

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("semver_compare", &[T::String, T::String], "boolean", "whether a version is in a range", semver_compare),
];

fn semver_compare(call: &Call<'_>) -> Returned {
    // Kyverno takes what is not a version, such as `latest`, as 0.0.0.
    let version = Version::parse(call.text(0)).unwrap_or(Version::new(0, 0, 0));
    let alternatives: Option<Vec<bool>> = call.text(1).split("||").map(|bounds| all_hold(&version, bounds)).collect();
    Ok(alternatives
        .ok_or_else(|| call.error(format!("`{}` is not a version range", call.text(1))))?
        .contains(&true)
        .into())
}

fn all_hold(version: &Version, bounds: &str) -> Option<bool> {
    let (mut rest, mut holds) = (bounds.trim(), true);
    loop {
        let (operator, after) = rest.split_at(rest.find(|c| !"<>=!".contains(c))?);
        let (bound, after) = after.trim_start().split_once(' ').unwrap_or((after.trim_start(), ""));
        holds &= bound_holds(version, operator, bound)?;
        rest = after.trim_start();
        if rest.is_empty() {
            return Some(holds);
        }
    }
}

fn bound_holds(version: &Version, operator: &str, bound: &str) -> Option<bool> {
    let before = |limit: &Version| version.cmp_precedence(limit).is_lt();
    let (below, above) = match bound.split('.').collect::<Vec<&str>>().as_slice() {
        [major, "x"] | [major, "x", "x"] => {
            let major: u64 = major.parse().ok()?;
            (before(&Version::new(major, 0, 0)), !before(&Version::new(major.checked_add(1)?, 0, 0)))
        }
        [major, minor, "x"] => {
            let (major, minor): (u64, u64) = (major.parse().ok()?, minor.parse().ok()?);
            (before(&Version::new(major, minor, 0)), !before(&Version::new(major, minor.checked_add(1)?, 0)))
        }
        _ => {
            let order = version.cmp_precedence(&Version::parse(bound).ok()?);
            (order.is_lt(), order.is_gt())
        }
    };
    Some(match operator {
        "" | "=" | "==" => !below && !above,
        "!" | "!=" => below || above,
        "<" => below,
        "<=" => !above,
        ">" => above,
        ">=" => !below,
        _ => return None,
    })
}
