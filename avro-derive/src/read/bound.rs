//! Schema first: a file is the schema, and the declaration must fit it.

use std::path::{Path, PathBuf};

use avro_model::rust::{Case, Form, Scope, expectation};
use avro_model::{Graph, Kind, Name, NodeId, Outlines, SchemaLimits, SchemaSet, closest};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Data, DataEnum, DeriveInput, LitStr, Type};

use super::serde::Casing;
use super::settings::Settings;
use super::{Reader, each_field, is_skipped};
use crate::input::{Branch, Expected, Field, Fields, Named, Origin, Shape, Value, Variant};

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
        Self {
            rust: Scope::default().claim_all(&avro, case),
            is_claimed: vec![false; avro.len()],
            avro,
        }
    }

    /// The position of the member whose Rust name is `ident`, and `cased` under `rename_all`.
    fn claim(
        &mut self,
        settings: &mut Settings<'_>,
        ident: &dyn ToTokens,
        cased: &str,
        what: &str,
    ) -> Option<usize> {
        let renamed = settings.take("rename").and_then(|setting| {
            Some((settings.value::<LitStr>(&setting, "\"name\"")?.value(), setting.is_from_serde))
        });
        let wanted = renamed.as_ref().map_or(cased, |(name, _)| name);
        let as_generated = || {
            self.rust
                .iter()
                .position(|name| *name == ident.to_token_stream().to_string())
                .filter(|_| renamed.as_ref().is_none_or(|(_, is_from_serde)| *is_from_serde))
        };
        match self.avro.iter().position(|name| *name == wanted).or_else(as_generated) {
            Some(position) if !std::mem::replace(&mut self.is_claimed[position], true) => {
                Some(position)
            }
            Some(position) => settings.mistakes.add(
                ident,
                format!(
                    "the schema's `{}` is bound already: remove one of the two",
                    self.avro[position]
                ),
            ),
            None => {
                let remedy = match closest(wanted, self.avro.iter().copied()) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None if what == "field" => format!(
                        "it has {}. Add it there, or mark it `#[avro(skip)]`",
                        self.avro.join(", ")
                    ),
                    None => format!("it has {}", self.avro.join(", ")),
                };
                settings
                    .mistakes
                    .add(ident, format!("the schema has no {what} `{wanted}`; {remedy}"))
            }
        }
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
            let file =
                File { graph: schemas.graph(), outlines: Outlines::new(schemas.graph()), root };
            let name = file.graph[root].name().map(|name| Named {
                full_name: name.to_string(),
                schema_hash: file.outlines.schema_hash(root),
            });
            let files = schemas
                .files()
                .iter()
                .chain(schemas.imports())
                .filter_map(|file| Some(std::path::absolute(file).ok()?.to_str()?.to_owned()))
                .collect();
            Some((
                Origin::Bound { name, json: schemas.schema(root).to_json(), files },
                self.bound_shape(&file, casing)?,
            ))
        });
        let (origin, shape) =
            bound.unwrap_or((Origin::Code(None), Shape::Record(Fields::default())));
        (origin, shape, PLACE)
    }

    fn load(&self, path: &LitStr) -> Option<SchemaSet> {
        let generics = &self.declaration.generics;
        if generics.params.len() > generics.lifetimes().count() {
            self.mistakes.add::<()>(
                generics,
                "a file describes one type, so this one can have only lifetimes as parameters",
            );
        }
        let whole = std::env::var_os("CARGO_MANIFEST_DIR")
            .map(PathBuf::from)
            .unwrap_or_default()
            .join(path.value());
        // Diagnostics read best with the path as cargo shows the crate's other files.
        let short = std::env::current_dir()
            .ok()
            .and_then(|here| whole.strip_prefix(here).ok().map(Path::to_owned));
        SchemaSet::load([short.unwrap_or(whole)], &SchemaLimits::default()).map_or_else(
            |error| self.mistakes.add(path, format!("the schema cannot be used\n\n{error}")),
            Some,
        )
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
                let names: Vec<_> = namesakes.iter().map(|(name, _)| Name::full(name)).collect();
                self.mistakes.add(
                    at,
                    format!("`{wanted}` could be {}: pick one with `name`", names.join(" or ")),
                )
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
        self.mistakes.add(
            ident,
            format!("the schema is {}, so this must be {needed}", file.graph.describe(file.root)),
        )
    }

    fn bound_fields(&mut self, file: &File<'_>, declared: &syn::Fields, casing: Casing) -> Fields {
        let wanted = file.graph[file.root].fields();
        let mut names =
            Names::new(wanted.iter().map(|field| field.name.as_str()).collect(), Case::Snake);
        let (mut written, mut skipped) = (Vec::new(), Vec::new());
        for (field, member, rust_name) in each_field(declared) {
            let mut settings = self.settings(&field.attrs);
            if is_skipped(&mut settings, field) {
                skipped.push((member, field.ty.clone()));
            } else if let Some(position) =
                names.claim(&mut settings, &member, &casing.of_field(&rust_name), "field")
            {
                let name = wanted[position].name.clone();
                let value = self.bound_value(
                    &mut settings,
                    &field.ty,
                    file,
                    wanted[position].node,
                    &format!("`{name}`"),
                );
                written.push((position, Field::new(field, member, name, value)));
            } else {
                continue;
            }
            settings.finish("a field that is bound to a file, which is its schema");
        }
        for position in names.unclaimed() {
            let message = format!(
                "the schema's field `{}` is missing: add `{}`, of {}",
                wanted[position].name,
                names.rust[position],
                expectation(file.graph, wanted[position].node)
            );
            self.mistakes.add::<()>(&self.declaration.ident, message);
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
        let form = Form::new(file.graph, id, &ty.to_token_stream().to_string());
        let expected = Expected {
            hashes: file.outlines.accepted(id),
            complaint: format!("the schema says that {what} is {}", expectation(file.graph, id)),
        };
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
                self.mistakes.add::<()>(&variant.fields, "a symbol holds no value: remove this");
            }
            let mut settings = self.variant_settings(variant, &["skip"]);
            let position = names.claim(
                &mut settings,
                &variant.ident,
                &casing.of_variant(&variant.ident.unraw().to_string()),
                "symbol",
            );
            variants.extend(position.map(|position| {
                (
                    position,
                    Variant {
                        ident: variant.ident.clone(),
                        name: symbols[position].clone(),
                        is_blank: false,
                        content: (),
                    },
                )
            }));
            settings.finish("a symbol that is bound to a file, which is its schema");
        }
        for position in names.unclaimed() {
            self.mistakes.add::<()>(
                &self.declaration.ident,
                format!(
                    "the schema's symbol `{}` is missing: add the variant `{}`",
                    symbols[position], names.rust[position]
                ),
            );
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
            let content = match (&variant.fields, &file.graph[*id].kind) {
                (syn::Fields::Unit, Kind::Null) => Some(Branch::Null),
                (syn::Fields::Unnamed(fields), _) if fields.unnamed.len() == 1 => {
                    settings.left.extend(self.settings(&fields.unnamed[0].attrs).left);
                    Some(Branch::Value(
                        self.bound_value(
                            &mut settings,
                            &fields.unnamed[0].ty,
                            file,
                            *id,
                            "this branch",
                        )
                        .into(),
                    ))
                }
                _ => self.mistakes.add(
                    variant,
                    format!(
                        "give this variant one unnamed field of {}",
                        expectation(file.graph, *id)
                    ),
                ),
            };
            settings.finish(PLACE);
            Variant {
                ident: variant.ident.clone(),
                name: file.graph[*id].branch_name().into(),
                is_blank: false,
                content: content.unwrap_or(Branch::Null),
            }
        };
        data.variants.iter().zip(branches).map(branch).collect()
    }
}
