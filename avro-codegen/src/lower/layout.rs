//! Which Avro types get a declaration, in which module, and under which name.
//!
//! Names that the user wrote are given out first, then those made up for unions, then views. So
//! neither a new union nor turning views on renames anything else.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use avro_model::__private::{Case, Scope};
use avro_model::{Graph, Kind, NodeId, SchemaSet};

use crate::options::{Rules, below};

/// A type that gets a declaration.
pub(super) struct Place {
    pub node: NodeId,
    pub module: Vec<String>,
    pub name: String,
    /// Whether it is a named type or a whole file, and not a union inside one.
    pub stands_alone: bool,
    /// The full name, the field that a union is the type of, or the Rust name of a file's type.
    pub selector: String,
}

#[derive(Default)]
pub(super) struct Layout {
    /// Named types come first, ordered by full name.
    pub places: Vec<Place>,
    pub positions: HashMap<NodeId, usize>,
    scopes: HashMap<Vec<String>, Scope>,
}

impl Layout {
    pub fn new(schemas: &SchemaSet, moved: &Rules<String>) -> Self {
        let graph = schemas.graph();
        let mut layout = Self::default();
        let placed = |namespace: &str| {
            let rule = moved.narrowest(namespace);
            let parts = rule.and_then(|(start, module)| Some([module, below(start, namespace)?]));
            parts.map_or(namespace.into(), |parts: [&str; 2]| {
                parts.join(".").trim_matches('.').to_owned()
            })
        };
        let namespaces =
            Vec::from_iter(graph.named_types().map(|(name, _)| placed(name.namespace())));
        let namespaces = Vec::from_iter(namespaces.iter().map(String::as_str));
        let modules = layout.name_modules(namespaces.iter().copied().collect());
        layout.place_named_types(graph, &namespaces, &modules);
        for &root in schemas.roots().iter().filter(|root| graph[**root].named.is_none()) {
            let file = Path::new(graph[root].location.source().name());
            let stem = file.file_stem().unwrap_or_default().to_string_lossy();
            let name = layout.claim(&[], &Case::UpperCamel.apply(&stem));
            layout.add(Place {
                node: root,
                module: Vec::new(),
                selector: name.clone(),
                name,
                stands_alone: true,
            });
        }
        for position in 0..layout.places.len() {
            layout.place_unions_of(graph, position);
        }
        layout
    }

    pub fn claim(&mut self, module: &[String], wanted: &str) -> String {
        self.scopes.entry(module.to_vec()).or_default().claim(wanted, Case::UpperCamel)
    }

    fn add(&mut self, place: Place) {
        self.positions.insert(place.node, self.places.len());
        self.places.push(place);
    }

    /// The module of each namespace.
    fn name_modules<'g>(&mut self, namespaces: BTreeSet<&'g str>) -> HashMap<&'g str, Vec<String>> {
        let segments = |namespace: &'g str| {
            namespace.split('.').filter(move |_| !namespace.is_empty()).collect::<Vec<_>>()
        };
        let mut children: BTreeMap<Vec<&str>, BTreeSet<&str>> = BTreeMap::new();
        for path in namespaces.iter().map(|namespace| segments(namespace)) {
            for (depth, segment) in path.iter().enumerate() {
                children.entry(path[..depth].to_vec()).or_default().insert(segment);
            }
        }
        // A parent sorts before its children, so its module is known by their turn.
        let mut modules = HashMap::from([(Vec::new(), Vec::new())]);
        for (parent, children) in children {
            let (module, children): (Vec<String>, _) =
                (modules[&parent].clone(), Vec::from_iter(children));
            let names =
                self.scopes.entry(module.clone()).or_default().claim_all(&children, Case::Snake);
            for (child, name) in children.into_iter().zip(names) {
                modules.insert([&parent[..], &[child]].concat(), [&module[..], &[name]].concat());
            }
        }
        namespaces
            .into_iter()
            .map(|namespace| (namespace, modules[&segments(namespace)].clone()))
            .collect()
    }

    /// `namespaces` has that of each named type, as the options have changed it.
    fn place_named_types(
        &mut self,
        graph: &Graph,
        namespaces: &[&str],
        modules: &HashMap<&str, Vec<String>>,
    ) {
        let mut siblings: HashMap<&str, Vec<_>> = HashMap::new();
        for ((name, node), namespace) in graph.named_types().zip(namespaces) {
            siblings.entry(namespace).or_default().push((name.simple(), self.places.len()));
            self.add(Place {
                node,
                module: modules[namespace].clone(),
                name: String::new(),
                stands_alone: true,
                selector: name.to_string(),
            });
        }
        for (namespace, siblings) in siblings {
            let (names, positions): (Vec<_>, Vec<_>) = siblings.into_iter().unzip();
            let names = self
                .scopes
                .entry(modules[namespace].clone())
                .or_default()
                .claim_all(&names, Case::UpperCamel);
            positions
                .into_iter()
                .zip(names)
                .for_each(|(position, name)| self.places[position].name = name);
        }
    }

    fn place_unions_of(&mut self, graph: &Graph, position: usize) {
        let Place { node, module, name, .. } = &self.places[position];
        let (node, module, stem) = (*node, module.clone(), name.trim_end_matches('_').to_owned());
        let Some(record) = graph[node].name() else {
            return self.place_unions_in(graph, node, &module, &stem, &stem);
        };
        for field in graph[node].fields().iter().filter(|field| has_enum_union(graph, field.node)) {
            let wanted = format!("{stem}{}", Case::UpperCamel.apply(&field.name).trim_matches('_'));
            self.place_unions_in(
                graph,
                field.node,
                &module,
                &wanted,
                &format!("{record}.{}", field.name),
            );
        }
    }

    /// Gives the outermost union in an unnamed type the name `wanted`.
    fn place_unions_in(
        &mut self,
        graph: &Graph,
        node: NodeId,
        module: &[String],
        wanted: &str,
        selector: &str,
    ) {
        let is_enum = is_enum_union(graph, node);
        if is_enum && !self.positions.contains_key(&node) {
            let name = self.claim(module, wanted);
            self.add(Place {
                node,
                module: module.to_vec(),
                name,
                stands_alone: false,
                selector: selector.to_owned(),
            });
        }
        let is_declared = self.positions.contains_key(&node);
        for child in
            graph[node].kind.children().into_iter().filter(|child| graph[*child].named.is_none())
        {
            let container = if is_enum { child } else { node };
            let suffix = match graph[container].kind {
                _ if !is_declared => "",
                Kind::Array(_) => "Item",
                _ => "Value",
            };
            self.place_unions_in(graph, child, module, &format!("{wanted}{suffix}"), selector);
        }
    }
}

/// Whether this is a union that an `Option` cannot stand for.
fn is_enum_union(graph: &Graph, node: NodeId) -> bool {
    matches!(graph[node].kind, Kind::Union(_)) && graph.nullable(node).is_none()
}

/// Whether an unnamed type is or holds such a union.
fn has_enum_union(graph: &Graph, node: NodeId) -> bool {
    let holds_one =
        || graph[node].kind.children().into_iter().any(|child| has_enum_union(graph, child));
    graph[node].named.is_none() && (is_enum_union(graph, node) || holds_one())
}
