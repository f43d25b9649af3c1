//! The traits that types implement, each for a [form](crate::form) `F`.
//!
//! All decoding is in place: a fresh value is a blank one, decoded into. So a record needs one
//! function for both, with no cleanup of half-built values and no moves of large ones.

use avro_model::__private::Step;

use super::form::Plain;
use super::planned::Planned;
use crate::primitives::{Decoder, Encoder, Limits, Result, no_value};

/// A value that can be written.
#[diagnostic::on_unimplemented(message = "`{Self}` has no Avro encoding in the form `{F}`")]
pub trait Encode<F = Plain> {
    /// As [`Decode::BRANCHES`].
    const WRITTEN_BRANCHES: usize = 1;

    /// Appends the value.
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()>;

    /// Appends the value as a part of a union, in which its own branches start at `first`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_branch(&self, first: usize, encoder: &mut Encoder<'_>) -> Result<()> {
        encoder.index(first);
        self.write_avro(encoder)
    }

    /// Appends the items of an array. Numbers do this in bulk.
    #[inline]
    fn write_items(items: &[Self], encoder: &mut Encoder<'_>) -> Result<()>
    where
        Self: Sized,
    {
        for (index, item) in items.iter().enumerate() {
            item.write_avro(encoder).map_err(|error| error.at_index(index))?;
        }
        Ok(())
    }
}

/// A value that can be read from bytes that live for `'a`.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be decoded from Avro in the form `{F}`")]
pub trait Decode<'a, F = Plain>: Sized {
    /// True if the compiler can tell that the type has a value. It cannot follow a pointer, which
    /// may lead back to the type, so for those it is [`Decode::blank_pointers`] that tells.
    const IS_KNOWN_FINITE: bool = true;

    /// How many branches it takes in a union: those of an enum join an `Option`'s null.
    const BRANCHES: usize = 1;

    /// The cheapest value. Only called if `has_values` says that there is one.
    fn blank_value() -> Self;

    /// How deep the pointers of the cheapest value nest, for a type that is not known to be finite.
    /// `None` for an empty union or enum, and for a type that must contain itself or one of those.
    #[inline]
    fn blank_pointers(_around: Option<&Pointers<'_>>) -> Option<usize> {
        None
    }

    /// Replaces the value with one that was written with the same schema.
    fn read_avro(&mut self, decoder: &mut Decoder<'a>) -> Result<()>;

    /// Replaces the value by a step that changes it, and that is not `FromUnion`.
    #[inline]
    fn adapt_avro(&mut self, _: &mut Decoder<'a>, planned: Planned<'_>) -> Result<()> {
        Err(planned.misfit())
    }

    /// Makes the value that of its own `branch`, reusing it if it is already, and reads it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_branch(
        &mut self,
        _branch: usize,
        decoder: &mut Decoder<'a>,
        reading: impl Reading,
    ) -> Result<()> {
        reading.read::<Self, F>(self, decoder)
    }

    /// Reads `count` items of an array to follow its first `filled`. Numbers do this in bulk.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_items(
        items: &mut Vec<Self>,
        filled: usize,
        count: usize,
        decoder: &mut Decoder<'a>,
    ) -> Result<()> {
        read_one_by_one::<Self, F>(items, filled, count, decoder, Direct)
    }
}

/// An owned type, and the one that borrows its strings and bytes from the input.
pub trait Viewed<F = Plain>: Sized {
    /// The borrowing type, or `Self`.
    type View<'a>: Decode<'a, F> + Encode<F>;

    /// Copies what the view borrows.
    fn from_view(view: Self::View<'_>) -> Self;
}

/// One of the two ways to read a value, so that containers are written once for both.
pub trait Reading: Copy {
    /// Replaces `value`.
    fn read<'a, T: Decode<'a, F>, F>(self, value: &mut T, decoder: &mut Decoder<'a>) -> Result<()>;

    /// As [`Decode::read_items`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_items<'a, T: Decode<'a, F>, F>(
        self,
        items: &mut Vec<T>,
        filled: usize,
        count: usize,
        decoder: &mut Decoder<'a>,
    ) -> Result<()> {
        read_one_by_one::<T, F>(items, filled, count, decoder, self)
    }

    /// Makes a value and reads it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_new<'a, T: Decode<'a, F>, F>(self, decoder: &mut Decoder<'a>) -> Result<T> {
        require_values::<T, F>()?;
        let mut value = T::blank_value();
        self.read(&mut value, decoder)?;
        Ok(value)
    }
}

/// Reading what was written with the reader's own schema.
#[derive(Clone, Copy)]
pub struct Direct;

