//! Unions, whose branch is chosen by index and never by shape.

use avro_model::resolution::Step;

use crate::codec::{Decode, Direct, Encode, Reading};
use crate::decoder::Decoder;
use crate::encoder::Encoder;
use crate::error::Result;
use crate::form::Plain;
use crate::planned::Planned;

/// A type with a variant per branch.
pub trait Union<'a, F = Plain> {
    /// How many branches there are.
    const BRANCHES: usize;

    /// Makes the value that of `branch`, reusing it if it is already, and reads it.
    fn read_branch(
        &mut self,
        branch: usize,
        decoder: &mut Decoder<'a>,
        reading: impl Reading,
    ) -> Result<()>;
}

/// Writes a branch's index and its value.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn write_branch<T: Encode<F>, F>(
    branch: usize,
    value: &T,
    encoder: &mut Encoder<'_>,
) -> Result<()> {
    encoder.index(branch);
    value.write_avro(encoder)
}

/// Makes the union a blank `variant`. Inside `read_branch`, an unoptimized build would set aside
/// a whole union's worth of stack for each branch.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn switch_branch<'a, U, T: Decode<'a, F>, F>(union: &mut U, variant: fn(T) -> U) {
    *union = variant(T::blank_value());
}

/// A union's `read_avro`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn read_union<'a, U: Union<'a, F>, F>(union: &mut U, decoder: &mut Decoder<'a>) -> Result<()> {
    let branch = decoder.index(U::BRANCHES, "branch")?;
    union.read_branch(branch, decoder, Direct)
}

/// A union's `adapt_avro`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn adapt_union<'a, U: Union<'a, F>, F>(
    union: &mut U,
    decoder: &mut Decoder<'a>,
    planned: Planned<'_>,
) -> Result<()> {
    match *planned.step() {
        Step::IntoBranch { branch, step } => union.read_branch(branch, decoder, planned.at(step)),
        _ => Err(planned.misfit()),
    }
}
