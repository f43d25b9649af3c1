//! What differs between the formats of a registry.

mod avro;
#[cfg(feature = "json-schema")]
mod json_schema;
#[cfg(feature = "protobuf")]
mod protobuf;
pub(crate) mod sealed;
mod with_writer;

pub use avro::{Avro, Datum};
#[cfg(feature = "json-schema")]
pub use json_schema::JsonSchema;
#[cfg(feature = "protobuf")]
pub use protobuf::Protobuf;
pub use with_writer::WithWriter;
