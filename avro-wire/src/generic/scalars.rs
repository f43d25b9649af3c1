//! A value without parts to bytes. One of another type is taken only if nothing is lost or guessed.

use avro_model::__private::Step;
use avro_model::Logical;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bigdecimal::BigDecimal;
use uuid::Uuid;

use super::branches::Sort;
use super::logical_text;
use super::members::Members;
use super::value::Value;
use crate::primitives::logical::big_decimal::pack;
use crate::primitives::logical::decimal::{Exact, Layout};
use crate::primitives::logical::uuid::parse_uuid;
use crate::primitives::{Encoder, Error, Result};

/// Writes `value` as the step's type. If it `is_from_serde`, a string may also be base64 or `NaN`.
#[inline(never)]
pub(super) fn write(
    step: &Step,
    value: &Value<'_>,
    members: &[Members],
    is_from_serde: bool,
    encoder: &mut Encoder<'_>,
) -> Result<()> {
    match (step, value) {
        (Step::Null, Value::Null) => {}
        (Step::Boolean, Value::Boolean(truth)) => encoder.fixed([(*truth).into()]),
        (Step::Enum(node, _), Value::Enum(_) | Value::String(_)) => {
            encoder.index(members[node.index()].find(value.as_str().unwrap_or_default(), "symbol")?)
        }
        (Step::String(None | Some(Logical::DebeziumUuid)), Value::String(text)) => {
            encoder.bytes(text.as_bytes())
        }
        (Step::String(None), Value::Enum(symbol)) => encoder.bytes(symbol.as_bytes()),
        (Step::String(_), Value::Uuid(uuid)) => uuid_as_text(uuid, encoder),
        (Step::String(_), Value::String(text)) => {
            uuid_as_text(&parse_uuid(text.as_bytes())?, encoder)
        }
        (Step::Int(Some(time)) | Step::Long(Some(time)), Value::String(text)) => {
            logical_text::write(*time, None, text, false, encoder)?
        }
        (Step::Int(time), _) => {
            let count = count(*time, value).ok_or_else(|| mismatch(step, value))?;
            encoder.int(count.try_into().map_err(|_| inexact("an int", count))?)
        }
        (Step::Long(time), _) => {
            encoder.long(count(*time, value).ok_or_else(|| mismatch(step, value))?)
        }
        (Step::Float | Step::Double, _) => {
            let number = match value {
                Value::String(word)
                    if is_from_serde && ["NaN", "Infinity", "-Infinity"].contains(&&**word) =>
                {
                    word.parse().ok()
                }
                Value::Long(long) if *long as f64 as i128 != i128::from(*long) => {
                    return Err(inexact("a double", long));
                }
                _ => value.as_f64().or(value.as_i64().map(|whole| whole as f64)),
            };
            let number = number.ok_or_else(|| mismatch(step, value))?;
            if matches!(step, Step::Double) {
                encoder.fixed(number.to_le_bytes())
            } else {
                encoder.fixed(float(number, value.as_i64().is_some())?.to_le_bytes())
            }
        }
        (&Step::Bytes(size, Some(logical)), _) => match (logical, value) {
            (_, Value::String(text)) => logical_text::write(logical, size, text, false, encoder)?,
            (Logical::Uuid, Value::Uuid(uuid)) => encoder.fixed(uuid.into_bytes()),
            (Logical::Duration, Value::Duration(duration)) => encoder.fixed(duration.to_bytes()),
            (Logical::Decimal { precision, scale }, _) => {
                let layout = Layout { precision, scale, size: size.unwrap_or(0) };
                match value {
                    Value::Decimal(short) if precision <= 38 => {
                        short.write_unscaled(layout, encoder)?
                    }
                    Value::BigDecimal(long) => long.write_unscaled(layout, encoder)?,
                    _ => big(step, value)?.write_unscaled(layout, encoder)?,
                }
            }
            (Logical::BigDecimal, _) => encoder.bytes(&pack(&big(step, value)?)?),
            _ => return Err(mismatch(step, value)),
        },
        (&Step::Bytes(size, None), _) => {
            let converted = match value {
                Value::String(text) if is_from_serde => STANDARD.decode(&**text).ok(),
                Value::Array(items) if is_from_serde => {
                    items.iter().map(|item| item.as_i64()?.try_into().ok()).collect()
                }
                _ => None,
            };
            let bytes = value.as_bytes().or(converted.as_deref());
            match (size, bytes.ok_or_else(|| mismatch(step, value))?) {
                (None, bytes) => encoder.bytes(bytes),
                (Some(size), bytes) => encoder.fixed_of_size(size, bytes)?,
            }
        }
        _ => return Err(mismatch(step, value)),
    }
    Ok(())
}

fn uuid_as_text(uuid: &Uuid, encoder: &mut Encoder<'_>) {
    encoder.bytes(uuid.hyphenated().encode_lower(&mut Uuid::encode_buffer()).as_bytes())
}

/// A time must be of the very type. A plain number counts the type's unit, as in Java.
#[inline]
fn count(time: Option<Logical>, value: &Value<'_>) -> Option<i64> {
    let own = value.time().filter(|(own, _)| Some(*own) == time);
    own.map(|(_, count)| count).or_else(|| value.as_i64())
}

/// The float that is this number, or that is spelled as it is: `0.1` is meant for either type.
fn float(number: f64, is_whole: bool) -> Result<f32> {
    let float = number as f32;
    let is_same = f64::from(float) == number || number.is_nan();
    if is_same || (!is_whole && float.to_string().parse() == Ok(number)) {
        Ok(float)
    } else {
        Err(inexact("a float", number))
    }
}

fn big(step: &Step, value: &Value<'_>) -> Result<BigDecimal> {
    match value {
        Value::Decimal(short) => Ok(BigDecimal::new(short.mantissa().into(), short.scale().into())),
        Value::BigDecimal(long) => Ok((**long).clone()),
        _ => value.as_i64().map(BigDecimal::from).ok_or_else(|| mismatch(step, value)),
    }
}

#[cold]
fn inexact(type_name: &str, number: impl std::fmt::Display) -> Error {
    Error::out_of_range(format_args!("{type_name} cannot hold the number exactly")).found(number)
}

#[cold]
fn mismatch(step: &Step, value: &Value<'_>) -> Error {
    let expected = match *step {
        Step::Int(Some(logical))
        | Step::Long(Some(logical))
        | Step::String(Some(logical))
        | Step::Bytes(_, Some(logical)) => logical.name(),
        Step::Boolean => "boolean",
        Step::Int(_) => "int",
        Step::Long(_) => "long",
        Step::Float => "float",
        Step::Double => "double",
        Step::String(_) => "string",
        Step::Bytes(..) => "bytes",
        Step::Enum(..) => "enum",
        _ => "null",
    };
    unfit(expected, value)
}

#[cold]
pub(super) fn unfit(expected: &str, value: &Value<'_>) -> Error {
    let given = Sort::of(value).name();
    Error::malformed(format_args!("the schema has {expected} here, and the value is {given}"))
}
