//! `Box`, which breaks a cycle and is nothing on the wire.

use crate::codec::{Decode, Encode, Viewed};
use crate::decoder::Decoder;
use crate::describe::{Definitions, Describe};
use crate::encoder::Encoder;
use crate::error::Result;
use crate::planned::Planned;

impl<T: Encode<F>, F> Encode<F> for Box<T> {
    #[inline]
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        T::write_avro(self, encoder)
    }
}

impl<'a, T: Decode<'a, F>, F> Decode<'a, F> for Box<T> {
    const HAS_VALUES: bool = T::HAS_VALUES;

    #[inline]
    fn blank_value() -> Self {
        Self::new(T::blank_value())
    }

    #[inline]
    fn read_avro(&mut self, decoder: &mut Decoder<'a>) -> Result<()> {
        decoder.charge(size_of::<T>())?;
        T::read_avro(self, decoder)
    }

    #[inline]
    fn adapt_avro(&mut self, decoder: &mut Decoder<'a>, planned: Planned<'_>) -> Result<()> {
        decoder.charge(size_of::<T>())?;
        T::adapt_avro(self, decoder, planned)
    }
}

impl<T: Viewed<F>, F> Viewed<F> for Box<T> {
    type View<'a> = Box<T::View<'a>>;

    fn from_view(view: Self::View<'_>) -> Self {
        Self::new(T::from_view(*view))
    }
}

impl<T: Describe<F>, F> Describe<F> for Box<T> {
    fn describe(definitions: &mut Definitions) -> String {
        T::describe(definitions)
    }
}
