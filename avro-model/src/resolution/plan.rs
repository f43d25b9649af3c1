//! The plan that every reader of bytes follows, with a Rust type or without.

use super::finding::{Direction, Finding, Rule};
use super::matching::names_match_exactly;
use super::own_steps::OwnSteps;
use super::planner::{Planner, Purpose};
use super::simplify;
use super::step::{Step, StepId, Steps};
use crate::{Kind, NodeId, Schema};

/// How to read one writer's data as one reader's.
#[derive(Debug)]
pub struct Plan {
    steps: Steps,
    root: StepId,
    reader: Schema,
    /// The reader's fields that the writer lacks, each as its record and its position there.
    defaults: Vec<(NodeId, usize)>,
    findings: Vec<Finding>,
    refuses_everything: bool,
}

impl Plan {
    /// Plans the pair, in time near linear in their size.
    pub fn new(writer: &Schema, reader: &Schema) -> Self {
        Self::resolving(writer, reader, false)
    }

    /// As [`Plan::new`], for the messages of a topic. Where either top-level type is a choice of
    /// events, one event never stands for another of the same unqualified name.
    pub fn for_events(writer: &Schema, reader: &Schema) -> Self {
        Self::resolving(writer, reader, is_choice_of_events(writer, reader))
    }

    /// Reads a schema as itself. Writing follows this plan too.
    pub fn of(schema: &Schema) -> Self {
        Self::alone(schema, OwnSteps::reading(schema.graph()))
    }

    /// Passes over the values of a schema, as over a field that the reader lacks.
    pub fn skipping(schema: &Schema) -> Self {
        Self::alone(schema, OwnSteps::skipping(schema.graph()))
    }

    fn alone(schema: &Schema, mut own: OwnSteps<'_>) -> Self {
        let (mut steps, defaults, findings) = (Steps::new(), Vec::new(), Vec::new());
        let root = own.add(schema.root(), &mut steps);
        Self { steps, root, reader: schema.clone(), defaults, findings, refuses_everything: false }
    }

    fn resolving(writer: &Schema, reader: &Schema, are_names_exact: bool) -> Self {
        let mut planner =
            Planner::new(writer.graph(), reader.graph(), Direction::Backward, Purpose::Decoding);
        planner.are_names_exact = are_names_exact;
        let (root, _) = planner.walk(writer.root(), reader.root());
        let Planner { mut steps, findings, defaults, aligned, .. } = planner;
        let refuses_everything = simplify::refuses_everything(&mut steps, root);
        let root = simplify::mark_unchanged(&mut steps, root, &aligned);
        Self { steps, root, reader: reader.clone(), defaults, findings, refuses_everything }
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
    pub fn step(&self, id: StepId) -> &Step {
        &self.steps[id]
    }

    /// The schema that values are read as.
    #[inline]
    pub fn reader(&self) -> &Schema {
        &self.reader
    }

    /// The encoded defaults that the steps refer to. They are borrowed from the caller's own
    /// `reader`, so that a value may borrow from them for longer than the plan lives.
    pub fn defaults<'r>(&self, reader: &'r Schema) -> Vec<&'r [u8]> {
        let fields =
            self.defaults.iter().map(|(record, at)| &reader.graph()[*record].fields()[*at]);
        fields.map(|field| field.encoded_default().unwrap_or_default()).collect()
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

/// A single type, nullable or not, matches by unqualified name, as the specification says, unless
/// the writer has that very type among its events.
fn is_choice_of_events(writer: &Schema, reader: &Schema) -> bool {
    let (written, graph) = (&writer.graph()[writer.root()], reader.graph());
    let wanted = &graph[graph.without_null(reader.root())];
    match (&written.kind, &wanted.kind, &wanted.named) {
        (_, Kind::Union(_), _) => true,
        (Kind::Union(events), _, Some(wanted)) => {
            let mut events =
                events.iter().filter_map(|event| writer.graph()[*event].named.as_ref());
            events.any(|event| names_match_exactly(event, wanted))
        }
        _ => false,
    }
}
