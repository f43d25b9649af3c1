//! Talking to a Schema Registry, or to a lock in its place.
//!
//! [`Registry`] is the interface. [`Embedded`] serves it from a [`Lock`], and with the feature
//! `http`, `BlockingClient` serves it from a server. `Client` is the same for async code.
//!
//! ```
//! use avro_registry::{Embedded, ErrorKind, RawSchema, Registry};
//!
//! let registry = Embedded::default();
//! registry.register("totals-value", &RawSchema::avro(r#""long""#))?;
//! let refusal = registry.register("totals-value", &RawSchema::avro(r#""string""#)).unwrap_err();
//! assert_eq!(refusal.kind(), ErrorKind::Incompatible);
//! # Ok::<(), avro_registry::Error>(())
//! ```

mod derived;
mod embedded;
#[cfg(feature = "http")]
mod http;
mod registry;
mod source;

pub use avro_contract::{
    Error, ErrorKind, Format, Group, History, Json, Level, Lock, Origin, RawSchema, Reference,
    RegistryName, SubjectSchema, Version,
};
#[cfg(feature = "http")]
pub use derived::assert_contract_with_registry;
pub use derived::{assert_contract, export_schema};
pub use embedded::Embedded;
#[cfg(feature = "http")]
pub use http::{BlockingClient, Client, ClientConfig};
pub use registry::{ApicurioId, Registry};
pub use source::{Answer, AsyncSchemaSource, Id, SchemaSource};
