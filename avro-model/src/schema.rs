//! Parsed schemas, alone and in sets.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::fingerprint::crc64_avro;
use crate::print::{Style, print, print_after};
use crate::{Diagnostic, Graph, Name, NodeId, Source};

/// One Avro schema with every type that it refers to. Cloning is cheap.
///
/// Two schemas are equal if their canonical forms and their logical types agree: a value then has
/// the same bytes and the same meaning under both. Docs, defaults and aliases do not count.
#[derive(Clone)]
pub struct Schema {
    graph: Arc<Graph>,
    root: NodeId,
    fingerprint: OnceLock<u64>,
}

impl Schema {
    /// The schema as compact JSON, with its docs, defaults, aliases and properties. Each named
    /// type is defined at its first use.
    pub fn to_json(&self) -> String {
        print(&self.graph, self.root, Style::Complete)
    }

    /// The specification's Parsing Canonical Form.
    pub fn canonical_form(&self) -> String {
        print(&self.graph, self.root, Style::Canonical)
    }

    /// The CRC-64-AVRO fingerprint of the canonical form. Like Java's, it ignores logical types,
    /// so compare schemas with `==` instead.
    pub fn fingerprint(&self) -> u64 {
        *self.fingerprint.get_or_init(|| crc64_avro(self.canonical_form().as_bytes()))
    }

    /// Whether the two are equal, and also agree in their aliases and defaults. One can then stand
    /// for the other in any compatibility check.
    pub fn resolves_like(&self, other: &Self) -> bool {
        self.agrees_in(Style::Resolution, other)
    }

    fn agrees_in(&self, style: Style, other: &Self) -> bool {
        self.fingerprint() == other.fingerprint()
            && print(&self.graph, self.root, style) == print(&other.graph, other.root, style)
    }

    /// As [`Schema::to_json`], for a registry that has the `referenced` types, and all that they
    /// use, in other subjects. `None` if one of them is unused, or leads back to this schema.
    pub fn to_json_referencing(&self, referenced: &[&Name]) -> Option<String> {
        let used = self.graph.reachable([self.root]);
        let ids = referenced
            .iter()
            .map(|name| self.graph.names.get(name).copied().filter(|id| used.contains(id)));
        let elsewhere = self.graph.reachable(ids.collect::<Option<Vec<_>>>()?);
        (!elsewhere.contains(&self.root))
            .then(|| print_after(&self.graph, self.root, Style::Complete, elsewhere))
    }

    /// The full name of a record, an enum or a fixed.
    pub fn name(&self) -> Option<&Name> {
        self.graph[self.root].name()
    }

    /// The schema of another type in the same graph, such as a branch of this one.
    pub fn at(&self, root: NodeId) -> Self {
        Self { graph: Arc::clone(&self.graph), root, fingerprint: OnceLock::new() }
    }

    /// The graph that holds the schema's types, and perhaps others.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The top-level type.
    pub fn root(&self) -> NodeId {
        self.root
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.agrees_in(Style::Identity, other)
    }
}

impl Eq for Schema {}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Schema({})", self.to_json())
    }
}

/// Schemas that may refer to each other's types, in any order and in cycles.
#[derive(Clone, Debug)]
pub struct SchemaSet {
    pub(crate) graph: Arc<Graph>,
    pub(crate) roots: Vec<NodeId>,
    /// For each root.
    pub(crate) root_sources: Vec<Arc<Source>>,
    /// The positions of the roots by the last name of their source, once one has been asked for.
    pub(crate) roots_by_file: OnceLock<HashMap<OsString, Vec<usize>>>,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) imports: Vec<PathBuf>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl SchemaSet {
    /// Every type in the set.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The top-level type of each source, and each type of a protocol, in the order given.
    pub fn roots(&self) -> &[NodeId] {
        &self.roots
    }

    /// For each of the roots, the name of its source.
    pub fn source_names(&self) -> impl Iterator<Item = &str> {
        self.root_sources.iter().map(|source| source.name())
    }

    /// The files that were loaded.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The files that those import, which only IDL does.
    pub fn imports(&self) -> &[PathBuf] {
        &self.imports
    }

    /// The mistakes that did not stop parsing.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The schema of the named type with this full name.
    pub fn get(&self, full_name: &str) -> Option<Schema> {
        self.graph.names.get(&Name::new(full_name, "")).map(|id| self.schema(*id))
    }

    /// The top-level type of the source whose path ends in `path`, if there is exactly one.
    pub fn in_file(&self, path: &Path) -> Option<Schema> {
        let path_of = |position: usize| Path::new(self.root_sources[position].name());
        let roots = self.roots_by_file.get_or_init(|| {
            let mut roots = HashMap::<_, Vec<_>>::new();
            for position in 0..self.roots.len() {
                let file = path_of(position).file_name().unwrap_or_default();
                roots.entry(file.to_owned()).or_default().push(position);
            }
            roots
        });
        let mut found =
            roots.get(path.file_name()?)?.iter().filter(|at| path_of(**at).ends_with(path));
        let (Some(position), None) = (found.next(), found.next()) else { return None };
        Some(self.schema(self.roots[*position]))
    }

    /// The schema whose top-level type is `root`.
    pub fn schema(&self, root: NodeId) -> Schema {
        Schema { graph: Arc::clone(&self.graph), root, fingerprint: OnceLock::new() }
    }

    /// The JSON of one type, with the named types inside it left as references. The definitions
    /// of a whole set are together no longer than its sources, give or take namespaces.
    pub fn definition(&self, id: NodeId) -> String {
        print(&self.graph, id, Style::Definition)
    }
}
