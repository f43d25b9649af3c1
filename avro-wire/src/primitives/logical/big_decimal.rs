//! `BigDecimal`: decimals of over 28 digits, and big-decimal, which carries its own scale.

use std::borrow::Cow;
use std::fmt;

use bigdecimal::num_bigint::{BigInt, Sign};
use bigdecimal::{BigDecimal, ToPrimitive, Zero};

use super::decimal::{Exact, Layout, narrow, needs_rounding, too_many_digits};
use crate::primitives::decoder::Decoder;
use crate::primitives::encoder::Encoder;
use crate::primitives::error::{Error, ErrorKind, Result};
use crate::primitives::limits::Limits;

impl Exact for BigDecimal {
    fn write_unscaled(&self, layout: Layout, encoder: &mut Encoder<'_>) -> Result<()> {
        let unscaled = rescale(self, layout)?;
        if let Some(small) = unscaled.to_i128().filter(|small| layout.holds(*small)) {
            layout.write(small, encoder);
            return Ok(());
        }
        // A digit takes over three bits, so most values need no power of ten to be judged.
        let surely_fits = unscaled.bits() <= u64::from(layout.precision) * 3;
        if !surely_fits && unscaled.magnitude() >= ten_to_the(layout.precision).magnitude() {
            return Err(too_many_digits(&Brief(self), layout));
        }
        let bytes = unscaled.to_signed_bytes_be();
        layout.write_head(bytes.len(), unscaled.sign() == Sign::Minus, encoder);
        encoder.out.extend_from_slice(&bytes);
        Ok(())
    }

    fn from_unscaled(unscaled: &[u8], writer_scale: i32, scale: i32) -> Result<Self> {
        let digits = integer(unscaled)?;
        // A negative scale is spelled out, so that 123400 does not show as 1234e2.
        let scale = scale.max(0);
        let digits = if scale == writer_scale {
            digits
        } else {
            digits * ten_to_the(scale.abs_diff(writer_scale))
        };
        Ok(Self::new(digits, scale.into()))
    }

    #[inline]
    fn set_unscaled(&mut self, unscaled: &[u8], writer_scale: i32, scale: i32) -> Result<()> {
        let Some(value) = narrow(unscaled)?.filter(|_| scale == writer_scale && scale >= 0) else {
            return Self::from_unscaled(unscaled, writer_scale, scale).map(|value| *self = value);
        };
        let (mut digits, _) = std::mem::take(self).into_bigint_and_exponent();
        let words = [0, 32, 64, 96].map(|shift| (value.unsigned_abs() >> shift) as u32);
        digits.assign_from_slice([Sign::Plus, Sign::Minus][usize::from(value < 0)], &words);
        *self = Self::new(digits, scale.into());
        Ok(())
    }

    #[inline]
    fn from_small(unscaled: i64, scale: i32) -> Self {
        let number = Self::new(unscaled.into(), scale.into());
        if scale < 0 { number.with_scale(0) } else { number }
    }

    #[inline]
    fn heap_size(unscaled: &[u8]) -> usize {
        unscaled.len().next_multiple_of(8)
    }
}

fn ten_to_the(exponent: u32) -> BigInt {
    BigInt::from(10).pow(exponent)
}

fn integer(bytes: &[u8]) -> Result<BigInt> {
    Ok(narrow(bytes)?.map_or_else(|| BigInt::from_signed_bytes_be(bytes), BigInt::from))
}

