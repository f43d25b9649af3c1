//! Any format's value, together with its writer.

use super::sealed::{Reading, Reads};
use crate::error::Result;
use crate::writer::Writer;

/// A value and its writer. A `Deserializer<WithWriter<Order>>` returns one from each way to read.
#[derive(Clone, Debug)]
pub struct WithWriter<T> {
    /// What the message holds.
    pub value: T,
    /// Its id and its schema.
    pub writer: Writer,
}

impl<T, F: Reads<T>> Reads<WithWriter<T>> for F {
    type Reader = (F::Reader, Writer);

    fn plan(writer: &Writer, reading: &Reading) -> Result<Self::Reader> {
        Ok((F::plan(writer, reading)?, writer.clone()))
    }

    #[inline]
    fn read((reader, writer): &Self::Reader, datum: &[u8]) -> Result<WithWriter<T>> {
        Ok(WithWriter { value: F::read(reader, datum)?, writer: writer.clone() })
    }

    fn read_located(
        (reader, writer): &Self::Reader,
        locator: &[u8],
        datum: &[u8],
    ) -> Result<WithWriter<T>> {
        Ok(WithWriter { value: F::read_located(reader, locator, datum)?, writer: writer.clone() })
    }

    fn name() -> Option<&'static str> {
        F::name()
    }

    fn is_for_type((reader, _): &Self::Reader) -> bool {
        F::is_for_type(reader)
    }
}
