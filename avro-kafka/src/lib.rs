//! Typed Kafka messages in Confluent's wire format, for any Kafka client.
//!
//! ```
//! use std::sync::Arc;
//!
//! use avro_kafka::{Deserializer, Serializer, registry::Embedded};
//! use avro_wire::AvroSchema;
//!
//! #[derive(AvroSchema, Debug, PartialEq)]
//! struct Order {
//!     id: i64,
//! }
//!
//! let registry = Arc::new(Embedded::default()); // or a `BlockingClient`
//! let serializer = Serializer::<Order>::for_values(Arc::clone(&registry), "orders").auto_register();
//! let payload = serializer.serialize(&Order { id: 7 })?;
//! assert_eq!(Deserializer::<Order>::new(registry).deserialize(&payload)?, Order { id: 7 });
//! # Ok::<(), avro_kafka::Error>(())
//! ```

mod cache;
mod counters;
mod deserializer;
mod error;
mod formats;
mod framing;
mod labelling;
mod message;
#[cfg(feature = "json")]
pub mod plain_json;
#[cfg(feature = "rdkafka")]
mod record;
mod serializer;
mod stream;
mod unknown_ids;
mod writer;

pub use avro_registry as registry;
pub use avro_registry::{Answer, AsyncSchemaSource, Id, SchemaSource};
pub use avro_wire::confluent::SchemaId;
pub use counters::Counters;
pub use deserializer::Deserializer;
pub use error::{Action, Error, ErrorKind};
pub use formats::*;
pub use framing::{CustomFraming, Framing, IdPlace, Part};
pub use message::{Serialized, Strategy};
#[cfg(feature = "rdkafka")]
pub use record::Record;
pub use serializer::Serializer;
pub use writer::Writer;
