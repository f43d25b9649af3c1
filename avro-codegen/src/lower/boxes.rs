//! Where a type needs a `Box`, and which types have a finite value.

use std::collections::HashSet;

use avro_model::__private::{Holds, LARGEST_BYTE_ARRAY, Solution, finite_values, solve};
use avro_model::{Graph, Kind, Node, NodeId};

/// A union is as large as its largest branch, whichever it holds. In deep schemas that compounds
/// to hundreds of kilobytes, so a larger record is boxed where it is a branch.
const LARGEST_INLINE_BRANCH: usize = 4 << 10;

pub(super) struct Boxes {
    /// Each a record or a union, and a record directly inside it.
    boxed: HashSet<(NodeId, NodeId)>,
    has_values: Solution,
    is_acyclic: Solution,
}

impl Boxes {
    pub fn new(graph: &Graph) -> Self {
        let is_acyclic = solve(graph.nodes().iter().map(|node| Holds::IfAll(held_by_value(node))));
        let has_values = finite_values(graph);
        let mut boxed = break_cycles(graph, &is_acyclic);
        box_large_branches(graph, &mut boxed);
        Self { boxed, has_values, is_acyclic }
    }

    pub fn has_values(&self, id: NodeId) -> bool {
        self.has_values.holds(id.index())
    }

    pub fn is_boxed(&self, owner: NodeId, inner: NodeId) -> bool {
        self.boxed.contains(&(owner, inner))
    }

    /// A branch that has a finite value without going through the union, if the first might not
    /// or is costly.
    pub fn blank_branch(&self, union: NodeId, branches: &[NodeId]) -> Option<usize> {
        let first = *branches.first()?;
        let is_finite =
            self.is_acyclic.holds(first.index()) && self.has_values.holds(first.index());
        if is_finite && !self.is_boxed(union, first) {
            return None;
        }
        let ranks = branches
            .iter()
            .enumerate()
            .filter_map(|(position, id)| Some((self.has_values.rank(id.index())?, position)));
        ranks.min().map(|(_, position)| position)
    }
}

fn held_by_value(node: &Node) -> Vec<usize> {
    match node.kind {
        Kind::Array(_) | Kind::Map(_) => Vec::new(),
        _ => node.kind.children().into_iter().map(NodeId::index).collect(),
    }
}

/// Takes the edges one by one and boxes those that would close a cycle, so no box is needless.
/// Union branches come last and so get the boxes: a `None` then allocates nothing.
fn break_cycles(graph: &Graph, is_acyclic: &Solution) -> HashSet<(NodeId, NodeId)> {
    let in_cycle = |id: &NodeId| !is_acyclic.holds(id.index());
    let inner = |id: NodeId| {
        graph[id].kind.children().into_iter().filter(in_cycle).map(move |child| (id, child))
    };
    let fields = graph.named_types().map(|(_, id)| id).filter(in_cycle).flat_map(inner);
    let (to_records, to_unions): (Vec<_>, Vec<_>) =
        fields.partition(|(_, field)| graph[*field].named.is_some());
    let branches = to_unions.iter().flat_map(|(_, union)| inner(*union));

    let mut unboxed = vec![Vec::new(); graph.nodes().len()];
    let mut boxed = HashSet::new();
    for (owner, inner) in to_unions.iter().copied().chain(to_records).chain(branches) {
        if leads_to(&unboxed, inner, owner) {
            boxed.insert((owner, inner));
        } else {
            unboxed[owner.index()].push(inner);
        }
    }
    boxed
}

fn box_large_branches(graph: &Graph, boxed: &mut HashSet<(NodeId, NodeId)>) {
    const POINTER: usize = 8;
    let inline = |id: NodeId| match &graph[id].kind {
        Kind::Array(_) | Kind::Map(_) => Vec::new(),
        kind => kind
            .children()
            .into_iter()
            .filter(|child| !boxed.contains(&(id, *child)))
            .map(NodeId::index)
            .collect(),
    };
    let innermost_first = solve(graph.ids().map(|id| Holds::IfAll(inline(id))));
    let mut ids: Vec<_> = graph.ids().collect();
    ids.sort_by_key(|id| innermost_first.rank(id.index()));

    let mut sizes = vec![0; ids.len()];
    for id in ids {
        let is_union = matches!(graph[id].kind, Kind::Union(_));
        let parts = graph[id].kind.children().into_iter().map(|child| {
            if is_union
                && sizes[child.index()] > LARGEST_INLINE_BRANCH
                && !graph[child].fields().is_empty()
            {
                boxed.insert((id, child));
            }
            if boxed.contains(&(id, child)) { POINTER } else { sizes[child.index()] }
        });
        // Rough, and the same on every target.
        sizes[id.index()] = match graph[id].kind {
            Kind::Union(_) => parts.max().unwrap_or(0),
            Kind::Record { .. } => parts.fold(0, usize::saturating_add),
            Kind::Fixed(size @ ..=LARGEST_BYTE_ARRAY) => size,
            Kind::String | Kind::Bytes | Kind::Array(_) | Kind::Map(_) | Kind::Fixed(_) => {
                3 * POINTER
            }
            _ => POINTER,
        };
    }
}

fn leads_to(edges: &[Vec<NodeId>], start: NodeId, goal: NodeId) -> bool {
    let (mut pending, mut seen) = (vec![start], HashSet::new());
    while let Some(id) = pending.pop() {
        if id == goal {
            return true;
        }
        pending.extend(edges[id.index()].iter().filter(|next| seen.insert(**next)));
    }
    false
}
