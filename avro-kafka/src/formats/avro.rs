//! Avro, for generated and derived types.

use avro_model::resolution::Plan;
use avro_model::{Class, Kind};
use avro_registry::{Check, Format, Outcome, Problem, RawSchema, Registry};
use avro_wire::confluent::omits_length;
use avro_wire::json::Transcoder;
use avro_wire::{AvroSchema, FromAvro, Limits, Resolver, Schema, ToAvro};

use super::sealed::{Dropped, Reading, Reads, Writes, Written};
use super::{or_other, require_format, unusable_writer};
use crate::error::Result;
use crate::{Deserializer, Error, ErrorKind, Framing};

/// The default format.
#[derive(Clone, Copy, Debug)]
pub struct Avro;

impl Written for Schema {
    fn name(&self) -> Option<&str> {
        Schema::name(self).map(|name| name.full())
    }

    fn is_avro(&self) -> bool {
        true
    }

    fn raw(&self, _: &dyn Registry, _: bool) -> Result<Option<RawSchema>> {
        Ok(Some(RawSchema::avro(self.to_json())))
    }

    fn is(&self, other: &RawSchema, registry: &dyn Registry) -> Result<bool> {
        or_other(registry.parse(other).map(|other| other == *self))
    }

    /// Registries ignore logical types, and would take microseconds after milliseconds.
    fn check(&self, subject: &str, registry: &dyn Registry) -> Result<()> {
        let report = Check::next_version(registry, subject, self)?;
        let failure = report.problems.iter().find(|each| each.outcome != Outcome::Compatible);
        failure.map_or(Ok(()), |Problem { diagnostic, .. }| {
            let message = format!(
                "this schema is not registered under {subject}, because its check failed: {}",
                diagnostic.message
            );
            Err(Error::new(ErrorKind::Unregistered, message))
        })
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
    /// For each branch of the writer's top-level union, whether it is an event that the type lacks.
    other_events: Vec<bool>,
    /// Where the type asks more of a value than the writer's schema does: a way to check the latter.
    writers_own: Option<Transcoder>,
}

impl<T> Reader<T> {
    /// Tells a message that is at fault from a type that cannot hold it.
    #[cold]
    #[inline(never)]
    fn blame(&self, cause: avro_wire::Error, datum: &[u8]) -> Error {
        use avro_wire::ErrorKind::{Malformed, OutOfRange, Unresolvable};
        let is_other_event = || {
            let branch = usize::from_avro_prefix(datum).ok();
            branch.and_then(|(branch, _)| self.other_events.get(branch)) == Some(&true)
        };
        let is_sound = |writer: &Transcoder| {
            let mut json = String::new();
            writer.write_json(datum, &mut json).and_then(|_| writer.to_avro(&json)).is_ok()
        };
        match cause.kind() {
            Unresolvable if is_other_event() => Error::caused_by(ErrorKind::OtherEvent, "", cause),
            Malformed | OutOfRange if self.writers_own.as_ref().is_some_and(is_sound) => {
                Error::caused_by(
                    ErrorKind::ReaderBehind,
                    "the writer's schema allows this: ",
                    cause,
                )
            }
            _ => cause.into(),
        }
    }
}

impl<T: avro_wire::Avro> Reads<T> for Avro {
    type Reader = Reader<T>;

    fn plan(writer: &RawSchema, registry: &dyn Registry, reading: Reading) -> Result<Reader<T>> {
        require_format(writer, Format::Avro)?;
        let writer = registry.parse(writer).map_err(unusable_writer)?;
        let plan = Plan::for_events(&writer, T::schema());
        let events = match &writer.graph()[writer.root()].kind {
            Kind::Union(branches) => branches.len(),
            _ => 1,
        };
        let other_events = Vec::from_iter((0..events).map(|branch| plan.is_other_event(branch)));
        let is_stricter = plan.findings().iter().any(|found| found.class == Class::MeaningChanged);
        let resolver = Resolver::from_plan(plan).map_err(|cause| {
            let is_other = other_events.iter().all(|is_other| *is_other);
            let kind = if is_other { ErrorKind::OtherEvent } else { ErrorKind::ReaderBehind };
            Error::caused_by(kind, "", cause)
        })?;
        Ok(Reader {
            resolver: resolver.with_limits(reading.limits).allowing_padding(),
            lacks_length: omits_length(&writer) && reading.framing.apicurio_id().is_none(),
            other_events,
            writers_own: is_stricter
                .then(|| Transcoder::plain(&writer).with_limits(reading.limits)),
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
        reader.resolver.decode_or(datum, |cause| reader.blame(cause, datum))
    }

    fn name() -> Option<&'static str> {
        Written::name(T::schema())
    }
}

impl<T: avro_wire::Avro> Deserializer<T, Avro> {
    /// Reads [Apicurio's framing](Framing::Apicurio), and no longer Confluent's.
    #[must_use]
    pub fn framing(mut self, framing: Framing) -> Self {
        self.settings.reading.framing = framing;
        Self::with(self.settings)
    }

    /// As [`Deserializer::deserialize`], reusing the allocations of `value`. After an error, that is
    /// valid but unspecified.
    #[inline]
    pub fn deserialize_in_place(&self, value: &mut T, payload: &[u8]) -> Result<()> {
        self.with_reader(payload, |reader, datum| {
            let restored;
            let datum = if reader.lacks_length {
                restored = datum.to_avro()?;
                &restored
            } else {
                datum
            };
            reader
                .resolver
                .decode_in_place(value, datum)
                .map_err(|cause| reader.blame(cause, datum))
        })
    }

    /// As [`Deserializer::deserialize`], for a view that borrows from the payload. Top-level bytes
    /// have none: they are the payload after its prefix.
    #[inline]
    pub fn deserialize_ref<'a>(&self, payload: &'a [u8]) -> Result<T::View<'a>> {
        self.with_reader(payload, |reader, datum| match reader.lacks_length {
            false => reader.resolver.decode_ref_or(datum, |cause| reader.blame(cause, datum)),
            true => Err(Error::new(
                ErrorKind::Unsupported,
                "the message is top-level bytes, which have no view: use `deserialize`",
            )),
        })
    }
}
