//! Schema resolution: how data of a writer's schema is read as a reader's.
//!
//! One walk over the pair of schemas yields both the [`Plan`] that a decoder follows and the
//! [`Finding`]s that a compatibility check reports, so the two cannot disagree.

mod blame;
mod finding;
mod java;
mod java_defaults;
mod matching;
mod meaning;
mod path;
mod planner;
mod records;
mod simplify;
mod skips;
mod tags;

pub use finding::{Class, Direction, Finding, Rule};
pub(crate) use planner::compare;
pub use skips::{Skip, SkipId, Skips};
pub use tags::{dropped_tags, has_tags};

use crate::Schema;
use planner::Top;

/// How to read one writer's data as one reader's. It borrows the reader's defaults and names.
#[derive(Debug)]
pub struct Plan<'r> {
    steps: Vec<Step<'r>>,
    root: StepId,
    skips: Skips,
    findings: Vec<Finding>,
    refuses_everything: bool,
}

impl<'r> Plan<'r> {
    /// Plans the pair, in time near linear in their size.
    pub fn new(writer: &Schema, reader: &'r Schema) -> Self {
        planner::plan(writer, reader, Top::Type)
    }

    /// As [`Plan::new`], for the messages of a topic. Where either top-level type is a choice of
    /// events, one event never stands for another of the same unqualified name.
    pub fn for_events(writer: &Schema, reader: &'r Schema) -> Self {
        planner::plan(writer, reader, Top::Events)
    }

    /// Whether the top-level type, or this `branch` of it, is refused as a whole for having no
    /// counterpart of its name.
    pub fn is_other_event(&self, branch: usize) -> bool {
        let step = match self.step(self.root) {
            Step::FromUnion(branches) => branches.get(branch).map(|id| self.step(*id)),
            step => Some(step),
        };
        matches!(step, Some(Step::Refuse(finding))
            if matches!(self.findings[*finding].rule, Rule::NameMismatch | Rule::MissingBranch))
    }

    /// The step for the top-level type.
    #[inline]
    pub fn root(&self) -> StepId {
        self.root
    }

    /// A step of this plan.
    #[inline]
    pub fn step(&self, id: StepId) -> &Step<'r> {
        &self.steps[id.0]
    }

    /// How to pass over the writer's fields that the reader lacks.
    #[inline]
    pub fn skips(&self) -> &Skips {
        &self.skips
    }

    /// Every difference that matters. [`Step::Refuse`] indexes this.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Whether every value of the writer's meets a [`Step::Refuse`] or a missing symbol.
    pub fn refuses_everything(&self) -> bool {
        self.refuses_everything
    }
}

/// How one of several pairs of types compares.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// What differs, less what was found in a type that an earlier pair also contains.
    pub findings: Vec<Finding>,
    /// Whether all that differs in the pair, whoever found it, is only a warning.
    pub is_compatible: bool,
}

/// The position of a [`Step`] in its [`Plan`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepId(usize);

impl StepId {
    /// Always [`Step::Same`], and the only way a plan refers to it.
    pub const SAME: Self = Self(0);
}

/// How to read one of the writer's types as one of the reader's.
#[derive(Debug)]
#[repr(u8)]
pub enum Step<'r> {
    /// The bytes are what the reader would have written.
    Same,
    /// Read the writer's number and widen it.
    Number {
        /// What is on the wire.
        writer: Number,
        /// How many of the reader's time units make one of the writer's; otherwise 1.
        factor: i64,
    },
    /// Read a decimal at the writer's scale, which is below the reader's.
    Rescale {
        /// The scale on the wire.
        writer_scale: u32,
    },
    /// Read each item of an array, or each value of a map, with this step.
    Items(StepId),
    /// For each of the writer's symbols, the reader's position, or the name that the reader lacks.
    Symbols(Vec<Result<usize, String>>),
    /// Fill each of the reader's fields.
    Record(RecordStep<'r>),
    /// Read the writer's branch index, and go on with the step at that position.
    FromUnion(Vec<StepId>),
    /// Read into one branch of the reader's union.
    IntoBranch {
        /// The reader's branch.
        branch: usize,
        /// How to read its value.
        step: StepId,
    },
    /// Fail with the finding at this position in [`Plan::findings`].
    Refuse(usize),
}

/// A number that can be widened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    /// Avro's `int`.
    Int,
    /// Avro's `long`.
    Long,
    /// Avro's `float`.
    Float,
}

/// How to read a record.
#[derive(Debug)]
pub struct RecordStep<'r> {
    /// One for each of the reader's fields, in the order to fill them.
    pub fields: Vec<FieldStep<'r>>,
    /// Whether that is the reader's own order.
    pub is_in_order: bool,
    /// The writer's fields to pass over at the end.
    pub skip_after: Vec<SkippedField>,
}

/// How to fill one of the reader's fields.
#[derive(Debug)]
pub struct FieldStep<'r> {
    /// Its position among the reader's fields.
    pub position: usize,
    /// Its name.
    pub name: &'r str,
    /// The writer's fields to pass over first.
    pub skip_before: Vec<SkippedField>,
    /// The encoded default, to be read in place of the input if the writer lacks the field.
    pub default: Option<&'r [u8]>,
    /// How to read the value.
    pub step: StepId,
    /// Whether there is nothing to skip, no default and no change.
    pub is_plain: bool,
}

/// A field of the writer's that the reader lacks.
#[derive(Debug)]
pub struct SkippedField {
    /// How to pass over it.
    pub skip: Skip,
    /// Its name.
    pub name: String,
}
