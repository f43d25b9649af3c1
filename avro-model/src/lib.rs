//! What Apache Avro schemas mean, with Apache Avro's Java library as the reference.
//!
//! [`Schema`] is one schema, and [`SchemaSet`] is many files that refer to each other. Both are
//! views of a [`Graph`]. Mistakes come back as [`Diagnostic`]s that point into the source.
//!
//! ```
//! let schema = avro_model::Schema::parse(r#"{"type": "long", "logicalType": "timestamp-millis"}"#)?;
//! assert_eq!(schema.canonical_form(), r#""long""#);
//! # Ok::<(), avro_model::SchemaError>(())
//! ```

mod compatibility;
mod components;
mod defaults;
mod diagnostic;
#[cfg(feature = "files")]
mod files;
mod fingerprint;
pub mod fixpoint;
mod graph;
#[cfg(feature = "idl")]
mod idl;
mod json;
mod logical;
mod meaning;
mod name;
mod outline;
mod parse;
mod print;
pub mod resolution;
#[cfg(feature = "rust")]
#[doc(hidden)]
pub mod rust;
mod schema;
mod source;
mod suggest;

pub use compatibility::{Level, UnknownLevel};
pub use diagnostic::{Diagnostic, SchemaError, Severity, as_plain_text};
#[cfg(feature = "files")]
pub use files::{foreign_files, is_schema_file, read_schema_file, schema_files};
pub use fingerprint::crc64_avro;
pub use graph::{Field, FieldDefault, Graph, Kind, Named, Node, NodeId};
pub use json::{Json, is_invisible};
pub use logical::{Logical, TimeUnit};
pub use name::Name;
#[doc(hidden)]
pub use outline::{Outline, Outlines};
pub use parse::SchemaLimits;
pub use resolution::{Class, Direction, Finding, Rule};
pub use schema::{Schema, SchemaSet};
pub use source::{Location, Source};
pub use suggest::closest;
