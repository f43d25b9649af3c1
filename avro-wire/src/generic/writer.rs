//! Values to bytes.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use avro_model::__private::{Plan, Step};
use avro_model::{Kind, NodeId, Schema};

use super::branches::{Branches, by_fit, by_loose_name};
use super::members::{Members, per_node};
use super::scalars::{self, unfit};
use super::source::{self, Fields, Source};
use super::value::Value;
use crate::primitives::varint::{encode_int, encode_long, zigzag};
use crate::primitives::{Encoder, Error, Limits, Result, raw, with_scratch};

/// Writes values of one schema. Make it once, and share it between threads. Cloning is cheap.
///
/// A record's fields go by their names, and one with a default may be missing. A value of another
/// type than the schema's is taken where that is exact: a whole number for any number, and text for
/// a symbol or a logical type. Anything else is an error with the value's path.
#[derive(Clone)]
pub struct DatumWriter {
    prepared: Arc<Prepared>,
    limits: Limits,
}

/// The lists are by a type's position in the graph.
struct Prepared {
    plan: Plan,
    members: Vec<Members>,
    unions: Vec<Branches>,
}

impl DatumWriter {
    /// For values of `schema`.
    pub fn new(schema: &Schema) -> Self {
        let (members, unions) = (per_node(schema, Members::of), per_node(schema, Branches::of));
        let prepared = Arc::new(Prepared { plan: Plan::of(schema), members, unions });
        Self { prepared, limits: Limits::DEFAULT }
    }

    /// Writes under other limits.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The schema that it writes in.
    pub fn schema(&self) -> &Schema {
        self.prepared.plan.reader()
    }

    /// Appends `value` to `buffer`, which is unchanged after an error.
    pub fn write(&self, value: &Value<'_>, buffer: &mut Vec<u8>) -> Result<()> {
        self.write_from(value, false, buffer)
    }

    /// The value in Avro's binary encoding.
    pub fn to_avro(&self, value: &Value<'_>) -> Result<Vec<u8>> {
        with_scratch(|buffer| self.write(value, buffer))
    }

    pub(super) fn write_from(
        &self,
        value: &Value<'_>,
        is_from_serde: bool,
        buffer: &mut Vec<u8>,
    ) -> Result<()> {
        let mut cursor = Cursor { prepared: &self.prepared, next: value, is_from_serde };
        source::write(&self.prepared.plan, &mut cursor, &self.limits, buffer)
    }
}

impl fmt::Debug for DatumWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DatumWriter").field("schema", self.schema()).finish_non_exhaustive()
    }
}

/// A value as a source.
struct Cursor<'v> {
    prepared: &'v Prepared,
    next: &'v Value<'v>,
    /// serde has no unions, and in its human-readable form, no bytes.
    is_from_serde: bool,
}

