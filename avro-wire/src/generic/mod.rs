//! Values of a schema that is known only at run time, like Java's `GenericRecord`.
//!
//! ```
//! use avro_wire::Schema;
//! use avro_wire::generic::{DatumReader, DatumWriter, Value};
//!
//! let schema = Schema::parse(
//!     r#"{"type": "record", "name": "Visit", "fields": [
//!         {"name": "city", "type": ["null", "string"]},
//!         {"name": "nights", "type": "int", "default": 1}]}"#,
//! )?;
//! let bytes = DatumWriter::new(&schema).to_avro(&Value::record([("city", "Oslo".into())]))?;
//!
//! let visit = DatumReader::new(&schema).read(&bytes)?;
//! assert_eq!(visit.get("city").and_then(Value::as_str), Some("Oslo"));
//! assert_eq!(visit.get("nights"), Some(&Value::Int(1)));
//! # Ok::<(), avro_wire::Error>(())
//! ```

mod branches;
mod build;
mod from_serde;
pub(crate) mod json;
mod logical_text;
mod members;
mod reader;
mod sample;
mod scalars;
mod source;
mod to_serde;
mod value;
mod writer;

pub use reader::DatumReader;
pub use sample::Sampler;
pub use value::{Record, Value};
pub use writer::DatumWriter;
