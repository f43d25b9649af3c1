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

use std::cell::Cell;
use std::fmt;
use std::io::Write;

use print::{Overflow, Printer};
use shape::{Dialect, Shape};

use crate::decoder::{Decoder, End};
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
        End::Nothing.require(rest, bytes).map(|()| json)
    }

    /// Appends the JSON of the value that `bytes` start with, and returns the bytes after it. After an
    /// error, `out` is unchanged.
    pub fn write_json<'b>(&self, bytes: &'b [u8], out: &mut String) -> Result<&'b [u8]> {
        let mut decoder = Decoder::new(bytes, &self.limits);
        self.print(&mut decoder, out).map(|()| decoder.rest)
    }

    /// Writes the JSON of the value that `bytes` start with to `stream`, as a line, and returns the
    /// bytes after it. Little of the text is in memory at once, and none of it is written if the
    /// value is wrong.
    pub fn write_line<'b>(&self, bytes: &'b [u8], stream: &mut impl Write) -> Result<&'b [u8]> {
        let mut decoder = Decoder::new(bytes, &self.limits);
        self.print_line(&mut decoder, stream).map(|()| decoder.rest)
    }

    pub(crate) fn print(&self, decoder: &mut Decoder<'_>, out: &mut String) -> Result<()> {
        let start = out.len();
        let longest = start.saturating_add(self.limits.max_memory);
        let overflow = Overflow::Refuse;
        Printer { transcoder: self, out, longest, overflow, allowance: 0, has_overflowed: false }
            .value(0, decoder)
            .inspect_err(|_| out.truncate(start))
    }

    /// A long value is read twice: once for its errors, and once for its text.
    pub(crate) fn print_line(
        &self,
        decoder: &mut Decoder<'_>,
        stream: &mut dyn Write,
    ) -> Result<()> {
        /// The longest text of one byte of input is its escape.
        const TEXT_PER_BYTE: usize = 6;
        thread_local!(static LINE: Cell<String> = const { Cell::new(String::new()) });

        let (bytes, mut line) = (decoder.rest, LINE.take());
        let allowance =
            self.limits.max_memory.saturating_add(bytes.len().saturating_mul(TEXT_PER_BYTE));
        let mut print = |overflow, decoder: &mut Decoder<'_>| {
            line.clear();
            let (out, longest) = (&mut line, print::PIECE);
            let mut printer = Printer {
                transcoder: self,
                out,
                longest,
                overflow,
                allowance,
                has_overflowed: false,
            };
            printer.value(0, decoder).map(|()| printer.has_overflowed)
        };
        if print(Overflow::Discard, decoder)? {
            print(Overflow::Stream(stream), &mut Decoder::new(bytes, &self.limits))?;
        }
        line.push('\n');
        stream.write_all(line.as_bytes())?;
        LINE.set(line);
        Ok(())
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
