//! The union of null and one other branch, or of null and the branches of an enum.

use avro_model::__private::Outline;

use super::union::{adapt_union, read_union};
use crate::primitives::{Decoder, Encoder, Result};
use crate::typed::codec::{Decode, Encode, Reading, Viewed, require_values};
use crate::typed::describe::{Definitions, Describe};
use crate::typed::form::Form;
use crate::typed::planned::Planned;

/// The position of null beside `others`, and that of the first of those.
const fn positions<F: Form>(others: usize) -> (usize, usize) {
    if F::NULL_IS_LAST { (others, 0) } else { (0, 1) }
}

impl<T: Encode<F::Present>, F: Form> Encode<F> for Option<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        let (null, first) = const { positions::<F>(T::WRITTEN_BRANCHES) };
        match self {
            Some(value) => value.write_branch(first, encoder),
            None => ().write_branch(null, encoder),
        }
    }
}

impl<'a, T: Decode<'a, F::Present>, F: Form> Decode<'a, F> for Option<T> {
    const BRANCHES: usize = 1 + T::BRANCHES;

    #[inline]
    fn blank_value() -> Self {
        None
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_avro(&mut self, decoder: &mut Decoder<'a>) -> Result<()> {
        read_union::<Self, F>(self, decoder)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn adapt_avro(&mut self, decoder: &mut Decoder<'a>, planned: Planned<'_>) -> Result<()> {
        adapt_union::<Self, F>(self, decoder, planned)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_branch(
        &mut self,
        branch: usize,
        decoder: &mut Decoder<'a>,
        reading: impl Reading,
    ) -> Result<()> {
        let (null, first) = const { positions::<F>(T::BRANCHES) };
        if branch == null {
            *self = None;
            return reading.read(&mut (), decoder);
        }
        require_values::<T, F::Present>()?;
        self.get_or_insert_with(T::blank_value).read_branch(branch - first, decoder, reading)
    }
}

impl<T: Viewed<F::Present>, F: Form> Viewed<F> for Option<T> {
    type View<'a> = Option<T::View<'a>>;

    #[inline]
    fn from_view(view: Self::View<'_>) -> Self {
        view.map(T::from_view)
    }
}

impl<T: Describe<F::Present>, F: Form> Describe<F> for Option<T> {
    const OUTLINE: Outline =
        if F::NULL_IS_LAST { T::OUTLINE.or(<()>::OUTLINE) } else { <()>::OUTLINE.or(T::OUTLINE) };

    fn describe(definitions: &mut Definitions) -> String {
        let present = T::describe(definitions);
        let others =
            present.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(&present);
        let mut branches = vec![r#""null""#];
        branches.extend((!others.is_empty()).then_some(others));
        branches.rotate_left(F::NULL_IS_LAST.into());
        format!("[{}]", branches.join(","))
    }
}
