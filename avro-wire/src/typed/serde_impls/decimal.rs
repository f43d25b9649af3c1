//! Decimals, which are parsed exactly or refused.

use std::fmt;

use bigdecimal::BigDecimal;
use rust_decimal::Decimal;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserializer, Serializer, ser};

use super::binary::deserialize_raw;
use super::{As, DeserializeAs, SerializeAs};
use crate::primitives::Error;
use crate::primitives::logical::big_decimal::{from_parts, pack, parts, text, unpack};
use crate::primitives::logical::decimal::Exact;
use crate::primitives::logical::decimal_text::{parse_big, parse_compact};
use crate::typed::form::{self, Plain, VariableScale};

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
        impl<const P: u32, const S: i32, const N: usize> SerializeAs<form::Decimal<P, S, N>>
            for $type
        {
            fn serialize_as<Z: Serializer>(&self, serializer: Z) -> Result<Z::Ok, Z::Error> {
                if serializer.is_human_readable() {
                    serializer.collect_str(&$text(self).map_err(ser::Error::custom)?)
                } else {
                    let unscaled = self.to_unscaled(form::Decimal::<P, S, N>::LAYOUT);
                    serializer.serialize_bytes(&unscaled.map_err(ser::Error::custom)?)
                }
            }
        }

        impl<const P: u32, const S: i32, const N: usize> DeserializeAs<form::Decimal<P, S, N>>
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

/// Outside of human-readable formats, Debezium's decimal is the record that its schema says.
const RECORD: (&str, &[&str]) = ("VariableScaleDecimal", &["scale", "value"]);

impl SerializeAs<VariableScale> for BigDecimal {
    fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return SerializeAs::<Plain>::serialize_as(self, serializer);
        }
        let (unscaled, scale) = parts(self).map_err(ser::Error::custom)?;
        let mut record = serializer.serialize_struct(RECORD.0, RECORD.1.len())?;
        record.serialize_field(RECORD.1[0], &scale)?;
        record.serialize_field(RECORD.1[1], &As::<_, Plain>::new(&unscaled))?;
        record.end()
    }
}

impl DeserializeAs<VariableScale> for BigDecimal {
    fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return <Self as DeserializeAs>::deserialize_as(deserializer);
        }
        let (scale, unscaled) = deserializer.deserialize_struct(RECORD.0, RECORD.1, Parts)?;
        let (scale, unscaled) = scale
            .zip(unscaled)
            .ok_or_else(|| de::Error::custom("a decimal has a scale and a value"))?;
        from_parts(&unscaled.0, scale).map_err(de::Error::custom)
    }
}

struct Parts;

impl<'de> Visitor<'de> for Parts {
    type Value = (Option<i32>, Option<As<Vec<u8>, Plain>>);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a scale and an unscaled value")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        Ok((fields.next_element()?, fields.next_element()?))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let mut parts = (None, None);
        while let Some(position) = fields.next_key_seed(super::Variant(RECORD.1))? {
            match position {
                0 => parts.0 = Some(fields.next_value()?),
                _ => parts.1 = Some(fields.next_value()?),
            }
        }
        Ok(parts)
    }
}
