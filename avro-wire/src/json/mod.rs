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
mod parse;
mod print;
mod scalar;
mod shape;
mod tokens;

use std::fmt;

use shape::{Dialect, Shape};

use crate::decoder::{Decoder, require_end};
use crate::error::Result;
use crate::{Limits, Schema};

/// Converts the values of one schema. Make it once, and share it between threads.
pub struct Transcoder {
    /// The top-level type's is first.
    shapes: Vec<Shape>,
    dialect: Dialect,
    limits: Limits,
}

impl Transcoder {
    /// For Avro's JSON encoding, as Java writes it.
    pub fn new(schema: &Schema) -> Self {
        Self::of(schema, Dialect::Avro)
    }

    /// For plain JSON: ISO times, decimals as strings, base64 bytes, and a union's value without a
    /// tag unless two of its branches look alike.
    pub fn plain(schema: &Schema) -> Self {
        Self::of(schema, Dialect::Plain)
    }

    /// For printing a field's default.
    pub(crate) fn for_default(schema: &Schema) -> Self {
        Self::of(schema, Dialect::Default).with_limits(Limits::NONE)
    }

    fn of(schema: &Schema, dialect: Dialect) -> Self {
        Self { shapes: shape::all(schema, dialect), dialect, limits: Limits::DEFAULT }
    }

    /// Converts under other limits. `max_memory` bounds the JSON of one value.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The JSON of one value, on one line. Bytes left over are an error.
    pub fn to_json(&self, bytes: &[u8]) -> Result<String> {
        let mut json = String::with_capacity(bytes.len().saturating_mul(3).min(1 << 20));
        let rest = self.write_json(bytes, &mut json)?;
        require_end(rest, bytes).map(|()| json)
    }

    /// Appends the JSON of the value that `bytes` start with, and returns the bytes after it. After an
    /// error, `out` is unchanged.
    pub fn write_json<'b>(&self, bytes: &'b [u8], out: &mut String) -> Result<&'b [u8]> {
        let mut decoder = Decoder::new(bytes, &self.limits);
        self.print(&mut decoder, out).map(|()| decoder.rest)
    }

    pub(crate) fn print(&self, decoder: &mut Decoder<'_>, out: &mut String) -> Result<()> {
        let start = out.len();
        print::Printer {
            transcoder: self,
            longest: start.saturating_add(self.limits.max_memory),
            out,
        }
        .value(0, decoder)
        .inspect_err(|_| out.truncate(start))
    }

    /// The bytes of one JSON value. Fields may come in any order, and one with a default may be
    /// missing. One that the schema lacks is an error.
    pub fn to_avro(&self, json: &str) -> Result<Vec<u8>> {
        crate::traits::with_scratch(|out| self.write_avro(json, out))
    }

    /// As [`Transcoder::to_avro`], appending to `out`, which is unchanged after an error.
    pub fn write_avro(&self, json: &str, out: &mut Vec<u8>) -> Result<()> {
        let start = out.len();
        parse::write(self, json, out).inspect_err(|_| out.truncate(start))
    }
}

impl fmt::Debug for Transcoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transcoder").field("dialect", &self.dialect).finish_non_exhaustive()
    }
}

/// How many bytes come before the first that `stops`. It compiles to vector code.
#[cfg_attr(not(debug_assertions), inline(always))]
fn span(bytes: &[u8], stops: impl Fn(u8) -> bool) -> usize {
    let (chunks, tail) = bytes.as_chunks::<16>();
    for (index, chunk) in chunks.iter().enumerate() {
        let flags =
            u128::from_le_bytes(std::array::from_fn(
                |lane| if stops(chunk[lane]) { 0xff } else { 0 },
            ));
        if flags != 0 {
            return index * 16 + flags.trailing_zeros() as usize / 8;
        }
    }
    bytes.len() - tail.len() + tail.iter().take_while(|byte| !stops(**byte)).count()
}
