//! Binary Avro to JSON and back, driven by a schema alone.
//!
//! ```
//! use avro_wire::Schema;
//! use avro_wire::json::Transcoder;
//!
//! let schema = Schema::parse(r#"["null", {"type": "int", "logicalType": "date"}]"#)?;
//! let bytes = Transcoder::new(&schema).to_avro(r#"{"int": 19000}"#)?;
//! assert_eq!(Transcoder::plain(&schema).to_json(&bytes)?, r#""2022-01-08""#);
//! # Ok::<(), avro_wire::Error>(())
//! ```

mod digits;
mod logical;
mod names;
mod parse;
mod print;
mod scalar;
mod tokens;
mod transcoder;

pub use transcoder::Transcoder;
