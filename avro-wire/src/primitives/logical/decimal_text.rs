//! Decimals from text, exactly or not at all.

use bigdecimal::{BigDecimal, ToPrimitive};
use rust_decimal::Decimal;

use super::big_decimal::{LONGEST_TEXT, too_long_for_text};
use crate::primitives::error::{Error, Excerpt};

pub(crate) fn parse_big(text: &str) -> Result<BigDecimal, Error> {
    if text.len() > LONGEST_TEXT {
        return Err(too_long_for_text());
    }
    // The libraries also take digit separators, and a sign after the point.
    let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let parsed = (is_plain(number) && exponent.parse::<i64>().is_ok()).then(|| text.parse().ok());
    parsed.flatten().ok_or_else(|| {
        Error::malformed(format_args!("the text is not a decimal")).found(Excerpt(text))
    })
}

/// The quick way, for up to 28 characters without an exponent.
pub(crate) fn parse_short(text: &str) -> Option<Decimal> {
    (text.len() <= 28 && is_plain(text)).then(|| Decimal::from_str_exact(text).ok())?
}

pub(crate) fn parse_compact(text: &str) -> Result<Decimal, Error> {
    if let Some(short) = parse_short(text) {
        return Ok(short);
    }
    let fit = |number: &BigDecimal| {
        let (digits, scale) = number.as_bigint_and_scale();
        let zeros = 10_i128.checked_pow(scale.min(0).unsigned_abs().try_into().ok()?)?;
        Decimal::try_from_i128_with_scale(
            digits.to_i128()?.checked_mul(zeros)?,
            scale.max(0).try_into().ok()?,
        )
        .ok()
    };
    let number = parse_big(text)?;
    let fitted = fit(&number)
        .or_else(|| (number.fractional_digit_count() > 0).then(|| fit(&number.normalized()))?);
    fitted.ok_or_else(|| {
        Error::out_of_range(format_args!(
            "the decimal has more digits than `Decimal` holds exactly"
        ))
        .found(Excerpt(text))
    })
}

fn is_plain(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    whole.len() + fraction.len() > 0
        && whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit())
}
