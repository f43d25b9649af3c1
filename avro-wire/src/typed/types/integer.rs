//! Integers that Avro lacks, as the narrowest of int and long that serves. Nothing wraps around.

use std::any::type_name;
use std::marker::PhantomData;

use crate::typed::adapter::{Adapter, AdapterError};
use crate::typed::form::{Int, Plain};

pub struct InRange<V, W>(PhantomData<(V, W)>);

impl<V: Copy + Default + TryFrom<W>, W: Copy + TryFrom<V>> Adapter for InRange<V, W> {
    type Value = V;
    type Wire = W;

    #[inline]
    fn to_wire(value: &V) -> Result<W, AdapterError> {
        W::try_from(*value)
            .map_err(|_| outside(if size_of::<W>() == 4 { "Avro's int" } else { "Avro's long" }))
    }

    #[inline]
    fn from_wire(wire: W) -> Result<V, AdapterError> {
        V::try_from(wire).map_err(|_| outside(type_name::<V>()))
    }

    #[inline]
    fn placeholder() -> V {
        V::default()
    }
}

#[cold]
fn outside(range: &str) -> AdapterError {
    format!("the number is outside the range of {range}").into()
}

macro_rules! in_range {
    ($wire:ty, $form:ty: $($value:ty),+) => {$(
        crate::__adapt!($value, $form, InRange<$value, $wire>, Plain, <$value>::MIN as i128, <$value>::MAX as i128);
    )+};
}

in_range!(i32, Plain: i8, i16, u16);
in_range!(i64, Plain: u32, u64, isize, usize);
// In its plain form, `u8` would make `Vec<u8>` an array.
in_range!(i32, Int: u8, u32);
