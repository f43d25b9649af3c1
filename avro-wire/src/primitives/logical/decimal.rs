//! Decimals: the unscaled value in big-endian two's complement. Nothing here rounds.

use std::fmt::Display;

use rust_decimal::Decimal;

use crate::primitives::{Decoder, Encoder, Error, Limits, Result, raw};

/// A decimal's schema at run time.
#[derive(Clone, Copy)]
pub struct Layout {
    pub(crate) precision: u32,
    pub(crate) scale: i32,
    /// The size of the fixed, or zero for bytes.
    pub(crate) size: usize,
}

/// A Rust type for decimals. Its codec in every `form::Decimal` follows from this.
pub trait Exact: Sized + Default {
    /// Appends the value at the layout's scale.
    fn write_unscaled(&self, layout: Layout, encoder: &mut Encoder<'_>) -> Result<()>;

    /// The bytes of the value at the layout's scale, without their length.
    fn to_unscaled(&self, layout: Layout) -> Result<Vec<u8>> {
        let mut wire = Vec::with_capacity(32);
        self.write_unscaled(layout, &mut Encoder::new(&mut wire, &Limits::DEFAULT))?;
        if layout.size == 0 {
            let length = Decoder::new(&wire, &Limits::DEFAULT).bytes()?.len();
            wire.drain(..wire.len() - length);
        }
        Ok(wire)
    }

    /// The number that `unscaled` stands for at `writer_scale`, at the reader's `scale`.
    fn from_unscaled(unscaled: &[u8], writer_scale: i32, scale: i32) -> Result<Self>;

    /// Becomes that number, in the heap that it has.
    #[inline]
    fn set_unscaled(&mut self, unscaled: &[u8], writer_scale: i32, scale: i32) -> Result<()> {
        Self::from_unscaled(unscaled, writer_scale, scale).map(|value| *self = value)
    }

    /// The number that a small `unscaled` stands for at `scale`.
    fn from_small(unscaled: i64, scale: i32) -> Self;

    /// The heap that such a number takes.
    fn heap_size(unscaled: &[u8]) -> usize;
}

impl Exact for Decimal {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_unscaled(&self, layout: Layout, encoder: &mut Encoder<'_>) -> Result<()> {
        let unscaled = if self.scale().cast_signed() == layout.scale {
            self.mantissa()
        } else {
            rescale(self, layout)?
        };
        if !layout.holds(unscaled) {
            return Err(too_many_digits(self, layout));
        }
        layout.write(unscaled, encoder);
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_unscaled(unscaled: &[u8], writer_scale: i32, scale: i32) -> Result<Self> {
        let value = narrow(unscaled)?.and_then(|value| widen(value, scale.abs_diff(writer_scale)));
        value
            .and_then(|value| Self::try_from_i128_with_scale(value, scale.try_into().ok()?).ok())
            .ok_or_else(overflow)
    }

    #[inline]
    fn from_small(unscaled: i64, scale: i32) -> Self {
        let digits = unscaled.unsigned_abs();
        Self::from_parts(
            digits as u32,
            (digits >> 32) as u32,
            0,
            unscaled < 0,
            scale.cast_unsigned(),
        )
    }

    #[inline]
    fn heap_size(_: &[u8]) -> usize {
        0
    }
}

#[inline(never)]
fn rescale(value: &Decimal, layout: Layout) -> Result<i128> {
    let shift = layout.scale.abs_diff(value.scale().cast_signed());
    if value.scale().cast_signed() < layout.scale {
        return widen(value.mantissa(), shift).ok_or_else(|| too_many_digits(value, layout));
    }
    // The last power is beyond every mantissa, as any greater one would be.
    let divisor = POWERS_OF_TEN[(shift as usize).min(POWERS_OF_TEN.len() - 1)];
    if value.mantissa() % divisor == 0 {
        Ok(value.mantissa() / divisor)
    } else {
        Err(needs_rounding(value, layout))
    }
}

const POWERS_OF_TEN: [i128; 39] = {
    let mut powers = [1; 39];
    let mut exponent = 1;
    while exponent < 39 {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// `value` with `zeros` more digits, if that fits.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn widen(value: i128, zeros: u32) -> Option<i128> {
    if zeros == 0 { Some(value) } else { value.checked_mul(*POWERS_OF_TEN.get(zeros as usize)?) }
}

/// The two's complement number in `bytes`, if it fits 128 bits.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn narrow(bytes: &[u8]) -> Result<Option<i128>> {
    let sign = -i64::from(*bytes.first().ok_or_else(empty)? >= 0x80);
    if bytes.len() > 8 {
        return Ok(narrow_long(bytes));
    }
    Ok(Some(bytes.iter().fold(sign, |high, byte| high << 8 | i64::from(*byte)).into()))
}

#[inline]
fn narrow_long(bytes: &[u8]) -> Option<i128> {
    let (padding, digits) = bytes.split_at(bytes.len().saturating_sub(16));
    let (first, last) = (digits.first_chunk()?, digits.last_chunk()?);
    let value = i128::from(i64::from_be_bytes(*first)) << (8 * (digits.len() - 8))
        | i128::from(u64::from_be_bytes(*last));
    padding.iter().all(|byte| *byte == (value >> 127) as u8).then_some(value)
}

impl Layout {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn holds(self, unscaled: i128) -> bool {
        POWERS_OF_TEN
            .get(self.precision as usize)
            .is_none_or(|bound| unscaled.unsigned_abs() < bound.unsigned_abs())
    }

