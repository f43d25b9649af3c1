//! The transcoder, which sets a walk going between bytes and JSON.

use std::cell::Cell;
use std::fmt;
use std::io::Write;
use std::sync::OnceLock;

use avro_model::__private::Plan;
use avro_model::Schema;

use super::names::Names;
use super::parse::Parser;
use super::print::{Overflow, PIECE, Printer};
use super::tokens::Tokens;
use crate::generic::reader::DatumReader;
use crate::generic::source;
use crate::generic::value::Value;
use crate::generic::writer::DatumWriter;
use crate::primitives::{End, Error, Limits, ResolveError, Result, walk, with_scratch};

/// Converts the values of one schema. Make it once, and share it between threads.
pub struct Transcoder {
    own: Plan,
    /// For bytes that another schema wrote.
    resolving: Option<Plan>,
    names: Vec<Names>,
    is_plain: bool,
    limits: Limits,
    /// Made for the first [`Value`].
    values: OnceLock<(DatumReader, DatumWriter)>,
}

impl Transcoder {
    /// For Avro's JSON encoding, as Java writes it.
    pub fn new(schema: &Schema) -> Self {
        Self::of(schema, false)
    }

    /// For plain JSON: ISO times, decimals as strings, base64 bytes, and a union's value without a
    /// tag unless two of its branches look alike.
    pub fn plain(schema: &Schema) -> Self {
        Self::of(schema, true)
    }

    fn of(schema: &Schema, is_plain: bool) -> Self {
        let (own, names) = (Plan::of(schema), Names::of_all(schema, is_plain));
        Self {
            own,
            resolving: None,
            names,
            is_plain,
            limits: Limits::DEFAULT,
            values: OnceLock::new(),
        }
    }

    /// Reads bytes that `writer` wrote, and prints them as values of the transcoder's own schema.
    /// The rules and the errors are those of a [`Resolver`](crate::Resolver). JSON is still
    /// encoded in the transcoder's own schema.
    ///
    /// ```
    /// use avro_wire::{Schema, json::Transcoder};
    ///
    /// let (writer, reader) = (Schema::parse(r#""int""#)?, Schema::parse(r#"["null", "long"]"#)?);
    /// assert_eq!(Transcoder::new(&reader).resolving(&writer)?.to_json(&[14])?, r#"{"long":7}"#);
    /// # Ok::<(), avro_wire::Error>(())
    /// ```
    pub fn resolving(self, writer: &Schema) -> Result<Self, ResolveError> {
        let plan = ResolveError::check(Plan::new(writer, self.own.reader()))?;
        Ok(Self { resolving: Some(plan), ..self })
    }

