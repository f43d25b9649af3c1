//! The one writer for data without a Rust type, which mirrors the [walk](crate::primitives::walk).
//! It follows a schema's own plan, and asks a [`Source`] for each value. Limits, error paths, the
//! order of fields and their defaults stand here.

use std::borrow::Cow;
use std::ops::Range;

use avro_model::__private::{Plan, RecordStep, Step, StepId};
use avro_model::{Field, Logical, NodeId};

use crate::primitives::logical::big_decimal::unpack_parts;
use crate::primitives::walk::simple_name;
use crate::primitives::{Decoder, Encoder, Error, Limits, Result, no_value, raw};

/// Gives one value, part by part. A method for a type with parts calls back for each of them.
pub(crate) trait Source<'s>: Sized {
    /// Whether a map's entries are written as they come. If not, equal maps give equal bytes.
    const KEEPS_ORDER: bool = false;

    /// Writes the next value, whose step contains no others.
    fn scalar(&mut self, step: &Step, encoder: &mut Encoder<'_>) -> Result<()>;

    /// Calls `value` with the position of the next value's branch.
    fn branch(
        &mut self,
        union: NodeId,
        value: impl FnOnce(&mut Self, usize) -> Result<()>,
    ) -> Result<()>;

    /// Whether the next value, which is to be Debezium's decimal record, is a number and not its two fields.
    fn has_decimal(&mut self) -> bool;

    /// Puts the fields that it has, in any order, and finishes.
    fn record(&mut self, record: NodeId, fields: Fields<'_, '_>) -> Result<()>;

    /// Writes all items of the next array in bulk if it can, and returns how many.
    #[inline]
    fn run(&mut self, _item: &Step, _encoder: &mut Encoder<'_>) -> Option<usize> {
        None
    }

    fn array(&mut self, item: impl FnMut(&mut Self) -> Result<()>) -> Result<()>;

    fn map(&mut self, entry: impl FnMut(&mut Self, Cow<'s, str>) -> Result<()>) -> Result<()>;
}

/// Appends the source's value to `out`, which is unchanged after an error.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn write<'s>(
    plan: &Plan,
    source: &mut impl Source<'s>,
    limits: &Limits,
    out: &mut Vec<u8>,
) -> Result<()> {
    let start = out.len();
    let writing = Writing { plan, start, max_memory: limits.max_memory };
    let encoder = &mut Encoder::new(out, limits);
    let written = match plan.step(plan.root()) {
        Step::Record(record) => writing.record(record, source, encoder),
        _ => writing.value(plan.root(), source, encoder),
    };
    written.inspect_err(|_| out.truncate(start))
}

struct Writing<'p> {
    plan: &'p Plan,
    /// Where the value starts in the output.
    start: usize,
    max_memory: usize,
}

impl Writing<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value<'s>(
        &self,
        id: StepId,
        source: &mut impl Source<'s>,
        encoder: &mut Encoder<'_>,
    ) -> Result<()> {
        match self.plan.step(id) {
            Step::FromUnion(branches) => self.union(branches, source, encoder),
            Step::Record(record) => self.record(record, source, encoder),
            Step::Array(item) => self.array(*item, source, encoder),
            Step::Map(value) => self.map(*value, source, encoder),
            step => source.scalar(step, encoder),
        }
    }

    #[inline(never)]
    fn union<'s>(
        &self,
        branches: &[StepId],
        source: &mut impl Source<'s>,
        encoder: &mut Encoder<'_>,
    ) -> Result<()> {
        let parts = |position: usize| match branches.get(position).map(|id| self.plan.step(*id)) {
            Some(Step::IntoBranch { union, step, .. }) => Ok((*union, *step)),
            _ => Err(no_value()),
        };
        source.branch(parts(0)?.0, |source, position| {
            encoder.index(position);
            self.value(parts(position)?.1, source, encoder)
        })
    }

    #[inline(never)]
    fn record<'s>(
        &self,
        record: &RecordStep,
        source: &mut impl Source<'s>,
        encoder: &mut Encoder<'_>,
    ) -> Result<()> {
        if record.is_decimal && source.has_decimal() {
            return decimal_record(source, encoder);
        }
        let written = encoder.nested(|encoder| {
            source.record(
                record.node,
                Fields { writing: self, record, encoder, in_order: 0, others: None },
            )
        });
        written
            .map_err(|error| error.in_named(simple_name(self.plan.reader().graph(), record.node)))
    }

    #[inline(never)]
    fn array<'s>(
        &self,
        item: StepId,
        source: &mut impl Source<'s>,
        encoder: &mut Encoder<'_>,
    ) -> Result<()> {
        encoder.block_of_unknown_count(|encoder| {
            if let Some(count) = source.run(self.plan.step(item), encoder) {
                return Ok(count);
            }
            let mut count = 0;
            source.array(|source| {
                count += 1;
                self.value(item, source, encoder).map_err(|error| error.at_index(count - 1))
            })?;
            Ok(count)
        })
    }

    #[inline(never)]
    fn map<'s, S: Source<'s>>(
        &self,
        value: StepId,
        source: &mut S,
        encoder: &mut Encoder<'_>,
    ) -> Result<()> {
        encoder.block_of_unknown_count(|encoder| {
            let (first, mut count, mut entries) = (encoder.out.len(), 0, Vec::new());
            source.map(|source, key| {
                let start = encoder.out.len() - first;
                encoder.bytes(key.as_bytes());
                self.value(value, source, encoder).map_err(|error| error.at_key(&key))?;
                if !S::KEEPS_ORDER {
                    entries.push((key, start..encoder.out.len() - first));
                }
                count += 1;
                Ok(())
            })?;
            if !entries.is_sorted_by(|one, next| one.0 < next.0) {
                entries.sort_unstable_by(|one, other| one.0.cmp(&other.0));
                if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                    return Err(given_twice().at_key(&pair[0].0));
                }
                let unsorted = encoder.out.split_off(first);
                entries
                    .iter()
                    .for_each(|(_, bytes)| raw::append(encoder.out, &unsorted[bytes.clone()]));
            }
            Ok(count)
        })
    }
}

