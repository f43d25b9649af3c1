//! Avro, for generated and derived types.

use avro_model::__private::Plan;
use avro_model::{Class, Kind};
use avro_registry::Format;
use avro_wire::confluent::omits_length;
use avro_wire::json::Transcoder;
use avro_wire::{AvroSchema, FromAvro, Limits, Resolver, Schema, ToAvro};

use super::sealed::{Dropped, Reading, Reads, Writer, Writes, Written, require_format};
use crate::error::{Error, ErrorKind, Result};

/// The default format.
#[derive(Clone, Copy, Debug)]
pub struct Avro;

impl<T: AvroSchema + ToAvro> Writes<T> for Avro {
    type State = ();

    fn state() {}

    fn schemas(each_type: bool) -> (Vec<Written>, Dropped) {
        split(T::schema(), each_type)
    }

    #[inline]
    fn write((): &(), value: &T, out: &mut Vec<u8>, limits: &Limits) -> Result<()> {
        Ok(value.encode_with(out, limits)?)
    }
}

fn split(schema: &Schema, each_type: bool) -> (Vec<Written>, Dropped) {
    let written = |schema: Schema| Written {
        name: schema.name().map(ToString::to_string),
        schema: Ok(schema.into()),
    };
    match &schema.graph()[schema.root()].kind {
        Kind::Union(branches) if each_type => {
            (branches.iter().map(|branch| written(schema.at(*branch))).collect(), Dropped::Branch)
        }
        _ if omits_length(schema) => (vec![written(schema.clone())], Dropped::Length),
        _ => (vec![written(schema.clone())], Dropped::Nothing),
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
    /// Gives top-level bytes their length back.
    #[inline(always)]
    fn with_length<R>(&self, datum: &[u8], read: impl FnOnce(&[u8]) -> Result<R>) -> Result<R> {
        let restored = if self.lacks_length { Some(datum.to_avro()?) } else { None };
        read(restored.as_deref().unwrap_or(datum))
    }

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

impl<T: avro_wire::Avro> Reader<T> {
    #[inline]
    pub(crate) fn read_in_place(&self, value: &mut T, datum: &[u8]) -> Result<()> {
        self.with_length(datum, |datum| {
            self.resolver.decode_in_place(value, datum).map_err(|cause| self.blame(cause, datum))
        })
    }

    #[inline]
    pub(crate) fn read_ref<'a>(&self, datum: &'a [u8]) -> Result<T::View<'a>> {
        if self.lacks_length {
            let message = "the message is top-level bytes, which have no view: use `deserialize`";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        self.resolver.decode_ref_or(datum, |cause| self.blame(cause, datum))
    }
}

impl<T: avro_wire::Avro> Reads<T> for Avro {
    type Reader = Reader<T>;

    fn plan(writer: &Writer, reading: Reading) -> Result<Reader<T>> {
        require_format(writer, Format::Avro)?;
        let writer = writer.parsed.as_ref().map_err(unusable_writer)?;
        let writer = writer.avro().ok_or_else(|| {
            Error::new(
                ErrorKind::Unsupported,
                "the source has not parsed the writer's schema as Avro",
            )
        })?;
        let plan = Plan::for_events(writer, T::schema());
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
            lacks_length: omits_length(writer) && reading.framing.is_confluents(),
            other_events,
            writers_own: is_stricter.then(|| Transcoder::plain(writer).with_limits(reading.limits)),
        })
    }

    #[inline]
    fn read(reader: &Reader<T>, datum: &[u8]) -> Result<T> {
        reader.with_length(datum, |datum| {
            reader.resolver.decode_or(datum, |cause| reader.blame(cause, datum))
        })
    }

    fn name() -> Option<&'static str> {
        T::schema().name().map(|name| name.full())
    }
}

/// A stored schema that does not parse never will, but a reference may be out of reach for a while.
fn unusable_writer(cause: &avro_registry::Error) -> Error {
    match cause.kind() {
        avro_registry::ErrorKind::Invalid => Error::caused_by(
            ErrorKind::Unsupported,
            "the writer's schema cannot be parsed: ",
            cause.clone(),
        ),
        _ => cause.clone().into(),
    }
}
