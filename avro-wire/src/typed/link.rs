//! Links a type's definitions into its schema, once.

use std::collections::BTreeMap;
use std::sync::{OnceLock, PoisonError, RwLock};
use std::time::Duration;

use avro_model::{Schema, SchemaError, SchemaLimits, SchemaSet};

use super::describe::{Definitions, Description, Lessons, reference};

/// The schema of the type that `describe` belongs to, linked once and kept in `cell`.
pub fn schema_of(cell: &'static OnceLock<Schema>, describe: Description) -> &'static Schema {
    cell.get_or_init(|| link(describe))
}

/// As [`schema_of`] for a generic type, whose instances would all share a static cell.
pub fn generic_schema_of(describe: Description) -> &'static Schema {
    // Functions at one address do the same, and one at two addresses only costs a second copy.
    static SCHEMAS: RwLock<BTreeMap<usize, &'static OnceLock<Schema>>> =
        RwLock::new(BTreeMap::new());
    let known =
        SCHEMAS.read().unwrap_or_else(PoisonError::into_inner).get(&(describe as usize)).copied();
    let add = || {
        *SCHEMAS
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(describe as usize)
            .or_insert_with(|| Box::leak(Box::default()))
    };
    schema_of(known.unwrap_or_else(add), describe)
}

/// Some things show only once derived types are put together, so this tries until nothing is left
/// to learn. Each further attempt has one more contested name, or one default fewer.
fn link(describe: Description) -> Schema {
    let (mut lessons, mut first_defaults) = (Lessons::default(), BTreeMap::new());
    loop {
        let mut definitions = Definitions::with(lessons);
        let linked = SchemaSet::parse_with(definitions.sources(describe), &SchemaLimits::STORED);
        let set = match linked {
            Ok(set) => set,
            Err(error) => {
                lessons = with_contested_names(definitions, &error);
                continue;
            }
        };
        lessons = definitions.lessons;
        if lessons.draft.is_none() && !definitions.defaults.is_empty() {
            if definitions.has_computed_default {
                // A default that reads a clock in milliseconds must come out differently next time.
                std::thread::sleep(Duration::from_micros(1100));
            }
            (lessons.draft, first_defaults) =
                (Some(set), definitions.defaults.into_iter().collect());
            continue;
        }
        // In a union, a default can read back as a value of an earlier branch.
        let unsound =
            definitions.defaults.into_iter().filter(|(key @ (record, position), bytes)| {
                let stated = set.get(record.full()).is_some_and(|record| {
                    record.graph()[record.root()].fields()[*position].encoded_default()
                        == Some(bytes)
                });
                !stated || first_defaults.get(key) != Some(bytes)
            });
        let known = lessons.without_default.len();
        lessons.without_default.extend(unsound.map(|(key, _)| key));
        if lessons.without_default.len() == known {
            return set.schema(set.roots()[0]);
        }
    }
}

/// Learns which names must be shared out among the derived types that want them.
///
/// # Panics
///
/// If that does not explain `error`: the names of types from schema files are not ours to change.
fn with_contested_names(definitions: Definitions, error: &SchemaError) -> Lessons {
    let Definitions { claims, twins, mut lessons, .. } = definitions;
    let conflicts = error.diagnostics().iter().filter(|each| each.code == "conflicting-definition");
    // A derived definition's source is called after it.
    let places = conflicts
        .flat_map(|each| each.location.iter().chain(each.related.iter().map(|(at, _)| at)));
    let conflicting = Vec::from_iter(places.map(|at| at.source().name()));
    let known = lessons.contested.len();
    for (name, rivals) in claims {
        if conflicting.contains(&name.full()) || twins.contains(&reference(name.full())) {
            lessons.contested.entry(name).or_insert(rivals);
        }
    }
    assert!(
        lessons.contested.len() > known,
        "these Rust types do not make one Avro schema\n\n{error}"
    );
    Lessons { draft: None, without_default: Default::default(), ..lessons }
}
