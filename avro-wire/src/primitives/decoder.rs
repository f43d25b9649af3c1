//! Avro's primitives, read within limits.

use avro_model::__private::Number;

use super::error::{Error, ErrorKind, Result};
use super::limits::{Limits, Nesting};
use super::{raw, varint};

/// The state of decoding one value from bytes that live for `'a`.
#[derive(Clone)]
pub struct Decoder<'a> {
    pub(crate) rest: &'a [u8],
    memory_left: usize,
    empty_items_left: usize,
    nesting: Nesting,
    limits: Limits,
}

/// What may follow a value.
#[derive(Clone, Copy)]
pub(crate) enum End {
    Nothing,
    /// The zeros of a producer that sends its whole buffer.
    Padding,
}

impl End {
    #[inline]
    pub fn require(self, rest: &[u8], all: &[u8]) -> Result<()> {
        if rest.is_empty() { Ok(()) } else { self.check_leftover(rest, all.len()) }
    }

    #[cold]
    #[inline(never)]
    fn check_leftover(self, rest: &[u8], total: usize) -> Result<()> {
        if matches!(self, Self::Padding) && rest.iter().all(|byte| *byte == 0) {
            return Ok(());
        }
        let message = format_args!(
            "{} of {total} bytes are left over after the value: was it written with another \
             schema?",
            rest.len()
        );
        Err(Error::new(ErrorKind::TrailingBytes, message))
    }
}

impl<'a> Decoder<'a> {
    #[inline]
    pub(crate) fn new(bytes: &'a [u8], limits: &Limits) -> Self {
        Self {
            rest: bytes,
            memory_left: limits.max_memory,
            empty_items_left: limits.max_empty_items,
            nesting: Nesting::new(limits),
            limits: *limits,
        }
    }

    /// Reads the fields of the record `name`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn record(
        &mut self,
        name: &'static str,
        fields: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.nested(fields).map_err(|error| error.in_record(name))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn nested(&mut self, fields: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.nesting.enter(&self.limits)?;
        fields(self)?;
        self.nesting.leave();
        Ok(())
    }

    #[inline]
    pub(crate) fn require_stack(&self) -> Result<()> {
        self.nesting.require_stack(&self.limits)
    }

