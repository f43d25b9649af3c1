//! Bytes to JSON.

use std::fmt::Write as _;
use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::shape::{Dialect, Record, Shape, Union};
use super::{Transcoder, digits, logical, span};
use crate::codec::{Direct, Reading};
use crate::decoder::Decoder;
use crate::error::{Error, Result};
use crate::form::Plain;
use crate::raw;

/// The most text that is held before it goes to a stream, and the piece of a long value that is
/// printed at once. It is a multiple of three, so that pieces of base64 join up.
pub(super) const PIECE: usize = 3 << 16;

/// What becomes of the text once there is much of it.
pub(super) enum Overflow<'p> {
    /// It is an error.
    Refuse,
    /// It is dropped, because only errors are of interest.
    Discard,
    Stream(&'p mut dyn Write),
}

pub(super) struct Printer<'p, 's> {
    pub transcoder: &'p Transcoder,
    pub out: &'p mut String,
    /// The length of `out` at which it overflows.
    pub longest: usize,
    pub overflow: Overflow<'s>,
    /// How much may overflow in all. Values can take no bytes, so the input does not bound the output.
    pub allowance: usize,
    pub has_overflowed: bool,
}

impl Printer<'_, '_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn make_room(&mut self) -> Result<()> {
        if self.out.len() > self.longest { self.spill() } else { Ok(()) }
    }

    #[cold]
    fn spill(&mut self) -> Result<()> {
        let left = self.allowance.checked_sub(self.out.len());
        match (&mut self.overflow, left) {
            (Overflow::Refuse, _) | (_, None) => {
                return Err(Error::limit(
                    "the value's JSON takes too many bytes",
                    self.transcoder.limits.max_memory,
                    "max_memory",
                ));
            }
            (Overflow::Discard, _) => {}
            (Overflow::Stream(stream), _) => stream.write_all(self.out.as_bytes())?,
        }
        (self.allowance, self.has_overflowed) = (left.unwrap_or(0), true);
        self.out.clear();
        Ok(())
    }

    /// Whether text and bytes, which cannot be wrong once they are read, need no printing.
    fn is_discarding(&self) -> bool {
        self.has_overflowed && matches!(self.overflow, Overflow::Discard)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value(&mut self, shape: usize, decoder: &mut Decoder<'_>) -> Result<()> {
        let Transcoder { shapes, dialect, .. } = self.transcoder;
        self.make_room()?;
        match &shapes[shape] {
            Shape::Null => self.out.push_str("null"),
            Shape::Int => digits::write(decoder.int()?.into(), self.out),
            Shape::Long => digits::write(decoder.long()?, self.out),
            Shape::Double => self.double(f64::from_le_bytes(*decoder.fixed()?)),
            Shape::String | Shape::UuidText => drop(self.string(decoder)?),
            Shape::Boolean => {
                self.push(if Direct.read_new::<bool, Plain>(decoder)? { "true" } else { "false" })
            }
            Shape::Float => match f32::from_le_bytes(*decoder.fixed()?) {
                // Java prints a float as the double that it widens to.
                float if float.is_finite() && *dialect != Dialect::Avro => {
                    self.push(zmij::Buffer::new().format_finite(float))
                }
                float => self.double(float.into()),
            },
            Shape::Bytes(size) => self.bytes(decoder.bytes_or_fixed(*size)?)?,
            Shape::Logical(_, size) if *dialect == Dialect::Default => {
                self.decimal_default(decoder.bytes_or_fixed(*size)?)
            }
            Shape::Logical(logical, size) => logical::print(*logical, *size, decoder, self.out)?,
            Shape::Enum(names) => {
                self.push(&names.quoted[decoder.index(names.quoted.len(), "symbol")?])
            }
            Shape::Array(item) => self.array(*item, decoder)?,
            Shape::Map(value) => self.map(*value, decoder)?,
            Shape::Record(record) => {
                self.record(record, decoder).map_err(|error| error.in_named(&record.name))?
            }
            Shape::Union(union) => self.union(union, decoder)?,
        }
        Ok(())
    }

    fn array(&mut self, item: usize, decoder: &mut Decoder<'_>) -> Result<()> {
        self.items(['[', ']'], decoder, |printer, decoder, index| {
            printer.value(item, decoder).map_err(|error| error.at_index(index))
        })
    }

    fn map(&mut self, value: usize, decoder: &mut Decoder<'_>) -> Result<()> {
        self.items(['{', '}'], decoder, |printer, decoder, _| {
            let key = printer.string(decoder)?;
            printer.out.push(':');
            printer.value(value, decoder).map_err(|error| error.at_key(key))
        })
    }

    fn record(&mut self, record: &Record, decoder: &mut Decoder<'_>) -> Result<()> {
        decoder.nested(|decoder| {
            self.out.push('{');
            for (field, name) in record.fields.iter().zip(&record.names.plain) {
                self.push(&field.lead);
                self.value(field.shape, decoder).map_err(|error| error.in_field(name))?;
            }
            self.out.push('}');
            Ok(())
        })
    }

    fn union(&mut self, union: &Union, decoder: &mut Decoder<'_>) -> Result<()> {
        let Union { names, branches, is_tagged } = union;
        let index = decoder.index(branches.len(), "branch")?;
        let has_tag = *is_tagged && !matches!(self.transcoder.shapes[branches[index]], Shape::Null);
        if has_tag {
            self.out.push('{');
            self.push(&names.quoted[index]);
            self.out.push(':');
        }
        self.value(branches[index], decoder)?;
        if has_tag {
            self.out.push('}');
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(&mut self, text: &str) {
        raw::append_string(self.out, text);
    }

    #[inline]
    fn items<'a>(
        &mut self,
        brackets: [char; 2],
        decoder: &mut Decoder<'a>,
        item: impl Fn(&mut Self, &mut Decoder<'a>, usize) -> Result<()>,
    ) -> Result<()> {
        decoder.require_stack()?;
        self.out.push(brackets[0]);
        let mut index = 0;
        decoder.blocks(|decoder, count| {
            for _ in 0..count {
                if index > 0 {
                    self.out.push(',');
                }
                item(self, decoder, index)?;
                index += 1;
            }
            Ok(())
        })?;
        self.out.push(brackets[1]);
        Ok(())
    }

    #[inline]
    fn double(&mut self, value: f64) {
        if value.is_finite() {
            return self.out.push_str(zmij::Buffer::new().format_finite(value));
        }
        self.out.push_str(match value {
            f64::INFINITY => "\"Infinity\"",
            f64::NEG_INFINITY => "\"-Infinity\"",
            _ => "\"NaN\"",
        });
    }

    fn string<'a>(&mut self, decoder: &mut Decoder<'a>) -> Result<&'a str> {
        let input = decoder.rest;
        let text = decoder.string()?;
        // Looking on into the bytes that follow spares the scan its slow end.
        let onward = &input[input.len() - decoder.rest.len() - text.len()..];
        let scanned = &onward[..onward.len().min(text.len().next_multiple_of(16))];
        self.out.push('"');
        if text.len() <= PIECE && span(scanned, may_need_escape) >= text.len() {
            self.push(text);
        } else {
            self.escaped(text)?;
        }
        self.out.push('"');
        Ok(text)
    }

    #[inline(never)]
    fn escaped(&mut self, mut text: &str) -> Result<()> {
        while !text.is_empty() && !self.is_discarding() {
            let mut length = span(&text.as_bytes()[..text.len().min(PIECE)], may_need_escape);
            while !text.is_char_boundary(length) {
                length -= 1;
            }
            let (plain, rest) = text.split_at(length);
            self.push(plain);
            let mut characters = rest.chars();
            characters.next().into_iter().for_each(|character| self.character(character));
            text = characters.as_str();
            self.make_room()?;
        }
        Ok(())
    }

    /// It also escapes the controls that JSON allows, on which a terminal would act.
    fn character(&mut self, character: char) {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => self.out.extend(character.escape_default()),
            _ if character.is_control() => {
                const HEX: &[u8; 16] = b"0123456789abcdef";
                let code = character as usize;
                let escape = [b'\\', b'u', b'0', b'0', HEX[code / 16], HEX[code % 16], 0, 0];
                raw::append_ascii(self.out, u64::from_le_bytes(escape), 6);
            }
            _ => self.out.push(character),
        }
    }

    #[inline(never)]
    fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.out.push('"');
        for piece in bytes.chunks(PIECE) {
            match self.transcoder.dialect {
                _ if self.is_discarding() => break,
                Dialect::Plain => STANDARD.encode_string(piece, self.out),
                _ => piece.iter().for_each(|byte| self.character(char::from(*byte))),
            }
            self.make_room()?;
        }
        self.out.push('"');
        Ok(())
    }

    /// Bytes that could pass for digits or for base64 count as a default only in escapes.
    #[cold]
    fn decimal_default(&mut self, bytes: &[u8]) {
        self.out.push('"');
        // Writing to a `String` cannot fail.
        bytes.iter().for_each(|byte| _ = write!(self.out, "\\u{byte:04x}"));
        self.out.push('"');
    }
}

/// The controls from U+0080 on start with the byte 0xc2.
#[cfg_attr(not(debug_assertions), inline(always))]
fn may_need_escape(byte: u8) -> bool {
    (byte < 0x20) | (byte == b'"') | (byte == b'\\') | (byte == 0x7f) | (byte == 0xc2)
}
