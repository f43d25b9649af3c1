//! Markers for what a schema says and a Rust type does not, as in
//! `#[avro(form = "NullLast<Decimal<8, 2>>")]`.
//!
//! A marker passes through `Vec`, maps, `Box` and `Option` to the type inside them.

use std::marker::PhantomData;

/// A marker from this module.
pub trait Form: 'static {
    /// Whether null comes last in the union of the outermost `Option`.
    const NULL_IS_LAST: bool = false;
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
pub struct Decimal<const PRECISION: u32, const SCALE: i32, const SIZE: usize = 0>;

/// A `BigDecimal` as Debezium's record of a scale and an unscaled value.
pub struct VariableScale;

/// A `Uuid` as Debezium's, whose empty string is read as the nil UUID.
pub struct NilIfEmpty;

/// A `Uuid` or a `Vec<u8>` on a fixed of this size.
pub struct Fixed<const SIZE: usize>;

/// A time of jiff's or chrono's, in milliseconds.
pub struct Millis;

/// A time of jiff's or chrono's, in microseconds.
pub struct Micros;

/// A time of jiff's or chrono's, in nanoseconds.
pub struct Nanos;

/// A `u8` or a `u32` as an int.
pub struct Int;

/// A `Cow` of text or bytes that borrows from the input.
pub struct Borrowed;

macro_rules! pass_through {
($($form:ty),+) => {$(
    impl Form for $form {
        type Present = Self;
    }
)+};
}

pass_through!(Plain, Millis, Micros, Nanos, Int, Borrowed, VariableScale, NilIfEmpty);

impl<F: Form> Form for NullFirst<F> {
    type Present = F;
}

impl<F: Form> Form for NullLast<F> {
    const NULL_IS_LAST: bool = true;
    type Present = F;
}

impl<const PRECISION: u32, const SCALE: i32, const SIZE: usize> Form
    for Decimal<PRECISION, SCALE, SIZE>
{
    type Present = Self;
}

impl<const SIZE: usize> Form for Fixed<SIZE> {
    type Present = Self;
}