impl<'v> Source<'v> for Cursor<'v> {
    const KEEPS_ORDER: bool = true;

    /// The commonest values take no call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scalar(&mut self, step: &Step, encoder: &mut Encoder<'_>) -> Result<()> {
        match (step, self.next) {
            (Step::Null, Value::Null) => {}
            (Step::Boolean, Value::Boolean(truth)) => encoder.fixed([(*truth).into()]),
            (Step::Int(_), Value::Int(number)) => encoder.int(*number),
            (Step::Long(_), Value::Long(number)) => encoder.long(*number),
            (Step::Float, Value::Float(number)) => encoder.fixed(number.to_le_bytes()),
            (Step::Double, Value::Double(number)) => encoder.fixed(number.to_le_bytes()),
            (Step::String(None), Value::String(text)) => encoder.bytes(text.as_bytes()),
            _ => return self.any_scalar(step, self.next, encoder),
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn branch(
        &mut self,
        union: NodeId,
        value: impl FnOnce(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        let Prepared { members, unions, .. } = self.prepared;
        let shown = unions[union.index()].shown_by(self.next, &members[union.index()]);
        let position = match shown {
            Some(position) if !self.is_from_serde => position,
            _ => self.unshown_branch(union, shown)?,
        };
        self.next = self.next.inner();
        value(self, position)
    }

    fn has_decimal(&mut self) -> bool {
        !matches!(self.next, Value::Record(_) | Value::Map(_))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn record(&mut self, record: NodeId, mut fields: Fields<'_, '_>) -> Result<()> {
        match self.next {
            Value::Record(own) if own.shape.node_in(self.schema()) == Some(record) => {
                for (position, value) in own.values.iter().enumerate() {
                    self.next = value;
                    fields.put(position, self)?;
                }
            }
            Value::Record(other) => self.by_name(record, other.fields(), &mut fields)?,
            Value::Map(entries) => {
                self.by_name(record, entries.iter().map(|(key, it)| (&**key, it)), &mut fields)?
            }
            other => return Err(unfit("record", other)),
        }
        fields.finish()
    }

    #[inline]
    fn run(&mut self, item: &Step, encoder: &mut Encoder<'_>) -> Option<usize> {
        let Value::Array(items) = self.next else { return None };
        macro_rules! all {
            ($variant:path, $encode:expr) => {{
                let number =
                    |item: &Value<'_>| if let $variant(it) = item { Some(*it) } else { None };
                items.iter().all(|item| number(item).is_some()).then(|| {
                    raw::append_prefixes(encoder.out, items, |item| {
                        $encode(number(item).unwrap_or_default())
                    });
                    items.len()
                })
            }};
        }
        match item {
            Step::Int(_) => all!(Value::Int, |int: i32| encode_int(zigzag(int.into()) as u32)),
            Step::Long(_) => all!(Value::Long, |long| encode_long(zigzag(long))),
            Step::Float => all!(Value::Float, |float: f32| (float.to_le_bytes(), 4)),
            Step::Double => all!(Value::Double, |double: f64| (double.to_le_bytes(), 8)),
            _ => None,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn array(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let Value::Array(items) = self.next else { return Err(unfit("array", self.next)) };
        items.iter().try_for_each(|next| item(&mut Self { next, ..*self }))
    }

    fn map(&mut self, mut entry: impl FnMut(&mut Self, Cow<'v, str>) -> Result<()>) -> Result<()> {
        let Value::Map(entries) = self.next else { return Err(unfit("map", self.next)) };
        entries
            .iter()
            .try_for_each(|(key, next)| entry(&mut Self { next, ..*self }, (&**key).into()))
    }
}

impl<'v> Cursor<'v> {
    #[inline]
    fn schema(&self) -> &'v Schema {
        self.prepared.plan.reader()
    }

    #[inline]
    fn any_scalar(&self, step: &Step, value: &Value<'_>, encoder: &mut Encoder<'_>) -> Result<()> {
        scalars::write(step, value, &self.prepared.members, self.is_from_serde, encoder)
    }

    #[inline(never)]
    fn by_name(
        &mut self,
        record: NodeId,
        given: impl Iterator<Item = (&'v str, &'v Value<'v>)>,
        fields: &mut Fields<'_, '_>,
    ) -> Result<()> {
        let (members, mut expected) = (&self.prepared.members[record.index()], 0);
        for (name, value) in given {
            if members.names.get(expected).is_none_or(|known| known != name) {
                expected = members.find(name, "field")?;
            }
            self.next = value;
            fields.put(expected, self)?;
            expected += 1;
        }
        Ok(())
    }

    #[inline(never)]
    fn unshown_branch(&mut self, union: NodeId, shown: Option<usize>) -> Result<usize> {
        let names = &self.prepared.members[union.index()];
        if self.is_from_serde
            && let Some((position, value)) = self.tagged(union)?
        {
            self.next = value;
            return Ok(position);
        }
        let fitting = || by_fit(self.next, &self.schema().at(union), names, |id| self.fits(id));
        shown.map_or_else(fitting, Ok)
    }

    /// The branch that a value from serde names, and what that branch holds.
    fn tagged(&self, union: NodeId) -> Result<Option<(usize, &'v Value<'v>)>> {
        static NO_FIELDS: Value<'_> = Value::Map(Vec::new());
        let (graph, names) = (self.schema().graph(), &self.prepared.members[union.index()]);
        let branches = graph[union].branches();
        let fits_a = |is_wanted: fn(&Kind) -> bool| {
            branches.iter().any(|id| is_wanted(&graph[*id].kind) && self.fits(*id))
        };
        match self.next {
            // A variant without data.
            Value::Enum(name) if !fits_a(|kind| matches!(kind, Kind::Enum { .. })) => {
                let position = by_loose_name(name, names);
                Ok(position.and_then(|position| match &graph[branches[position]].kind {
                    Kind::Null => Some((position, &Value::Null)),
                    Kind::Record { .. } => Some((position, &NO_FIELDS)),
                    _ => None,
                }))
            }
            // In serde's formats, a tag is an object's only key. A nullable type has none.
            Value::Map(entries) if graph.nullable(union).is_none() => {
                let tag = if let [(tag, value)] = &entries[..] {
                    names.position(tag).zip(Some(value))
                } else {
                    None
                };
                // Were a map taken without a tag, its data would decide whether it has one.
                let is_unclear = match tag {
                    Some(_) => fits_a(|kind| matches!(kind, Kind::Record { .. })),
                    None => names.position("map").is_some(),
                };
                if is_unclear {
                    let remedy = "put it in an enum's variant that is called like its branch";
                    return Err(Error::malformed(format_args!(
                        "a map does not show which of {} it is: {remedy}",
                        names.list()
                    )));
                }
                Ok(tag)
            }
            _ => Ok(None),
        }
    }

    /// Whether the next value can be of a type. Its parts are not looked at.
    fn fits(&self, id: NodeId) -> bool {
        let (node, members) = (&self.schema().graph()[id], &self.prepared.members[id.index()]);
        let are_its_fields = |names: Vec<&str>| {
            let is_required =
                |position: &usize| node.fields()[*position].encoded_default().is_none();
            let given: Option<Vec<_>> = names.iter().map(|name| members.position(name)).collect();
            let required = (0..node.fields().len()).filter(is_required).count();
            given.is_some_and(|given| given.into_iter().filter(is_required).count() == required)
        };
        let as_decimal = || node.is_decimal_record().then_some(Step::Bytes(None, node.logical));
        match (&node.kind, self.next, Step::of_scalar(id, node).or_else(as_decimal)) {
            (Kind::Record { .. }, Value::Record(record), _) => {
                are_its_fields(record.fields().map(|(name, _)| name).collect())
            }
            (Kind::Record { .. }, Value::Map(entries), _) => {
                are_its_fields(entries.iter().map(|(key, _)| &**key).collect())
            }
            (.., Some(step)) => {
                let mut scratch = Vec::new();
                self.any_scalar(&step, self.next, &mut Encoder::new(&mut scratch, &Limits::DEFAULT))
                    .is_ok()
            }
            _ => false,
        }
    }
}
