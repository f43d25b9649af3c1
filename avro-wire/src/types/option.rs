//! The union of null and one other branch.

use super::union::{Union, adapt_union, read_union, write_branch};
use crate::codec::{Decode, Encode, Reading, Viewed, require_values};
use crate::decoder::Decoder;
use crate::describe::{Definitions, Describe};
use crate::encoder::Encoder;
use crate::error::Result;
use crate::form::Form;
use crate::planned::Planned;

impl<T: Encode<F::Present>, F: Form> Encode<F> for Option<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        match self {
            Some(value) => write_branch::<T, F::Present>(1 - F::NULL_BRANCH, value, encoder),
            None => write_branch(F::NULL_BRANCH, &(), encoder),
        }
    }
}

impl<'a, T: Decode<'a, F::Present>, F: Form> Union<'a, F> for Option<T> {
    const BRANCHES: usize = 2;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_branch(
        &mut self,
        branch: usize,
        decoder: &mut Decoder<'a>,
        reading: impl Reading,
    ) -> Result<()> {
        if branch == F::NULL_BRANCH {
            *self = None;
            return reading.read(&mut (), decoder);
        }
        require_values::<T, F::Present>()?;
        reading.read::<T, F::Present>(self.get_or_insert_with(T::blank_value), decoder)
    }
}

impl<'a, T: Decode<'a, F::Present>, F: Form> Decode<'a, F> for Option<T> {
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
}

impl<T: Viewed<F::Present>, F: Form> Viewed<F> for Option<T> {
    type View<'a> = Option<T::View<'a>>;

    #[inline]
    fn from_view(view: Self::View<'_>) -> Self {
        view.map(T::from_view)
    }
}

impl<T: Describe<F::Present>, F: Form> Describe<F> for Option<T> {
    fn describe(definitions: &mut Definitions) -> String {
        let mut branches = [<() as Describe>::describe, T::describe];
        branches.swap(0, F::NULL_BRANCH);
        definitions.union(&branches)
    }
}