/// An exponent can be huge, so each direction is refused before its power of ten is built.
fn rescale(value: &BigDecimal, layout: Layout) -> Result<Cow<'_, BigInt>> {
    let (digits, scale) = value.as_bigint_and_scale();
    let shift = u32::try_from(scale.abs_diff(layout.scale.into())).ok();
    if shift == Some(0) || digits.is_zero() {
        Ok(digits)
    } else if scale < layout.scale.into() {
        let zeros = shift
            .filter(|zeros| *zeros < layout.precision)
            .ok_or_else(|| too_many_digits(&Brief(value), layout))?;
        Ok(Cow::Owned(&*digits * ten_to_the(zeros)))
    } else {
        let divisor = shift
            .filter(|zeros| Some(u64::from(*zeros)) <= digits.trailing_zeros())
            .map(ten_to_the);
        let divisor = divisor.filter(|divisor| (&*digits % divisor).is_zero());
        Ok(Cow::Owned(&*digits / divisor.ok_or_else(|| needs_rounding(&Brief(value), layout))?))
    }
}

/// Displays a number in an error, unless that would be long and slow.
struct Brief<'a>(&'a BigDecimal);

impl fmt::Display for Brief<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.as_bigint_and_scale().0.bits() > 512 {
            f.write_str("the number")
        } else {
            f.write_str(&spell(self.0))
        }
    }
}

/// Converting between binary and decimal digits takes time in the square of their number.
pub(crate) const LONGEST_TEXT: usize = 10_000;

#[cold]
pub(crate) fn too_long_for_text() -> Error {
    Error::new(
        ErrorKind::Limit,
        format_args!("a decimal has at most {LONGEST_TEXT} characters as text"),
    )
}

/// The number in digits that parse back to the same scale.
pub(crate) fn text(value: &BigDecimal) -> Result<String> {
    // A digit takes under four bits.
    let may_fit = value.as_bigint_and_scale().0.bits() <= 4 * LONGEST_TEXT as u64;
    may_fit
        .then(|| spell(value))
        .filter(|text| text.len() <= LONGEST_TEXT)
        .ok_or_else(too_long_for_text)
}

fn spell(value: &BigDecimal) -> String {
    const MOST_PLACES_SPELLED_OUT: i64 = 100;
    match value.as_bigint_and_scale() {
        (_, 0..=MOST_PLACES_SPELLED_OUT) => value.to_plain_string(),
        (digits, scale) => format!("{digits}e{}", -i128::from(scale)),
    }
}

/// The bytes of a number's unscaled value, and its scale.
pub(crate) fn parts(value: &BigDecimal) -> Result<(Vec<u8>, i32)> {
    let (digits, scale) = value.as_bigint_and_scale();
    let scale = i32::try_from(scale).map_err(|_| {
        Error::out_of_range(format_args!("a big-decimal's scale cannot be {scale}"))
    })?;
    Ok((digits.to_signed_bytes_be(), scale))
}

/// The reverse of [`parts`].
pub(crate) fn from_parts(unscaled: &[u8], scale: i32) -> Result<BigDecimal> {
    Ok(BigDecimal::new(integer(unscaled)?, scale.into()))
}

/// What is inside a big-decimal's bytes: the unscaled value as bytes, and the scale as an int.
pub(crate) fn pack(value: &BigDecimal) -> Result<Vec<u8>> {
    parts(value).map(|(unscaled, scale)| pack_parts(&unscaled, scale))
}

pub(crate) fn pack_parts(unscaled: &[u8], scale: i32) -> Vec<u8> {
    let mut packed = Vec::with_capacity(unscaled.len() + 16);
    let mut encoder = Encoder::new(&mut packed, &Limits::DEFAULT);
    encoder.bytes(unscaled);
    encoder.int(scale);
    packed
}

pub(crate) fn unpack(packed: &[u8]) -> Result<BigDecimal> {
    unpack_parts(packed).and_then(|(unscaled, scale)| from_parts(unscaled, scale))
}

pub(crate) fn unpack_parts(packed: &[u8]) -> Result<(&[u8], i32)> {
    let mut decoder = Decoder::new(packed, &Limits::DEFAULT);
    let parts = decoder.bytes().and_then(|digits| Ok((digits, decoder.int()?)));
    parts.ok().filter(|_| decoder.rest.is_empty()).ok_or_else(|| {
        Error::malformed(format_args!("these bytes are not a big-decimal's digits and scale"))
    })
}
