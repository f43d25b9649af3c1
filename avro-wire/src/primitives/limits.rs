//! Bounds on what one value may cost.

use super::error::{Error, Result};

/// Bounds on what one value may cost, so that bad bytes cannot exhaust a process.
///
/// ```
/// use avro_wire::Limits;
/// use avro_wire::prelude::*;
///
/// let limits = Limits::new().max_memory(2);
/// assert!(String::from_avro_with(b"\x06abc", &limits).is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub(crate) max_depth: usize,
    pub(crate) max_stack: usize,
    pub(crate) max_memory: usize,
    pub(crate) max_empty_items: usize,
}

impl Limits {
    pub(crate) const DEFAULT: Self = Self {
        max_depth: 256,
        max_stack: 1 << 20,
        max_memory: 256 << 20,
        max_empty_items: 1_000_000,
    };

    pub(crate) const NONE: Self = Self {
        max_depth: usize::MAX,
        max_stack: usize::MAX,
        max_memory: usize::MAX,
        max_empty_items: usize::MAX,
    };

    /// The defaults.
    pub const fn new() -> Self {
        Self::DEFAULT
    }

    /// How deep records may nest in one value, in encoding, decoding and skipping. Default: 256.
    #[must_use]
    pub const fn max_depth(self, records: usize) -> Self {
        Self { max_depth: records, ..self }
    }

    /// How much stack nested records may take. Keep it below the thread's. Default: 1 MiB.
    #[must_use]
    pub const fn max_stack(self, bytes: usize) -> Self {
        Self { max_stack: bytes, ..self }
    }

    /// How much heap one decoded value may hold. Default: 256 MiB.
    #[must_use]
    pub const fn max_memory(self, bytes: usize) -> Self {
        Self { max_memory: bytes, ..self }
    }

    /// How many array items that take no bytes, such as nulls, one value may hold. The length of
    /// the input does not bound those. Default: 1,000,000.
    #[must_use]
    pub const fn max_empty_items(self, items: usize) -> Self {
        Self { max_empty_items: items, ..self }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// How much deeper an encoder or a decoder may go.
#[derive(Clone)]
pub(crate) struct Nesting {
    records_left: usize,
    /// The lowest address that the stack may grow down to.
    stack_floor: usize,
}

impl Nesting {
    #[inline]
    pub fn new(limits: &Limits) -> Self {
        Self {
            records_left: limits.max_depth,
            stack_floor: stack_position().saturating_sub(limits.max_stack),
        }
    }

    #[inline]
    fn has_stack(&self) -> bool {
        stack_position() >= self.stack_floor
    }

    /// For recursion that the Rust types do not bound between one record and the next.
    #[inline]
    pub fn require_stack(&self, limits: &Limits) -> Result<()> {
        if self.has_stack() { Ok(()) } else { Err(out_of_stack(limits)) }
    }

    /// Enters a record, if the limits allow it.
    #[inline]
    pub fn enter(&mut self, limits: &Limits) -> Result<()> {
        if self.records_left == 0 || !self.has_stack() {
            return Err(too_deep(self.records_left, limits));
        }
        self.records_left -= 1;
        Ok(())
    }

    #[inline]
    pub fn leave(&mut self) {
        self.records_left += 1;
    }
}

#[inline]
fn stack_position() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr()
}

#[cold]
fn too_deep(records_left: usize, limits: &Limits) -> Error {
    match records_left {
        0 => Error::limit("records are nested too deep", limits.max_depth, "max_depth"),
        _ => out_of_stack(limits),
    }
}

#[cold]
fn out_of_stack(limits: &Limits) -> Error {
    Error::limit("nested values take too many bytes of stack", limits.max_stack, "max_stack")
}
