//! What the checks for Java's reader remember during one walk.

use std::collections::{HashMap, HashSet};

use crate::{Graph, Name, NodeId};

/// What is known of one walk's top-level types. Few walks need any of it.
#[derive(Default)]
pub(super) struct JavaView<'r> {
    pub roots: Option<(NodeId, NodeId)>,
    pub are_alike: Option<bool>,
    pub scope: Option<Scope<'r>>,
}

/// The reader's types that its top-level type uses.
pub(super) struct Scope<'r> {
    pub types: HashSet<NodeId>,
    /// Of several types with one alias, the last one has it.
    pub by_alias: HashMap<&'r Name, &'r Name>,
}

impl JavaView<'_> {
    pub fn new(writer: NodeId, reader: NodeId) -> Self {
        Self { roots: Some((writer, reader)), ..Self::default() }
    }
}

impl<'r> Scope<'r> {
    pub fn new(graph: &'r Graph, root: Option<NodeId>) -> Self {
        let mut scope = Self { types: HashSet::new(), by_alias: HashMap::new() };
        let mut pending = Vec::from_iter(root);
        while let Some(id) = pending.pop() {
            if let Some(named) = &graph[id].named {
                scope.by_alias.extend(named.aliases.iter().map(|alias| (alias, &named.name)));
            }
            if scope.types.insert(id) {
                pending.extend(graph[id].kind.children().into_iter().rev());
            }
        }
        scope
    }
}
