//! Typed Rust from Apache Avro schemas, in `build.rs`.
//!
//! ```no_run
//! fn main() -> Result<(), avro_codegen::Error> {
//!     avro_codegen::compile(["schemas"])?;
//!     Ok(())
//! }
//! ```
//!
//! The crate that includes the result with `avro_wire::include_avro!()` needs only `avro-wire`.
//! [`Config`] has the options.
#![allow(clippy::needless_doctest_main, reason = "the example is a whole build.rs")]

mod cargo;
mod config;
mod contract;
mod declaration;
mod docs;
mod emit;
mod error;
mod formats;
mod generated;
mod lower;
mod options;
mod setters;
mod tokens;

use std::path::Path;

pub use avro_model::{Diagnostic, SchemaLimits};
pub use config::Config;
pub use error::Error;
pub use generated::{Generated, GeneratedType};
pub use options::{BytesType, MapType, StringType, TimeLibrary};
#[cfg(feature = "protobuf")]
pub use prost_build;

/// Generates Rust for schema files, and for the `.avsc`, `.avpr` and `.avdl` files below folders, with the default
/// options. The files may refer to each other in any order. See [`Config::compile`].
pub fn compile(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Generated, Error> {
    Config::new().compile(paths)
}
