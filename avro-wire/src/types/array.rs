//! Arrays.

use avro_model::Outline;

use crate::codec::{Decode, Direct, Encode, Reading, Viewed, require_values};
use crate::decoder::Decoder;
use crate::describe::{Definitions, Describe};
use crate::encoder::Encoder;
use crate::error::Result;
use crate::planned::Planned;

/// The most that is reserved on a declared count alone. Beyond it, a vector doubles as its
/// items turn out to exist.
const RESERVED_ON_TRUST: usize = 16 << 10;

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

/// Reads into the items that the vector already has, and then into new ones.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn read_one_by_one<'a, T: Decode<'a, F>, F>(
    items: &mut Vec<T>,
    filled: usize,
    count: usize,
    decoder: &mut Decoder<'a>,
    reading: impl Reading,
) -> Result<()> {
    require_values::<T, F>()?;
    let end = filled.saturating_add(count);
    for index in filled..end {
        if index == items.len() {
            if index == items.capacity() {
                make_room(items, end - index, filled == 0);
            }
            items.push(T::blank_value());
        }
        reading.read::<T, F>(&mut items[index], decoder).map_err(|error| error.at_index(index))?;
    }
    Ok(())
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn make_room<T>(items: &mut Vec<T>, declared: usize, is_first_block: bool) {
    let room = declared.min(items.len().max(RESERVED_ON_TRUST / size_of::<T>().max(1)).max(1));
    if items.is_empty() {
        *items = Vec::with_capacity(room);
    } else if is_first_block {
        items.reserve_exact(room);
    } else {
        // Growing exactly for each of many small blocks would be quadratic.
        items.reserve(room);
    }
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
