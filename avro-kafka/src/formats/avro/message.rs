//! How an Avro message differs from a bare datum, and whose fault it is if it cannot be read.

use avro_model::__private::Plan;
use avro_model::{Class, Kind};
use avro_registry::Format;
use avro_wire::__private::remove_number;
use avro_wire::confluent::omits_length;
use avro_wire::json::Transcoder;
use avro_wire::{FromAvro, ResolveError, Schema, ToAvro};

use crate::error::{Error, ErrorKind, Result};
use crate::formats::sealed::{Reading, Writing, Written, require_format};
use crate::writer::Writer;

/// The default format.
#[derive(Clone, Copy, Debug)]
pub struct Avro;

/// A number that a datum starts with, and that is not sent.
#[derive(Clone, Copy)]
pub enum Dropped {
    Nothing,
    Length,
    /// It says which of the schemas the datum is in.
    Branch,
}

impl Dropped {
    /// Turns the datum at `start` into a message, and returns the position of its schema.
    #[inline]
    pub(super) fn remove(self, out: &mut Vec<u8>, start: usize) -> Result<usize> {
        Ok(match self {
            Self::Nothing => 0,
            Self::Length => remove_number(out, start).map(|_| 0)?,
            Self::Branch => remove_number(out, start)?,
        })
    }
}

/// The schemas that the values of `schema` are sent in.
pub(super) fn split(schema: &Schema, writing: Writing) -> (Vec<Written>, Dropped) {
    let written = |schema: Schema| Written {
        name: schema.name().map(ToString::to_string),
        schema: Ok(schema.into()),
    };
    let whole = || vec![written(schema.clone())];
    match &schema.graph()[schema.root()].kind {
        Kind::Union(branches) if writing.splits_unions => {
            (branches.iter().map(|branch| written(schema.at(*branch))).collect(), Dropped::Branch)
        }
        _ if omits_length(schema) && writing.is_confluents => (whole(), Dropped::Length),
        _ => (whole(), Dropped::Nothing),
    }
}

/// Reads one writer's messages with `decoder`.
pub struct Reader<D> {
    pub(super) decoder: D,
    pub(super) lacks_length: bool,
    /// For each branch of the writer's top-level union, whether it is an event that the reader lacks.
    other_events: Vec<bool>,
    /// Where the reader asks more of a value than the writer's schema does: a way to check the latter.
    writers_own: Option<Transcoder>,
}

impl<D> Reader<D> {
    /// Without a schema of its `own`, it reads the writer's as it is.
    pub(super) fn new(
        writer: &Writer,
        own: Option<&Schema>,
        reading: &Reading,
        decoder: impl FnOnce(Plan) -> Result<D, ResolveError>,
    ) -> Result<Self> {
        require_format(writer, Format::Avro)?;
        let writer = writer.parsed().map_err(unusable_writer)?.avro().ok_or_else(|| {
            let message = "the source has not parsed the writer's schema as Avro";
            Error::new(ErrorKind::Unsupported, message)
        })?;
        let plan = own.map_or_else(|| Plan::of(writer), |own| Plan::for_events(writer, own));
        let events = match &writer.graph()[writer.root()].kind {
            Kind::Union(branches) => branches.len(),
            _ => 1,
        };
        let other_events = Vec::from_iter((0..events).map(|branch| plan.is_other_event(branch)));
        let is_stricter = plan.findings().iter().any(|found| found.class == Class::MeaningChanged);
        let decoder = decoder(plan).map_err(|cause| {
            let is_other = other_events.iter().all(|is_other| *is_other);
            let kind = if is_other { ErrorKind::OtherEvent } else { ErrorKind::ReaderBehind };
            Error::caused_by(kind, "", cause)
        })?;
        Ok(Self {
            decoder,
            lacks_length: omits_length(writer) && reading.framing.is_confluents(),
            other_events,
            writers_own: is_stricter.then(|| Transcoder::plain(writer).with_limits(reading.limits)),
        })
    }

    /// Gives top-level bytes their length back.
    #[inline(always)]
    pub(super) fn with_length<R>(
        &self,
        datum: &[u8],
        read: impl FnOnce(&[u8]) -> Result<R>,
    ) -> Result<R> {
        let restored = if self.lacks_length { Some(datum.to_avro()?) } else { None };
        read(restored.as_deref().unwrap_or(datum))
    }

    /// Tells a message that is at fault from a reader that cannot hold it.
    #[cold]
    #[inline(never)]
    pub(super) fn blame(&self, cause: avro_wire::Error, datum: &[u8]) -> Error {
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
