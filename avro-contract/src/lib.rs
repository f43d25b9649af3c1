//! Subjects and their versions, `avro.toml`, `avro.lock`, and the check of a crate's schemas against
//! their history. Nothing here uses the network.
//!
//! Programs use it through `avro-codegen`, `avro-registry` and `cargo avro`.
//!
//! ```
//! use avro_contract::{Level, Lock, RawSchema};
//!
//! let mut lock = Lock::default();
//! lock.append("totals-value", &RawSchema::avro(r#""long""#), Level::Backward);
//! assert_eq!(lock.versions("totals-value")[0].number, 1);
//! ```

mod check;
mod codes;
mod contract;
mod error;
mod formats;
mod lock;
mod rules;
mod table;
mod version;

pub use avro_model::{Json, Level};
pub use error::{Error, ErrorKind, Result};
pub use formats::SubjectSchema;
pub use lock::{Group, History, Lock, Origin, RegistryName};
pub use version::{Format, RawSchema, Reference, Version};

/// What this project's other crates call. It changes in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::check::{
        Check, Committed, Outcome, Problem, Report, Server, Status, Verdict, diff,
    };
    pub use crate::codes::*;
    pub use crate::contract::{Contract, Role, Subject};
    #[cfg(feature = "protobuf")]
    pub use crate::formats::protobuf;
    pub use crate::formats::{SchemaFile, SchemaFormat};
    pub use crate::lock::write_atomically;
    pub use crate::rules::Access;
}
