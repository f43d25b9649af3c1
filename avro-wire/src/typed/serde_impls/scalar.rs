//! Primitives, times and UUIDs.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use uuid::Uuid;

use super::binary::{deserialize_raw, exactly};
use super::{DeserializeAs, Parsed, SerializeAs, like_serde};
use crate::primitives::logical::calendar::Clock;
use crate::primitives::logical::duration::Duration;
use crate::primitives::logical::time::*;
use crate::primitives::logical::uuid::parse_uuid;
use crate::typed::form::{Fixed, NilIfEmpty, Plain};

like_serde!((), bool, i8, i16, i32, i64, String, Box<str>, Duration);

// serde's own impls for `Arc` need a feature of its own.
impl SerializeAs for Arc<str> {
    fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl DeserializeAs for Arc<str> {
    fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::from)
    }
}

impl SerializeAs for &str {
    #[inline]
    fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

struct Float;

impl Visitor<'_> for Float {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a number, "NaN", "Infinity" or "-Infinity""#)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<f64, E> {
        Ok(value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<f64, E> {
        match text {
            "NaN" => Ok(f64::NAN),
            "Infinity" => Ok(f64::INFINITY),
            "-Infinity" => Ok(f64::NEG_INFINITY),
            _ => Err(E::invalid_value(de::Unexpected::Other("another string"), &self)),
        }
    }
}

/// Text reaches us as a double. Rounding that again goes wrong only if it landed exactly between
/// two floats, and then its digits decide.
fn narrow_float<E: de::Error>(double: f64) -> Result<f32, E> {
    const DROPPED_BITS: u64 = (1 << 29) - 1;
    let is_halfway = double.to_bits() & DROPPED_BITS == 1 << 28;
    let float =
        if is_halfway { double.to_string().parse().map_err(E::custom)? } else { double as f32 };
    if float.is_finite() != double.is_finite() {
        return Err(E::invalid_value(
            de::Unexpected::Other("a larger number"),
            &"a number in a float's range",
        ));
    }
    Ok(float)
}

macro_rules! floating_point {
    ($type:ty, $narrow:expr) => {
        impl SerializeAs for $type {
            #[inline]
            fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match *self {
                    value if value.is_finite() || !serializer.is_human_readable() => {
                        value.serialize(serializer)
                    }
                    Self::INFINITY => serializer.serialize_str("Infinity"),
                    Self::NEG_INFINITY => serializer.serialize_str("-Infinity"),
                    _ => serializer.serialize_str("NaN"),
                }
            }
        }

        impl DeserializeAs for $type {
            #[inline]
            fn deserialize_as<'de, D: Deserializer<'de>>(
                deserializer: D,
            ) -> Result<Self, D::Error> {
                if deserializer.is_human_readable() {
                    deserializer.deserialize_any(Float).and_then($narrow)
                } else {
                    Self::deserialize(deserializer)
                }
            }
        }
    };
}

floating_point!(f32, narrow_float);
floating_point!(f64, Ok);

impl Visitor<'_> for Clock {
    type Value = i128;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a {}, in ISO 8601 or as an integer", self.name)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<i128, E> {
        self.parse(text).map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, count: i64) -> Result<i128, E> {
        Ok(count.into())
    }

    fn visit_u64<E: de::Error>(self, count: u64) -> Result<i128, E> {
        Ok(count.into())
    }
}

fn deserialize_time<'de, T, D>(clock: Clock, deserializer: D) -> Result<T, D::Error>
where
    T: Deserialize<'de> + TryFrom<i128>,
    D: Deserializer<'de>,
{
    if !deserializer.is_human_readable() {
        return T::deserialize(deserializer);
    }
    clock.narrow(deserializer.deserialize_any(clock)?).map_err(de::Error::custom)
}

macro_rules! counted {
    ($($name:ident),+) => {$(
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match serializer.is_human_readable().then(|| Self::CLOCK.iso(self.0.into())).flatten() {
                    Some(iso) => serializer.collect_str(&iso),
                    None => self.0.serialize(serializer),
                }
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserialize_time(Self::CLOCK, deserializer).map(Self)
            }
        }

        like_serde!($name);
    )+};
}

counted!(Date, TimeMillis, TimeMicros, TimestampMillis, TimestampMicros, TimestampNanos);
counted!(TimeNanos, LocalTimestampMillis, LocalTimestampMicros, LocalTimestampNanos);

impl Serialize for Duration {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            serializer.serialize_bytes(&self.to_bytes())
        }
    }
}

impl<'de> Deserialize<'de> for Duration {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer
                .deserialize_str(Parsed { expected: "an ISO 8601 duration", parse: Self::from_str })
        } else {
            Ok(Self::from_bytes(&exactly(deserialize_raw(deserializer)?)?))
        }
    }
}

// On a string, a UUID is text in every format. On a fixed it has the uuid crate's own shapes.
impl SerializeAs for Uuid {
    fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.hyphenated().encode_lower(&mut Self::encode_buffer()))
    }
}

impl DeserializeAs for Uuid {
    fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Parsed {
            expected: "a UUID",
            parse: |text| parse_uuid(text.as_bytes()),
        })
    }
}

impl SerializeAs<Fixed<16>> for Uuid {
    fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.serialize(serializer)
    }
}

impl DeserializeAs<Fixed<16>> for Uuid {
    fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::deserialize(deserializer)
    }
}

impl SerializeAs<NilIfEmpty> for Uuid {
    fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SerializeAs::<Plain>::serialize_as(self, serializer)
    }
}

impl DeserializeAs<NilIfEmpty> for Uuid {
    fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Parsed {
            expected: "a UUID",
            parse: |text| {
                if text.is_empty() { Ok(Self::nil()) } else { parse_uuid(text.as_bytes()) }
            },
        })
    }
}
