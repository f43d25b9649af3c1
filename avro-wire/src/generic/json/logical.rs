//! Logical types in plain JSON. They have the text that the typed values have.

use std::fmt::{Display, Write};

use avro_model::Logical;
use bigdecimal::BigDecimal;
use rust_decimal::Decimal;
use uuid::Uuid;

use super::digits;
use crate::primitives::logical::big_decimal::{text, unpack};
use crate::primitives::logical::calendar::Clock;
use crate::primitives::logical::decimal::Exact;
use crate::primitives::logical::duration::Duration;
use crate::primitives::{Result, no_value};

fn quote(value: impl Display, out: &mut String) {
    // Writing to a `String` cannot fail.
    let _ = write!(out, "\"{value}\"");
}

/// A time that no calendar has is printed as its number.
#[inline(never)]
pub(super) fn print_time(time: Logical, count: i64, out: &mut String) {
    match Clock::of(time).and_then(|clock| clock.iso(count)) {
        Some(iso) => quote(iso, out),
        None => digits::write(count, out),
    }
}

/// Prints a logical type on bytes or on a fixed.
#[inline(never)]
pub(super) fn print(logical: Logical, bytes: &[u8], out: &mut String) -> Result<()> {
    match logical {
        // `Decimal` is the quicker, and holds 96 bits.
        Logical::Decimal { scale, .. }
            if bytes.len() <= 12 && scale.cast_unsigned() <= Decimal::MAX_SCALE =>
        {
            quote(Decimal::from_unscaled(bytes, scale, scale)?, out)
        }
        Logical::Decimal { scale, .. } => {
            quote(text(&BigDecimal::from_unscaled(bytes, scale, scale)?)?, out)
        }
        Logical::BigDecimal => quote(text(&unpack(bytes)?)?, out),
        Logical::Uuid => quote(Uuid::from_slice(bytes).map_err(|_| no_value())?, out),
        _ => quote(Duration::from_bytes(bytes.try_into().map_err(|_| no_value())?), out),
    }
    Ok(())
}
