//! What a serializer and a deserializer ask of a format. The traits cannot be named outside this crate.

use avro_registry::{Format, RawSchema, SubjectSchema};
use avro_wire::Limits;

use crate::error::{Error, ErrorKind, Result};
use crate::framing::{Framing, bad_header};

/// A schema that a serializer writes in.
pub struct Written {
    /// The full name that the record strategies use.
    pub name: Option<String>,
    pub schema: Result<SubjectSchema, avro_registry::Error>,
}

/// The schema that a message's id stands for.
pub struct Writer {
    pub raw: RawSchema,
    /// Not every format needs it to read a message.
    pub parsed: Result<SubjectSchema, avro_registry::Error>,
}

/// A number that an Avro datum starts with, and that is not sent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dropped {
    Nothing,
    Length,
    /// It says which of the schemas the datum is in.
    Branch,
}

pub trait Writes<T> {
    /// What writing needs, made once per serializer.
    type State: Send + Sync;

    fn state() -> Self::State;

    /// One schema; or if `each_type` has a subject of its own, one per branch of a union.
    fn schemas(each_type: bool) -> (Vec<Written>, Dropped);

    /// Appends what follows the id.
    fn write(state: &Self::State, value: &T, out: &mut Vec<u8>, limits: &Limits) -> Result<()>;

    /// How many of those bytes say where the type is in its schema. They stay with the id.
    fn locator_length() -> usize {
        0
    }
}

/// A deserializer's settings.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub limits: Limits,
    pub framing: Framing,
    #[cfg(feature = "json-schema")]
    pub validates: bool,
}

pub trait Reads<T> {
    type Reader: Send + Sync + 'static;

    /// An error that is not retriable holds for every message of this writer's.
    fn plan(writer: &Writer, reading: Reading) -> Result<Self::Reader>;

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

pub(super) fn require_format(Writer { raw: writer, .. }: &Writer, format: Format) -> Result<()> {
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
