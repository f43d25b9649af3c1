//! Schema first: a file is the schema, and the declaration must fit it.

use std::env;
use std::path::PathBuf;

use avro_model::__private::{Case, Form, Outlines, Scope, closest, expectation};
use avro_model::{Graph, Kind, NodeId, SchemaLimits, SchemaSet};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Data, DataEnum, DeriveInput, LitStr, Type};

use super::reader::{Reader, each_field};
use super::serde::Casing;
use super::settings::Settings;
use crate::input::{Branch, Expected, Field, Fields, Named, Origin, Shape, Value, Variant};
use crate::types;

const PLACE: &str = "a type that is bound to a file, which is its schema";

struct File<'f> {
    graph: &'f Graph,
    outlines: Outlines<'f>,
    root: NodeId,
}

/// The names of a record's fields or of an enum's symbols, to be claimed by their Rust members.
struct Names<'n> {
    avro: Vec<&'n str>,
    /// As the generator spells them.
    rust: Vec<String>,
    is_claimed: Vec<bool>,
}

impl<'n> Names<'n> {
    fn new(avro: Vec<&'n str>, case: Case) -> Self {
        let rust = Scope::default().claim_all(&avro, case);
        Self { rust, is_claimed: vec![false; avro.len()], avro }
    }

    /// The position of the member whose Rust name is `ident`, and `cased` under `rename_all`.
    fn claim(
        &mut self,
        settings: &mut Settings<'_>,
        ident: &dyn ToTokens,
        cased: &str,
        what: &str,
    ) -> Option<usize> {
        let rename = settings.take("rename");
        let renamed =
            rename.as_ref().and_then(|rename| settings.value::<LitStr>(rename, "\"name\""));
        let wanted = renamed.map_or(cased.to_owned(), |name| name.value());
        let as_generated =
            self.rust.iter().position(|name| *name == ident.to_token_stream().to_string());
        let as_generated =
            as_generated.filter(|_| rename.is_none_or(|rename| rename.is_from_serde));
        let message = match self.avro.iter().position(|name| *name == wanted).or(as_generated) {
            Some(at) if !std::mem::replace(&mut self.is_claimed[at], true) => return Some(at),
            Some(at) => {
                format!("the schema's `{}` is bound already: remove one of the two", self.avro[at])
            }
            None => {
                let or_add =
                    if what == "field" { ". Add it there, or mark it `#[avro(skip)]`" } else { "" };
                let remedy = match closest(&wanted, self.avro.iter().copied()) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => format!("it has {}{or_add}", self.avro.join(", ")),
                };
                format!("the schema has no {what} `{wanted}`; {remedy}")
            }
        };
        settings.mistakes.add(ident, message)
    }

    fn unclaimed(&self) -> impl Iterator<Item = usize> {
        (0..self.avro.len()).filter(|position| !self.is_claimed[*position])
    }
}

