//! What the stages of parsing hand on to each other.

use std::collections::HashSet;
use std::rc::Rc;

use crate::{Diagnostic, Graph, NodeId, Severity};

/// The graph before linking.
#[derive(Default)]
pub(super) struct Draft {
    pub graph: Graph,
    pub references: Vec<Reference>,
    /// Later definitions of a name, each with the first one.
    pub repeats: Vec<(NodeId, NodeId)>,
    /// Types whose mistake has been reported, and that later checks pass over.
    pub broken: HashSet<NodeId>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A type given by name, for which a placeholder node stands until linking.
pub(super) struct Reference {
    pub placeholder: NodeId,
    pub name: String,
    pub namespace: Rc<str>,
}

impl Draft {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }
}
