//! Subjects and their versions, from a Schema Registry or from `avro.lock`, and the check of a
//! crate's schemas against them.
//!
//! - [`Registry`] is the interface. [`Embedded`] serves it from a [`Lock`], and with the feature
//!   `http`, `BlockingClient` serves it from a server. `Client` is the same for async code.
//! - [`Contract`] is `avro.toml`, and [`Check`] judges it. Registries disagree about their
//!   compatibility endpoints, so the verdict is always reached here, on a copy of the history.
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

mod check;
mod contract;
mod derived;
mod embedded;
mod error;
mod foreign;
#[cfg(feature = "http")]
mod http;
mod lock;
mod registry;
mod rules;
mod table;

pub use avro_model::{Json, Level};
pub use check::{Check, Committed, Outcome, Problem, Report, Status, Verdict, diff};
pub use contract::{Contract, Role, Subject, SubjectSchema, Waiver};
#[cfg(feature = "http")]
pub use derived::assert_contract_with_registry;
pub use derived::{assert_contract, export_schema};
pub use embedded::Embedded;
pub use error::{Error, ErrorKind};
#[cfg(feature = "protobuf")]
#[doc(hidden)]
pub use foreign::protobuf;
pub use foreign::{ForeignFile, ForeignSchema, Referent};
#[cfg(feature = "http")]
pub use http::{BlockingClient, Client, ClientConfig};
pub use lock::{Group, History, Lock, Origin, RegistryName, write_atomically};
pub use registry::{ApicurioId, Format, RawSchema, Reference, Registry, Version};
pub use rules::Access;
