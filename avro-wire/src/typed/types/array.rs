//! Arrays.

use avro_model::__private::Outline;

use crate::primitives::{Decoder, Encoder, Result};
use crate::typed::codec::{Decode, Direct, Encode, Reading, Viewed};
use crate::typed::describe::{Definitions, Describe};
use crate::typed::planned::Planned;

impl<T: Encode<F>, F> Encode<F> for [T] {
    #[inline]
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        encoder.block(
            self.len(),
            #[cfg_attr(not(debug_assertions), inline(always))]
            |encoder| T::write_items(self, encoder),
        )
    }
}

impl<T: Encode<F>, F> Encode<F> for Vec<T> {
    #[inline]
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        <[T]>::write_avro(self, encoder)
    }
}

impl<'a, T: Decode<'a, F>, F> Decode<'a, F> for Vec<T> {
    #[inline]
    fn blank_value() -> Self {
        Self::new()
    }

    #[inline]
    fn read_avro(&mut self, decoder: &mut Decoder<'a>) -> Result<()> {
        read_array::<T, F>(self, decoder, Direct)
    }

    fn adapt_avro(&mut self, decoder: &mut Decoder<'a>, planned: Planned<'_>) -> Result<()> {
        read_array::<T, F>(self, decoder, planned.items()?)
    }
}

#[inline]
fn read_array<'a, T: Decode<'a, F>, F>(
    items: &mut Vec<T>,
    decoder: &mut Decoder<'a>,
    reading: impl Reading,
) -> Result<()> {
    let mut filled = 0;
    decoder.blocks(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |decoder, count| {
            decoder.charge(count.saturating_mul(size_of::<T>()))?;
            reading.read_items::<T, F>(items, filled, count, decoder)?;
            filled += count;
            Ok(())
        },
    )?;
    items.truncate(filled);
    Ok(())
}

impl<T: Viewed<F>, F> Viewed<F> for Vec<T> {
    type View<'a> = Vec<T::View<'a>>;

    fn from_view(view: Self::View<'_>) -> Self {
        view.into_iter().map(T::from_view).collect()
    }
}

impl<T: Describe<F>, F> Describe<F> for Vec<T> {
    const OUTLINE: Outline = <[T]>::OUTLINE;

    fn describe(definitions: &mut Definitions) -> String {
        <[T]>::describe(definitions)
    }
}

impl<T: Describe<F>, F> Describe<F> for [T] {
    const OUTLINE: Outline = T::OUTLINE.inside("array");

    fn describe(definitions: &mut Definitions) -> String {
        format!(r#"{{"type":"array","items":{}}}"#, T::describe(definitions))
    }
}