impl Reading for Direct {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<'a, T: Decode<'a, F>, F>(self, value: &mut T, decoder: &mut Decoder<'a>) -> Result<()> {
        value.read_avro(decoder)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_items<'a, T: Decode<'a, F>, F>(
        self,
        items: &mut Vec<T>,
        filled: usize,
        count: usize,
        decoder: &mut Decoder<'a>,
    ) -> Result<()> {
        T::read_items(items, filled, count, decoder)
    }
}

impl Planned<'_> {
    /// Any type can be read from a branch of a writer's union, so that is handled here.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_changed<'a, T: Decode<'a, F>, F>(
        mut self,
        value: &mut T,
        decoder: &mut Decoder<'a>,
    ) -> Result<()> {
        if let Step::FromUnion(branches) = self.step() {
            self.id = branches[decoder.index(branches.len(), "branch")?];
            if self.id.is_unchanged() {
                return read_apart::<T, F>(value, decoder);
            }
        }
        value.adapt_avro(decoder, self)
    }

    /// As [`Reading::read`] for a step that changes something, compiled once per type.
    #[inline(never)]
    pub(crate) fn read_changed_apart<'a, T: Decode<'a, F>, F>(
        self,
        value: &mut T,
        decoder: &mut Decoder<'a>,
    ) -> Result<()> {
        self.read_changed::<T, F>(value, decoder)
    }
}

/// Keeps a second copy of the plain path out of every field.
#[inline(never)]
fn read_apart<'a, T: Decode<'a, F>, F>(value: &mut T, decoder: &mut Decoder<'a>) -> Result<()> {
    value.read_avro(decoder)
}

impl Reading for Planned<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<'a, T: Decode<'a, F>, F>(self, value: &mut T, decoder: &mut Decoder<'a>) -> Result<()> {
        if self.id.is_unchanged() {
            value.read_avro(decoder)
        } else {
            self.read_changed::<T, F>(value, decoder)
        }
    }
}

/// The most that is reserved on a declared count alone. Beyond it, a vector doubles as its
/// items turn out to exist.
const RESERVED_ON_TRUST: usize = 16 << 10;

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

/// The types behind the pointers that lead to the type in hand, innermost first.
pub struct Pointers<'p> {
    target: &'static str,
    outer: Option<&'p Pointers<'p>>,
}

impl Pointers<'_> {
    /// [`Decode::blank_pointers`] of a pointer to `T`. The cheapest value never meets a type twice.
    #[inline]
    pub(crate) fn follow<'a, T: Decode<'a, F>, F>(outer: Option<&Pointers<'_>>) -> Option<usize> {
        let target = std::any::type_name::<T>();
        let mut around = std::iter::successors(outer, |pointer| pointer.outer);
        if !T::IS_KNOWN_FINITE && around.any(|pointer| pointer.target == target) {
            return None;
        }
        Some(1 + blank_pointers::<T, F>(Some(&Pointers { target, outer }))?)
    }
}

/// [`Decode::blank_pointers`] of any type.
#[inline]
pub fn blank_pointers<'a, T: Decode<'a, F>, F>(around: Option<&Pointers<'_>>) -> Option<usize> {
    if T::IS_KNOWN_FINITE { Some(0) } else { T::blank_pointers(around) }
}

/// Whether `blank_value` may be called.
#[inline]
pub fn has_values<'a, T: Decode<'a, F>, F>() -> bool {
    blank_pointers::<T, F>(None).is_some()
}

/// Must pass before `blank_value` is called.
#[inline]
pub(crate) fn require_values<'a, T: Decode<'a, F>, F>() -> Result<()> {
    if has_values::<T, F>() { Ok(()) } else { Err(no_value()) }
}

/// [`Decode::blank_value`], with the type inferred.
#[inline]
pub fn blank<'a, T: Decode<'a, F>, F>() -> T {
    T::blank_value()
}

/// [`Viewed::from_view`], with the type inferred.
#[inline]
pub fn from_view<T: Viewed<F>, F>(view: T::View<'_>) -> T {
    T::from_view(view)
}

/// Decodes the default that the generator checked and encoded. The compiler has checked that a
/// user's type holds it, but cannot ask an adapter: one that refuses gives its placeholder.
#[inline]
pub fn decode_default<'a, T: Decode<'a, F>, F>(encoded: &'static [u8]) -> T {
    let value = Direct.read_new::<T, F>(&mut Decoder::new(encoded, &Limits::NONE));
    value.unwrap_or_else(|_| T::blank_value())
}

/// Encodes the default of a derived field.
pub fn encode_default<T: Encode<F>, F>(value: &T) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    value.write_avro(&mut Encoder::new(&mut bytes, &Limits::DEFAULT)).map(|()| bytes)
}
