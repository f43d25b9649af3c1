//! What differs between the formats of a registry.

mod avro;
#[cfg(feature = "json-schema")]
mod json_schema;
#[cfg(feature = "protobuf")]
mod protobuf;
pub(crate) mod sealed;

pub use avro::Avro;
#[cfg(feature = "json-schema")]
pub use json_schema::JsonSchema;
#[cfg(feature = "protobuf")]
pub use protobuf::Protobuf;
