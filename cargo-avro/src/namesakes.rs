//! Other people's subjects can have different types of one full name, and a crate cannot. The type of the
//! subject that is saved later moves to a namespace of that subject's. It still reads the subject's
//! messages, since it keeps its former name as its last alias.

use std::collections::{BTreeMap, HashMap};

use avro_model::__private::Outlines;
use avro_model::{Name, NodeId, Schema};

use crate::failure::Result;

/// The named types of a crate.
#[derive(Default)]
pub struct Namesakes {
    taken: HashMap<Name, Definition>,
    /// The types that were moved, by their former name and their sketch.
    moved: HashMap<(Name, String), Vec<Name>>,
}

/// A named type, with all that it contains.
struct Definition {
    json: String,
    /// Of what decides whether two definitions conflict.
    hash: u64,
    /// Its members alone, which do not change when it moves.
    sketch: String,
    last_alias: Option<Name>,
    size: usize,
    /// Whether the user may edit it, and so end any agreement with another subject's copy.
    is_own: bool,
}

/// A hash for each of a graph's types is computed at once, so `outlines` are those of the whole graph.
fn definitions(
    schema: &Schema,
    outlines: &Outlines<'_>,
    is_own: bool,
) -> BTreeMap<Name, Definition> {
    let graph = schema.graph();
    let define = |id: NodeId| {
        let named = graph[id].named.as_ref()?;
        let fields = graph[id].fields().iter().map(|field| &*field.name);
        let definition = Definition {
            json: schema.at(id).to_json(),
            hash: outlines.schema_hash(id),
            sketch: Vec::from_iter(fields.chain(graph[id].symbols().iter().map(String::as_str)))
                .join(" "),
            last_alias: named.aliases.last().cloned(),
            size: graph.reachable([id]).len(),
            is_own,
        };
        Some((named.name.clone(), definition))
    };
    graph.reachable([schema.root()]).into_iter().filter_map(define).collect()
}

fn definitions_of(schema: &Schema) -> BTreeMap<Name, Definition> {
    definitions(schema, &Outlines::new(schema.graph()), false)
}

impl Namesakes {
    /// Each of `files` is a top-level type of one graph, and whether it is the user's own.
    pub fn among(files: &[(Schema, bool)]) -> Self {
        let mut all = Self::default();
        if let Some((first, _)) = files.first() {
            let outlines = Outlines::new(first.graph());
            files
                .iter()
                .for_each(|(schema, is_own)| all.take(definitions(schema, &outlines, *is_own)));
        }
        all
    }

    pub fn add(&mut self, schema: &Schema) {
        self.take(definitions_of(schema));
    }

    fn take(&mut self, definitions: BTreeMap<Name, Definition>) {
        for (name, definition) in definitions {
            if let Some(known) = self.taken.get_mut(&name) {
                known.is_own |= definition.is_own;
                continue;
            }
            if let Some(origin) = &definition.last_alias {
                self.moved
                    .entry((origin.clone(), definition.sketch.clone()))
                    .or_default()
                    .push(name.clone());
            }
            self.taken.insert(name, definition);
        }
    }

    /// Moves the types whose names are taken. One that was moved in the subject's `former` file stays
    /// there, so that its Rust path does not change. A subject that `is_new` to the crate shares only
    /// what is exactly alike and is not the user's, because the first of two copies gives its docs and
    /// its tags to both.
    pub fn make_room(
        &self,
        subject: &str,
        schema: &Schema,
        former: Option<&Schema>,
        is_new: bool,
    ) -> Result<Schema> {
        let registered = definitions_of(schema);
        let earlier = former.map(definitions_of).into_iter().flatten();
        let earlier = earlier.filter(|(name, _)| !registered.contains_key(name));
        let mut moves: BTreeMap<_, _> =
            earlier.filter_map(|(name, it)| Some((it.last_alias?, name))).collect();
        moves.retain(|origin, _| registered.contains_key(origin));
        loop {
            let moved =
                if moves.is_empty() { schema.clone() } else { schema.with_moved_types(&moves)? };
            let clashes = |(name, own): &(Name, Definition)| {
                let Some(taken) = self.taken.get(name) else { return false };
                // Under such a name, two types that are alike today have nothing to do with each other.
                let is_anonymous =
                    Some(name) == schema.name() && name.simple().starts_with("ConnectDefault");
                taken.hash != own.hash
                    || is_new && (taken.json != own.json || taken.is_own || is_anonymous)
            };
            // A type that holds a moved one may differ from its namesake then, so this goes outwards.
            let innermost =
                definitions_of(&moved).into_iter().filter(clashes).min_by_key(|(_, it)| it.size);
            let Some((name, own)) = innermost else { return Ok(moved) };
            let origin =
                moves.iter().find(|(_, new)| **new == name).map_or(name, |it| it.0.clone());

            let is_alike = |other: &&Name| {
                let mut moves = moves.clone();
                moves.insert(origin.clone(), (*other).clone());
                let tried = schema.with_moved_types(&moves).ok().map(|it| definitions_of(&it));
                let (own, taken) =
                    (tried.as_ref().and_then(|all| all.get(other)), &self.taken[other]);
                own.is_some_and(|own| (&own.json, own.hash) == (&taken.json, taken.hash))
                    && !taken.is_own
            };
            let others = self
                .moved
                .get(&(origin.clone(), own.sketch))
                .filter(|_| Some(&origin) != schema.name());
            let is_used = |new: &Name| {
                registered.contains_key(new) || moves.values().any(|other| other == new)
            };
            let shared = others
                .into_iter()
                .flatten()
                .filter(|other| !is_used(other))
                .find(is_alike)
                .cloned();
            let new = shared.unwrap_or_else(|| {
                let mut new = Name::new(origin.simple(), &namespace_of(subject));
                while self.taken.contains_key(&new) || is_used(&new) {
                    new = Name::new(origin.simple(), &format!("{}.other", new.namespace()));
                }
                new
            });
            moves.insert(origin, new);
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
