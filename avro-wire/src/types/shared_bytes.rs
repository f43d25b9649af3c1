//! `bytes::Bytes`.

use bytes::Bytes;
use serde::{Deserializer, Serializer};

use crate::codec::{Decode, Encode, Viewed};
use crate::decoder::Decoder;
use crate::encoder::Encoder;
use crate::error::Result;
use crate::serde_impls::{DeserializeAs, SerializeAs};

describe!(Bytes, "bytes");

impl Encode for Bytes {
    #[inline]
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        <[u8] as Encode>::write_avro(self, encoder)
    }
}

impl Decode<'_> for Bytes {
    #[inline]
    fn blank_value() -> Self {
        Self::new()
    }

    fn read_avro(&mut self, decoder: &mut Decoder<'_>) -> Result<()> {
        let bytes = decoder.bytes()?;
        decoder.charge(bytes.len())?;
        *self = Self::copy_from_slice(bytes);
        Ok(())
    }
}

impl Viewed for Bytes {
    type View<'a> = &'a [u8];

    fn from_view(view: &[u8]) -> Self {
        Self::copy_from_slice(view)
    }
}

impl SerializeAs for Bytes {
    fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        <&[u8] as SerializeAs>::serialize_as(&&self[..], serializer)
    }
}

impl DeserializeAs for Bytes {
    fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <Vec<u8> as DeserializeAs>::deserialize_as(deserializer).map(Self::from)
    }
}
