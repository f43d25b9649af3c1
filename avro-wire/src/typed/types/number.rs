//! Null, boolean and the numbers.

use avro_model::__private::Step;

use crate::primitives::{Decoder, Encoder, Result, raw, varint};
use crate::typed::codec::{Decode, Direct, Encode, read_one_by_one};
use crate::typed::form::Plain;
use crate::typed::planned::Planned;

describe!((), "null");
describe!(bool, "boolean");
describe!(i32, "int");
describe!(i64, "long");
describe!(f32, "float");
describe!(f64, "double");
own_view!(());
own_view!(bool);
own_view!(i32);
own_view!(i64);
own_view!(f32);
own_view!(f64);

impl Encode for () {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_avro(&self, _: &mut Encoder<'_>) -> Result<()> {
        Ok(())
    }
}

impl Decode<'_> for () {
    #[inline]
    fn blank_value() {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_avro(&mut self, _: &mut Decoder<'_>) -> Result<()> {
        Ok(())
    }
}

impl Encode for bool {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        encoder.fixed([u8::from(*self)]);
        Ok(())
    }
}

impl Decode<'_> for bool {
    #[inline]
    fn blank_value() -> Self {
        false
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_avro(&mut self, decoder: &mut Decoder<'_>) -> Result<()> {
        *self = decoder.boolean()?;
        Ok(())
    }
}

impl Encode for i32 {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        encoder.int(*self);
        Ok(())
    }

    fn write_items(items: &[Self], encoder: &mut Encoder<'_>) -> Result<()> {
        raw::append_prefixes(encoder.out, items, |item| {
            varint::encode_int(varint::zigzag((*item).into()) as u32)
        });
        Ok(())
    }
}

impl Decode<'_> for i32 {
    #[inline]
    fn blank_value() -> Self {
        0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_avro(&mut self, decoder: &mut Decoder<'_>) -> Result<()> {
        *self = decoder.int()?;
        Ok(())
    }

    fn read_items(
        items: &mut Vec<Self>,
        filled: usize,
        count: usize,
        decoder: &mut Decoder<'_>,
    ) -> Result<()> {
        read_integers(items, filled, count, decoder)
    }
}

impl Encode for i64 {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        encoder.long(*self);
        Ok(())
    }

    fn write_items(items: &[Self], encoder: &mut Encoder<'_>) -> Result<()> {
        raw::append_prefixes(encoder.out, items, |item| varint::encode_long(varint::zigzag(*item)));
        Ok(())
    }
}

impl Decode<'_> for i64 {
    #[inline]
    fn blank_value() -> Self {
        0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_avro(&mut self, decoder: &mut Decoder<'_>) -> Result<()> {
        *self = decoder.long()?;
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn adapt_avro(&mut self, decoder: &mut Decoder<'_>, planned: Planned<'_>) -> Result<()> {
        let Step::Widen { writer, factor, .. } = *planned.step() else {
            return Err(planned.misfit());
        };
        *self = decoder.long_from(writer, factor)?;
        Ok(())
    }

    fn read_items(
        items: &mut Vec<Self>,
        filled: usize,
        count: usize,
        decoder: &mut Decoder<'_>,
    ) -> Result<()> {
        read_integers(items, filled, count, decoder)
    }
}

#[inline]
fn read_integers<'a, T>(
    items: &mut Vec<T>,
    filled: usize,
    count: usize,
    decoder: &mut Decoder<'a>,
) -> Result<()>
where
    T: Decode<'a> + TryFrom<i64> + Copy,
{
    const FEWEST_WORTH_A_SCAN: usize = 16;
    let mut done = 0;
    if (FEWEST_WORTH_A_SCAN..=decoder.rest.len()).contains(&count) {
        items.resize(filled + count, T::blank_value());
        let (values, bytes) = varint::read_many(decoder.rest, &mut items[filled..]);
        (done, decoder.rest) = (values, &decoder.rest[bytes..]);
    }
    // The last few, and whichever is wrong.
    read_one_by_one::<T, Plain>(items, filled + done, count - done, decoder, Direct)
}

macro_rules! floating_point {
    ($type:ty, $size:literal, $widened:ident) => {
        impl Encode for $type {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
                encoder.fixed(self.to_le_bytes());
                Ok(())
            }

            fn write_items(items: &[Self], encoder: &mut Encoder<'_>) -> Result<()> {
                encoder.out.extend(items.iter().flat_map(|item| item.to_le_bytes()));
                Ok(())
            }
        }

        impl Decode<'_> for $type {
            #[inline]
            fn blank_value() -> Self {
                0.0
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read_avro(&mut self, decoder: &mut Decoder<'_>) -> Result<()> {
                *self = Self::from_le_bytes(*decoder.fixed()?);
                Ok(())
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn adapt_avro(
                &mut self,
                decoder: &mut Decoder<'_>,
                planned: Planned<'_>,
            ) -> Result<()> {
                let Step::Widen { writer, .. } = *planned.step() else {
                    return Err(planned.misfit());
                };
                *self = decoder.$widened(writer)?;
                Ok(())
            }

            fn read_items(
                items: &mut Vec<Self>,
                filled: usize,
                count: usize,
                decoder: &mut Decoder<'_>,
            ) -> Result<()> {
                let bytes = decoder.take(count.saturating_mul($size))?;
                items.truncate(filled);
                items.extend(
                    bytes.as_chunks::<$size>().0.iter().map(|item| Self::from_le_bytes(*item)),
                );
                Ok(())
            }
        }
    };
}

floating_point!(f32, 4, float_from);
floating_point!(f64, 8, double_from);
