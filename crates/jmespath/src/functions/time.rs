//! Times, which travel as RFC 3339 text.

use fairway_manifest::{Value, duration};
use jiff::{SignedDuration, Timestamp, tz::Offset};

use super::{
    Call, Function, Returned, Type as T, function,
    layout::{self, Moment, RFC3339},
};
use crate::Error;

/// From the start of year 1, which Go truncates from, to the Unix epoch.
const EPOCH_SECONDS: i128 = 62_135_596_800;

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("time_add", &[T::String, T::String], "string", "a time plus a duration", |call| shifted(call, moment(call, 0)?, span(call, 1)?)),
    function("time_after", &[T::String, T::String], "boolean", "whether the first time is later than the second", |call| Ok((instant(call, 0)? > instant(call, 1)?).into())),
    function("time_before", &[T::String, T::String], "boolean", "whether the first time is earlier than the second", |call| Ok((instant(call, 0)? < instant(call, 1)?).into())),
    function("time_between", &[T::String, T::String, T::String], "boolean", "whether the first time is strictly between the other two", time_between),
    function("time_diff", &[T::String, T::String], "string", "the duration from the first time to the second", |call| Ok(between(instant(call, 0)?, instant(call, 1)?))),
    function("time_now", &[], "string", "the time now, in UTC", |call| Ok(utc(call.host.now()))),
    function("time_now_utc", &[], "string", "the time now, in UTC", |call| Ok(utc(call.host.now()))),
    function("time_parse", &[T::String, T::String], "string", "reads a time by a Go layout; a layout that is a number means Unix seconds", time_parse),
    function("time_since", &[T::String, T::String, T::String], "string", "by a Go layout (empty for RFC 3339), the duration from one time to another (empty for now)", time_since),
    function("time_to_cron", &[T::String], "string", "the cron schedule that names a time", |call| Ok(civil(moment(call, 0)?).strftime("%-M %-H %-d %-m %w").to_string().into())),
    function("time_truncate", &[T::String, T::String], "string", "a time rounded down to a multiple of a duration", time_truncate),
    function("time_utc", &[T::String], "string", "the same time in UTC", |call| Ok(utc(instant(call, 0)?))),
];

pub(super) fn utc(instant: Timestamp) -> Value {
    format(Moment { instant, offset: Offset::UTC })
}

fn civil(moment: Moment) -> jiff::civil::DateTime {
    moment.offset.to_datetime(moment.instant)
}

fn format(moment: Moment) -> Value {
    let minutes = moment.offset.seconds() / 60;
    let zone = match minutes {
        0 => "Z".to_owned(),
        _ => format!("{}{:02}:{:02}", if minutes < 0 { '-' } else { '+' }, minutes.abs() / 60, minutes.abs() % 60),
    };
    format!("{}{zone}", civil(moment).strftime("%Y-%m-%dT%H:%M:%S")).into()
}

fn read(call: &Call<'_>, layout: &str, position: usize) -> Result<Moment, Error> {
    let text = call.text(position);
    layout::parse(layout, text).ok_or_else(|| call.error(format!("`{text}` is not a time in the layout `{layout}`")))
}

fn moment(call: &Call<'_>, position: usize) -> Result<Moment, Error> {
    read(call, RFC3339, position)
}

fn instant(call: &Call<'_>, position: usize) -> Result<Timestamp, Error> {
    Ok(moment(call, position)?.instant)
}

fn span(call: &Call<'_>, position: usize) -> Result<i64, Error> {
    duration::parse(call.text(position))
        .ok_or_else(|| call.error(format!("`{}` is not a duration", call.text(position))))
}

fn shifted(call: &Call<'_>, moment: Moment, nanoseconds: i64) -> Returned {
    let instant =
        moment.instant.checked_add(SignedDuration::from_nanos(nanoseconds)).map_err(|error| call.error(error))?;
    Ok(format(Moment { instant, ..moment }))
}

fn between(start: Timestamp, end: Timestamp) -> Value {
    duration::format((end.as_nanosecond() - start.as_nanosecond()).clamp(i64::MIN.into(), i64::MAX.into()) as i64)
        .into()
}

fn time_between(call: &Call<'_>) -> Returned {
    let (time, start, end) = (instant(call, 0)?, instant(call, 1)?, instant(call, 2)?);
    Ok((start < time && time < end).into())
}

fn time_parse(call: &Call<'_>) -> Returned {
    if call.text(0).parse::<i64>().is_err() {
        return read(call, call.text(0), 1).map(format);
    }
    let seconds = call.text(1).parse().map_err(|error| call.error(error))?;
    Timestamp::from_second(seconds).map(utc).map_err(|error| call.error(error))
}

fn time_since(call: &Call<'_>) -> Returned {
    let layout = if call.text(0).is_empty() { RFC3339 } else { call.text(0) };
    let end = if call.text(2).is_empty() { call.host.now() } else { read(call, layout, 2)?.instant };
    Ok(between(read(call, layout, 1)?.instant, end))
}

fn time_truncate(call: &Call<'_>) -> Returned {
    let (moment, unit) = (moment(call, 0)?, span(call, 1)?.max(1));
    let excess =
        (moment.instant.as_nanosecond() + EPOCH_SECONDS * i128::from(duration::SECOND)).rem_euclid(unit.into());
    shifted(call, moment, -(excess as i64))
}
