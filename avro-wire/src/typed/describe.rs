//! Gathers the definitions that a type's schema consists of. A generated type embeds only its own
//! definition, which keeps the code linear in the input. A derived type builds its definition here.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use avro_model::__private::Outline;
use avro_model::{Json, Kind, Logical, Name, Schema, SchemaSet, Source};

use super::default_json::default_json;
use super::form::Plain;
use crate::primitives::Result;
use crate::primitives::logical::time::Date;

/// A type that can say what it is in a schema.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no Avro type in the form `{F}`",
    note = "derive `AvroSchema` for it, or give the field `#[avro(with = ..)]` or `#[avro(skip)]`",
    note = "a decimal needs `precision` and `scale`, and chrono and bytes need those features of \
            avro-wire",
    note = "a `u8` must be spelled out in the field, and not come through an alias or a parameter"
)]
pub trait Describe<F = Plain> {
    /// What the compiler can check.
    const OUTLINE: Outline;

    /// The JSON that stands for the type, after adding what that refers to.
    fn describe(definitions: &mut Definitions) -> String;
}

pub(super) type Description = fn(&mut Definitions) -> String;

/// What a derived type says of itself.
pub struct Head<'h> {
    /// The Rust type, which tells two types of one Avro name apart.
    pub rust_name: &'static str,
    /// The simple name.
    pub name: &'h str,
    /// Without one, the type is in the namespace of whatever holds it.
    pub namespace: Option<&'static str>,
    /// The members of its JSON object, other than its name and its fields.
    pub members: &'h str,
}

/// A field of a derived record.
pub struct DerivedField {
    /// The members of its JSON object, other than its type and an explicit default.
    pub members: &'static str,
    /// Its type.
    pub describe: Description,
    /// Its default, encoded.
    pub default: Option<fn() -> Result<Vec<u8>>>,
    /// Whether a function gives the default, which may then be the time or a random value.
    pub is_computed: bool,
}

/// The definitions of the named types met so far.
#[derive(Default)]
pub struct Definitions {
    seen: HashSet<(String, &'static str)>,
    sources: Vec<Source>,
    /// Generated types wait here, because references can chain deeper than the call stack allows.
    pending: Vec<Description>,
    namespace: String,
    /// Only names are wanted, of types that may contain the one that asks.
    is_shallow: bool,
    /// Unions around the type in hand, inside its record.
    unions: usize,
    /// The members of the last fixed without a name of its own.
    last_fixed: String,
    /// For each name that derived types want, their Rust names.
    pub(super) claims: BTreeMap<Name, BTreeSet<&'static str>>,
    /// References that one union has twice.
    pub(super) twins: Vec<String>,
    /// The encoded defaults, by record and field.
    pub(super) defaults: Vec<(FieldKey, Vec<u8>)>,
    pub(super) has_computed_default: bool,
    pub(super) lessons: Lessons,
}

/// A record's name, and a field's position in it.
pub(super) type FieldKey = (Name, usize);

/// What earlier attempts at linking have shown.
#[derive(Default)]
pub(super) struct Lessons {
    /// Names that different types want, each with the Rust names of those.
    pub contested: BTreeMap<Name, BTreeSet<&'static str>>,
    /// Fields whose default is none that a schema can state.
    pub without_default: HashSet<FieldKey>,
    /// A default's JSON depends on its type, so a schema with defaults is linked without them first.
    pub draft: Option<SchemaSet>,
}

/// A leading dot keeps a name without a namespace out of the enclosing one.
pub(super) fn reference(full_name: &str) -> String {
    Json::String(format!("{}{full_name}", if full_name.contains('.') { "" } else { "." }))
        .to_string()
}

impl Definitions {
    pub(super) fn with(lessons: Lessons) -> Self {
        Self { lessons, ..Self::default() }
    }

    /// Adds a named type and the types that it `uses`, and returns a reference to it.
    pub fn named(
        &mut self,
        full_name: &'static str,
        json: &'static str,
        uses: &[Description],
    ) -> String {
        if self.seen.insert((full_name.to_owned(), json)) {
            self.sources.push(Source::new(full_name, json));
            self.pending.extend(uses);
        }
        reference(full_name)
    }

