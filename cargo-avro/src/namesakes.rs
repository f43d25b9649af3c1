//! Other people's subjects can have different types of one full name, and a crate cannot. The type of the
//! subject that is saved later moves to a namespace of that subject's. It still reads the subject's
//! messages, since it keeps its former name as an alias.

use std::collections::{BTreeMap, HashMap};

use avro_model::__private::Outlines;
use avro_model::{Name, Schema, SchemaSet};

use crate::failure::Result;

/// The full names that a crate has, each with a hash of all that its type consists of.
pub struct Namesakes(HashMap<Name, u64>);

fn hashes(schema: &Schema) -> BTreeMap<Name, u64> {
    let (graph, outlines) = (schema.graph(), Outlines::new(schema.graph()));
    let used = graph.reachable([schema.root()]).into_iter();
    used.filter_map(|id| Some((graph[id].name()?.clone(), outlines.schema_hash(id)))).collect()
}

fn aliases(schema: &Schema) -> &[Name] {
    schema.graph()[schema.root()].named.as_ref().map_or(&[], |named| &named.aliases)
}

impl Namesakes {
    /// The types of the files that stay.
    pub fn among(schemas: &SchemaSet, stays: impl Fn(&str) -> bool) -> Self {
        let (graph, outlines) = (schemas.graph(), Outlines::new(schemas.graph()));
        let roots = schemas.source_names().zip(schemas.roots()).filter(|(file, _)| stays(file));
        let used = graph.reachable(roots.map(|(_, root)| *root)).into_iter();
        Self(
            used.filter_map(|id| Some((graph[id].name()?.clone(), outlines.schema_hash(id))))
                .collect(),
        )
    }

    pub fn add(&mut self, schema: &Schema) {
        self.0.extend(hashes(schema));
    }

    /// Whether the crate has a type of this schema's name.
    pub fn has(&self, schema: &Schema) -> bool {
        schema.name().is_some_and(|name| self.0.contains_key(name))
    }

    /// Whether `own` stands for the top-level type of `registered`, under another name.
    pub fn is_moved(own: &Schema, registered: &Schema) -> bool {
        registered.name().is_some_and(|name| aliases(own).contains(name))
    }

    /// Moves the types whose names are taken. One that was moved in the subject's `former` file stays
    /// there, so that its Rust path does not change. `avro.toml` names the top-level type, so that moves
    /// only while the subject `is_new` to it.
    pub fn make_room(
        &self,
        subject: &str,
        schema: Schema,
        former: Option<&Schema>,
        is_new: bool,
    ) -> Result<Schema> {
        let (own, home) = (hashes(&schema), namespace_of(subject));
        let mut moves = BTreeMap::new();
        for former in former.iter() {
            for named in former
                .graph()
                .reachable([former.root()])
                .iter()
                .flat_map(|id| &former.graph()[*id].named)
            {
                let origin = named.aliases.last().filter(|alias| {
                    own.contains_key(alias) && named.name.full().starts_with(&home)
                });
                moves.extend(origin.map(|origin| (origin.clone(), named.name.clone())));
            }
        }
        loop {
            let moved =
                if moves.is_empty() { schema.clone() } else { schema.with_moved_types(&moves)? };
            // A type that holds a moved one differs from its namesake too, so this goes on outwards.
            let clashes = hashes(&moved).into_iter().filter(|(name, hash)| {
                let Some(taken) = self.0.get(name).filter(|_| own.contains_key(name)) else {
                    return false;
                };
                let is_top = Some(name) == schema.name();
                // Under such a name, two types that are alike today have nothing to do with each other.
                let is_anonymous =
                    name.namespace().is_empty() || name.simple().starts_with("ConnectDefault");
                if is_top { is_new && (taken != hash || is_anonymous) } else { taken != hash }
            });
            let count = moves.len();
            for (name, _) in Vec::from_iter(clashes) {
                let mut namespace = home.clone();
                let is_taken = |new: &Name| {
                    self.0.contains_key(new)
                        || own.contains_key(new)
                        || moves.values().any(|other| other == new)
                };
                while is_taken(&Name::new(name.simple(), &namespace)) {
                    namespace.push_str(".other");
                }
                let new = Name::new(name.simple(), &namespace);
                moves.insert(name, new);
            }
            if moves.len() == count {
                return Ok(moved);
            }
        }
    }
}

/// `fleet.public.trucks-value` gives `fleet.public.trucks_value`.
fn namespace_of(subject: &str) -> String {
    let parts = subject.split(['.', ':']).filter(|part| !part.is_empty()).map(|part| {
        let lead = if part.starts_with(|first: char| first.is_ascii_digit()) { "_" } else { "" };
        format!("{lead}{}", part.replace(|each: char| !each.is_ascii_alphanumeric(), "_"))
    });
    Some(Vec::from_iter(parts).join(".")).filter(|name| !name.is_empty()).unwrap_or("_".into())
}