/// The record has a big-decimal's two parts, the other way round.
#[inline(never)]
fn decimal_record<'s>(source: &mut impl Source<'s>, encoder: &mut Encoder<'_>) -> Result<()> {
    let start = encoder.out.len();
    source.scalar(&Step::Bytes(None, Some(Logical::BigDecimal)), encoder)?;
    let written = encoder.out.split_off(start);
    let (unscaled, scale) = unpack_parts(Decoder::new(&written, &Limits::DEFAULT).bytes()?)?;
    encoder.int(scale);
    encoder.bytes(unscaled);
    Ok(())
}

/// A record that is being written. Its fields are written as they come, and put in order at the end.
pub(crate) struct Fields<'f, 'e> {
    writing: &'f Writing<'f>,
    record: &'f RecordStep,
    encoder: &'f mut Encoder<'e>,
    /// How many of the first fields came in order.
    in_order: usize,
    /// Where the bytes after those start, and for each later field, where in them it is.
    others: Option<(usize, Vec<Option<Range<usize>>>)>,
}

impl<'f> Fields<'f, '_> {
    /// Writes the source's next value as the field at `position`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn put<'s>(&mut self, position: usize, source: &mut impl Source<'s>) -> Result<()> {
        let written = if position == self.in_order && self.others.is_none() {
            self.in_order += 1;
            self.writing.value(self.record.fields[position].step, source, self.encoder)
        } else {
            self.put_out_of_order(position, source)
        };
        written.map_err(|error| error.in_field(&self.declared()[position].name))
    }

    #[inline(never)]
    fn put_out_of_order<'s>(
        &mut self,
        position: usize,
        source: &mut impl Source<'s>,
    ) -> Result<()> {
        let (start, later) = (self.encoder.out.len(), self.record.fields.len() - self.in_order);
        let (first, given) = self.others.get_or_insert_with(|| (start, vec![None; later]));
        let slot = position.checked_sub(self.in_order).map(|later| &mut given[later]);
        let slot = slot.filter(|slot| slot.is_none()).ok_or_else(given_twice)?;
        self.writing.value(self.record.fields[position].step, source, self.encoder)?;
        *slot = Some(start - *first..self.encoder.out.len() - *first);
        Ok(())
    }

    /// Fills in the defaults of the fields that were not put.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn finish(self) -> Result<()> {
        if self.in_order == self.record.fields.len() { Ok(()) } else { self.put_in_order() }
    }

    #[inline(never)]
    fn put_in_order(self) -> Result<()> {
        let (fields, &Writing { start, max_memory, .. }) = (self.declared(), self.writing);
        let out = &mut *self.encoder.out;
        let (first, given) = self.others.unwrap_or((out.len(), Vec::new()));
        let (unordered, mut given) = (out.split_off(first), given.into_iter());
        for field in &fields[self.in_order..] {
            let bytes = match (given.next().flatten(), field.encoded_default()) {
                (Some(bytes), _) => Ok(&unordered[bytes]),
                // Defaults can make the bytes longer than the source.
                (None, Some(_)) if out.len() - start > max_memory => {
                    Err(Error::limit("the value takes too many bytes", max_memory, "max_memory"))
                }
                (None, Some(default)) => Ok(default),
                (None, None) => {
                    Err(Error::malformed(format_args!("the field is missing, and has no default")))
                }
            };
            raw::append(out, bytes.map_err(|error| error.in_field(&field.name))?);
        }
        Ok(())
    }

    fn declared(&self) -> &'f [Field] {
        self.writing.plan.reader().graph()[self.record.node].fields()
    }
}

#[cold]
fn given_twice() -> Error {
    Error::malformed(format_args!("it is given twice"))
}