    /// Writes a value that the layout holds: in the fewest bytes, as Java does, or in all of a fixed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn write(self, unscaled: i128, encoder: &mut Encoder<'_>) {
        if self.size == 0 && self.precision <= 16 {
            let small = unscaled as i64;
            let length = 8 - (((small ^ (small >> 63)) << 1 | 1).leading_zeros() as usize / 8);
            let field = (length as u64) << 57 | (small << (64 - 8 * length)).cast_unsigned() >> 8;
            return raw::append_prefix(encoder.out, field.to_be_bytes(), 1 + length);
        }
        let fewest = 16 - (((unscaled ^ (unscaled >> 127)) << 1 | 1).leading_zeros() as usize / 8);
        let length = if self.size == 0 { fewest } else { self.size.min(16) };
        self.write_head(length, unscaled < 0, encoder);
        raw::append_prefix(encoder.out, (unscaled << (128 - 8 * length)).to_be_bytes(), length);
    }

    /// Writes what comes before `length` bytes of digits: their length, or a fixed's padding.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn write_head(self, length: usize, is_negative: bool, encoder: &mut Encoder<'_>) {
        if self.size == 0 {
            encoder.length(length);
        } else if self.size > length {
            encoder.out.extend(std::iter::repeat_n(
                if is_negative { 0xff } else { 0 },
                self.size - length,
            ));
        }
    }
}

#[cold]
#[inline(never)]
pub(super) fn too_many_digits(
    value: &dyn Display,
    Layout { precision, scale, .. }: Layout,
) -> Error {
    let digits = precision.saturating_add_signed(-scale);
    Error::out_of_range(format_args!(
        "the value exceeds the precision of decimal({precision},{scale}), which has {digits} \
         digits before the point"
    ))
    .found(value)
}

#[cold]
#[inline(never)]
pub(super) fn needs_rounding(
    value: &dyn Display,
    Layout { precision, scale, .. }: Layout,
) -> Error {
    Error::out_of_range(format_args!(
        "the value would need rounding to the scale of decimal({precision},{scale}); round it \
         first"
    ))
    .found(value)
}

#[cold]
#[inline(never)]
fn overflow() -> Error {
    Error::out_of_range(format_args!("the decimal has more digits than `Decimal` holds"))
}

#[cold]
#[inline(never)]
fn empty() -> Error {
    Error::malformed(format_args!("a decimal has at least one byte"))
}