    /// Adds the types that an unnamed type `uses`, and returns its `json`.
    pub fn unnamed(&mut self, json: &str, uses: &[Description]) -> String {
        self.pending.extend(uses);
        json.to_owned()
    }

    /// The union of `branches`.
    pub fn union(&mut self, branches: &[Description]) -> String {
        self.unions += 1;
        assert!(
            self.unions < 256,
            "in Avro only a record can contain itself: give the recursive variant named fields"
        );
        let branches: Vec<_> = branches.iter().map(|describe| describe(self)).collect();
        self.unions -= 1;
        let mut seen = HashSet::new();
        self.twins.extend(branches.iter().filter(|branch| !seen.insert(*branch)).cloned());
        format!("[{}]", branches.join(","))
    }

    /// Adds a derived record, or without `fields` an enum or a fixed, and returns a reference to it.
    pub fn derived(&mut self, head: &Head<'_>, fields: Option<&[DerivedField]>) -> String {
        let wanted = Name::new(head.name, head.namespace.unwrap_or(&self.namespace));
        let name = match self.lessons.contested.get(&wanted) {
            Some(rivals) => qualified(&wanted, head.rust_name, rivals),
            None => wanted.clone(),
        };
        if !self.is_shallow && self.seen.insert((name.to_string(), head.rust_name)) {
            let unions = std::mem::take(&mut self.unions);
            let enclosing = std::mem::replace(&mut self.namespace, wanted.namespace().to_owned());
            self.claims.entry(wanted).or_default().insert(head.rust_name);
            let fields = fields.map(|fields| {
                let fields: Vec<_> = fields
                    .iter()
                    .enumerate()
                    .map(|(position, field)| self.field(&name, position, field))
                    .collect();
                format!(",\n\"fields\":[\n{}]", fields.join(",\n"))
            });
            let json =
                format!("{{\"name\":\"{name}\",{}{}}}", head.members, fields.unwrap_or_default());
            self.sources.push(Source::new(name.full(), &json));
            (self.namespace, self.unions) = (enclosing, unions);
        }
        reference(name.full())
    }

