//! Unions, whose branch is chosen by index and never by shape.

use avro_model::__private::Step;

use crate::primitives::{Decoder, Result};
use crate::typed::codec::{Decode, Direct, has_values};
use crate::typed::planned::Planned;

/// Makes the union a blank `variant`, and returns whether that has values. Inside `read_branch`, an
/// unoptimized build would set aside a whole union's worth of stack for each branch.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn switch_branch<'a, U, T: Decode<'a, F>, F>(union: &mut U, variant: fn(T) -> U) -> bool {
    let has_values = has_values::<T, F>();
    if has_values {
        *union = variant(T::blank_value());
    }
    has_values
}

/// A union's `read_avro`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn read_union<'a, U: Decode<'a, F>, F>(union: &mut U, decoder: &mut Decoder<'a>) -> Result<()> {
    let branch = decoder.index(U::BRANCHES, "branch")?;
    union.read_branch(branch, decoder, Direct)
}

/// A union's `adapt_avro`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn adapt_union<'a, U: Decode<'a, F>, F>(
    union: &mut U,
    decoder: &mut Decoder<'a>,
    planned: Planned<'_>,
) -> Result<()> {
    match *planned.step() {
        Step::IntoBranch { branch, step, .. } => {
            union.read_branch(branch, decoder, planned.at(step))
        }
        _ => Err(planned.misfit()),
    }
}

/// The first of an enum's variants whose blank takes the fewest pointers, and how many.
#[inline]
pub fn cheapest_branch(pointers: &[Option<usize>]) -> Option<(usize, usize)> {
    let finite =
        pointers.iter().enumerate().filter_map(|(branch, count)| Some((branch, (*count)?)));
    finite.min_by_key(|(_, count)| *count)
}
