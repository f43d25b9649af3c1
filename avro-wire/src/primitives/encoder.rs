//! Avro's primitives, written.

use std::cell::Cell;

use super::error::{Error, Result};
use super::limits::{Limits, Nesting};
use super::{raw, varint};

/// The state of encoding one value.
pub struct Encoder<'e> {
    pub(crate) out: &'e mut Vec<u8>,
    nesting: Nesting,
    limits: &'e Limits,
}

impl<'e> Encoder<'e> {
    #[inline]
    pub(crate) fn new(out: &'e mut Vec<u8>, limits: &'e Limits) -> Self {
        Self { out, nesting: Nesting::new(limits), limits }
    }

    /// Writes the fields of the record `name`.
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
        self.nesting.enter(self.limits)?;
        fields(self)?;
        self.nesting.leave();
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn int(&mut self, value: i32) {
        let (bytes, length) = varint::encode_int(varint::zigzag(value.into()) as u32);
        raw::append_prefix(self.out, bytes, length);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn long(&mut self, value: i64) {
        varint::write_long(self.out, varint::zigzag(value));
    }

    /// Writes an array or a map of `count` items as one block.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn block(
        &mut self,
        count: usize,
        items: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if count > 0 {
            self.length(count);
            items(self)?;
        }
        self.index(0);
        Ok(())
    }

    /// As `block`, where `items` returns how many it wrote.
    #[inline]
    pub(crate) fn block_of_unknown_count(
        &mut self,
        items: impl FnOnce(&mut Self) -> Result<usize>,
    ) -> Result<()> {
        self.nesting.require_stack(self.limits)?;
        let start = self.out.len();
        self.index(0);
        match items(self)? {
            0 => return Ok(()),
            count @ ..64 => self.out[start] = count as u8 * 2,
            count => {
                let (bytes, length) = varint::encode_long(count as u64 * 2);
                self.out.splice(start..=start, bytes[..length].iter().copied());
            }
        }
        self.index(0);
        Ok(())
    }

    /// Writes a branch's or a symbol's position, which nearly always takes one byte.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn index(&mut self, index: usize) {
        if index < 64 { self.fixed([index as u8 * 2]) } else { self.large_length(index) }
    }

    /// Writes a length or a count, which nearly always takes one or two bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn length(&mut self, length: usize) {
        if length >= 1 << 13 {
            return self.large_length(length);
        }
        let has_second = length >= 64;
        let bytes = [(length << 1) as u8 & 0x7f | u8::from(has_second) << 7, (length >> 6) as u8];
        raw::append_prefix(self.out, bytes, 1 + usize::from(has_second));
    }

    #[inline(never)]
    fn large_length(&mut self, length: usize) {
        varint::write_long(self.out, (length as u64) << 1);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn fixed<const N: usize>(&mut self, bytes: [u8; N]) {
        raw::append_prefix(self.out, bytes, N);
    }

    pub(crate) fn fixed_of_size(&mut self, size: usize, bytes: &[u8]) -> Result<()> {
        if bytes.len() != size {
            return Err(Error::out_of_range(format_args!(
                "this fixed has {size} bytes, not {}",
                bytes.len()
            )));
        }
        self.out.extend_from_slice(bytes);
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.length(bytes.len());
        raw::append(self.out, bytes);
    }
}

/// Returns what `write` appends to an empty buffer. Writing into a buffer that the thread keeps, and
/// copying once, is quicker than growing a new one.
#[inline]
pub fn with_scratch<E>(write: impl FnOnce(&mut Vec<u8>) -> Result<(), E>) -> Result<Vec<u8>, E> {
    const LARGEST_KEPT: usize = 64 << 10;
    thread_local!(static SCRATCH: Cell<Vec<u8>> = const { Cell::new(Vec::new()) });

    let mut scratch = SCRATCH.try_with(Cell::take).unwrap_or_default();
    write(&mut scratch)?;
    if scratch.capacity() > LARGEST_KEPT {
        return Ok(scratch);
    }
    let bytes = scratch.clone();
    scratch.clear();
    // This fails only while the thread ends, when there is nothing to keep the buffer for.
    let _ = SCRATCH.try_with(|kept| kept.set(scratch));
    Ok(bytes)
}
