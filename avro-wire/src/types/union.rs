//! Unions, whose branch is chosen by index and never by shape.

use avro_model::resolution::Step;

use crate::codec::{Decode, Direct};
use crate::decoder::Decoder;
use crate::error::Result;
use crate::planned::Planned;

/// Makes the union a blank `variant`, and returns whether that has values. Inside `read_branch`, an
/// unoptimized build would set aside a whole union's worth of stack for each branch.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn switch_branch<'a, U, T: Decode<'a, F>, F>(union: &mut U, variant: fn(T) -> U) -> bool {
    if T::HAS_VALUES {
        *union = variant(T::blank_value());
    }
    T::HAS_VALUES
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
        Step::IntoBranch { branch, step } => union.read_branch(branch, decoder, planned.at(step)),
        _ => Err(planned.misfit()),
    }
}

/// The first of an enum's variants whose blank takes the fewest pointers, given which have one.
#[inline]
pub fn cheapest_branch<const N: usize>(have_blank_within: impl Fn(usize) -> [bool; N]) -> usize {
    const MOST_POINTERS: usize = 16;
    let found = (0..MOST_POINTERS)
        .find_map(|pointers| have_blank_within(pointers).iter().position(|has| *has));
    found.expect("an enum needs a variant that does not contain the enum itself")
}
