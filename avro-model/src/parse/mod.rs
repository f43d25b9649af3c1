//! Text to a linked graph, in stages that each report all they can: `syntax` reads JSON, `types`
//! makes nodes of it, `link` resolves names, and `defaults` and `repeats` check the result.

mod attributes;
mod draft;
mod json;
mod limits;
mod link;
mod repeats;
mod syntax;
mod types;

use std::collections::HashMap;
use std::sync::Arc;

use draft::Draft;
pub use limits::SchemaLimits;
pub(crate) use syntax::read_json;

use crate::{Location, Schema, SchemaError, SchemaSet, Source};

impl Schema {
    /// Parses a self-contained schema as leniently as registries store them: comments, odd names
    /// and invalid defaults are accepted. [`SchemaSet`] reports those, and takes references.
    pub fn parse(json: &str) -> Result<Self, SchemaError> {
        Self::parse_with(json, &SchemaLimits::default())
    }

    /// As [`Schema::parse`], under other limits.
    pub fn parse_with(json: &str, limits: &SchemaLimits) -> Result<Self, SchemaError> {
        let set = SchemaSet::parse_with([Source::new("schema", json)], limits)?;
        Ok(set.schema(set.roots[0]))
    }
}

impl SchemaSet {
    /// Parses and links the sources. Of equal definitions of one name, the first is kept.
    pub fn parse(sources: impl IntoIterator<Item = Source>) -> Result<Self, SchemaError> {
        Self::parse_with(sources, &SchemaLimits::default())
    }

    /// As [`SchemaSet::parse`], under other limits.
    pub fn parse_with(
        sources: impl IntoIterator<Item = Source>,
        limits: &SchemaLimits,
    ) -> Result<Self, SchemaError> {
        parse(sources.into_iter().map(Arc::new).collect(), limits)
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
    crate::connect::mark_decimal_records(&mut draft.graph);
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
