//! Assembles a type's schema. A generated type embeds only its own definition, which keeps the code
//! linear in the input, and a derived one builds it; a schema is the definitions that its type
//! reaches, linked.

use std::collections::{BTreeMap, HashSet};
use std::sync::{OnceLock, PoisonError, RwLock};

use avro_model::{Json, Kind, Name, Outline, SchemaSet, Source};

use crate::error::Result;
use crate::form::Plain;
use crate::json::Transcoder;
use crate::{Schema, SchemaLimits};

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

type Description = fn(&mut Definitions) -> String;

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
    /// Each a record's name, a field's position and its default.
    defaults: Vec<(Name, usize, Vec<u8>)>,
    /// A default's JSON depends on its type, so a schema with defaults is linked without them first.
    draft: Option<SchemaSet>,
}

/// A leading dot keeps a name without a namespace out of the enclosing one.
fn reference(full_name: &str) -> String {
    Json::String(format!("{}{full_name}", if full_name.contains('.') { "" } else { "." }))
        .to_string()
}

impl Definitions {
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
        format!("[{}]", branches.join(","))
    }

    /// Adds a derived record, or without `fields` an enum or a fixed, and returns a reference to it.
    pub fn derived(&mut self, head: &Head<'_>, fields: Option<&[DerivedField]>) -> String {
        let name = Name::new(head.name, head.namespace.unwrap_or(&self.namespace));
        if !self.is_shallow && self.seen.insert((name.to_string(), head.rust_name)) {
            let unions = std::mem::take(&mut self.unions);
            let enclosing = std::mem::replace(&mut self.namespace, name.namespace().to_owned());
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
            self.sources.push(Source::new(head.rust_name, &json));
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
        if let Some(encode) = field.default {
            let written = encode().and_then(|bytes| {
                if let Some(draft) = self.draft.as_ref().and_then(|draft| draft.get(record.full()))
                {
                    let node = draft.graph()[draft.root()].fields()[position].node;
                    json += &format!(
                        ",\"default\":{}",
                        Transcoder::for_default(&draft.at(node)).to_json(&bytes)?
                    );
                }
                Ok(bytes)
            });
            let bytes = written.unwrap_or_else(|cause| {
                panic!("the default of {record}'s field {{{}}} is invalid: {cause}", field.members)
            });
            self.defaults.push((record.clone(), position, bytes));
        }
        json + "}"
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

/// Panics for the mistakes in derived types that show only once they are put together.
fn link(describe: Description) -> Schema {
    let (mut set, defaults) = link_with(describe, None);
    if !defaults.is_empty() {
        (set, _) = link_with(describe, Some(set));
    }
    for (record, position, bytes) in defaults {
        let Some(schema) = set.get(record.full()) else { continue };
        let field = &schema.graph()[schema.root()].fields()[position];
        assert!(
            field.encoded_default() == Some(&bytes),
            "the default of {record}.{} reads back as another value: in a union, move its variant \
             first",
            field.name
        );
    }
    set.schema(set.roots()[0])
}

fn link_with(
    describe: Description,
    draft: Option<SchemaSet>,
) -> (SchemaSet, Vec<(Name, usize, Vec<u8>)>) {
    let mut definitions = Definitions { draft, ..Definitions::default() };
    let root = Source::new("schema", &describe(&mut definitions));
    while let Some(describe) = definitions.pending.pop() {
        describe(&mut definitions);
    }
    let limits = SchemaLimits { max_bytes: usize::MAX, max_depth: usize::MAX };
    let set = SchemaSet::parse_with(std::iter::once(root).chain(definitions.sources), &limits);
    (
        set.unwrap_or_else(|error| {
            panic!("these Rust types do not make one Avro schema\n\n{error}")
        }),
        definitions.defaults,
    )
}
