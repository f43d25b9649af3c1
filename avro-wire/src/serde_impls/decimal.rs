//! Decimals, which are parsed exactly or refused.

use std::fmt;

use bigdecimal::{BigDecimal, ToPrimitive};
use rust_decimal::Decimal;
use serde::de::{self, Visitor};
use serde::{Deserializer, Serializer, ser};

use super::binary::deserialize_raw;
use super::{DeserializeAs, SerializeAs};
use crate::encoder::Encoder;
use crate::error::Excerpt;
use crate::types::big_decimal::{LONGEST_TEXT, pack, text, too_long_for_text, unpack};
use crate::types::decimal::{Exact, Layout};
use crate::{Error, FromAvro, Limits, form};

/// Visits a string or an integer. A float has already lost the digits that were written.
struct Digits<T>(fn(&str) -> Result<T, Error>);

impl<T> Visitor<'_> for Digits<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a decimal in a string, such as "12.34""#)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        self.0(text).map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, whole: i64) -> Result<T, E> {
        self.visit_str(&whole.to_string())
    }

    fn visit_u64<E: de::Error>(self, whole: u64) -> Result<T, E> {
        self.visit_str(&whole.to_string())
    }
}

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

fn parse_compact(text: &str) -> Result<Decimal, Error> {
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

/// Other formats get the unscaled bytes, as on the wire.
fn serialize_unscaled<S: Serializer>(
    value: &impl Exact,
    layout: Layout,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut wire = Vec::with_capacity(32);
    let written = value.write_unscaled(layout, &mut Encoder::new(&mut wire, &Limits::DEFAULT));
    let unscaled =
        written.and_then(|()| if layout.size == 0 { <&[u8]>::from_avro(&wire) } else { Ok(&wire) });
    serializer.serialize_bytes(unscaled.map_err(ser::Error::custom)?)
}

fn deserialize<'de, T, D: Deserializer<'de>>(
    deserializer: D,
    parse: fn(&str) -> Result<T, Error>,
    from_bytes: impl FnOnce(&[u8]) -> Result<T, Error>,
) -> Result<T, D::Error> {
    if deserializer.is_human_readable() {
        deserializer.deserialize_any(Digits(parse))
    } else {
        from_bytes(&deserialize_raw(deserializer)?).map_err(de::Error::custom)
    }
}

macro_rules! decimal_serde {
    ($type:ty, $text:expr, $parse:expr) => {
        impl<const P: u32, const S: u32, const N: usize> SerializeAs<form::Decimal<P, S, N>>
            for $type
        {
            fn serialize_as<Z: Serializer>(&self, serializer: Z) -> Result<Z::Ok, Z::Error> {
                if serializer.is_human_readable() {
                    serializer.collect_str(&$text(self).map_err(ser::Error::custom)?)
                } else {
                    serialize_unscaled(self, form::Decimal::<P, S, N>::LAYOUT, serializer)
                }
            }
        }

        impl<const P: u32, const S: u32, const N: usize> DeserializeAs<form::Decimal<P, S, N>>
            for $type
        {
            fn deserialize_as<'de, D: Deserializer<'de>>(
                deserializer: D,
            ) -> Result<Self, D::Error> {
                deserialize(deserializer, $parse, |unscaled| Self::from_unscaled(unscaled, S, S))
            }
        }
    };
}

decimal_serde!(Decimal, Ok::<_, Error>, parse_compact);
decimal_serde!(BigDecimal, text, parse_big);

impl SerializeAs for BigDecimal {
    fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.serialize_str(&text(self).map_err(ser::Error::custom)?)
        } else {
            serializer.serialize_bytes(&pack(self).map_err(ser::Error::custom)?)
        }
    }
}

impl DeserializeAs for BigDecimal {
    fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize(deserializer, parse_big, unpack)
    }
}
