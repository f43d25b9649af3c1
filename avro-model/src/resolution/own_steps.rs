//! The steps of one schema alone: to read a type as itself, or to pass over it.

use std::collections::HashMap;

use super::step::{FieldStep, RecordStep, SkippedField, Step, StepId, Steps};
use crate::fixpoint::{Holds, Solution, solve};
use crate::{Field, Graph, Kind, NodeId};

pub(super) struct OwnSteps<'g> {
    graph: &'g Graph,
    /// To pass over a record is to read it with all of its fields dropped.
    is_skipping: bool,
    /// Worked out when the first record is skipped.
    takes_no_bytes: Option<Solution>,
    known: HashMap<NodeId, StepId>,
    /// Types wait here, because references can chain deeper than the call stack allows.
    pending: Vec<(StepId, NodeId)>,
}

impl<'g> OwnSteps<'g> {
    pub fn reading(graph: &'g Graph) -> Self {
        let (known, pending) = Default::default();
        Self { graph, is_skipping: false, takes_no_bytes: None, known, pending }
    }

    pub fn skipping(graph: &'g Graph) -> Self {
        Self { is_skipping: true, ..Self::reading(graph) }
    }

    /// Adds the step of a type, and those of all that it contains.
    pub fn add(&mut self, node: NodeId, steps: &mut Steps) -> StepId {
        let root = self.reserve(node, steps);
        while let Some((id, node)) = self.pending.pop() {
            steps[id] = self.composite(node, steps);
        }
        root
    }

    fn reserve(&mut self, node: NodeId, steps: &mut Steps) -> StepId {
        match self.graph[node].kind {
            Kind::Int | Kind::Enum { .. } if self.is_skipping => StepId::INT,
            Kind::Long if self.is_skipping => StepId::LONG,
            Kind::Record { .. } | Kind::Fixed(0) if self.is_skipping && self.is_empty(node) => {
                StepId::NULL
            }
            _ => steps.scalar(node, &self.graph[node]).unwrap_or_else(|| {
                *self.known.entry(node).or_insert_with(|| {
                    let id = steps.push(Step::Null).unchanged();
                    self.pending.push((id, node));
                    id
                })
            }),
        }
    }

    /// Empty records nest into exponentially many values that no input pays for.
    fn is_empty(&mut self, node: NodeId) -> bool {
        let rules = self.graph.nodes().iter().map(|node| match &node.kind {
            Kind::Null | Kind::Fixed(0) => Holds::Always,
            Kind::Record { fields, .. } => {
                Holds::IfAll(fields.iter().map(|field| field.node.index()).collect())
            }
            _ => Holds::Never,
        });
        self.takes_no_bytes.get_or_insert_with(|| solve(rules)).holds(node.index())
    }

    fn composite(&mut self, node: NodeId, steps: &mut Steps) -> Step {
        let (graph, is_skipping) = (self.graph, self.is_skipping);
        let inner = graph[node].kind.children().into_iter();
        let inner: Vec<_> = inner.map(|inner| self.reserve(inner, steps)).collect();
        let is_decimal = graph[node].is_decimal_record();
        let record = |fields, skip_after| RecordStep {
            node,
            fields,
            is_in_order: true,
            is_decimal,
            skip_after,
        };
        match &graph[node].kind {
            Kind::Array(_) => Step::Array(inner[0]),
            Kind::Map(_) => Step::Map(inner[0]),
            Kind::Union(_) if is_skipping => Step::FromUnion(inner),
            Kind::Union(_) => {
                let into =
                    |(branch, step)| steps.push(Step::IntoBranch { union: node, branch, step });
                Step::FromUnion(inner.into_iter().enumerate().map(into).collect())
            }
            _ if is_skipping => {
                let fields = graph[node].fields().iter().zip(inner);
                let dropped = fields.filter_map(|(field, skip)| skipped(field, skip));
                Step::Record(record(Vec::new(), dropped.collect()))
            }
            _ => {
                let fields = inner.into_iter().enumerate().map(|(at, id)| FieldStep::new(at, id));
                Step::Record(record(fields.collect(), Vec::new()))
            }
        }
    }
}

/// A field that takes no bytes is left out, so that the input bounds the work of skipping.
pub(super) fn skipped(field: &Field, skip: StepId) -> Option<SkippedField> {
    (skip != StepId::NULL).then(|| SkippedField { skip, name: field.name.clone() })
}
