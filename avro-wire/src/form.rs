//! Markers for what a schema says and a Rust type does not, as in
//! `#[avro(form = "NullLast<Decimal<8, 2>>")]`.
//!
//! A marker passes through `Vec`, maps, `Box` and `Option` to the type inside them.

use std::marker::PhantomData;

/// A marker from this module.
pub trait Form: 'static {
    /// The position of null in the union of the outermost `Option`.
    const NULL_BRANCH: usize = 0;
    /// The form of what is inside that `Option`.
    type Present: Form;
}

/// The usual form of a type. Null comes first in an `Option`'s union.
pub struct Plain;

/// An `Option` as `["null", T]`, where an `Option` inside it has null last.
pub struct NullFirst<F = Plain>(PhantomData<F>);

/// An `Option` as `[T, "null"]`.
pub struct NullLast<F = Plain>(PhantomData<F>);

/// A decimal on bytes, or with a `SIZE` above zero, on a fixed of that size.
pub struct Decimal<const PRECISION: u32, const SCALE: u32, const SIZE: usize = 0>;

/// A `Uuid` or a `Vec<u8>` on a fixed of this size.
pub struct Fixed<const SIZE: usize>;

impl Form for Plain {
    type Present = Self;
}

impl<F: Form> Form for NullFirst<F> {
    type Present = F;
}

impl<F: Form> Form for NullLast<F> {
    const NULL_BRANCH: usize = 1;
    type Present = F;
}

impl<const PRECISION: u32, const SCALE: u32, const SIZE: usize> Form
    for Decimal<PRECISION, SCALE, SIZE>
{
    type Present = Self;
}

impl<const SIZE: usize> Form for Fixed<SIZE> {
    type Present = Self;
}
