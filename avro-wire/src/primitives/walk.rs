//! The one reader for data without a Rust type. It follows a plan, and hands what it reads to a
//! [`Sink`]. Resolution, limits and error paths stand here, and each sink gets its own copy of the
//! loops from the compiler.

use avro_model::__private::{FieldStep, Plan, RecordStep, SkippedField, Step, StepId};
use avro_model::{Field, Graph, Logical, NodeId};
use bigdecimal::BigDecimal;

use super::decoder::Decoder;
use super::error::{Error, Result};
use super::limits::Limits;
use super::logical::big_decimal::pack_parts;
use super::logical::decimal::{Exact, Layout};
use super::refusal::{missing_symbol, no_value, refused};
use super::sink::{DecimalParts, Discard, Run, Scalar, Sink, Text, Unread};
use super::varint;

/// Reads the value that `bytes` start with into `sink`, and returns the bytes after it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn read<'a>(
    plan: &Plan,
    bytes: &'a [u8],
    limits: &Limits,
    sink: &mut impl Sink<'a>,
) -> Result<&'a [u8]> {
    let mut decoder = Decoder::new(bytes, limits);
    sink.atomically(|sink| match plan.step(plan.root()) {
        Step::Record(record) => Walk { plan }.record(record, &mut decoder, sink),
        _ => Walk { plan }.value_apart(plan.root(), &mut decoder, sink),
    })?;
    Ok(decoder.rest)
}

#[derive(Clone, Copy)]
pub(crate) struct Walk<'p> {
    pub plan: &'p Plan,
}

/// The default of a field that the writer lacks.
struct FieldDefault<'p>(Walk<'p>, StepId, Decoder<'p>);

impl<'p> Unread<'p> for FieldDefault<'p> {
    fn read_into(mut self, sink: &mut impl Sink<'p>) -> Result<()> {
        self.0.value_apart(self.1, &mut self.2, sink)
    }
}

