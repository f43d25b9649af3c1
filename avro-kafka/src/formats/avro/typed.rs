//! Generated and derived types.

use avro_wire::{AvroSchema, Limits, Resolver, ToAvro};

use super::message::{Avro, Dropped, Reader, split};
use crate::error::{Error, ErrorKind, Result};
use crate::formats::sealed::{Reading, Reads, Writes, Writing, Written};
use crate::writer::Writer;

impl<T: AvroSchema + ToAvro> Writes<T> for Avro {
    type State = (Vec<Written>, Dropped);

    fn state(writing: Writing) -> Self::State {
        split(T::schema(), writing)
    }

    #[inline]
    fn write(state: &Self::State, value: &T, out: &mut Vec<u8>, limits: &Limits) -> Result<usize> {
        let start = out.len();
        value.encode_with(out, limits)?;
        state.1.remove(out, start)
    }

    fn written(state: &Self::State, position: usize) -> Written {
        state.0[position].clone()
    }
}

impl<T: avro_wire::Avro> Reader<Resolver<T>> {
    #[inline]
    pub(crate) fn read_in_place(&self, value: &mut T, datum: &[u8]) -> Result<()> {
        self.with_length(datum, |datum| {
            self.decoder.decode_in_place(value, datum).map_err(|cause| self.blame(cause, datum))
        })
    }

    #[inline]
    pub(crate) fn read_ref<'a>(&self, datum: &'a [u8]) -> Result<T::View<'a>> {
        if self.lacks_length {
            let message = "the message is top-level bytes, which have no view: use `deserialize`";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        self.decoder.decode_ref_or(datum, |cause| self.blame(cause, datum))
    }
}

impl<T: avro_wire::Avro> Reads<T> for Avro {
    type Reader = Reader<Resolver<T>>;

    fn plan(writer: &Writer, reading: &Reading) -> Result<Self::Reader> {
        Reader::new(writer, Some(T::schema()), reading, |plan| {
            Ok(Resolver::from_plan(plan)?.with_limits(reading.limits).allowing_padding())
        })
    }

    #[inline]
    fn read(reader: &Self::Reader, datum: &[u8]) -> Result<T> {
        reader.with_length(datum, |datum| {
            reader.decoder.decode_or(datum, |cause| reader.blame(cause, datum))
        })
    }

    fn name() -> Option<&'static str> {
        T::schema().name().map(|name| name.full())
    }
}