    /// Converts under other limits. `max_memory` bounds the JSON of one value.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, values: OnceLock::new(), ..self }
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
        self.print(bytes, &self.limits, out)
    }

    /// Writes the JSON of the value that `bytes` start with to `stream`, as a line, and returns the
    /// bytes after it. Little of the text is in memory at once, and none of it is written if the
    /// value is wrong.
    pub fn write_line<'b>(&self, bytes: &'b [u8], stream: &mut impl Write) -> Result<&'b [u8]> {
        self.print_line(bytes, &self.limits, stream)
    }

    /// `limits` are those of the bytes, which a container file's reader has its own of.
    pub(crate) fn print<'b>(
        &self,
        bytes: &'b [u8],
        limits: &Limits,
        out: &mut String,
    ) -> Result<&'b [u8]> {
        let longest = out.len().saturating_add(self.limits.max_memory);
        self.walk(self.plan(), bytes, limits, out, longest, Overflow::Refuse).map(|(rest, _)| rest)
    }

    /// A long value is read twice: once for its errors, and once for its text.
    pub(crate) fn print_line<'b>(
        &self,
        bytes: &'b [u8],
        limits: &Limits,
        stream: &mut dyn Write,
    ) -> Result<&'b [u8]> {
        thread_local!(static LINE: Cell<String> = const { Cell::new(String::new()) });
        let mut line = LINE.take();
        let (rest, has_overflowed) =
            self.walk(self.plan(), bytes, limits, &mut line, PIECE, Overflow::Discard)?;
        if has_overflowed {
            line.clear();
            self.walk(self.plan(), bytes, limits, &mut line, PIECE, Overflow::Stream(stream))?;
        }
        line.push('\n');
        stream.write_all(line.as_bytes())?;
        line.clear();
        LINE.set(line);
        Ok(rest)
    }

    fn plan(&self) -> &Plan {
        self.resolving.as_ref().unwrap_or(&self.own)
    }

    fn values(&self) -> &(DatumReader, DatumWriter) {
        let (schema, limits) = (self.own.reader(), self.limits);
        self.values.get_or_init(|| {
            (
                DatumReader::new(schema).with_limits(limits),
                DatumWriter::new(schema).with_limits(limits),
            )
        })
    }

    /// Returns the bytes after the value, and whether its text has overflowed.
    fn walk<'b>(
        &self,
        plan: &Plan,
        bytes: &'b [u8],
        limits: &Limits,
        out: &mut String,
        longest: usize,
        overflow: Overflow<'_>,
    ) -> Result<(&'b [u8], bool)> {
        /// The longest text of one byte of input is its escape.
        const TEXT_PER_BYTE: usize = 6;
        let Self { ref names, is_plain, limits: Limits { max_memory, .. }, .. } = *self;
        let allowance = max_memory.saturating_add(bytes.len().saturating_mul(TEXT_PER_BYTE));
        let mut printer = Printer {
            names,
            is_plain,
            out,
            longest,
            overflow,
            allowance,
            max_memory,
            has_overflowed: false,
        };
        Ok((walk::read(plan, bytes, limits, &mut printer)?, printer.has_overflowed))
    }

    /// The bytes of one JSON value. Fields may come in any order, and one with a default may be
    /// missing. One that the schema lacks is an error.
    pub fn to_avro(&self, json: &str) -> Result<Vec<u8>> {
        with_scratch(|out| self.write_avro(json, out))
    }

    /// As [`Transcoder::to_avro`], appending to `out`, which is unchanged after an error.
    pub fn write_avro(&self, json: &str, out: &mut Vec<u8>) -> Result<()> {
        let (start, max_memory) = (out.len(), self.limits.max_memory);
        if json.len() > max_memory {
            return Err(Error::limit("the JSON has too many bytes", max_memory, "max_memory"));
        }
        let tokens = Tokens::new(json.strip_prefix('\u{feff}').unwrap_or(json));
        let mut parser = Parser { names: &self.names, is_plain: self.is_plain, tokens };
        let written = source::write(&self.own, &mut parser, &self.limits, out);
        written
            .and_then(|()| parser.tokens.require_end().inspect_err(|_| out.truncate(start)))
            .map_err(|error| error.on_line(parser.tokens.line()))
    }
}

impl Value<'_> {
    /// The value that `json` stands for, in the schema and the kind of JSON that `transcoder` has.
    pub fn from_json(json: &str, transcoder: &Transcoder) -> Result<Value<'static>> {
        transcoder.values().0.read_owned(&transcoder.to_avro(json)?)
    }

    /// The reverse of [`Value::from_json`].
    pub fn to_json(&self, transcoder: &Transcoder) -> Result<String> {
        let (bytes, mut json) = (transcoder.values().1.to_avro(self)?, String::new());
        let Transcoder { own, limits, .. } = transcoder;
        transcoder.walk(own, &bytes, limits, &mut json, limits.max_memory, Overflow::Refuse)?;
        Ok(json)
    }
}

impl fmt::Debug for Transcoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transcoder").field("is_plain", &self.is_plain).finish_non_exhaustive()
    }
}
