//! A writer's types, reduced to what it takes to pass over their values.

use std::ops::Index;
use std::sync::Arc;

use crate::fixpoint::{Holds, solve};
use crate::{Graph, Kind, NodeId};

/// The position of a [`Skip`] in its [`Skips`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SkipId(usize);

/// How to pass over a value.
#[derive(Clone, Debug)]
#[repr(u8)]
pub enum Skip {
    /// This many bytes.
    Bytes(usize),
    /// An int or an enum.
    Int,
    /// A long.
    Long,
    /// Bytes or a string, after their length.
    Prefixed,
    /// An array of these.
    Array(SkipId),
    /// A map of these.
    Map(SkipId),
    /// One of these, after its index.
    Union(Arc<[SkipId]>),
    /// Each of these. At least one takes bytes, so the work is bounded by the input.
    Record(Arc<[SkipId]>),
}

/// A [`Skip`] for each of a writer's types.
#[derive(Debug, Default)]
pub struct Skips(Vec<Skip>);

impl Skips {
    /// Reduces every type of the graph.
    pub fn new(graph: &Graph) -> Self {
        let positions = |kind: &Kind| kind.children().into_iter().map(NodeId::index);
        // Empty records nest into exponentially many values that no input pays for.
        let takes_no_bytes = solve(graph.nodes().iter().map(|node| match &node.kind {
            Kind::Null | Kind::Fixed(0) => Holds::Always,
            record @ Kind::Record { .. } => Holds::IfAll(positions(record).collect()),
            _ => Holds::Never,
        }));
        let skips = graph.nodes().iter().enumerate().map(|(index, node)| match &node.kind {
            _ if takes_no_bytes.holds(index) => Skip::Bytes(0),
            Kind::Null => Skip::Bytes(0),
            Kind::Boolean => Skip::Bytes(1),
            Kind::Float => Skip::Bytes(4),
            Kind::Double => Skip::Bytes(8),
            Kind::Fixed(size) => Skip::Bytes(*size),
            Kind::Int | Kind::Enum { .. } => Skip::Int,
            Kind::Long => Skip::Long,
            Kind::Bytes | Kind::String => Skip::Prefixed,
            Kind::Array(item) => Skip::Array(SkipId(item.index())),
            Kind::Map(value) => Skip::Map(SkipId(value.index())),
            union @ Kind::Union(_) => Skip::Union(positions(union).map(SkipId).collect()),
            record @ Kind::Record { .. } => Skip::Record(
                positions(record)
                    .filter(|field| !takes_no_bytes.holds(*field))
                    .map(SkipId)
                    .collect(),
            ),
        });
        Self(skips.collect())
    }

    /// How to pass over a value of this type.
    pub fn of(&self, node: NodeId) -> Skip {
        self.0[node.index()].clone()
    }
}

impl Index<SkipId> for Skips {
    type Output = Skip;

    #[inline]
    fn index(&self, id: SkipId) -> &Skip {
        &self.0[id.0]
    }
}
