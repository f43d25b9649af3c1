//! Bytes and fixed.

use std::fmt;

use base64::Engine;
use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserializer, Serializer};

use super::{DeserializeAs, Parsed, SerializeAs};
use crate::primitives::Error;
use crate::typed::form::{Fixed, Plain};

fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    if serializer.is_human_readable() {
        serializer.collect_str(&Base64Display::new(bytes, &STANDARD))
    } else {
        serializer.serialize_bytes(bytes)
    }
}

fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    if !deserializer.is_human_readable() {
        return deserialize_raw(deserializer);
    }
    let parse = |text: &str| {
        STANDARD.decode(text).map_err(|_| Error::malformed(format_args!("the text is not base64")))
    };
    deserializer.deserialize_str(Parsed { expected: "bytes in base64", parse })
}

pub(super) fn deserialize_raw<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<u8>, D::Error> {
    deserializer.deserialize_byte_buf(Raw)
}

pub(super) fn exactly<E: de::Error, const N: usize>(bytes: Vec<u8>) -> Result<[u8; N], E> {
    bytes.try_into().map_err(|bytes: Vec<u8>| wrong_size(&bytes, N))
}

fn wrong_size<E: de::Error>(bytes: &[u8], size: usize) -> E {
    E::invalid_length(bytes.len(), &format!("{size} bytes").as_str())
}

struct Raw;

impl<'de> Visitor<'de> for Raw {
    type Value = Vec<u8>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("bytes")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
        Ok(bytes.to_vec())
    }

    fn visit_byte_buf<E: de::Error>(self, bytes: Vec<u8>) -> Result<Vec<u8>, E> {
        Ok(bytes)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut bytes: A) -> Result<Vec<u8>, A::Error> {
        std::iter::from_fn(|| bytes.next_element::<u8>().transpose()).collect()
    }
}

macro_rules! serialize_as_bytes {
    ($type:ty, $form:ty $(, $size:ident)?) => {
        impl<$(const $size: usize)?> SerializeAs<$form> for $type {
            fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serialize(self, serializer)
            }
        }
    };
}

serialize_as_bytes!(Vec<u8>, Plain);
serialize_as_bytes!(&[u8], Plain);
#[cfg(feature = "bytes")]
serialize_as_bytes!(bytes::Bytes, Plain);
serialize_as_bytes!([u8; N], Plain, N);
serialize_as_bytes!(Vec<u8>, Fixed<N>, N);

impl DeserializeAs for Vec<u8> {
    fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize(deserializer)
    }
}

impl<const N: usize> DeserializeAs for [u8; N] {
    fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        exactly(deserialize(deserializer)?)
    }
}

impl<const N: usize> DeserializeAs<Fixed<N>> for Vec<u8> {
    fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = deserialize(deserializer)?;
        if bytes.len() == N { Ok(bytes) } else { Err(wrong_size(&bytes, N)) }
    }
}

#[cfg(feature = "bytes")]
impl DeserializeAs for bytes::Bytes {
    fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize(deserializer).map(Self::from)
    }
}
