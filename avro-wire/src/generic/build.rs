//! The sink that builds a [`Value`].

use std::borrow::Cow;
use std::marker::PhantomData;
use std::mem::{replace, take};
use std::sync::Arc;

use avro_model::{Kind, Logical, NodeId, Schema};
use bigdecimal::BigDecimal;
use rust_decimal::Decimal;
use uuid::Uuid;

use super::branches::Branches;
use super::members::per_node;
use super::value::{Record, Shape, Value};
use crate::primitives::logical::big_decimal::unpack;
use crate::primitives::logical::decimal::Exact;
use crate::primitives::logical::duration::Duration;
use crate::primitives::logical::uuid::parse_uuid;
use crate::primitives::sink::{Run, Scalar, Sink, Text, Unread};
use crate::primitives::{Limits, Result, no_value, out_of_memory, raw};

/// A count in the input is only a claim, so little is reserved for it.
const MOST_RESERVED: usize = (16 << 10) / size_of::<Entry<'_>>();

type Entry<'a> = (Cow<'a, str>, Value<'a>);

/// The names that the values of one type share.
#[derive(Default)]
#[repr(u8)]
pub(super) enum Shared {
    #[default]
    Nothing,
    Record(Arc<Shape>),
    Symbols(Vec<Arc<str>>),
    /// The name of each branch whose values need it. A union without such a branch shares nothing.
    Branches(Vec<Option<Arc<str>>>),
}

impl Shared {
    pub fn of_all(schema: &Schema) -> Vec<Self> {
        per_node(schema, |graph, id| match &graph[id].kind {
            Kind::Record { .. } => Self::Record(Shape::of(schema.at(id)).into()),
            Kind::Enum { symbols, .. } => {
                Self::Symbols(symbols.iter().map(|symbol| symbol.as_str().into()).collect())
            }
            Kind::Union(branches) => {
                let (all, nodes) = (Branches::of(graph, id), branches.iter().map(|id| &graph[*id]));
                let names = nodes.map(|it| all.needs_name(it).then(|| it.branch_name().into()));
                let names = Vec::from_iter(names);
                if names.iter().any(Option::is_some) {
                    Self::Branches(names)
                } else {
                    Self::Nothing
                }
            }
            _ => Self::Nothing,
        })
    }
}

/// What a value that lives for `'v` makes of text and bytes that live for `'a`.
pub(super) trait Keeping<'a, 'v> {
    fn keep<T: ToOwned + ?Sized + 'static>(given: Cow<'a, T>) -> Cow<'v, T>;
}

pub(super) struct Borrowing;
pub(super) struct Copying;

impl<'a> Keeping<'a, 'a> for Borrowing {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn keep<T: ToOwned + ?Sized + 'static>(given: Cow<'a, T>) -> Cow<'a, T> {
        given
    }
}

impl<'a, 'v> Keeping<'a, 'v> for Copying {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn keep<T: ToOwned + ?Sized + 'static>(given: Cow<'a, T>) -> Cow<'v, T> {
        Cow::Owned(given.into_owned())
    }
}

pub(super) struct Builder<'s, 'a, K> {
    keeping: PhantomData<K>,
    shared: &'s [Shared],
    limits: &'s Limits,
    memory_left: usize,
    /// The innermost record's fields or array's items. Each value is built in its place there.
    values: Vec<Value<'a>>,
    /// The innermost map's entries. The value of the last is still at the end of `values`.
    entries: Vec<Entry<'a>>,
    /// The outermost record, which needs no place in `values`.
    root: Option<Record<'a>>,
}

impl<'s, 'a, K> Builder<'s, 'a, K> {
    #[inline]
    pub fn new(shared: &'s [Shared], limits: &'s Limits) -> Self {
        let (values, entries) = (Vec::new(), Vec::new());
        Self {
            shared,
            limits,
            memory_left: limits.max_memory,
            values,
            entries,
            root: None,
            keeping: PhantomData,
        }
    }

    /// Takes the value that has just been read.
    #[inline]
    pub fn last(&mut self) -> Value<'a> {
        self.root.take().map_or_else(|| self.values.pop().unwrap_or_default(), Value::Record)
    }

    /// Borrowed text counts too, since the value may be made owned.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn charge(&mut self, bytes: usize) -> Result<()> {
        self.memory_left =
            self.memory_left.checked_sub(bytes).ok_or_else(|| out_of_memory(self.limits))?;
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(&mut self, value: impl FnOnce() -> Value<'a>) {
        raw::push_with(&mut self.values, value);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn text<'given>(&mut self, text: &'given str) -> Result<()>
    where
        K: Keeping<'given, 'a>,
    {
        self.charge(text.len()).map(|()| self.push(|| Value::String(K::keep(text.into()))))
    }

    #[inline(never)]
    fn logical(&mut self, logical: Logical, bytes: &[u8]) -> Result<Value<'a>> {
        let big = match logical {
            Logical::Decimal { scale, .. } => BigDecimal::from_unscaled(bytes, scale, scale)?,
            Logical::BigDecimal => {
                let number = unpack(bytes)?;
                // As on the typed path, the zeros that its scale stands for count.
                self.charge(number.fractional_digit_count().unsigned_abs() as usize)
                    .map(|()| number)?
            }
            Logical::Uuid => {
                return Uuid::from_slice(bytes).map(Value::Uuid).map_err(|_| no_value());
            }
            _ => return Ok(Duration::from_bytes(bytes.try_into().map_err(|_| no_value())?).into()),
        };
        self.charge(size_of_val(&big) + BigDecimal::heap_size(bytes)).map(|()| big.into())
    }

    fn end_entry(&mut self) {
        if let Some((_, slot)) = self.entries.last_mut() {
            *slot = self.values.pop().unwrap_or_default();
        }
    }
}

