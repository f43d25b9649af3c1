//! Bytes to JSON.

use std::fmt::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::shape::{Dialect, Shape};
use super::{Transcoder, logical};
use crate::codec::{Direct, Reading};
use crate::decoder::Decoder;
use crate::error::{Error, Result};
use crate::form::Plain;

pub(super) struct Printer<'p> {
    pub transcoder: &'p Transcoder,
    pub out: &'p mut String,
    /// Values can take no bytes, so the input does not bound the output.
    pub longest: usize,
}

impl Printer<'_> {
    pub fn value(&mut self, shape: usize, decoder: &mut Decoder<'_>) -> Result<()> {
        let Transcoder { shapes, dialect, limits } = self.transcoder;
        if self.out.len() > self.longest {
            return Err(Error::limit(
                "the value's JSON takes too many bytes",
                limits.max_memory,
                "max_memory",
            ));
        }
        match &shapes[shape] {
            Shape::Null => self.out.push_str("null"),
            Shape::Boolean => self.out.push_str(if Direct.read_new::<bool, Plain>(decoder)? {
                "true"
            } else {
                "false"
            }),
            Shape::Int => self.out.push_str(itoa::Buffer::new().format(decoder.int()?)),
            Shape::Long => self.out.push_str(itoa::Buffer::new().format(decoder.long()?)),
            Shape::Float => match f32::from_le_bytes(*decoder.fixed()?) {
                // Java prints a float as the double that it widens to.
                float if float.is_finite() && *dialect != Dialect::Avro => {
                    self.out.push_str(zmij::Buffer::new().format_finite(float))
                }
                float => self.double(float.into()),
            },
            Shape::Double => self.double(f64::from_le_bytes(*decoder.fixed()?)),
            Shape::String => self.string(decoder.string()?),
            Shape::Bytes(size) => self.bytes(decoder.bytes_or_fixed(*size)?),
            Shape::Logical(logical, size) => logical::print(*logical, *size, decoder, self.out)?,
            Shape::Enum(names) => {
                self.out.push_str(&names.quoted[decoder.index(names.quoted.len(), "symbol")?])
            }
            Shape::Array(item) => self.items(['[', ']'], decoder, |printer, decoder, index| {
                printer.value(*item, decoder).map_err(|error| error.at_index(index))
            })?,
            Shape::Map(value) => self.items(['{', '}'], decoder, |printer, decoder, _| {
                let key = decoder.string()?;
                printer.string(key);
                printer.out.push(':');
                printer.value(*value, decoder).map_err(|error| error.at_key(key))
            })?,
            Shape::Record { name, names, fields } => {
                self.out.push('{');
                let written = decoder.nested(|decoder| {
                    fields.iter().enumerate().try_for_each(|(position, field)| {
                        self.key(position > 0, &names.quoted[position]);
                        self.value(field.shape, decoder)
                            .map_err(|error| error.in_field(&names.plain[position]))
                    })
                });
                written.map_err(|error| error.in_named(name))?;
                self.out.push('}');
            }
            Shape::Union { names, branches, is_tagged } => {
                let index = decoder.index(branches.len(), "branch")?;
                if !is_tagged || matches!(shapes[branches[index]], Shape::Null) {
                    return self.value(branches[index], decoder);
                }
                self.out.push('{');
                self.key(false, &names.quoted[index]);
                self.value(branches[index], decoder)?;
                self.out.push('}');
            }
        }
        Ok(())
    }

    #[inline]
    fn key(&mut self, follows_another: bool, quoted: &str) {
        if follows_another {
            self.out.push(',');
        }
        self.out.push_str(quoted);
        self.out.push(':');
    }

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

    fn double(&mut self, value: f64) {
        self.out.push_str(match value {
            f64::INFINITY => "\"Infinity\"",
            f64::NEG_INFINITY => "\"-Infinity\"",
            _ if value.is_nan() => "\"NaN\"",
            _ => return self.out.push_str(zmij::Buffer::new().format_finite(value)),
        });
    }

    /// It also escapes the controls that JSON allows, on which a terminal would act.
    fn string(&mut self, text: &str) {
        self.out.push('"');
        // No early exit, so that it compiles to vector code.
        if text.bytes().fold(true, |is_plain, byte| {
            is_plain & (byte >= 0x20) & !matches!(byte, b'"' | b'\\' | 0x7f | 0xc2)
        }) {
            self.out.push_str(text);
        } else {
            text.chars().for_each(|character| self.character(character));
        }
        self.out.push('"');
    }

    fn character(&mut self, character: char) {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => self.out.extend(character.escape_default()),
            // Writing to a `String` cannot fail.
            _ if character.is_control() => _ = write!(self.out, "\\u{:04x}", u32::from(character)),
            _ => self.out.push(character),
        }
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.out.push('"');
        match self.transcoder.dialect {
            Dialect::Plain => STANDARD.encode_string(bytes, self.out),
            _ => bytes.iter().for_each(|byte| self.character(char::from(*byte))),
        }
        self.out.push('"');
    }
}
