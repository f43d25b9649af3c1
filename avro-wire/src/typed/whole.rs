//! Decoding one whole value from a slice, directly or by a plan.

use super::codec::{Decode, Reading, require_values};
use crate::primitives::{Decoder, End, Error, Limits, Result};

/// Decodes all of `bytes` as one new value.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn decode_new<'a, T: Decode<'a>, E>(
    bytes: &'a [u8],
    limits: &Limits,
    reading: impl Reading,
    end: End,
    convert: impl Fn(Error) -> E,
) -> Result<T, E> {
    require_values::<T, _>().map_err(&convert)?;
    let mut value = T::blank_value();
    decode_in_place(&mut value, bytes, limits, reading, end).map_err(convert)?;
    Ok(value)
}

/// Decodes all of `bytes` into `value`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn decode_in_place<'a, T: Decode<'a>>(
    value: &mut T,
    bytes: &'a [u8],
    limits: &Limits,
    reading: impl Reading,
    end: End,
) -> Result<()> {
    let mut decoder = Decoder::new(bytes, limits);
    reading.read(value, &mut decoder)?;
    end.require(decoder.rest, bytes)
}

/// Decodes the value that `bytes` start with, and returns the bytes after it too.
#[inline]
pub(crate) fn decode_prefix<'a, T: Decode<'a>>(
    bytes: &'a [u8],
    limits: &Limits,
    reading: impl Reading,
) -> Result<(T, &'a [u8])> {
    let mut decoder = Decoder::new(bytes, limits);
    Ok((reading.read_new(&mut decoder)?, decoder.rest))
}
