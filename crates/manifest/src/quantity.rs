//! Kubernetes quantities, such as `500m` and `1.5Gi`, held exactly.

use std::{cmp::Ordering, fmt};

const NANO: i128 = 1_000_000_000;
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

/// An amount to nine decimal places. Amounts beyond 10^29 saturate.
#[derive(Clone, Copy, Debug)]
pub struct Quantity {
    nanos: i128,
    notation: Notation,
    /// The decimal places that it was written with, which division keeps.
    places: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Notation {
    Binary,
    Decimal,
    Exponent,
}

impl Quantity {
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let end = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len());
        let (number, suffix) = unsigned.split_at(end);
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if whole.len() + fraction.len() == 0 || fraction.contains('.') {
            return None;
        }
        let (notation, factor, exponent) = if let Some(at) = DECIMAL_SUFFIXES.iter().position(|known| *known == suffix)
        {
            (Notation::Decimal, 1, 3 * at as i64 - 9)
        } else if let Some(at) = BINARY_SUFFIXES.iter().position(|known| *known == suffix) {
            (Notation::Binary, 1_i128 << (10 * at), 0)
        } else {
            (Notation::Exponent, 1, suffix.strip_prefix(['e', 'E'])?.parse::<i32>().ok()?.into())
        };
        let fraction = fraction.get(..18).unwrap_or(fraction);
        let digits = whole.bytes().chain(fraction.bytes());
        let digits = digits.fold(0_i128, |sum, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()));
        let (size, shift) = (digits.saturating_mul(factor), exponent + 9 - fraction.len() as i64);
        let power = 10_i128.saturating_pow(shift.unsigned_abs().min(40) as u32);
        // What is too fine to hold rounds up, so that a request for a little is never one for nothing.
        let size = if shift >= 0 { size.saturating_mul(power) } else { size / power + i128::from(size % power != 0) };
        let places =
            if notation == Notation::Binary && !fraction.is_empty() { 9 } else { (9 - shift).clamp(0, 9) as u32 };
        Some(Self { nanos: if text.starts_with('-') { -size } else { size }, notation, places })
    }

    /// Two amounts that have both saturated have no order. Long strings of digits, such as keys, are not all equal.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        Some(self.nanos.cmp(&other.nanos))
            .filter(|order| order.is_ne() || self.nanos.abs_diff(0) < i128::MAX.abs_diff(0))
    }

    pub fn to_f64(self) -> f64 {
        (self.nanos / NANO) as f64 + (self.nanos % NANO) as f64 / NANO as f64
    }

    pub fn checked_add(self, other: Self) -> Option<Self> {
        let notation = if self.nanos == 0 { other.notation } else { self.notation };
        Some(Self { nanos: self.nanos.checked_add(other.nanos)?, notation, places: self.places.max(other.places) })
    }

    pub fn checked_sub(self, other: Self) -> Option<Self> {
        self.checked_add(Self { nanos: other.nanos.checked_neg()?, ..other })
    }

    pub fn checked_mul(self, factor: Self) -> Option<Self> {
        let whole = self.nanos.checked_mul(factor.nanos / NANO)?;
        Some(Self { nanos: whole.checked_add(self.nanos.checked_mul(factor.nanos % NANO)? / NANO)?, ..self })
    }

    /// Rounds toward zero, at the finer of the two precisions.
    pub fn checked_div(self, divisor: Self) -> Option<Self> {
        let exact = self.nanos.checked_mul(NANO)?.checked_div(divisor.nanos)?;
        Some(Self { nanos: exact - exact % 10_i128.pow(9 - self.places.max(divisor.places)), ..self })
    }

    /// Defined for whole amounts only.
    pub fn checked_rem(self, divisor: Self) -> Option<Self> {
        let is_whole = self.nanos % NANO == 0 && divisor.nanos % NANO == 0;
        Some(Self { nanos: self.nanos.checked_rem(divisor.nanos).filter(|_| is_whole)?, ..self })
    }
}

/// The canonical form: no fraction, and the largest suffix that loses nothing.
impl fmt::Display for Quantity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.nanos == 0 {
            return out.write_str("0");
        }
        let reduce = |mut amount: i128, base: i128, suffixes: &[&'static str]| {
            let mut steps = 0;
            while amount % base == 0 && steps + 1 < suffixes.len() {
                (amount, steps) = (amount / base, steps + 1);
            }
            (amount, steps, suffixes.get(steps).copied().unwrap_or_default())
        };
        if self.notation == Notation::Binary && self.nanos % NANO == 0 && (self.nanos / NANO).abs() >= 1024 {
            let (amount, _, suffix) = reduce(self.nanos / NANO, 1024, &BINARY_SUFFIXES);
            return write!(out, "{amount}{suffix}");
        }
        match reduce(self.nanos, 1000, &DECIMAL_SUFFIXES) {
            (amount, steps, _) if self.notation == Notation::Exponent && steps != 3 => {
                write!(out, "{amount}e{}", 3 * steps as i32 - 9)
            }
            (amount, _, suffix) => write!(out, "{amount}{suffix}"),
        }
    }
}
