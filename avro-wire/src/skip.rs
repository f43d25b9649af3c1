//! Passing over the writer's fields that the reader lacks.

use avro_model::resolution::{Skip, SkippedField, Skips};

use crate::decoder::Decoder;
use crate::error::Result;

impl Decoder<'_> {
    #[inline(never)]
    pub(crate) fn skip_fields(&mut self, fields: &[SkippedField], skips: &Skips) -> Result<()> {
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
            Skip::Int => self.int().map(drop),
            Skip::Long => self.long().map(drop),
            Skip::Prefixed => self.bytes().map(drop),
            _ => self.skip_composite(skip, skips),
        }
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
