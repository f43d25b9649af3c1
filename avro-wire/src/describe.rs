//! Assembles a type's schema. Each type embeds only its own definition, which keeps generated
//! code linear in the input; a schema is the definitions that its type reaches, linked.

use std::collections::HashSet;
use std::sync::OnceLock;

use avro_model::{Json, SchemaSet, Source};

use crate::form::Plain;
use crate::{Schema, SchemaLimits};

/// A type that can say what it is in a schema.
pub trait Describe<F = Plain> {
    /// The JSON that stands for the type, after adding what that refers to.
    fn describe(definitions: &mut Definitions) -> String;
}

type Description = fn(&mut Definitions) -> String;

/// The definitions of the named types met so far.
#[derive(Default)]
pub struct Definitions {
    seen: HashSet<(&'static str, &'static str)>,
    sources: Vec<Source>,
    /// Types wait here, because references can chain deeper than the call stack allows.
    pending: Vec<Description>,
}

impl Definitions {
    /// Adds a named type and the types that it `uses`, and returns a reference to it.
    pub fn named(
        &mut self,
        full_name: &'static str,
        json: &'static str,
        uses: &[Description],
    ) -> String {
        if self.seen.insert((full_name, json)) {
            self.sources.push(Source::new(full_name, json));
            self.pending.extend(uses);
        }
        Json::String(full_name.to_owned()).to_string()
    }

    /// Adds the types that an unnamed type `uses`, and returns its `json`.
    pub fn unnamed(&mut self, json: &str, uses: &[Description]) -> String {
        self.pending.extend(uses);
        json.to_owned()
    }

    /// The union of `branches`.
    pub fn union(&mut self, branches: &[Description]) -> String {
        let branches: Vec<_> = branches.iter().map(|describe| describe(self)).collect();
        format!("[{}]", branches.join(","))
    }
}

/// The schema of the type that `describe` belongs to, linked once and kept in `cell`.
pub fn schema_of(cell: &'static OnceLock<Schema>, describe: Description) -> &'static Schema {
    cell.get_or_init(|| link(describe))
}

fn link(describe: Description) -> Schema {
    let mut definitions = Definitions::default();
    let root = Source::new("schema", &describe(&mut definitions));
    while let Some(describe) = definitions.pending.pop() {
        describe(&mut definitions);
    }
    let limits = SchemaLimits { max_bytes: usize::MAX, max_depth: usize::MAX };
    let set = SchemaSet::parse_with(std::iter::once(root).chain(definitions.sources), &limits);
    let set = set.expect("embedded definitions were checked when they were generated");
    set.schema(set.roots()[0])
}