impl<'a, 'v, K: Keeping<'a, 'v>> Sink<'a> for Builder<'_, 'v, K> {
    const TAKES_RUNS: bool = true;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scalar(&mut self, value: Scalar<'a>) -> Result<()> {
        match value {
            Scalar::Null => self.push(|| Value::Null),
            Scalar::Boolean(truth) => self.push(|| truth.into()),
            Scalar::Int(number, None) => self.push(|| number.into()),
            Scalar::Long(number, None) => self.push(|| number.into()),
            Scalar::Int(count, Some(time)) => self.push(|| Value::from_time(time, count.into())),
            Scalar::Long(count, Some(time)) => self.push(|| Value::from_time(time, count)),
            Scalar::Float(number) => self.push(|| number.into()),
            Scalar::Double(number) => self.push(|| number.into()),
            Scalar::String(Text { text, .. }, None) => self.text(text)?,
            Scalar::String(text, Some(Logical::DebeziumUuid)) => {
                match parse_uuid(text.text.as_bytes()) {
                    Ok(uuid) => self.push(|| uuid.into()),
                    Err(_) => self.text(text.text)?,
                }
            }
            Scalar::String(Text { text, .. }, Some(_)) => {
                self.values.push(parse_uuid(text.as_bytes())?.into());
            }
            Scalar::Bytes(bytes, None) => {
                self.charge(bytes.len())?;
                self.push(|| Value::Bytes(K::keep(bytes)));
            }
            Scalar::Bytes(
                bytes,
                Some(Logical::Decimal { precision: ..=Logical::COMPACT_PRECISION, scale }),
            ) => {
                let number = Decimal::from_unscaled(&bytes, scale, scale)?;
                self.push(|| Value::Decimal(number));
            }
            Scalar::Bytes(bytes, Some(logical)) => {
                let value = self.logical(logical, &bytes)?;
                self.values.push(value);
            }
            Scalar::Symbol(node, position) => {
                let Shared::Symbols(all) = &self.shared[node.index()] else {
                    return Err(no_value());
                };
                self.push(|| Value::Enum(Arc::clone(&all[position])));
            }
        }
        Ok(())
    }

    fn default<'d>(&mut self, value: impl Unread<'d>) -> Result<()> {
        let mut own = Builder::<Copying> {
            memory_left: self.memory_left,
            ..Builder::new(self.shared, self.limits)
        };
        value.read_into(&mut own)?;
        self.memory_left = own.memory_left;
        self.values.push(own.last());
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn marks_branch(&self, union: NodeId, _: usize) -> bool {
        !matches!(self.shared[union.index()], Shared::Nothing)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn branch(
        &mut self,
        union: NodeId,
        branch: usize,
        value: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        value(self)?;
        if let Shared::Branches(names) = &self.shared[union.index()]
            && let Some(name) = &names[branch]
        {
            self.charge(size_of::<Value<'_>>())?;
            let named = Value::Branch(Arc::clone(name), self.last().into());
            self.values.push(named);
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn takes_decimal_records(&self) -> bool {
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn record(
        &mut self,
        record: NodeId,
        mut field: impl FnMut(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        let Shared::Record(shape) = &self.shared[record.index()] else { return Err(no_value()) };
        let count = shape.fields.names.len();
        self.charge(count * size_of::<Value<'_>>())?;
        let outer = replace(&mut self.values, Vec::with_capacity(count));
        (0..count).try_for_each(|position| field(self, position))?;
        let record =
            Record { shape: Arc::clone(shape), values: replace(&mut self.values, outer).into() };
        // Inside any other value, there is room for this one.
        if self.values.capacity() == 0 {
            self.root = Some(record);
        } else {
            self.push(|| Value::Record(record));
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn collection(
        &mut self,
        is_map: bool,
        items: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if is_map {
            self.values.reserve(1);
            let outer = take(&mut self.entries);
            items(self)?;
            self.end_entry();
            let entries = replace(&mut self.entries, outer);
            self.push(|| Value::Map(entries));
        } else {
            let outer = take(&mut self.values);
            items(self)?;
            let items = replace(&mut self.values, outer);
            self.push(|| Value::Array(items));
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn block(&mut self, is_map: bool, count: usize) -> Result<()> {
        let size = if is_map { size_of::<Entry<'_>>() } else { size_of::<Value<'_>>() };
        self.charge(count.saturating_mul(size))?;
        let room = count.min(MOST_RESERVED);
        match (is_map, self.values.is_empty()) {
            (true, _) => self.entries.reserve(room),
            (false, true) => self.values = Vec::with_capacity(room),
            (false, false) => self.values.reserve(room),
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn item(&mut self, _: usize, key: Option<Text<'a>>) -> Result<()> {
        if let Some(Text { text, .. }) = key {
            self.charge(text.len())?;
            self.end_entry();
            self.entries.push((K::keep(text.into()), Value::Null));
        }
        Ok(())
    }

    fn run(&mut self, run: Run<'_>) {
        let values = &mut self.values;
        match run {
            Run::Ints(ints) => values.extend(ints.iter().map(|int| Value::Int(*int))),
            Run::Longs(longs) => values.extend(longs.iter().map(|long| Value::Long(*long))),
            Run::Floats(all) => {
                values.extend(all.iter().map(|it| f32::from_le_bytes(*it)).map(Value::Float))
            }
            Run::Doubles(all) => {
                values.extend(all.iter().map(|it| f64::from_le_bytes(*it)).map(Value::Double))
            }
        }
    }
}
