//! String, bytes and fixed, owned and borrowed.

use avro_model::__private::Outline;

use crate::primitives::{Decoder, Encoder, Result, raw};
use crate::typed::codec::{Decode, Encode, Viewed};
use crate::typed::describe::{Definitions, Describe};
use crate::typed::form::Fixed;

describe!(str, "string");
describe!([u8], "bytes");
describe!(String, "string");
describe!(Vec<u8>, "bytes");
own_view!([u8; N], crate::typed::form::Plain, const N: usize);
own_view!(Vec<u8>, Fixed<N>, const N: usize);

macro_rules! length_prefixed {
    ($owned:ty, $borrowed:ty) => {
        impl Encode for $owned {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
                encoder.bytes(self.as_ref());
                Ok(())
            }
        }

        impl Encode for $borrowed {
            #[inline]
            fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
                encoder.bytes(self.as_ref());
                Ok(())
            }
        }

        impl Viewed for $owned {
            type View<'a> = &'a $borrowed;

            #[inline]
            fn from_view(view: &$borrowed) -> Self {
                view.to_owned()
            }
        }
    };
}

length_prefixed!(String, str);
length_prefixed!(Vec<u8>, [u8]);

impl Decode<'_> for String {
    #[inline]
    fn blank_value() -> Self {
        Self::new()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_avro(&mut self, decoder: &mut Decoder<'_>) -> Result<()> {
        #[inline(never)]
        fn read_any(string: &mut String, decoder: &mut Decoder<'_>) -> Result<()> {
            store(string, decoder.string()?, decoder)
        }
        match decoder.short_string() {
            Some(text) => store(self, text, decoder),
            None => read_any(self, decoder),
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn store(string: &mut String, text: &str, decoder: &mut Decoder<'_>) -> Result<()> {
    decoder.charge(text.len().max(raw::SMALLEST_BUFFER))?;
    raw::overwrite_string(string, text);
    Ok(())
}

impl<'a: 'r, 'r> Decode<'a> for &'r str {
    #[inline]
    fn blank_value() -> Self {
        ""
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_avro(&mut self, decoder: &mut Decoder<'a>) -> Result<()> {
        #[inline(never)]
        fn read_any<'a>(decoder: &mut Decoder<'a>) -> Result<&'a str> {
            decoder.string()
        }
        *self = match decoder.short_string() {
            Some(text) => text,
            None => read_any(decoder)?,
        };
        Ok(())
    }
}

impl Decode<'_> for Vec<u8> {
    #[inline]
    fn blank_value() -> Self {
        Self::new()
    }

    fn read_avro(&mut self, decoder: &mut Decoder<'_>) -> Result<()> {
        let bytes = decoder.bytes()?;
        decoder.charge(bytes.len().max(raw::SMALLEST_BUFFER))?;
        raw::overwrite(self, bytes);
        Ok(())
    }
}

impl<'a: 'r, 'r> Decode<'a> for &'r [u8] {
    #[inline]
    fn blank_value() -> Self {
        &[]
    }

    #[inline]
    fn read_avro(&mut self, decoder: &mut Decoder<'a>) -> Result<()> {
        *self = decoder.bytes()?;
        Ok(())
    }
}

impl<const N: usize> Encode for [u8; N] {
    #[inline]
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        encoder.out.extend_from_slice(self);
        Ok(())
    }
}

impl<const N: usize> Decode<'_> for [u8; N] {
    #[inline]
    fn blank_value() -> Self {
        [0; N]
    }

    #[inline]
    fn read_avro(&mut self, decoder: &mut Decoder<'_>) -> Result<()> {
        *self = *decoder.fixed()?;
        Ok(())
    }
}

impl<const N: usize> Encode<Fixed<N>> for Vec<u8> {
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        encoder.fixed_of_size(N, self)
    }
}

impl<const N: usize> Decode<'_, Fixed<N>> for Vec<u8> {
    #[inline]
    fn blank_value() -> Self {
        Self::new()
    }

    fn read_avro(&mut self, decoder: &mut Decoder<'_>) -> Result<()> {
        let bytes = decoder.take(N)?;
        decoder.charge(N)?;
        bytes.clone_into(self);
        Ok(())
    }
}

impl<const N: usize> Describe for [u8; N] {
    const OUTLINE: Outline = Outline::fixed(N);

    fn describe(definitions: &mut Definitions) -> String {
        definitions.fixed(&format!("Fixed{N}"), N, "")
    }
}

impl<const N: usize> Describe<Fixed<N>> for Vec<u8> {
    const OUTLINE: Outline = Outline::fixed(N);

    fn describe(definitions: &mut Definitions) -> String {
        <[u8; N] as Describe>::describe(definitions)
    }
}
