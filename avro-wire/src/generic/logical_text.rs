//! Logical values from the text that plain JSON and serde have for them.

use avro_model::{Logical, TimeUnit};

use crate::primitives::logical::big_decimal::pack;
use crate::primitives::logical::calendar::Clock;
use crate::primitives::logical::decimal::{Exact, Layout};
use crate::primitives::logical::decimal_text::{parse_big, parse_short};
use crate::primitives::logical::duration::Duration;
use crate::primitives::logical::uuid::parse_uuid;
use crate::primitives::{Encoder, Error, Excerpt, Result, no_value};

/// `text` is a string's content, or if `is_number`, a number's digits. `size` is that of a fixed.
pub(super) fn write(
    logical: Logical,
    size: Option<usize>,
    text: &str,
    is_number: bool,
    encoder: &mut Encoder<'_>,
) -> Result<()> {
    let expected = |what| Error::malformed(format_args!("expected {what}")).found(Excerpt(text));
    match logical {
        Logical::Date | Logical::Time(_) | Logical::Timestamp(_) | Logical::LocalTimestamp(_) => {
            let clock = Clock::of(logical).ok_or_else(no_value)?;
            let whole =
                || text.parse::<i64>().map_err(|_| expected("a whole number of the type's unit"));
            let count = if is_number { whole()?.into() } else { clock.parse(text)? };
            match logical {
                Logical::Date | Logical::Time(TimeUnit::Millis) => {
                    encoder.int(clock.narrow(count)?)
                }
                _ => encoder.long(clock.narrow(count)?),
            }
        }
        Logical::Decimal { precision, scale } => {
            let layout = Layout { precision, scale, size: size.unwrap_or(0) };
            match parse_short(text).filter(|_| precision <= 38) {
                Some(short) => short.write_unscaled(layout, encoder)?,
                None => parse_big(text)?.write_unscaled(layout, encoder)?,
            }
        }
        Logical::BigDecimal => encoder.bytes(&pack(&parse_big(text)?)?),
        _ if is_number => return Err(expected("a string, not a number")),
        Logical::Uuid => encoder.fixed(parse_uuid(text.as_bytes())?.into_bytes()),
        _ => encoder.fixed(text.parse::<Duration>()?.to_bytes()),
    }
    Ok(())
}
