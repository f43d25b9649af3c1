//! UUIDs, as text and as 16 bytes.

use avro_model::Outline;
use uuid::Uuid;
use uuid::fmt::Hyphenated;

use crate::codec::{Decode, Encode};
use crate::decoder::Decoder;
use crate::describe::{Definitions, Describe};
use crate::encoder::Encoder;
use crate::error::{Error, Excerpt, Result};
use crate::form::Fixed;

describe!(Uuid, "string", "uuid");
own_view!(Uuid);
own_view!(Uuid, Fixed<16>);

pub(crate) fn parse(text: &[u8]) -> Result<Uuid> {
    Uuid::try_parse_ascii(text).map_err(|_| {
        let start = String::from_utf8_lossy(&text[..text.len().min(256)]);
        Error::malformed(format_args!("the text of {} bytes is not a UUID", text.len()))
            .found(Excerpt(&start))
    })
}

impl Encode for Uuid {
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        let mut field = [Hyphenated::LENGTH as u8 * 2; 1 + Hyphenated::LENGTH];
        self.hyphenated().encode_lower(&mut field[1..]);
        encoder.fixed(field);
        Ok(())
    }
}

impl Decode<'_> for Uuid {
    #[inline]
    fn blank_value() -> Self {
        Self::nil()
    }

    fn read_avro(&mut self, decoder: &mut Decoder<'_>) -> Result<()> {
        *self = parse(decoder.bytes()?)?;
        Ok(())
    }
}

impl Encode<Fixed<16>> for Uuid {
    #[inline]
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        encoder.fixed(*self.as_bytes());
        Ok(())
    }
}

impl Decode<'_, Fixed<16>> for Uuid {
    #[inline]
    fn blank_value() -> Self {
        Self::nil()
    }

    #[inline]
    fn read_avro(&mut self, decoder: &mut Decoder<'_>) -> Result<()> {
        *self = Self::from_bytes(*decoder.fixed()?);
        Ok(())
    }
}

impl Describe<Fixed<16>> for Uuid {
    const OUTLINE: Outline = Outline::fixed(16).logical("uuid");

    fn describe(definitions: &mut Definitions) -> String {
        definitions.fixed("Uuid", 16, r#","logicalType":"uuid""#)
    }
}
