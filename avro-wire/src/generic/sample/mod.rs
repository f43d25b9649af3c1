//! Made-up values of a schema, as a source for the one writer.

mod scalars;

use std::borrow::Cow;
use std::fmt;

use avro_model::__private::{Plan, Solution, Step, finite_values};
use avro_model::{Graph, Kind, NodeId, Schema};
use jiff::Timestamp;
use scalars::Dice;

use super::reader::DatumReader;
use super::source::{self, Fields, Source};
use super::value::Value;
use crate::primitives::{Encoder, Error, ErrorKind, Limits, Result, no_value, with_scratch};

/// From this depth on, and after this many values, a sample takes the shortest way to its end.
const DEEPEST_CHOICE: usize = 8;
const MOST_CHOSEN: usize = 2000;
/// Records can nest into exponentially many values, none of which may be left out.
const MOST_VALUES: usize = 1 << 22;

/// Makes valid values of a schema, for tests, demonstrations and load.
///
/// ```
/// use avro_wire::Schema;
/// use avro_wire::generic::{Sampler, Value};
///
/// let schema = Schema::parse(r#"{"type": "bytes", "logicalType": "decimal", "precision": 4, "scale": 2}"#)?;
/// let Value::Decimal(price) = Sampler::new(&schema, 7).value()? else { panic!() };
/// assert!(price < 100.into());
/// # Ok::<(), avro_wire::Error>(())
/// ```
///
/// One seed gives the same values within a release, but for times, which move with the date unless
/// [`Sampler::now`] holds that still.
pub struct Sampler {
    plan: Plan,
    reader: DatumReader,
    finite: Solution,
    dice: Dice,
}

impl Sampler {
    /// For plausible values: small numbers, words, and times of the last thirty days.
    pub fn new(schema: &Schema, seed: u64) -> Self {
        let (plan, finite) = (Plan::of(schema), finite_values(schema.graph()));
        Self { plan, reader: DatumReader::new(schema), finite, dice: Dice::new(seed) }
    }

    /// Makes the values at the edges of each type instead: the least and the greatest, NaN, empty and
    /// long text, and arrays whose counts take a second byte.
    #[must_use]
    pub fn edges(mut self) -> Self {
        self.dice.edge_share = 1.0;
        self
    }

    /// Takes this for the present, in place of the start of today in UTC.
    #[must_use]
    pub fn now(mut self, present: Timestamp) -> Self {
        self.dice.present = present;
        self
    }

    /// The schema of its values.
    pub fn schema(&self) -> &Schema {
        self.plan.reader()
    }

    /// Appends the next value's bytes. It fails only for a schema that has no value within the default
    /// limits, such as a record that must contain itself.
    pub fn write(&mut self, buffer: &mut Vec<u8>) -> Result<()> {
        let (graph, next) = (self.plan.reader().graph(), self.plan.reader().root());
        if !self.finite.holds(next.index()) {
            return Err(no_value());
        }
        let (finite, dice) = (&self.finite, &mut self.dice);
        let mut sample = Sample { graph, finite, dice, next, field: "", depth: 0, count: 0 };
        source::write(&self.plan, &mut sample, &Limits::DEFAULT, buffer)
    }

    /// The next value.
    pub fn value(&mut self) -> Result<Value<'static>> {
        let bytes = with_scratch(|buffer| self.write(buffer))?;
        self.reader.read_owned(&bytes)
    }

    /// The next value that `convert` takes. A Rust type can hold less than its schema, so each further
    /// attempt has fewer edges.
    pub(crate) fn accepted<T>(&mut self, convert: impl Fn(&[u8]) -> Result<T>) -> Result<T> {
        const ATTEMPTS: usize = 64;
        let (edge_share, mut attempt) = (self.dice.edge_share, 1);
        loop {
            let converted = convert(&with_scratch(|buffer| self.write(buffer))?);
            if converted.is_ok() || attempt == ATTEMPTS {
                self.dice.edge_share = edge_share;
                return converted;
            }
            (self.dice.edge_share, attempt) = (self.dice.edge_share * 0.8, attempt + 1);
        }
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler").field("schema", self.schema()).finish_non_exhaustive()
    }
}

/// One value that is being made.
struct Sample<'s> {
    graph: &'s Graph,
    finite: &'s Solution,
    dice: &'s mut Dice,
    /// The type of the next value, and the name of the field that it is in.
    next: NodeId,
    field: &'s str,
    depth: usize,
    count: usize,
}

impl Sample<'_> {
    fn may_choose(&self) -> bool {
        self.depth < DEEPEST_CHOICE && self.count < MOST_CHOSEN
    }

    /// Makes a part of the current value, of the type `part`.
    fn inside(&mut self, part: NodeId, make: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (whole, field) = (std::mem::replace(&mut self.next, part), self.field);
        (self.depth, self.count) = (self.depth + 1, self.count + 1);
        if self.count > MOST_VALUES {
            let message = format_args!("the schema's smallest value has over {MOST_VALUES} parts");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        make(self).map(|()| (self.next, self.field, self.depth) = (whole, field, self.depth - 1))
    }

    /// Calls `make` for each item of the next array or map, with its index.
    fn items(&mut self, mut make: impl FnMut(&mut Self, usize) -> Result<()>) -> Result<()> {
        let (Kind::Array(item) | Kind::Map(item)) = self.graph[self.next].kind else {
            return Err(no_value());
        };
        let may_have_any = self.may_choose() && self.finite.holds(item.index());
        let count = if may_have_any { self.dice.count(&self.graph[item]) } else { 0 };
        (0..count).try_for_each(|index| self.inside(item, |sample| make(sample, index)))
    }
}

impl<'s> Source<'s> for Sample<'s> {
    fn scalar(&mut self, step: &Step, encoder: &mut Encoder<'_>) -> Result<()> {
        match self.graph[self.next].connect_bits() {
            Some(bits) => encoder.int(self.dice.int(bits)),
            None => self.dice.scalar(step, self.field, encoder)?,
        }
        Ok(())
    }

    fn has_decimal(&mut self) -> bool {
        true
    }

    fn branch(
        &mut self,
        union: NodeId,
        value: impl FnOnce(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        let (graph, finite) = (self.graph, self.finite);
        let branches = graph[union].branches();
        let ranked = || {
            let all = branches.iter().enumerate();
            all.filter_map(|(position, id)| Some((finite.rank(id.index())?, position)))
        };
        let mut chosen = ranked().min();
        if self.may_choose() {
            let mut roll = || ranked().nth(self.dice.below(ranked().count()));
            // Most values are there, so a null gets a second roll.
            let is_null = |(_, at): &(_, usize)| matches!(graph[branches[*at]].kind, Kind::Null);
            chosen = roll().filter(|first| !is_null(first)).or_else(roll);
        }
        let (_, position) = chosen.ok_or_else(no_value)?;
        self.next = branches[position];
        value(self, position)
    }

    fn record(&mut self, record: NodeId, mut fields: Fields<'_, '_>) -> Result<()> {
        for (position, field) in self.graph[record].fields().iter().enumerate() {
            self.inside(field.node, |sample| {
                sample.field = &field.name;
                fields.put(position, sample)
            })?;
        }
        fields.finish()
    }

    fn array(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.items(|sample, _| item(sample))
    }

    fn map(&mut self, mut entry: impl FnMut(&mut Self, Cow<'s, str>) -> Result<()>) -> Result<()> {
        self.items(|sample, index| {
            let key = sample.dice.key(index);
            entry(sample, key.into())
        })
    }
}