impl<'p, 'a> Walk<'p> {
    fn reader(self) -> &'p Graph {
        self.plan.reader().graph()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value<S: Sink<'a>>(self, id: StepId, decoder: &mut Decoder<'a>, sink: &mut S) -> Result<()> {
        let mut step = self.plan.step(id);
        if let Step::FromUnion(branches) = step {
            step = self.plan.step(branches[decoder.index(branches.len(), "branch")?]);
            if let Step::IntoBranch { union, branch, step: inside } = *step
                && !sink.marks_branch(union, branch)
            {
                step = self.plan.step(inside);
            }
        }
        match *step {
            Step::Int(_) if !S::LOOKS && decoder.skip_varint(4) => Ok(()),
            Step::Long(_) if !S::LOOKS && decoder.skip_varint(8) => Ok(()),
            Step::Boolean if !S::LOOKS => decoder.take(1).map(drop),
            Step::String(_) if !S::LOOKS => decoder.bytes().map(drop),
            Step::Null => sink.scalar(Scalar::Null),
            Step::Boolean => sink.scalar(Scalar::Boolean(decoder.boolean()?)),
            Step::Int(logical) => sink.scalar(Scalar::Int(decoder.int()?, logical)),
            Step::Long(logical) => sink.scalar(Scalar::Long(decoder.long()?, logical)),
            Step::Float => sink.scalar(Scalar::Float(f32::from_le_bytes(*decoder.fixed()?))),
            Step::Double => sink.scalar(Scalar::Double(f64::from_le_bytes(*decoder.fixed()?))),
            Step::String(logical) => sink.scalar(Scalar::String(text(decoder)?, logical)),
            Step::Bytes(size, logical) => {
                sink.scalar(Scalar::Bytes(decoder.bytes_or_fixed(size)?.into(), logical))
            }
            Step::Enum(node, count) => {
                sink.scalar(Scalar::Symbol(node, decoder.index(count, "symbol")?))
            }
            Step::IntoBranch { union, branch, step } => {
                self.branch(union, branch, step, decoder, sink)
            }
            Step::Array(item) => self.array(item, decoder, sink),
            Step::Map(value) => self.map(value, decoder, sink),
            Step::Record(ref record) => self.record(record, decoder, sink),
            _ => self.converted(step, decoder, sink),
        }
    }

    #[inline(never)]
    fn value_apart(
        self,
        id: StepId,
        decoder: &mut Decoder<'a>,
        sink: &mut impl Sink<'a>,
    ) -> Result<()> {
        self.value(id, decoder, sink)
    }

    #[inline(never)]
    fn branch(
        self,
        union: NodeId,
        branch: usize,
        step: StepId,
        decoder: &mut Decoder<'a>,
        sink: &mut impl Sink<'a>,
    ) -> Result<()> {
        sink.branch(union, branch, |sink| self.value_apart(step, decoder, sink))
    }

    /// A scalar that the reader's schema has in another form than the writer's.
    #[inline(never)]
    fn converted(
        self,
        step: &Step,
        decoder: &mut Decoder<'a>,
        sink: &mut impl Sink<'a>,
    ) -> Result<()> {
        sink.scalar(match *step {
            Step::Widen { writer, factor, reader } => match *self.plan.step(reader) {
                Step::Long(logical) => Scalar::Long(decoder.long_from(writer, factor)?, logical),
                Step::Float => Scalar::Float(decoder.float_from(writer)?),
                _ => Scalar::Double(decoder.double_from(writer)?),
            },
            Step::Rescale { writer_scale, reader } => {
                let Step::Bytes(size, logical @ Some(Logical::Decimal { precision, scale })) =
                    *self.plan.step(reader)
                else {
                    return Err(no_value());
                };
                let number =
                    BigDecimal::from_unscaled(decoder.bytes_or_fixed(size)?, writer_scale, scale)?;
                let layout = Layout { precision, scale, size: size.unwrap_or(0) };
                Scalar::Bytes(number.to_unscaled(layout)?.into(), logical)
            }
            Step::Symbols(node, ref symbols) => {
                match &symbols[decoder.index(symbols.len(), "symbol")?] {
                    Ok(position) => Scalar::Symbol(node, *position),
                    Err(symbol) => {
                        return Err(missing_symbol(simple_name(self.reader(), node), symbol));
                    }
                }
            }
            Step::Refuse(finding) => return Err(refused(self.plan, finding)),
            _ => return Err(no_value()),
        })
    }

    #[inline(never)]
    fn array<S: Sink<'a>>(
        self,
        item: StepId,
        decoder: &mut Decoder<'a>,
        sink: &mut S,
    ) -> Result<()> {
        const FEWEST_WORTH_A_RUN: usize = 16;
        decoder.require_stack()?;
        let mut first = 0;
        sink.collection(false, |sink| {
            decoder.blocks(|decoder, count| {
                sink.block(false, count)?;
                let in_runs = match count {
                    FEWEST_WORTH_A_RUN.. if S::TAKES_RUNS => {
                        runs(self.plan.step(item), count, decoder, sink)
                    }
                    _ => 0,
                };
                for index in first + in_runs..first + count {
                    sink.item(index, None)?;
                    self.value(item, decoder, sink).map_err(|error| error.at_index(index))?;
                }
                first += count;
                Ok(())
            })
        })
    }

    #[inline(never)]
    fn map<S: Sink<'a>>(
        self,
        value: StepId,
        decoder: &mut Decoder<'a>,
        sink: &mut S,
    ) -> Result<()> {
        decoder.require_stack()?;
        let mut indexes = 0..;
        sink.collection(true, |sink| {
            decoder.blocks(|decoder, count| {
                sink.block(true, count)?;
                indexes.by_ref().take(count).try_for_each(|index| {
                    let key = if S::LOOKS {
                        Some(text(decoder)?)
                    } else {
                        decoder.bytes().map(|_| None)?
                    };
                    sink.item(index, key)?;
                    self.value(value, decoder, sink)
                        .map_err(|error| error.at_key(key.map_or("", |key| key.text)))
                })
            })
        })
    }

    #[inline(never)]
    fn record<S: Sink<'a>>(
        self,
        record: &RecordStep,
        decoder: &mut Decoder<'a>,
        sink: &mut S,
    ) -> Result<()> {
        if !S::LOOKS {
            return decoder.nested(|decoder| self.skip_each(&record.skip_after, decoder));
        }
        if record.is_decimal
            && sink.takes_decimal_records()
            && self.decimal(record, decoder, sink)?
        {
            return Ok(());
        }
        let read = decoder.nested(|decoder| {
            if record.is_in_order {
                sink.record(record.node, |sink, position| {
                    let field = &record.fields[position];
                    if !field.is_plain {
                        self.skip(&field.skip_before, decoder)?;
                        return self.field(record.node, field, decoder, sink);
                    }
                    self.value(field.step, decoder, sink)
                        .map_err(|error| self.in_field(error, record.node, position))
                })?;
            } else {
                self.reordered(record, decoder, sink)?;
            }
            self.skip(&record.skip_after, decoder)
        });
        read.map_err(|error| error.in_named(simple_name(self.reader(), record.node)))
    }

    /// Delivers the record as a number, unless it holds none that a database could, or would then be
    /// written back with other bytes.
    #[inline(never)]
    fn decimal(
        self,
        record: &RecordStep,
        decoder: &mut Decoder<'a>,
        sink: &mut impl Sink<'a>,
    ) -> Result<bool> {
        /// PostgreSQL's numbers have up to so many digits before the point, and fewer after it.
        const LARGEST_SCALE: u32 = 1 << 17;
        let mut ahead = decoder.clone();
        let (unscaled, scale) = self.decimal_parts(record, &mut ahead)?;
        let is_odd = matches!(unscaled[..], [] | [0, 0..0x80, ..] | [0xff, 0x80..=0xff, ..]);
        if is_odd || scale.unsigned_abs() > LARGEST_SCALE {
            return Ok(false);
        }
        *decoder = ahead;
        sink.scalar(Scalar::Bytes(pack_parts(&unscaled, scale).into(), Some(Logical::BigDecimal)))
            .map(|()| true)
    }

    /// The unscaled value and the scale of Debezium's decimal record.
    pub fn decimal_parts(
        self,
        record: &RecordStep,
        decoder: &mut Decoder<'a>,
    ) -> Result<(Vec<u8>, i32)> {
        let mut parts = <DecimalParts as Default>::default();
        self.record(record, decoder, &mut parts).map(|()| (parts.unscaled, parts.scale))
    }

    /// Finds where each field starts, and then reads them in the reader's order.
    #[inline(never)]
    fn reordered(
        self,
        record: &RecordStep,
        decoder: &mut Decoder<'a>,
        sink: &mut impl Sink<'a>,
    ) -> Result<()> {
        let mut ahead = decoder.clone();
        let mut starts = Vec::from_iter(record.fields.iter().map(|field| (field, ahead.rest)));
        for field in &record.fields {
            self.skip(&field.skip_before, &mut ahead)?;
            starts[field.position] = (field, ahead.rest);
            self.value(field.skip, &mut ahead, &mut Discard)
                .map_err(|error| self.in_field(error, record.node, field.position))?;
        }
        sink.record(record.node, |sink, position| {
            let (field, start) = starts[position];
            decoder.rest = start;
            self.field(record.node, field, decoder, sink)
        })?;
        decoder.rest = ahead.rest;
        Ok(())
    }

    #[inline(never)]
    fn field(
        self,
        record: NodeId,
        field: &FieldStep,
        decoder: &mut Decoder<'a>,
        sink: &mut impl Sink<'a>,
    ) -> Result<()> {
        let read = match field.default {
            None => self.value_apart(field.step, decoder, sink),
            Some(_) => self.default(
                &self.reader()[record].fields()[field.position],
                field.step,
                decoder,
                sink,
            ),
        };
        read.map_err(|error| self.in_field(error, record, field.position))
    }

    #[cold]
    #[inline(never)]
    fn in_field(self, error: Error, record: NodeId, position: usize) -> Error {
        error.in_field(&self.reader()[record].fields()[position].name)
    }

    #[inline(never)]
    fn default(
        self,
        field: &Field,
        step: StepId,
        decoder: &Decoder<'_>,
        sink: &mut impl Sink<'a>,
    ) -> Result<()> {
        let mut own = decoder.clone();
        own.rest = field.encoded_default().unwrap_or_default();
        sink.default(FieldDefault(self, step, own))
    }

    /// Passes over the writer's fields that the reader lacks.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn skip(self, fields: &[SkippedField], decoder: &mut Decoder<'a>) -> Result<()> {
        if fields.is_empty() { Ok(()) } else { self.skip_some(fields, decoder) }
    }

    /// One dropped number is common, and passing over it takes less than setting up the loop.
    #[inline(never)]
    fn skip_some(self, fields: &[SkippedField], decoder: &mut Decoder<'a>) -> Result<()> {
        match fields {
            [SkippedField { skip: StepId::INT, .. }] if decoder.skip_varint(4) => Ok(()),
            [SkippedField { skip: StepId::LONG, .. }] if decoder.skip_varint(8) => Ok(()),
            _ => self.skip_each(fields, decoder),
        }
    }

    #[inline(never)]
    fn skip_each(self, fields: &[SkippedField], decoder: &mut Decoder<'a>) -> Result<()> {
        for field in fields {
            self.value(field.skip, decoder, &mut Discard)
                .map_err(|error| error.in_field(&field.name))?;
        }
        Ok(())
    }
}

