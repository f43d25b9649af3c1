//! The steps of a plan. Each says what is on the wire, and what the reader makes of it.

use std::ops::{Index, IndexMut};

use crate::{Kind, Logical, Node, NodeId};

/// The position of a [`Step`] in its plan, and in the lowest bit whether it changes anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepId(usize);

impl StepId {
    /// [`Step::Null`], in every plan.
    pub const NULL: Self = Self::at(0).unchanged();
    /// [`Step::Int`] without a logical type, in every plan.
    pub const INT: Self = Self::at(2).unchanged();
    /// [`Step::Long`] without a logical type, in every plan.
    pub const LONG: Self = Self::at(3).unchanged();

    const fn at(index: usize) -> Self {
        Self(index << 1 | 1)
    }

    pub(super) const fn unchanged(self) -> Self {
        Self(self.0 & !1)
    }

    #[inline]
    pub(super) fn index(self) -> usize {
        self.0 >> 1
    }

    /// Whether the bytes are what the reader would have written. A Rust type then reads them with
    /// its own code, and need not look at the step.
    #[inline]
    pub fn is_unchanged(self) -> bool {
        self.0 & 1 == 0
    }
}

/// How to read one of the writer's types as one of the reader's. Every logical type and every
/// [`NodeId`] in it is the reader's.
#[derive(Debug)]
#[repr(u8)]
#[allow(missing_docs)]
pub enum Step {
    Null,
    Boolean,
    Int(Option<Logical>),
    Long(Option<Logical>),
    Float,
    Double,
    String(Option<Logical>),
    /// Bytes, or with a size, a fixed.
    Bytes(Option<usize>, Option<Logical>),
    /// Read the `writer`'s number, and widen it to what the step `reader` reads. One of the
    /// writer's time units makes `factor` of the reader's.
    Widen {
        writer: Number,
        factor: i64,
        reader: StepId,
    },
    /// Read a decimal at the writer's scale, which is below that of the step `reader`.
    Rescale {
        writer_scale: i32,
        reader: StepId,
    },
    /// Read one of so many symbols of an enum, which are the same on both sides.
    Enum(NodeId, usize),
    /// For each of the writer's symbols, its position in the reader's enum, or else its name.
    Symbols(NodeId, Vec<Result<usize, String>>),
    /// Read each item with this step.
    Array(StepId),
    /// Read each value with this step.
    Map(StepId),
    Record(RecordStep),
    /// Read the writer's branch index, and go on with the step at that position.
    FromUnion(Vec<StepId>),
    /// Read a value with `step`, as one `branch` of the reader's `union`.
    IntoBranch {
        union: NodeId,
        branch: usize,
        step: StepId,
    },
    /// Fail with the finding at this position among the plan's.
    Refuse(usize),
}

impl Step {
    /// The step that reads a type as itself, unless it contains other types.
    pub fn of_scalar(id: NodeId, node: &Node) -> Option<Self> {
        Some(match &node.kind {
            Kind::Null => Self::Null,
            Kind::Boolean => Self::Boolean,
            Kind::Int => Self::Int(node.logical),
            Kind::Long => Self::Long(node.logical),
            Kind::Float => Self::Float,
            Kind::Double => Self::Double,
            Kind::String => Self::String(node.logical),
            Kind::Bytes => Self::Bytes(None, node.logical),
            Kind::Fixed(size) => Self::Bytes(Some(*size), node.logical),
            Kind::Enum { symbols, .. } => Self::Enum(id, symbols.len()),
            _ => return None,
        })
    }
}

/// A number that can be widened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Number {
    Int,
    Long,
    Float,
}

/// How to read a record.
#[derive(Debug)]
pub struct RecordStep {
    /// The reader's record.
    pub node: NodeId,
    /// One for each of the reader's fields, in the order to fill them.
    pub fields: Vec<FieldStep>,
    /// Whether that is the reader's own order.
    pub is_in_order: bool,
    /// Whether the reader's record is a decimal, as a scale and an unscaled value.
    pub is_decimal: bool,
    /// The writer's fields to pass over at the end.
    pub skip_after: Vec<SkippedField>,
}

/// How to fill one of the reader's fields.
#[derive(Debug)]
pub struct FieldStep {
    /// Its position among the reader's fields.
    pub position: usize,
    /// The writer's fields to pass over first.
    pub skip_before: Vec<SkippedField>,
    /// If the writer lacks the field, the position among the plan's defaults of the bytes to read
    /// in place of the input.
    pub default: Option<usize>,
    /// How to read the value.
    pub step: StepId,
    /// How to pass over the value and come back to it, in a record that is out of order.
    pub skip: StepId,
    /// Whether there is nothing to skip, no default and no change.
    pub is_plain: bool,
}

impl FieldStep {
    pub(super) fn new(position: usize, step: StepId) -> Self {
        let (skip_before, skip) = (Vec::new(), StepId::NULL);
        Self { position, skip_before, default: None, step, skip, is_plain: true }
    }
}

/// A field of the writer's that the reader lacks.
#[derive(Debug)]
pub struct SkippedField {
    /// How to pass over it.
    pub skip: StepId,
    /// Its name.
    pub name: String,
}

/// The steps of one plan. It starts with those of the primitives, which most fields share.
#[derive(Debug)]
pub(super) struct Steps(pub Vec<Step>);

impl Steps {
    pub fn new() -> Self {
        use Step::{Boolean, Bytes, Double, Float, Int, Long, Null, String};
        let mut steps = Vec::with_capacity(16);
        steps.extend([Null, Boolean, Int(None), Long(None)]);
        steps.extend([Float, Double, String(None), Bytes(None, None)]);
        Self(steps)
    }

    pub fn push(&mut self, step: Step) -> StepId {
        self.0.push(step);
        StepId::at(self.0.len() - 1)
    }

    /// As [`Step::of_scalar`].
    pub fn scalar(&mut self, id: NodeId, node: &Node) -> Option<StepId> {
        let shared = match Step::of_scalar(id, node)? {
            Step::Null => 0,
            Step::Boolean => 1,
            Step::Int(None) => 2,
            Step::Long(None) => 3,
            Step::Float => 4,
            Step::Double => 5,
            Step::String(None) => 6,
            Step::Bytes(None, None) => 7,
            own => return Some(self.push(own).unchanged()),
        };
        Some(StepId::at(shared).unchanged())
    }
}

impl Index<StepId> for Steps {
    type Output = Step;

    #[inline]
    fn index(&self, id: StepId) -> &Step {
        &self.0[id.index()]
    }
}

impl IndexMut<StepId> for Steps {
    fn index_mut(&mut self, id: StepId) -> &mut Step {
        &mut self.0[id.index()]
    }
}
