//! What differs between the formats of a registry. The traits cannot be named outside this crate.

mod avro;
#[cfg(any(feature = "json-schema", feature = "protobuf"))]
mod foreign;
#[cfg(feature = "json-schema")]
mod json_schema;
#[cfg(feature = "protobuf")]
mod protobuf;

pub use avro::Avro;
#[cfg(feature = "json-schema")]
pub use json_schema::JsonSchema;
#[cfg(feature = "protobuf")]
pub use protobuf::Protobuf;

pub(crate) mod sealed {
    use avro_registry::{RawSchema, Registry};
    use avro_wire::Limits;

    use crate::error::Result;

    /// A schema that a serializer writes in.
    pub trait Written: Send + Sync {
        /// The full name that the record strategies use.
        fn name(&self) -> Option<&str>;

        fn is_avro(&self) -> bool {
            false
        }

        /// The schema to look up or to register. If it `may_register`, it registers what that refers to;
        /// otherwise there is none while some of that is missing.
        fn raw(&self, registry: &dyn Registry, may_register: bool) -> Result<Option<RawSchema>>;

        /// Whether a value has the same bytes and the same meaning under `other`.
        fn is(&self, other: &RawSchema, registry: &dyn Registry) -> Result<bool>;

        /// Refuses to join a subject in which it would do harm that the registry does not see.
        fn check(&self, subject: &str, registry: &dyn Registry) -> Result<()>;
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
        fn schemas(each_type: bool) -> (Vec<Box<dyn Written>>, Dropped);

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
        pub framing: crate::Framing,
        #[cfg(feature = "json-schema")]
        pub validates: bool,
    }

    pub trait Reads<T> {
        type Reader: Send + Sync + 'static;

        /// An error that is not retriable holds for every message of this writer's.
        fn plan(
            writer: &RawSchema,
            registry: &dyn Registry,
            reading: Reading,
        ) -> Result<Self::Reader>;

        fn read(reader: &Self::Reader, datum: &[u8]) -> Result<T>;

        /// As `read`, where a header has a `locator` after the id.
        fn read_located(_reader: &Self::Reader, _locator: &[u8], _datum: &[u8]) -> Result<T> {
            Err(crate::framing::bad_header())
        }

        /// The type's full name, as the record strategies use it.
        fn name() -> Option<&'static str>;

        /// Whether the writer's schema is for this type, where `plan` takes that of any.
        fn is_for_type(_reader: &Self::Reader) -> bool {
            true
        }
    }
}

use avro_registry::{Format, RawSchema};

use crate::error::Result;
use crate::{Error, ErrorKind};

fn require_format(writer: &RawSchema, format: Format) -> Result<()> {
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

/// A stored schema that does not parse never will, but a reference may be out of reach for a while.
fn unusable_writer(cause: avro_registry::Error) -> Error {
    match cause.kind() {
        avro_registry::ErrorKind::Invalid => Error::caused_by(
            ErrorKind::Unsupported,
            "the writer's schema cannot be parsed: ",
            cause,
        ),
        _ => cause.into(),
    }
}

/// A failure to register.
pub(crate) fn refused(cause: avro_registry::Error) -> Error {
    use avro_registry::ErrorKind::{Incompatible, Invalid, Refused};
    if matches!(cause.kind(), Incompatible | Refused | Invalid) {
        Error::caused_by(ErrorKind::Unregistered, "", cause)
    } else {
        cause.into()
    }
}

/// A stored schema that does not parse is not ours.
fn or_other(comparison: Result<bool, avro_registry::Error>) -> Result<bool> {
    match comparison {
        Err(cause) if cause.kind() == avro_registry::ErrorKind::Invalid => Ok(false),
        result => Ok(result?),
    }
}
