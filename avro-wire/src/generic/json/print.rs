//! Bytes to JSON.

use std::io::Write;

use avro_model::NodeId;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::names::Names;
use super::tokens::span;
use super::{digits, logical};
use crate::primitives::sink::{Scalar, Sink, Text, Unread};
use crate::primitives::{Error, Result, raw};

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
    pub names: &'p [Names],
    pub is_plain: bool,
    pub out: &'p mut String,
    /// The length of `out` at which it overflows.
    pub longest: usize,
    pub overflow: Overflow<'s>,
    /// How much may overflow in all. Values can take no bytes, so the input does not bound the output.
    pub allowance: usize,
    pub max_memory: usize,
    pub has_overflowed: bool,
}

impl<'a> Sink<'a> for Printer<'_, '_> {
    /// Printing one number hides the time to read the next.
    const TAKES_RUNS: bool = false;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn atomically(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let start = self.out.len();
        read(self).inspect_err(|_| self.out.truncate(start))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scalar(&mut self, value: Scalar<'a>) -> Result<()> {
        match value {
            Scalar::Int(count, Some(time)) if self.is_plain => {
                logical::print_time(time, count.into(), self.out)
            }
            Scalar::Long(count, Some(time)) if self.is_plain => {
                logical::print_time(time, count, self.out)
            }
            Scalar::Bytes(bytes, Some(logical)) if self.is_plain => {
                logical::print(logical, &bytes, self.out)?
            }
            Scalar::Null => self.out.push_str("null"),
            Scalar::Boolean(truth) => self.push(if truth { "true" } else { "false" }),
            Scalar::Int(number, _) => digits::write(number.into(), self.out),
            Scalar::Long(number, _) => digits::write(number, self.out),
            Scalar::Float(float) if self.is_plain && float.is_finite() => {
                self.push(zmij::Buffer::new().format_finite(float))
            }
            // Java prints a float as the double that it widens to.
            Scalar::Float(float) => self.double(float.into()),
            Scalar::Double(double) => self.double(double),
            Scalar::String(text, _) => self.string(text)?,
            Scalar::Bytes(bytes, _) => self.bytes(&bytes)?,
            Scalar::Symbol(node, position) => self.push(&self.names[node.index()].leads[position]),
        }
        Ok(())
    }

    fn default<'d>(&mut self, value: impl Unread<'d>) -> Result<()> {
        value.read_into(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn marks_branch(&self, union: NodeId, branch: usize) -> bool {
        !self.names[union.index()].leads[branch].is_empty()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn branch(
        &mut self,
        union: NodeId,
        branch: usize,
        value: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let tag = &self.names[union.index()].leads[branch];
        if !tag.is_empty() {
            self.push(tag);
        }
        value(self)?;
        if !tag.is_empty() {
            self.out.push('}');
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn takes_decimal_records(&self) -> bool {
        self.is_plain
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn record(
        &mut self,
        record: NodeId,
        mut field: impl FnMut(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        self.out.push('{');
        for (position, lead) in self.names[record.index()].leads.iter().enumerate() {
            self.make_room()?;
            self.push(lead);
            field(self, position)?;
        }
        self.out.push('}');
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn collection(
        &mut self,
        is_map: bool,
        items: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.out.push(if is_map { '{' } else { '[' });
        items(self).map(|()| self.out.push(if is_map { '}' } else { ']' }))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn item(&mut self, index: usize, key: Option<Text<'a>>) -> Result<()> {
        self.make_room()?;
        if index > 0 {
            self.out.push(',');
        }
        key.map_or(Ok(()), |key| self.string(key).map(|()| self.out.push(':')))
    }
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
                    self.max_memory,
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
    fn push(&mut self, text: &str) {
        raw::append_string(self.out, text);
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn string(&mut self, Text { text, onward }: Text<'_>) -> Result<()> {
        // Looking on into the bytes that follow spares the scan its slow end.
        let scanned = &onward[..onward.len().min(text.len().next_multiple_of(16))];
        self.out.push('"');
        if text.len() <= PIECE && span(scanned, may_need_escape) >= text.len() {
            self.push(text);
        } else {
            self.escaped(text)?;
        }
        self.out.push('"');
        Ok(())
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
            match self.is_plain {
                _ if self.is_discarding() => break,
                true => STANDARD.encode_string(piece, self.out),
                false => piece.iter().for_each(|byte| self.character(char::from(*byte))),
            }
            self.make_room()?;
        }
        self.out.push('"');
        Ok(())
    }
}

/// The controls from U+0080 on start with the byte 0xc2.
#[cfg_attr(not(debug_assertions), inline(always))]
fn may_need_escape(byte: u8) -> bool {
    (byte < 0x20) | (byte == b'"') | (byte == b'\\') | (byte == 0x7f) | (byte == 0xc2)
}
