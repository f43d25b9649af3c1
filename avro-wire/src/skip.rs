//! Passing over values: the writer's fields that the reader lacks, and records that are wrong.

use avro_model::resolution::{Skip, SkippedField, Skips};

use crate::decoder::Decoder;
use crate::error::Result;
use crate::{Limits, Schema, varint};

/// Finds where a value ends without reading it, and so gets past one whose content is wrong.
#[derive(Debug)]
pub struct Extent {
    skips: Skips,
    root: Skip,
}

impl Extent {
    /// For the values that `writer` describes.
    pub fn new(writer: &Schema) -> Self {
        let skips = Skips::new(writer.graph());
        Self { root: skips.of(writer.root()), skips }
    }

    /// The bytes after the value that `bytes` start with.
    pub fn after<'b>(&self, bytes: &'b [u8], limits: &Limits) -> Result<&'b [u8]> {
        let mut decoder = Decoder::new(bytes, limits);
        decoder.skip_composite(&self.root, &self.skips).map(|()| decoder.rest)
    }

    /// Whether `bytes` are exactly `count` values.
    pub(crate) fn fills(&self, bytes: &[u8], count: usize, limits: &Limits) -> bool {
        (0..count).try_fold(bytes, |rest, _| self.after(rest, limits)).is_ok_and(<[u8]>::is_empty)
    }
}

impl Decoder<'_> {
    /// One dropped number is common, and passing over it takes less than setting up the loop.
    #[inline(never)]
    pub(crate) fn skip_fields(&mut self, fields: &[SkippedField], skips: &Skips) -> Result<()> {
        match fields {
            [SkippedField { skip: Skip::Int, .. }] if self.skip_varint(4) => Ok(()),
            [SkippedField { skip: Skip::Long, .. }] if self.skip_varint(8) => Ok(()),
            _ => self.skip_each(fields, skips),
        }
    }

    #[inline(never)]
    fn skip_each(&mut self, fields: &[SkippedField], skips: &Skips) -> Result<()> {
        for field in fields {
            self.skip(&field.skip, skips).map_err(|error| error.in_field(&field.name))?;
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn skip<'s>(&mut self, mut skip: &'s Skip, skips: &'s Skips) -> Result<()> {
        // Unions do not nest, so one look is enough.
        if let Skip::Union(branches) = skip {
            skip = &skips[branches[self.index(branches.len(), "branch")?]];
        }
        match skip {
            Skip::Bytes(length) => self.take(*length).map(drop),
            Skip::Int if self.skip_varint(4) => Ok(()),
            Skip::Int => self.int().map(drop),
            Skip::Long if self.skip_varint(8) => Ok(()),
            Skip::Long => self.long().map(drop),
            Skip::Prefixed => self.bytes().map(drop),
            _ => self.skip_composite(skip, skips),
        }
    }

    /// Passes over a varint that is too short to be invalid, without working out its value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn skip_varint(&mut self, longest: usize) -> bool {
        match self.rest.first_chunk().map(varint::length_in) {
            Some(length) if length <= longest => self.rest = &self.rest[length..],
            _ => return false,
        }
        true
    }

    #[inline(never)]
    fn skip_composite(&mut self, skip: &Skip, skips: &Skips) -> Result<()> {
        self.require_stack()?;
        match skip {
            Skip::Array(item) => self.blocks(|decoder, count| match &skips[*item] {
                Skip::Bytes(length) => decoder.take(length.saturating_mul(count)).map(drop),
                item => (0..count).try_for_each(|_| decoder.skip(item, skips)),
            }),
            Skip::Map(value) => self.blocks(|decoder, count| {
                (0..count).try_for_each(|_| {
                    decoder.bytes().and_then(|_| decoder.skip(&skips[*value], skips))
                })
            }),
            Skip::Record(fields) => self.nested(|decoder| {
                fields.iter().try_for_each(|field| decoder.skip(&skips[*field], skips))
            }),
            _ => self.skip(skip, skips),
        }
    }
}
