//! `bytes::Bytes`.

use bytes::Bytes;

use crate::primitives::{Decoder, Encoder, Result};
use crate::typed::codec::{Decode, Encode, Viewed};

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
