//! Avro, for generated and derived types.

use avro_model::Kind;
use avro_registry::{Embedded, Format, RawSchema, Registry};
use avro_wire::confluent::omits_length;
use avro_wire::{AvroSchema, Limits, Resolver, Schema, ToAvro};

use super::sealed::{Dropped, Reading, Reads, Writes, Written};
use super::{or_other, require_format, unusable_writer};
use crate::error::Result;
use crate::{Deserializer, Error, ErrorKind};

/// The default format.
#[derive(Clone, Copy, Debug)]
pub struct Avro;

impl Written for Schema {
    fn name(&self) -> Option<&str> {
        Schema::name(self).map(|name| name.full())
    }

    fn raw(&self, _: &dyn Registry, _: bool) -> Result<Option<RawSchema>> {
        Ok(Some(RawSchema::avro(self.to_json())))
    }

    fn is(&self, other: &RawSchema, registry: &dyn Registry) -> Result<bool> {
        or_other(registry.parse(other).map(|other| other == *self))
    }

    /// Registries ignore logical types, and would take microseconds after milliseconds.
    fn check(&self, subject: &str, registry: &dyn Registry) -> Result<()> {
        match Embedded::from(registry.fetch(&[subject])?)
            .register(subject, &RawSchema::avro(self.to_json()))
        {
            Err(cause) if cause.kind() == avro_registry::ErrorKind::Incompatible => {
                Err(Error::caused_by(ErrorKind::Unregistered, "", cause))
            }
            _ => Ok(()),
        }
    }
}

impl<T: AvroSchema + ToAvro> Writes<T> for Avro {
    type State = ();

    fn state() {}

    fn schemas(each_type: bool) -> (Vec<Box<dyn Written>>, Dropped) {
        split(T::schema(), each_type)
    }

    #[inline]
    fn write((): &(), value: &T, out: &mut Vec<u8>, limits: &Limits) -> Result<()> {
        Ok(value.encode_with(out, limits)?)
    }
}

fn split(schema: &Schema, each_type: bool) -> (Vec<Box<dyn Written>>, Dropped) {
    match &schema.graph()[schema.root()].kind {
        Kind::Union(branches) if each_type => (
            branches.iter().map(|branch| Box::new(schema.at(*branch)) as _).collect(),
            Dropped::Branch,
        ),
        _ => (
            vec![Box::new(schema.clone())],
            if omits_length(schema) { Dropped::Length } else { Dropped::Nothing },
        ),
    }
}

pub struct Reader<T> {
    resolver: Resolver<T>,
    lacks_length: bool,
}

impl<T: avro_wire::Avro> Reads<T> for Avro {
    type Reader = Reader<T>;

    fn plan(writer: &RawSchema, registry: &dyn Registry, reading: Reading) -> Result<Reader<T>> {
        require_format(writer, Format::Avro)?;
        let writer = registry.parse(writer).map_err(unusable_writer)?;
        let resolver = Resolver::new(&writer)
            .map_err(|cause| Error::caused_by(ErrorKind::BadMessage, "", cause))?;
        Ok(Reader {
            resolver: resolver.with_limits(reading.limits),
            lacks_length: omits_length(&writer),
        })
    }

    #[inline]
    fn read(reader: &Reader<T>, datum: &[u8]) -> Result<T> {
        let restored;
        let datum = if reader.lacks_length {
            restored = datum.to_avro()?;
            &restored
        } else {
            datum
        };
        reader.resolver.decode_or(datum)
    }
}

impl<T: avro_wire::Avro> Deserializer<T, Avro> {
    /// As [`Deserializer::deserialize`], reusing the allocations of `value`. After an error, that is
    /// valid but unspecified.
    #[inline]
    pub fn deserialize_in_place(&self, value: &mut T, payload: &[u8]) -> Result<()> {
        self.with_reader(payload, None, |reader, datum| match reader.lacks_length {
            false => Ok(reader.resolver.decode_in_place(value, datum)?),
            true => Ok(reader.resolver.decode_in_place(value, &datum.to_avro()?)?),
        })
    }

    /// As [`Deserializer::deserialize`], for a view that borrows from the payload. Top-level bytes
    /// have none: they are the payload after its prefix.
    #[inline]
    pub fn deserialize_ref<'a>(&self, payload: &'a [u8]) -> Result<T::View<'a>> {
        self.with_reader(payload, None, |reader, datum| match reader.lacks_length {
            false => reader.resolver.decode_ref_or(datum),
            true => Err(Error::new(
                ErrorKind::Unsupported,
                "the message is top-level bytes, which have no view: use `deserialize`",
            )),
        })
    }
}
