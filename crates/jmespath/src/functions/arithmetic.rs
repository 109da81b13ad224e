//! Arithmetic over numbers, quantities and durations.

use fairway_manifest::{Quantity, Value, duration};

use super::{Call, Function, Returned, Type as T, function};
use crate::Error;

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("add", &[T::Any, T::Any], "any", "the sum of two numbers, quantities or durations", |call| binary(call, add)),
    function("divide", &[T::Any, T::Any], "any", "a quotient; of two quantities or two durations it is a number", |call| binary(call, divide)),
    function("modulo", &[T::Any, T::Any], "any", "the remainder of two whole numbers, quantities or durations", |call| binary(call, modulo)),
    function("multiply", &[T::Any, T::Any], "any", "a number, quantity or duration times a number", |call| binary(call, multiply)),
    function("round", &[T::Number, T::Number], "number", "rounds to that many decimal places", round),
    function("subtract", &[T::Any, T::Any], "any", "the difference of two numbers, quantities or durations", |call| binary(call, subtract)),
    function("sum", &[T::Array], "any", "the sum of a list of numbers, quantities or durations", sum),
];

#[derive(Clone, Copy)]
enum Operand {
    Number(f64),
    Amount(Quantity),
    Span(i64),
}

use Operand::{Amount, Number, Span};

/// Gives `None` where the types do not go together or the result does not exist.
type Operation = fn(Operand, Operand) -> Option<Operand>;

fn binary(call: &Call<'_>, operation: Operation) -> Returned {
    calculate(call, operation, call.value(0), call.value(1))
}

fn sum(call: &Call<'_>) -> Returned {
    let (first, rest) = call.items(0).split_first().ok_or_else(|| call.error("the list is empty"))?;
    call.host.budget().spend(4 * rest.len())?;
    rest.iter().try_fold(first.clone(), |total, item| calculate(call, add, &total, item))
}

fn calculate(call: &Call<'_>, operation: Operation, left: &Value, right: &Value) -> Returned {
    match operation(operand(call, left)?, operand(call, right)?) {
        Some(Number(number)) if number.is_finite() => Ok(number.into()),
        Some(Amount(quantity)) => Ok(quantity.to_string().into()),
        Some(Span(nanoseconds)) => Ok(duration::format(nanoseconds).into()),
        _ => {
            Err(call
                .error(format!("no result for {left} and {right}: the types differ, or it is undefined or too large")))
        }
    }
}

/// `5m` reads as both, and is a quantity.
fn operand(call: &Call<'_>, value: &Value) -> Result<Operand, Error> {
    (value.as_f64().map(Number))
        .or_else(|| Quantity::parse(value.text()).map(Amount))
        .or_else(|| duration::parse(value.text()).map(Span))
        .ok_or_else(|| {
            let found = value.as_str().map_or_else(|| value.type_name().to_owned(), |text| format!("`{text}`"));
            call.error(format!("{found} is not a number, a quantity or a duration"))
        })
}

fn add(left: Operand, right: Operand) -> Option<Operand> {
    match (left, right) {
        (Number(a), Number(b)) => Some(Number(a + b)),
        (Amount(a), Amount(b)) => a.checked_add(b).map(Amount),
        (Span(a), Span(b)) => a.checked_add(b).map(Span),
        _ => None,
    }
}

fn subtract(left: Operand, right: Operand) -> Option<Operand> {
    match (left, right) {
        (Number(a), Number(b)) => Some(Number(a - b)),
        (Amount(a), Amount(b)) => a.checked_sub(b).map(Amount),
        (Span(a), Span(b)) => a.checked_sub(b).map(Span),
        _ => None,
    }
}

fn multiply(left: Operand, right: Operand) -> Option<Operand> {
    match (left, right) {
        (Number(a), Number(b)) => Some(Number(a * b)),
        (Amount(a), Number(b)) | (Number(b), Amount(a)) => a.checked_mul(Quantity::parse(&b.to_string())?).map(Amount),
        (Span(a), Number(b)) | (Number(b), Span(a)) => span(a as f64 * b),
        _ => None,
    }
}

fn divide(left: Operand, right: Operand) -> Option<Operand> {
    match (left, right) {
        (Number(a), Number(b)) => Some(Number(a / b)),
        (Amount(a), Amount(b)) => Some(Number(a.to_f64() / b.to_f64())),
        (Span(a), Span(b)) => Some(Number(a as f64 / b as f64)),
        (Amount(a), Number(b)) => a.checked_div(Quantity::parse(&b.to_string())?).map(Amount),
        (Span(a), Number(b)) => span(a as f64 / b),
        _ => None,
    }
}

fn modulo(left: Operand, right: Operand) -> Option<Operand> {
    match (left, right) {
        (Number(a), Number(b)) if a.fract() == 0.0 && b.fract() == 0.0 => Some(Number(a % b)),
        (Amount(a), Amount(b)) => a.checked_rem(b).map(Amount),
        (Span(a), Span(b)) => a.checked_rem(b).map(Span),
        _ => None,
    }
}

fn span(nanoseconds: f64) -> Option<Operand> {
    (nanoseconds.abs() < i64::MAX as f64).then_some(Span(nanoseconds as i64))
}

fn round(call: &Call<'_>) -> Returned {
    let Some(places @ 0..) = call.value(1).as_i64() else {
        return Err(call.error("the places must be a whole number, 0 or more"));
    };
    let shift = 10_f64.powf(places as f64);
    let rounded = (call.number(0) * shift).round() / shift;
    Ok(if rounded.is_finite() { rounded.into() } else { call.value(0).clone() })
}
