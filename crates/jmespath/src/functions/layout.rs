//! Reads times by Go's layouts, which spell out the moment `Mon Jan 2 15:04:05 MST 2006`.

use jiff::{SignedDuration, Timestamp, civil, tz::Offset};

pub(super) const RFC3339: &str = "2006-01-02T15:04:05Z07:00";

/// An instant, and the offset that it was written in.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub(super) instant: Timestamp,
    pub(super) offset: Offset,
}

/// Where one begins with another, the longer comes first.
const ELEMENTS: &str = "January Jan Monday Mon MST 2006 002 __2 _2 01 02 03 04 05 06 15 1 2 3 4 5 PM pm \
                        Z07:00:00 Z070000 Z07:00 Z0700 Z07 -07:00:00 -070000 -07:00 -0700 -07";
const MONTHS: &str = "January February March April May June July August September October November December";
const DAYS: &str = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday";

#[derive(Default)]
struct Reader<'a> {
    rest: &'a str,
    year: i32,
    month: Option<i32>,
    day: Option<i32>,
    day_of_year: Option<i32>,
    hour: i32,
    minute: i32,
    second: i32,
    nanosecond: i32,
    is_afternoon: Option<bool>,
    offset_seconds: i32,
}

pub(super) fn parse(mut layout: &str, text: &str) -> Option<Moment> {
    let mut reader = Reader { rest: text, ..Reader::default() };
    while let Some(first) = layout.chars().next() {
        let element = ELEMENTS.split(' ').find(|element| layout.starts_with(element) && !layout.starts_with("_2006"));
        if let Some(element) = element {
            reader.element(element)?;
            layout = layout.get(element.len()..)?;
            // A fraction may follow the seconds, whether or not the layout shows one.
            if matches!(element, "05" | "5") && [".0", ".9", ",0", ",9"].iter().any(|start| layout.starts_with(start)) {
                layout = layout.get(1..)?.trim_start_matches(['0', '9']);
            }
        } else if first == ' ' {
            reader.rest = reader.rest.strip_prefix(' ')?.trim_start_matches(' ');
            layout = layout.trim_start_matches(' ');
        } else {
            reader.rest = reader.rest.strip_prefix(first)?;
            layout = layout.strip_prefix(first)?;
        }
    }
    reader.finish()
}

impl Reader<'_> {
    fn element(&mut self, element: &str) -> Option<()> {
        let least = if element.starts_with('0') { element.len() } else { 1 };
        if element.starts_with('_') {
            self.rest = self.rest.trim_start_matches(' ');
        }
        match element {
            "January" | "Jan" => self.month = Some(1 + self.name(MONTHS, element == "Jan")?),
            "Monday" | "Mon" => drop(self.name(DAYS, element == "Mon")?),
            "2006" => self.year = self.digits(4, 4)?,
            "06" => self.year = self.digits(2, 2).map(|year| year + if year >= 69 { 1900 } else { 2000 })?,
            "01" | "1" => self.month = Some(self.digits(least, 2)?),
            "02" | "2" | "_2" => self.day = Some(self.digits(least, 2)?),
            "002" | "__2" => self.day_of_year = Some(self.digits(least, 3)?),
            "15" | "03" | "3" => self.hour = self.digits(least, 2)?,
            "04" | "4" => self.minute = self.digits(least, 2)?,
            "05" | "5" => self.seconds(least)?,
            "PM" | "pm" => self.is_afternoon = Some(self.name("AM PM", false)? == 1),
            // An abbreviation does not say its offset, and Go takes it as zero.
            "MST" => {
                let length = self.rest.bytes().take_while(u8::is_ascii_uppercase).count();
                self.rest = self.rest.get(length..).filter(|_| length >= 3)?;
            }
            zone => self.zone(zone)?,
        }
        Some(())
    }

    fn digits(&mut self, least: usize, most: usize) -> Option<i32> {
        let (digits, rest) = self.rest.split_at(self.rest.bytes().take(most).take_while(u8::is_ascii_digit).count());
        self.rest = rest;
        digits.parse().ok().filter(|_| digits.len() >= least)
    }

    fn name(&mut self, names: &str, is_short: bool) -> Option<i32> {
        (0..).zip(names.split(' ')).find_map(|(position, name)| {
            let name = if is_short { name.get(..3)? } else { name };
            let (_, rest) =
                self.rest.split_at_checked(name.len()).filter(|(found, _)| found.eq_ignore_ascii_case(name))?;
            self.rest = rest;
            Some(position)
        })
    }

    fn seconds(&mut self, least: usize) -> Option<()> {
        self.second = self.digits(least, 2)?;
        let fraction = self.rest.strip_prefix(['.', ',']).filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        if let Some(fraction) = fraction {
            let (digits, rest) = fraction.split_at(fraction.bytes().take_while(u8::is_ascii_digit).count());
            (self.nanosecond, self.rest) = (format!("{digits:0<9.9}").parse().ok()?, rest);
        }
        Some(())
    }

    fn zone(&mut self, element: &str) -> Option<()> {
        if let Some(rest) = self.rest.strip_prefix('Z').filter(|_| element.starts_with('Z')) {
            self.rest = rest;
            return Some(());
        }
        let sign = if self.rest.starts_with('-') { -1 } else { 1 };
        self.rest = self.rest.strip_prefix(['+', '-'])?;
        let parts = element.bytes().filter(u8::is_ascii_digit).count() / 2;
        for unit in [3600, 60, 1].into_iter().take(parts) {
            if unit != 3600 && element.contains(':') {
                self.rest = self.rest.strip_prefix(':')?;
            }
            self.offset_seconds += sign * unit * self.digits(2, 2)?;
        }
        Some(())
    }

    fn finish(self) -> Option<Moment> {
        let hour = self.is_afternoon.map_or(self.hour, |is_afternoon| self.hour % 12 + 12 * i32::from(is_afternoon));
        let date =
            civil::Date::new(self.year as i16, self.month.unwrap_or(1) as i8, self.day.unwrap_or(1) as i8).ok()?;
        let time = civil::Time::new(hour as i8, self.minute as i8, self.second as i8, self.nanosecond).ok()?;
        let offset = Offset::from_seconds(self.offset_seconds).ok()?;
        let days = self.day_of_year.filter(|_| self.day.is_none()).map_or(0, |day| i64::from(day) - 1);
        let instant = offset
            .to_timestamp(date.to_datetime(time))
            .ok()?
            .checked_add(SignedDuration::from_hours(24 * days))
            .ok()?;
        self.rest.is_empty().then_some(Moment { instant, offset })
    }
}