    /// Counts `bytes` of heap against the value's limit.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn charge(&mut self, bytes: usize) -> Result<()> {
        self.memory_left =
            self.memory_left.checked_sub(bytes).ok_or_else(|| out_of_memory(&self.limits))?;
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let (taken, rest) = self
            .rest
            .split_at_checked(length)
            .ok_or_else(|| Error::truncated(length, self.rest.len()))?;
        self.rest = rest;
        Ok(taken)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn fixed<const N: usize>(&mut self) -> Result<&'a [u8; N]> {
        let (taken, rest) =
            self.rest.split_first_chunk().ok_or_else(|| Error::truncated(N, self.rest.len()))?;
        self.rest = rest;
        Ok(taken)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn long(&mut self) -> Result<i64> {
        let (value, length) = varint::read(self.rest)?;
        self.rest = &self.rest[length..];
        Ok(varint::unzigzag(value))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn int(&mut self) -> Result<i32> {
        let value = self.long()?;
        i32::try_from(value).map_err(|_| too_wide(value))
    }

    /// Passes over a varint that is too short to be invalid, without working out its value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn skip_varint(&mut self, longest: usize) -> bool {
        match self.rest.first_chunk().map(varint::length_in) {
            Some(length) if length <= longest => self.rest = &self.rest[length..],
            _ => return false,
        }
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn boolean(&mut self) -> Result<bool> {
        match *self.fixed()? {
            [byte @ 0..2] => Ok(byte == 1),
            [byte] => Err(not_boolean(byte)),
        }
    }

    /// Reads the `writer`'s integer as a long, in a unit that is `factor` times finer.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn long_from(&mut self, writer: Number, factor: i64) -> Result<i64> {
        let value = if writer == Number::Int { self.int()?.into() } else { self.long()? };
        value.checked_mul(factor).map_or_else(|| beyond_unit(value, factor), Ok)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn float_from(&mut self, writer: Number) -> Result<f32> {
        Ok(match writer {
            Number::Float => f32::from_le_bytes(*self.fixed()?),
            integer => self.long_from(integer, 1)? as f32,
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn double_from(&mut self, writer: Number) -> Result<f64> {
        Ok(match writer {
            Number::Float => self.float_from(writer)?.into(),
            integer => self.long_from(integer, 1)? as f64,
        })
    }

    /// Reads a default like any value, with its bytes standing in for the input.
    #[inline]
    pub(crate) fn instead(
        &mut self,
        default: &'a [u8],
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let input = std::mem::replace(&mut self.rest, default);
        read(self).map(|()| self.rest = input)
    }

    /// Reads a position among `count` branches or symbols.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn index(&mut self, count: usize, what: &'static str) -> Result<usize> {
        // Rotating moves the sign bit above every valid one-byte index.
        if let [first, rest @ ..] = self.rest
            && usize::from(first.rotate_right(1)) < count.min(64)
        {
            self.rest = rest;
            return Ok(usize::from(first >> 1));
        }
        self.large_index(count, what)
    }

    #[inline(never)]
    fn large_index(&mut self, count: usize, what: &'static str) -> Result<usize> {
        let index = self.long()?;
        let valid = usize::try_from(index).ok().filter(|index| *index < count);
        valid.ok_or_else(|| {
            Error::malformed(format_args!("there is no such {what}: the schema has {count}"))
                .found(index)
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = match *self.rest {
            // One byte or two, without a branch on which: lengths around 64 are common.
            [first, second, ..] if first & 1 | first & second & 0x80 == 0 => {
                let has_second = usize::from(first >> 7);
                self.rest = &self.rest[1 + has_second..];
                usize::from(first >> 1 & 0x3f) + usize::from(second) * 64 * has_second
            }
            _ => self.large_length()?,
        };
        self.take(length)
    }

    #[inline]
    pub(crate) fn bytes_or_fixed(&mut self, size: Option<usize>) -> Result<&'a [u8]> {
        match size {
            Some(size) => self.take(size),
            None => self.bytes(),
        }
    }

    #[inline(never)]
    fn large_length(&mut self) -> Result<usize> {
        match self.long()? {
            length @ 0.. => Ok(usize::try_from(length).unwrap_or(usize::MAX)),
            length => Err(Error::malformed(format_args!("a length is negative: {length}"))),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn string(&mut self) -> Result<&'a str> {
        let bytes = self.bytes()?;
        raw::utf8(bytes).ok_or_else(|| not_utf8(bytes))
    }

    /// Reads a string if it is of the commonest kind, whose code is small enough to inline.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn short_string(&mut self) -> Option<&'a str> {
        let (first, rest) = self.rest.split_first()?;
        let (bytes, rest) = rest.split_at_checked(first.rotate_right(1).into())?;
        let text = raw::short_ascii(bytes)?;
        self.rest = rest;
        Some(text)
    }

    /// Calls `read_block` with the number of items in each block of an array or a map.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn blocks(
        &mut self,
        mut read_block: impl FnMut(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        loop {
            let count = match self.rest {
                [first, rest @ ..] if first & 0x81 == 0 => {
                    self.rest = rest;
                    usize::from(first >> 1)
                }
                _ => self.large_count()?,
            };
            if count == 0 {
                return Ok(());
            }
            let before = self.rest.len();
            read_block(self, count)?;
            // Items can take no bytes, so the input does not bound their number.
            if self.rest.len() == before {
                let left = self.empty_items_left.checked_sub(count);
                self.empty_items_left = left.ok_or_else(|| self.too_many_items(count))?;
            }
        }
    }

    #[inline(never)]
    fn large_count(&mut self) -> Result<usize> {
        let count = self.long()?;
        if count < 0 {
            // The block's size in bytes follows, which only a reader that skips blindly needs.
            self.large_length()?;
        }
        let count = usize::try_from(count.unsigned_abs()).unwrap_or(usize::MAX);
        if count > self.rest.len().max(self.empty_items_left) {
            Err(self.too_many_items(count))
        } else {
            Ok(count)
        }
    }

    #[cold]
    fn too_many_items(&self, count: usize) -> Error {
        let left = self.rest.len();
        let excess = format!(
            "{count} items are declared with {left} bytes left, too many even of items that take \
             no bytes"
        );
        Error::limit(&excess, self.limits.max_empty_items, "max_empty_items")
    }
}

#[cold]
#[inline(never)]
pub(crate) fn out_of_memory(limits: &Limits) -> Error {
    Error::limit("the value takes too many bytes of memory", limits.max_memory, "max_memory")
}

#[cold]
#[inline(never)]
fn too_wide(value: i64) -> Error {
    Error::malformed(format_args!("the number has more than an int's 32 bits")).found(value)
}

#[cold]
#[inline(never)]
fn not_utf8(bytes: &[u8]) -> Error {
    let valid = bytes.utf8_chunks().next().map_or(0, |chunk| chunk.valid().len());
    Error::malformed(format_args!("the string is not UTF-8 from its byte {valid} on"))
}

#[cold]
#[inline(never)]
fn not_boolean(byte: u8) -> Error {
    Error::malformed(format_args!("a boolean is 0 or 1")).found(byte)
}

#[cold]
#[inline(never)]
fn beyond_unit(value: i64, factor: i64) -> Result<i64> {
    match value {
        // Debezium writes PostgreSQL's infinities so in milliseconds, and as a long's ends in a finer unit.
        9_223_372_036_825_200_000 => Ok(i64::MAX),
        -9_223_372_036_832_400_000 => Ok(i64::MIN),
        _ => Err(Error::out_of_range(format_args!(
            "the time overflows a long in the reader's unit, which is {factor} times finer"
        ))
        .found(value)),
    }
}