    /// Adds a fixed for a Rust type that has no name for it. `members` follow its size.
    pub(crate) fn fixed(&mut self, name: &str, size: usize, members: &str) -> String {
        let members = format!(r#""type":"fixed","size":{size}{members}"#);
        let reference = self.derived(
            &Head { rust_name: "avro_wire", name, namespace: None, members: &members },
            None,
        );
        self.last_fixed = members;
        reference
    }

    /// Adds the fixed that `inner` is under a newtype's name.
    pub fn derived_fixed(&mut self, head: &Head<'_>, inner: Description) -> String {
        let mut scratch = Self::default();
        inner(&mut scratch);
        let members = [&scratch.last_fixed, head.members].join(if head.members.is_empty() {
            ""
        } else {
            ","
        });
        self.derived(&Head { members: &members, ..*head }, None)
    }

    fn field(&mut self, record: &Name, position: usize, field: &DerivedField) -> String {
        let mut json = format!("{{{},\"type\":{}", field.members, (field.describe)(self));
        let key = (record.clone(), position);
        let default = field.default.filter(|_| !self.lessons.without_default.contains(&key));
        // A value that the field's own schema cannot hold is no default.
        if let Some(Ok(bytes)) = default.map(|encode| encode()) {
            if let Some(draft) = self.lessons.draft.as_ref().and_then(|set| set.get(record.full()))
            {
                let schema = draft.at(draft.graph()[draft.root()].fields()[position].node);
                let text = default_json(&schema, &bytes).ok();
                let text = text.filter(|text| !field.is_computed || !mentions_now(&schema, text));
                json.extend(text.map(|text| format!(",\"default\":{text}")));
            }
            self.has_computed_default |= field.is_computed;
            self.defaults.push((key, bytes));
        }
        json + "}"
    }

    /// The text of the type that `describe` belongs to, and of each definition that it reaches.
    pub(super) fn sources(&mut self, describe: Description) -> Vec<Source> {
        let root = Source::new("schema", &describe(self));
        while let Some(describe) = self.pending.pop() {
            describe(self);
        }
        std::iter::once(root).chain(self.sources.drain(..)).collect()
    }

    /// A word for a generic argument, to go into its type's name: `Order`, `Long`, `ArrayString`.
    pub fn label(describe: Description) -> String {
        fn words(json: &Json) -> String {
            match json {
                Json::String(text) => {
                    let simple = text.rsplit('.').next().unwrap_or(text);
                    simple
                        .split('-')
                        .flat_map(|word| {
                            word.chars()
                                .take(1)
                                .flat_map(char::to_uppercase)
                                .chain(word.chars().skip(1))
                        })
                        .collect()
                }
                Json::Array(branches) => branches.iter().map(words).collect(),
                Json::Object(members) => members.iter().map(|(_, value)| words(value)).collect(),
                other => other.to_string(),
            }
        }
        Json::parse(&describe(&mut Self { is_shallow: true, ..Self::default() }))
            .as_ref()
            .map(words)
            .unwrap_or_default()
            .replace(|each: char| !each.is_ascii_alphanumeric(), "_")
    }
}

/// An unnamed type's `json` with further `members`. In a union they go to the branches but null.
pub fn annotate(json: &str, members: &str) -> String {
    fn add(json: Json, extra: &[(String, Json)]) -> Json {
        match json {
            Json::Array(branches) => {
                Json::Array(branches.into_iter().map(|branch| add(branch, extra)).collect())
            }
            Json::String(ref name) if name == "null" || Kind::primitive(name).is_none() => json,
            Json::Object(members) => Json::Object([&members, extra].concat()),
            primitive => Json::Object([&[("type".to_owned(), primitive)], extra].concat()),
        }
    }
    match (Json::parse(json), Json::parse(&format!("{{{members}}}"))) {
        (Some(json), Some(Json::Object(extra))) => add(json, &extra).to_string(),
        _ => json.to_owned(),
    }
}

/// `wanted` in a namespace of what tells `rust_name` from its `rivals`: the variant `Failed` of
/// `Payment` becomes `Payment.Failed`. Each rival moves, so the order of fields makes no difference.
fn qualified(wanted: &Name, rust_name: &str, rivals: &BTreeSet<&'static str>) -> Name {
    fn words(rust_name: &str) -> Vec<&str> {
        let parts = rust_name.split(|each: char| !each.is_ascii_alphanumeric() && each != '_');
        parts.filter(|word| !word.is_empty()).collect()
    }
    let (own, mut rivals) =
        (words(rust_name), Vec::from_iter(rivals.iter().map(|name| words(name))));
    if rivals.len() == 1 {
        // The rival is from a schema file, and keeps its name.
        rivals.push(own[..own.len().min(1)].to_vec());
    }
    let start = (0..own.len())
        .take_while(|at| rivals.iter().all(|rival| rival.get(*at) == own.get(*at)))
        .count();
    let shared_end = (1..=own.len() - start)
        .take_while(|length| {
            let end = &own[own.len() - length..];
            rivals.iter().all(|rival| rival[start..].ends_with(end))
        })
        .count();
    let mut qualifier = own[start..own.len() - shared_end].join("_");
    if qualifier.starts_with(|first: char| first.is_ascii_digit()) {
        qualifier.insert(0, '_');
    }
    Name::new(wanted.simple(), [wanted.namespace(), &qualifier].join(".").trim_matches('.'))
}

/// Whether a default holds the present, in any unit. One that changes only with the second or the
/// day gives the same value twice, but a schema with it would date old records to today.
fn mentions_now(schema: &Schema, json: &str) -> bool {
    const DAY: i64 = 86_400;
    /// A local time is up to 14 hours from UTC.
    const NEAR: u64 = 26 * 3600;
    let now = jiff::Timestamp::now();
    let (graph, today) = (schema.graph(), now.as_second() / DAY);
    let has_dates =
        graph.reachable([schema.root()]).iter().any(|id| graph[*id].logical == Some(Logical::Date));
    let is_now = |count: i64| {
        let in_unit = |per_second: &i64| (count / per_second).abs_diff(now.as_second()) < NEAR;
        [1, 1_000, 1_000_000, 1_000_000_000].iter().any(in_unit)
            || (has_dates && count.abs_diff(today) <= 1)
    };
    json.contains(&Date(today as i32).to_string())
        || json
            .split(|each: char| !each.is_ascii_digit())
            .filter_map(|run| run.parse().ok())
            .any(is_now)
}
