//! Logical types in plain JSON. They have the text that the typed values have.

use std::fmt::{Display, Write};
use std::str::FromStr;

use avro_model::{Logical, TimeUnit};
use bigdecimal::BigDecimal;

use crate::codec::{Decode, Direct, Encode, Reading};
use crate::decoder::Decoder;
use crate::encoder::Encoder;
use crate::error::{Error, Excerpt, Result};
use crate::form::{Fixed, Plain};
use crate::serde_impls::decimal::{parse_big, parse_short};
use crate::types::big_decimal::text;
use crate::types::decimal::{Exact, Layout};
use crate::*;

/// Calls `$visit::<Type>` for a date, a time or a timestamp, and evaluates `$other` for the rest.
macro_rules! by_time_type {
    ($logical:expr, $visit:ident $arguments:tt, $other:expr) => {
        match $logical {
            Logical::Date => $visit::<Date> $arguments,
            Logical::Time(TimeUnit::Millis) => $visit::<TimeMillis> $arguments,
            Logical::Time(_) => $visit::<TimeMicros> $arguments,
            Logical::Timestamp(TimeUnit::Millis) => $visit::<TimestampMillis> $arguments,
            Logical::Timestamp(TimeUnit::Micros) => $visit::<TimestampMicros> $arguments,
            Logical::Timestamp(TimeUnit::Nanos) => $visit::<TimestampNanos> $arguments,
            Logical::LocalTimestamp(TimeUnit::Millis) => $visit::<LocalTimestampMillis> $arguments,
            Logical::LocalTimestamp(TimeUnit::Micros) => $visit::<LocalTimestampMicros> $arguments,
            Logical::LocalTimestamp(TimeUnit::Nanos) => $visit::<LocalTimestampNanos> $arguments,
            _ => $other,
        }
    };
}

fn quote(value: impl Display, out: &mut String) {
    // Writing to a `String` cannot fail.
    let _ = write!(out, "\"{value}\"");
}

pub(super) fn print(
    logical: Logical,
    size: Option<usize>,
    decoder: &mut Decoder<'_>,
    out: &mut String,
) -> Result<()> {
    fn time<'a, T: Decode<'a> + Display>(
        decoder: &mut Decoder<'a>,
        out: &mut String,
    ) -> Result<()> {
        let start = out.len();
        quote(Direct.read_new::<T, Plain>(decoder)?, out);
        if let Ok(beyond_calendar) = out[start + 1..out.len() - 1].parse::<i64>() {
            out.truncate(start);
            super::digits::write(beyond_calendar, out);
        }
        Ok(())
    }
    by_time_type!(logical, time(decoder, out), {
        match logical {
            Logical::Decimal { scale, .. } => {
                let unscaled = decoder.bytes_or_fixed(size)?;
                // `Decimal` is the quicker, and holds 96 bits.
                if unscaled.len() <= 12 && scale <= Decimal::MAX_SCALE {
                    quote(Decimal::from_unscaled(unscaled, scale, scale)?, out);
                } else {
                    quote(text(&BigDecimal::from_unscaled(unscaled, scale, scale)?)?, out);
                }
            }
            Logical::BigDecimal => quote(text(&Direct.read_new::<_, Plain>(decoder)?)?, out),
            Logical::Uuid => quote(Direct.read_new::<Uuid, Fixed<16>>(decoder)?, out),
            _ => quote(Direct.read_new::<Duration, Plain>(decoder)?, out),
        }
        Ok(())
    })
}

/// `text` is a string's content, or if `is_number`, a number's digits.
pub(super) fn write(
    logical: Logical,
    size: Option<usize>,
    text: &str,
    is_number: bool,
    encoder: &mut Encoder<'_>,
) -> Result<()> {
    fn time<T: Encode + FromStr<Err = Error> + for<'a> FromAvro<'a>>(
        text: &str,
        is_number: bool,
        encoder: &mut Encoder<'_>,
    ) -> Result<()> {
        let count = || {
            text.parse::<i64>().map_err(|_| {
                Error::malformed(format_args!("expected a whole number of the type's unit"))
                    .found(Excerpt(text))
            })
        };
        if is_number { T::from_avro(&count()?.to_avro()?)? } else { text.parse::<T>()? }
            .write_avro(encoder)
    }
    by_time_type!(
        logical,
        time(text, is_number, encoder),
        match logical {
            Logical::Decimal { precision, scale } => {
                let layout = Layout { precision, scale, size: size.unwrap_or(0) };
                match parse_short(text).filter(|_| precision <= 38) {
                    Some(short) => short.write_unscaled(layout, encoder),
                    None => parse_big(text)?.write_unscaled(layout, encoder),
                }
            }
            Logical::BigDecimal => Encode::<Plain>::write_avro(&parse_big(text)?, encoder),
            _ if is_number =>
                Err(Error::malformed(format_args!("expected a string, not a number"))
                    .found(Excerpt(text))),
            Logical::Uuid =>
                Encode::<Fixed<16>>::write_avro(&types::uuid::parse(text.as_bytes())?, encoder),
            _ => text.parse::<Duration>()?.write_avro(encoder),
        }
    )
}
