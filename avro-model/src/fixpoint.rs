//! Yes-or-no questions about the nodes of a graph with cycles, answered in linear time and
//! without recursion: "does this type hold a float?", "does it have a finite value?".

use crate::{Graph, Kind, NodeId};

/// When a node has the property in question, in terms of other nodes' positions.
#[derive(Clone, Debug)]
pub enum Holds {
    /// Whatever the others have.
    Always,
    /// Under no condition.
    Never,
    /// If at least one of these has it.
    IfAny(Vec<usize>),
    /// If each of these has it.
    IfAll(Vec<usize>),
}

/// The nodes that have a property. A cycle alone never gives it.
#[derive(Clone, Debug)]
pub struct Solution {
    ranks: Vec<Option<usize>>,
}

impl Solution {
    /// Whether the node at `index` has the property.
    pub fn holds(&self, index: usize) -> bool {
        self.ranks[index].is_some()
    }

    /// How early the node was found to have the property: after the nodes it owes that to.
    pub fn rank(&self, index: usize) -> Option<usize> {
        self.ranks[index]
    }
}

/// Finds the least solution, given one rule per node.
pub fn solve(rules: impl ExactSizeIterator<Item = Holds>) -> Solution {
    let mut dependents = vec![Vec::new(); rules.len()];
    let mut missing = Vec::with_capacity(rules.len());
    for (node, rule) in rules.enumerate() {
        let (needed, inputs) = match rule {
            Holds::Always => (0, Vec::new()),
            Holds::Never => (1, Vec::new()),
            Holds::IfAny(inputs) => (1, inputs),
            Holds::IfAll(inputs) => (inputs.len(), inputs),
        };
        missing.push(needed);
        inputs.into_iter().for_each(|input| dependents[input].push(node));
    }
    let mut found: Vec<usize> = (0..missing.len()).filter(|&node| missing[node] == 0).collect();
    let mut ranks = vec![None; missing.len()];
    let mut rank = 0;
    while let Some(&node) = found.get(rank) {
        ranks[node] = Some(rank);
        rank += 1;
        for &dependent in &dependents[node] {
            if missing[dependent] == 1 {
                found.push(dependent);
            }
            missing[dependent] = missing[dependent].saturating_sub(1);
        }
    }
    Solution { ranks }
}

/// The types that have a finite value. The lower a branch's rank, the sooner its smallest value ends.
pub fn finite_values(graph: &Graph) -> Solution {
    solve(graph.nodes().iter().map(|node| {
        let inner = || node.kind.children().into_iter().map(NodeId::index).collect();
        match &node.kind {
            Kind::Union(_) => Holds::IfAny(inner()),
            Kind::Record { .. } => Holds::IfAll(inner()),
            Kind::Enum { symbols, .. } if symbols.is_empty() => Holds::Never,
            _ => Holds::Always,
        }
    }))
}
