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

mod annotation;
mod compatibility;
mod components;
mod connect;
mod defaults;
mod diagnostic;
#[cfg(feature = "files")]
mod files;
mod fingerprint;
mod fixpoint;
mod graph;
#[cfg(feature = "idl")]
mod idl;
mod json;
mod logical;
mod marks;
mod meaning;
mod moving;
mod name;
mod outline;
mod parse;
mod print;
mod resolution;
#[cfg(feature = "rust")]
#[allow(missing_docs)]
mod rust;
mod schema;
mod source;
mod suggest;

pub use compatibility::{Level, UnknownLevel};
pub use diagnostic::{Diagnostic, SchemaError, Severity};
pub use graph::{Field, FieldDefault, Graph, Kind, Named, Node, NodeId};
pub use json::Json;
pub use logical::{Logical, TimeUnit};
pub use name::Name;
pub use parse::SchemaLimits;
pub use resolution::{Class, Direction, Finding, Rule};
pub use schema::{Schema, SchemaSet};
pub use source::{Location, Source};
use suggest::closest;

/// What this project's other crates call. It changes in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::connect::VARIABLE_SCALE_DECIMAL;
    pub use crate::diagnostic::{as_plain_text, is_invisible};
    #[cfg(feature = "files")]
    pub use crate::files::{
        is_schema_file, protobuf_and_json_files, read_schema_file, schema_files,
    };
    pub use crate::fingerprint::crc64_avro;
    pub use crate::fixpoint::{Holds, Solution, finite_values, solve};
    pub use crate::marks::{Mark, holds};
    pub use crate::outline::{Outline, Outlines};
    pub use crate::resolution::*;
    #[cfg(feature = "rust")]
    pub use crate::rust::*;
    pub use crate::suggest::{closest, guess};
}
