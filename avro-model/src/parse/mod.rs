//! Text to a linked graph, in stages that each report all they can: `syntax` reads JSON, `types`
//! makes nodes of it, `link` resolves names, and `defaults` and `repeats` check the result.

mod attributes;
mod limits;
mod link;
mod repeats;
mod syntax;
mod types;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use crate::{Diagnostic, Graph, Location, NodeId, SchemaError, SchemaSet, Severity, Source};

pub(crate) use limits::DEEPEST_JSON;
pub use limits::SchemaLimits;
pub(crate) use syntax::read_json;

/// The graph before linking.
#[derive(Default)]
struct Draft {
    graph: Graph,
    references: Vec<Reference>,
    /// Later definitions of a name, each with the first one.
    repeats: Vec<(NodeId, NodeId)>,
    /// Types whose mistake has been reported, and that later checks pass over.
    broken: HashSet<NodeId>,
    diagnostics: Vec<Diagnostic>,
}

/// A type given by name, for which a placeholder node stands until linking.
struct Reference {
    placeholder: NodeId,
    name: String,
    namespace: Rc<str>,
}

impl Draft {
    fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }
}

pub(crate) fn parse(
    sources: Vec<Arc<Source>>,
    limits: &SchemaLimits,
) -> Result<SchemaSet, SchemaError> {
    let mut draft = Draft::default();
    let (mut roots, mut root_sources) = (Vec::new(), Vec::new());
    let mut unreadable = Vec::new();
    for source in &sources {
        match read_json(source, limits, &mut draft.diagnostics) {
            Ok(json) => {
                roots.extend(types::add(&mut draft, source, &json));
                root_sources.resize(roots.len(), Arc::clone(source));
            }
            Err(diagnostic) => {
                draft.diagnostics.push(*diagnostic);
                unreadable.push(source.text());
            }
        }
    }
    link::link(&mut draft, &mut roots, &unreadable);
    crate::defaults::encode_all(&mut draft.graph, &draft.broken, &mut draft.diagnostics);
    repeats::check(&mut draft);

    let failed = draft.has_errors();
    let Draft { graph, mut diagnostics, .. } = draft;
    let order: HashMap<_, _> = sources.iter().map(Arc::as_ptr).zip(0..).collect();
    let position = |at: &Location| (order[&std::ptr::from_ref(at.source())], at.range().start);
    diagnostics.sort_by_key(|found| (found.severity, found.location.as_ref().map(position)));
    if failed {
        return Err(diagnostics.into());
    }
    Ok(SchemaSet {
        graph: Arc::new(graph),
        roots,
        root_sources,
        roots_by_file: Default::default(),
        files: Vec::new(),
        imports: Vec::new(),
        warnings: diagnostics,
    })
}
