//! Where the values go that a [walk](super::walk) reads.

use std::borrow::Cow;

use avro_model::{Logical, NodeId};

use super::error::Result;

/// A value that contains no others, as the reader's schema has it.
pub(crate) enum Scalar<'a> {
    Null,
    Boolean(bool),
    Int(i32, Option<Logical>),
    Long(i64, Option<Logical>),
    Float(f32),
    Double(f64),
    String(Text<'a>, Option<Logical>),
    /// Bytes or a fixed. They are borrowed, unless a decimal was rescaled.
    Bytes(Cow<'a, [u8]>, Option<Logical>),
    /// An enum, and the position of its symbol.
    Symbol(NodeId, usize),
}

/// A string that is borrowed from the input.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    pub text: &'a str,
    /// The input from the start of the text on, so that a scan in whole words can run past its end.
    pub onward: &'a [u8],
}

/// Neighbouring items of an array of numbers without a logical type.
pub(crate) enum Run<'r> {
    Ints(&'r [i32]),
    Longs(&'r [i64]),
    Floats(&'r [[u8; 4]]),
    Doubles(&'r [[u8; 8]]),
}

/// A value whose text lives for `'d`.
pub(crate) trait Unread<'d> {
    fn read_into(self, sink: &mut impl Sink<'d>) -> Result<()>;
}

/// Takes one value, part by part, in the order of the reader's schema.
///
/// A method for a type with parts is given a closure that reads them, and calls it between whatever
/// it does before and after. Every [`NodeId`] is in the reader's graph.
pub(crate) trait Sink<'a>: Sized {
    /// Whether the sink looks at values. If not, the walk only finds where they end.
    const LOOKS: bool = true;

    /// Whether the numbers of a long array come through [`Sink::run`], and not one by one.
    const TAKES_RUNS: bool;

    /// Runs `read`, and takes back whatever it has delivered if it fails.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn atomically(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        read(self)
    }

    fn scalar(&mut self, value: Scalar<'a>) -> Result<()>;

    /// Takes a field's default, whose text is borrowed from the plan and not from the input.
    fn default<'d>(&mut self, value: impl Unread<'d>) -> Result<()>;

    /// Whether [`Sink::branch`] does more than read the value. If not, the walk may spare the call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn marks_branch(&self, _union: NodeId, _branch: usize) -> bool {
        false
    }

    /// The `value` is of the union's `branch`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn branch(
        &mut self,
        _union: NodeId,
        _branch: usize,
        value: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        value(self)
    }

    /// Whether Debezium's record of a scale and an unscaled value comes as a big-decimal.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn takes_decimal_records(&self) -> bool {
        false
    }

    /// `field` must be called once for each position, in order.
    fn record(
        &mut self,
        record: NodeId,
        field: impl FnMut(&mut Self, usize) -> Result<()>,
    ) -> Result<()>;

    /// The `items` of an array, or if `is_map`, the entries of a map.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn collection(
        &mut self,
        _is_map: bool,
        items: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        items(self)
    }

    /// Announces that the collection claims to have `count` more items. The input may still lack them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn block(&mut self, _is_map: bool, _count: usize) -> Result<()> {
        Ok(())
    }

    /// Announces the item at `index`, whose value comes next. In a map, it has a `key`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn item(&mut self, _index: usize, _key: Option<Text<'a>>) -> Result<()> {
        Ok(())
    }

    /// The next items of an array, for a sink that [takes runs](Sink::TAKES_RUNS).
    fn run(&mut self, _run: Run<'_>) {}
}

/// The sink for what is skipped. The steps that skip a record have no fields to deliver.
pub(crate) struct Discard;

impl Sink<'_> for Discard {
    const LOOKS: bool = false;
    const TAKES_RUNS: bool = true;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scalar(&mut self, _: Scalar<'_>) -> Result<()> {
        Ok(())
    }

    fn default<'d>(&mut self, _: impl Unread<'d>) -> Result<()> {
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn record(&mut self, _: NodeId, _: impl FnMut(&mut Self, usize) -> Result<()>) -> Result<()> {
        Ok(())
    }
}

/// The sink for the two fields of Debezium's decimal record.
#[derive(Default)]
pub(crate) struct DecimalParts {
    pub unscaled: Vec<u8>,
    pub scale: i32,
}

impl Sink<'_> for DecimalParts {
    const TAKES_RUNS: bool = false;

    fn scalar(&mut self, value: Scalar<'_>) -> Result<()> {
        match value {
            Scalar::Int(scale, _) => self.scale = scale,
            Scalar::Bytes(unscaled, _) => self.unscaled = unscaled.into_owned(),
            _ => {}
        }
        Ok(())
    }

    fn default<'d>(&mut self, value: impl Unread<'d>) -> Result<()> {
        value.read_into(self)
    }

    fn record(
        &mut self,
        _: NodeId,
        mut field: impl FnMut(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        field(self, 0).and_then(|()| field(self, 1))
    }
}
