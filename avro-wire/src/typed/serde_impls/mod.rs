//! serde for Avro types, by [form](crate::form) like the codec.
//!
//! Human-readable formats get ISO dates, decimals and non-finite floats as strings, base64 bytes
//! and unions tagged by branch name. Other formats get the shapes that apache-avro's serde path
//! expects. The visitors live here once, so a record costs a table of names and one `match`.

mod binary;
mod container;
mod decimal;
pub(crate) mod enumeration;
#[cfg(feature = "schemars")]
pub(crate) mod json_schema;
pub(crate) mod record;
mod scalar;
pub(crate) mod union;

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeSeed, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::primitives::Error;
use crate::typed::form::Plain;

/// `Serialize` in the form `F`.
pub trait SerializeAs<F = Plain> {
    /// As `Serialize::serialize`.
    fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error>;
}

/// `DeserializeOwned` in the form `F`.
pub trait DeserializeAs<F = Plain>: Sized {
    /// As `Deserialize::deserialize`.
    fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>;
}

/// Gives serde a value in the form `F`: a reference to serialize, or a value that was deserialized.
pub struct As<T, F>(T, PhantomData<F>);

impl<T, F> As<T, F> {
    /// Wraps a reference.
    #[inline]
    pub fn new(value: T) -> Self {
        Self(value, PhantomData)
    }
}

impl<T: SerializeAs<F>, F> Serialize for As<&T, F> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize_as(serializer)
    }
}

impl<'de, T: DeserializeAs<F>, F> Deserialize<'de> for As<T, F> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize_as(deserializer).map(Self::new)
    }
}

/// In place of a form: the type is not ours, and has serde's traits itself.
pub struct Foreign;

impl<T: Serialize> SerializeAs<Foreign> for T {
    fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.serialize(serializer)
    }
}

impl<T: de::DeserializeOwned> DeserializeAs<Foreign> for T {
    fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer)
    }
}

/// Gives a type the impls that it has in serde itself.
macro_rules! like_serde {
    ($($type:ty),+) => {$(
        impl crate::typed::serde_impls::SerializeAs for $type {
            #[inline]
            fn serialize_as<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                serde::Serialize::serialize(self, serializer)
            }
        }

        impl crate::typed::serde_impls::DeserializeAs for $type {
            #[inline]
            fn deserialize_as<'de, D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                serde::Deserialize::deserialize(deserializer)
            }
        }
    )+};
}

pub(crate) use like_serde;

/// Visits a string and parses it.
struct Parsed<T> {
    expected: &'static str,
    parse: fn(&str) -> Result<T, Error>,
}

impl<T> Visitor<'_> for Parsed<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expected)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        (self.parse)(text).map_err(E::custom)
    }
}

/// Deserializes the name or the index of a symbol or a branch, as its position.
struct Variant(&'static [&'static str]);

impl<'de> DeserializeSeed<'de> for Variant {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for Variant {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "one of {} names, or its index", self.0.len())
    }

    fn visit_u64<E: de::Error>(self, index: u64) -> Result<usize, E> {
        let position = usize::try_from(index).ok().filter(|position| *position < self.0.len());
        position.ok_or_else(|| E::invalid_value(de::Unexpected::Other("a larger index"), &self))
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<usize, E> {
        self.0.iter().position(|known| *known == name).ok_or_else(|| {
            E::custom(format_args!("unknown variant, expected one of {}", self.0.join(", ")))
        })
    }

    fn visit_bytes<E: de::Error>(self, name: &[u8]) -> Result<usize, E> {
        self.visit_str(&String::from_utf8_lossy(name))
    }
}