/// Delivers as many of an array's next `count` items in bulk as it can, and returns how many. It
/// leaves the last few integers, and whichever item is wrong.
#[inline(never)]
fn runs<'a>(
    item: &Step,
    count: usize,
    decoder: &mut Decoder<'a>,
    sink: &mut impl Sink<'a>,
) -> usize {
    macro_rules! floats {
        ($run:path) => {{
            let Some(numbers) = decoder.rest.as_chunks().0.get(..count) else { return 0 };
            decoder.rest = &decoder.rest[size_of_val(numbers)..];
            sink.run($run(numbers));
            count
        }};
    }
    match item {
        Step::Int(None) => integer_runs(count, decoder, |run| sink.run(Run::Ints(run))),
        Step::Long(None) => integer_runs(count, decoder, |run| sink.run(Run::Longs(run))),
        Step::Float => floats!(Run::Floats),
        Step::Double => floats!(Run::Doubles),
        _ => 0,
    }
}

fn integer_runs<T: TryFrom<i64> + Default + Copy>(
    count: usize,
    decoder: &mut Decoder<'_>,
    mut deliver: impl FnMut(&[T]),
) -> usize {
    let (mut run, mut done) = ([T::default(); 128], 0);
    loop {
        let room = run.len().min(count - done);
        let (values, bytes) = varint::read_many(decoder.rest, &mut run[..room]);
        if values == 0 {
            return done;
        }
        deliver(&run[..values]);
        (done, decoder.rest) = (done + values, &decoder.rest[bytes..]);
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn text<'a>(decoder: &mut Decoder<'a>) -> Result<Text<'a>> {
    let input = decoder.rest;
    let text = decoder.string()?;
    Ok(Text { text, onward: &input[input.len() - decoder.rest.len() - text.len()..] })
}

pub(crate) fn simple_name(graph: &Graph, node: NodeId) -> &str {
    graph[node].name().map_or("", |name| name.simple())
}