impl Reader<'_> {
    pub fn bound(
        &mut self,
        settings: &mut Settings<'_>,
        path: &LitStr,
    ) -> (Origin, Shape, &'static str) {
        let (name, casing) = (settings.string("name"), Casing::take(settings, "rename_all"));
        let bound = self.load(path).and_then(|schemas| {
            let root = self.pick(&schemas, path, name.as_ref())?;
            let graph = schemas.graph();
            let file = File { graph, outlines: Outlines::new(graph), root };
            let hash = || file.outlines.schema_hash(root);
            let name = graph[root]
                .name()
                .map(|name| Named { full_name: name.to_string(), schema_hash: hash() });
            let absolute = |file| Some(std::path::absolute(file).ok()?.to_str()?.to_owned());
            let files =
                schemas.files().iter().chain(schemas.imports()).filter_map(absolute).collect();
            let origin = Origin::Bound { name, json: schemas.schema(root).to_json(), files };
            Some((origin, self.bound_shape(&file, casing)?))
        });
        let (origin, shape) =
            bound.unwrap_or((Origin::Code(None), Shape::Record(Fields::default())));
        (origin, shape, PLACE)
    }

    fn load(&self, path: &LitStr) -> Option<SchemaSet> {
        let generics = &self.declaration.generics;
        if generics.params.len() > generics.lifetimes().count() {
            let message =
                "a file describes one type, so this one can have only lifetimes as parameters";
            self.mistakes.report(generics, message);
        }
        let whole =
            PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(path.value());
        // Diagnostics read best with the path as cargo shows the crate's other files.
        let short = env::current_dir().ok().and_then(|here| whole.strip_prefix(here).ok());
        let loaded = SchemaSet::load([short.unwrap_or(&whole)], &SchemaLimits::default());
        let unusable =
            |error| self.mistakes.add(path, format!("the schema cannot be used\n\n{error}"));
        loaded.map_or_else(unusable, Some)
    }

    /// The type called `name`, or like the Rust type; or else the only file's.
    fn pick(&self, schemas: &SchemaSet, path: &LitStr, name: Option<&LitStr>) -> Option<NodeId> {
        let wanted = name.map_or_else(|| self.declaration.ident.unraw().to_string(), LitStr::value);
        let all = || schemas.graph().named_types();
        let namesakes: Vec<_> = all().filter(|(name, _)| name.simple() == wanted).collect();
        let at = name.unwrap_or(path);
        match (schemas.get(&wanted), &namesakes[..], schemas.roots()) {
            (Some(schema), ..) => Some(schema.root()),
            (_, [(_, only)], _) => Some(*only),
            (_, [], [root]) if name.is_none() => Some(*root),
            (_, [], _) => {
                let near =
                    closest(&wanted, all().flat_map(|(name, _)| [name.full(), name.simple()]));
                let remedy = near.map_or("pick one with `name = \"full.Name\"`".into(), |near| {
                    format!("did you mean `name = \"{near}\"`?")
                });
                self.mistakes.add(at, format!("these schemas have no type `{wanted}`; {remedy}"))
            }
            _ => {
                let names =
                    Vec::from_iter(namesakes.iter().map(|(name, _)| name.full())).join(" or ");
                self.mistakes.add(at, format!("`{wanted}` could be {names}: pick one with `name`"))
            }
        }
    }

    fn bound_shape(&mut self, file: &File<'_>, casing: Casing) -> Option<Shape> {
        let DeriveInput { ident, data, .. } = self.declaration;
        let needed = match (&file.graph[file.root].kind, data) {
            (Kind::Record { .. }, Data::Struct(data))
                if !matches!(data.fields, syn::Fields::Unnamed(_)) =>
            {
                return Some(Shape::Record(self.bound_fields(file, &data.fields, casing)));
            }
            (Kind::Record { .. }, _) => "a struct with named fields",
            (Kind::Enum { symbols, .. }, Data::Enum(data)) => {
                return Some(Shape::Enum(self.bound_symbols(symbols, data, casing)));
            }
            (Kind::Enum { .. }, _) => "an enum",
            (Kind::Union(branches), Data::Enum(data)) if branches.len() == data.variants.len() => {
                return Some(Shape::Union(self.bound_branches(file, branches, data)));
            }
            (_, Data::Struct(data)) if data.fields.len() == 1 => {
                let (field, member, name) = each_field(&data.fields).next()?;
                let mut settings = self.settings(&field.attrs);
                let value = self.bound_value(&mut settings, &field.ty, file, file.root, "this");
                settings.finish(PLACE);
                let only = Field::new(field, member, name, value);
                return Some(Shape::Newtype(Fields { written: vec![only], skipped: Vec::new() }));
            }
            (Kind::Union(_), _) => "an enum with a variant per branch",
            _ => "a struct with one field",
        };
        let schema = file.graph.describe(file.root);
        self.mistakes.add(ident, format!("the schema is {schema}, so this must be {needed}"))
    }

    fn bound_fields(&mut self, file: &File<'_>, declared: &syn::Fields, casing: Casing) -> Fields {
        let wanted = file.graph[file.root].fields();
        let mut names =
            Names::new(wanted.iter().map(|field| field.name.as_str()).collect(), Case::Snake);
        let (mut written, mut skipped) = (Vec::new(), Vec::new());
        for (field, member, rust_name) in each_field(declared) {
            let mut settings = self.settings(&field.attrs);
            if self.is_skipped(&mut settings, field) {
                skipped.push((member, field.ty.clone()));
            } else if let Some(position) =
                names.claim(&mut settings, &member, &casing.of_field(&rust_name), "field")
            {
                let stated @ avro_model::Field { name, node, .. } = &wanted[position];
                let mut value =
                    self.bound_value(&mut settings, &field.ty, file, *node, &format!("`{name}`"));
                value.is_redacted |=
                    self.secrets.find(|mark| mark.is_on(file.graph, file.root, stated));
                written.push((position, Field::new(field, member, name.clone(), value)));
            } else {
                continue;
            }
            settings.finish("a field that is bound to a file, which is its schema");
        }
        for position in names.unclaimed() {
            let (name, rust) = (&wanted[position].name, &names.rust[position]);
            let ty = expectation(file.graph, wanted[position].node);
            let message = format!("the schema's field `{name}` is missing: add `{rust}`, of {ty}");
            self.mistakes.report(&self.declaration.ident, message);
        }
        written.sort_by_key(|(position, _)| *position);
        Fields { written: written.into_iter().map(|(_, field)| field).collect(), skipped }
    }

    fn bound_value(
        &mut self,
        settings: &mut Settings<'_>,
        ty: &Type,
        file: &File<'_>,
        id: NodeId,
        what: &str,
    ) -> Value {
        let form = Form::new(file.graph, id, &types::names(ty));
        let hashes = file.outlines.accepted(id);
        let complaint = format!("the schema says that {what} is {}", expectation(file.graph, id));
        let expected = Expected { hashes: syn::parse_quote!((#(#hashes)|*)), complaint };
        Value { expected: Some(expected), ..self.value(settings, ty, form) }
    }

    fn bound_symbols(
        &self,
        symbols: &[String],
        data: &DataEnum,
        casing: Casing,
    ) -> Vec<Variant<()>> {
        let mut names = Names::new(symbols.iter().map(String::as_str).collect(), Case::UpperCamel);
        let mut variants = Vec::new();
        for variant in &data.variants {
            if !matches!(variant.fields, syn::Fields::Unit) {
                self.mistakes.report(&variant.fields, "a symbol holds no value: remove this");
            }
            let mut settings = self.variant_settings(variant, &["skip"]);
            let cased = casing.of_variant(&variant.ident.unraw().to_string());
            let position = names.claim(&mut settings, &variant.ident, &cased, "symbol");
            variants
                .extend(position.map(|at| (at, Variant::new(variant, symbols[at].clone(), ()))));
            settings.finish("a symbol that is bound to a file, which is its schema");
        }
        for position in names.unclaimed() {
            let (name, rust) = (&symbols[position], &names.rust[position]);
            let message =
                format!("the schema's symbol `{name}` is missing: add the variant `{rust}`");
            self.mistakes.report(&self.declaration.ident, message);
        }
        variants.sort_by_key(|(position, _)| *position);
        variants.into_iter().map(|(_, variant)| variant).collect()
    }

    fn bound_branches(
        &mut self,
        file: &File<'_>,
        branches: &[NodeId],
        data: &DataEnum,
    ) -> Vec<Variant<Branch>> {
        let branch = |(variant, id): (&syn::Variant, &NodeId)| {
            let mut settings = self.settings(&variant.attrs);
            let is_null =
                matches!((&variant.fields, &file.graph[*id].kind), (syn::Fields::Unit, Kind::Null));
            let only = self.only_field(variant, &mut settings);
            let value =
                only.map(|ty| self.bound_value(&mut settings, ty, file, *id, "this branch"));
            if value.is_none() && !is_null {
                let ty = expectation(file.graph, *id);
                self.mistakes
                    .report(variant, format!("give this variant one unnamed field of {ty}"));
            }
            settings.finish(PLACE);
            let content = value.map_or(Branch::Null, |value| Branch::Value(value.into()));
            Variant::new(variant, file.graph[*id].branch_name().into(), content)
        };
        data.variants.iter().zip(branches).map(branch).collect()
    }
}
