//! What a serializer and a deserializer ask of a format. The traits cannot be named outside this crate.

use avro_registry::{Format, SubjectSchema};
use avro_wire::{Limits, Schema};

use crate::error::{Error, ErrorKind, Result};
use crate::framing::{Framing, bad_header};
use crate::writer::Writer;

/// A schema that a serializer writes in.
#[derive(Clone)]
pub struct Written {
    /// The full name that the record strategies use.
    pub name: Option<String>,
    pub schema: Result<SubjectSchema, avro_registry::Error>,
}

/// What a serializer's settings mean for the bytes.
#[derive(Clone, Copy)]
pub struct Writing {
    /// Whether each branch of a top-level union is written as its own type, under its own subject.
    pub splits_unions: bool,
    /// Only Confluent's serializers send top-level bytes without their length.
    pub is_confluents: bool,
}

pub trait Writes<T> {
    /// What writing needs, made once per serializer.
    type State: Send + Sync;

    fn state(writing: Writing) -> Self::State;

    /// Appends what follows the id, and returns the position of the schema that it is in.
    fn write(state: &Self::State, value: &T, out: &mut Vec<u8>, limits: &Limits) -> Result<usize>;

    /// The schema at a position that `write` has returned.
    fn written(state: &Self::State, position: usize) -> Written;

    /// How many of those bytes say where the type is in its schema. They stay with the id.
    fn locator_length() -> usize {
        0
    }
}

/// A deserializer's settings.
#[derive(Clone, Default)]
pub struct Reading {
    /// What values without a Rust type are resolved into.
    pub schema: Option<Schema>,
    pub limits: Limits,
    pub framing: Framing,
    #[cfg(feature = "json-schema")]
    pub validates: bool,
}

pub trait Reads<T> {
    type Reader: Send + Sync + 'static;

    /// An error that is not retriable holds for every message of this writer's.
    fn plan(writer: &Writer, reading: &Reading) -> Result<Self::Reader>;

    fn read(reader: &Self::Reader, datum: &[u8]) -> Result<T>;

    /// As `read`, where a header has a `locator` after the id.
    fn read_located(_reader: &Self::Reader, _locator: &[u8], _datum: &[u8]) -> Result<T> {
        Err(bad_header())
    }

    /// The type's full name, as the record strategies use it.
    fn name() -> Option<&'static str>;

    /// Whether the writer's schema is for this type, where `plan` takes that of any.
    fn is_for_type(_reader: &Self::Reader) -> bool {
        true
    }
}

pub(super) fn require_format(writer: &Writer, format: Format) -> Result<()> {
    let writer = writer.raw();
    if writer.format == format {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::ReaderBehind,
        format!(
            "the message is in the format {}, and this deserializer reads {}",
            writer.format.name(),
            format.name()
        ),
    ))
}
