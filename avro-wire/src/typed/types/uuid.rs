//! UUIDs, as text and as 16 bytes.

use avro_model::__private::Outline;
use uuid::Uuid;
use uuid::fmt::Hyphenated;

use crate::primitives::logical::uuid::parse_uuid;
use crate::primitives::{Decoder, Encoder, Result};
use crate::typed::codec::{Decode, Encode};
use crate::typed::describe::{Definitions, Describe};
use crate::typed::form::{Fixed, NilIfEmpty, Plain};

describe!(Uuid, "string", "uuid");
own_view!(Uuid);
own_view!(Uuid, Fixed<16>);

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
        *self = parse_uuid(decoder.bytes()?)?;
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

own_view!(Uuid, NilIfEmpty);

impl Encode<NilIfEmpty> for Uuid {
    #[inline]
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        Encode::<Plain>::write_avro(self, encoder)
    }
}

impl Decode<'_, NilIfEmpty> for Uuid {
    #[inline]
    fn blank_value() -> Self {
        Self::nil()
    }

    fn read_avro(&mut self, decoder: &mut Decoder<'_>) -> Result<()> {
        *self = match decoder.bytes()? {
            [] => Self::nil(),
            text => parse_uuid(text)?,
        };
        Ok(())
    }
}

impl Describe<NilIfEmpty> for Uuid {
    const OUTLINE: Outline = <Self as Describe>::OUTLINE;

    fn describe(_: &mut Definitions) -> String {
        r#"{"type":"string","connect.name":"io.debezium.data.Uuid"}"#.into()
    }
}
