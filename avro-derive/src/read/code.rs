//! Code first: the declaration is the schema.

use std::collections::HashSet;

use avro_model::Json;
use avro_model::rust::Form;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Data, DataEnum, DeriveInput, Lit, LitStr, Type};

use super::members::{self, check_name, member, strings};
use super::serde::Casing;
use super::settings::{Setting, Settings};
use super::value::{self, is_byte_array, is_called};
use super::{Reader, each_field, is_skipped};
use crate::input::{Branch, Field, Fields, Head, Origin, Shape, Value, Variant};

impl<'d> Reader<'d> {
    /// Also returns what errors call such a type.
    pub fn code(&mut self, settings: &mut Settings<'_>) -> (Origin, Shape, &'static str) {
        let DeriveInput { attrs, ident, generics, data, .. } = self.declaration;
        let head = |settings: &mut Settings<'_>| {
            members::head(settings, attrs, ident, ident.unraw().to_string(), None)
        };
        if let Some(adapter) = value::adapter(settings, ident) {
            if !generics.params.is_empty() {
                self.mistakes.add::<()>(
                    generics,
                    "a type with an adapter cannot have parameters: put `with` on its fields",
                );
            }
            return (Origin::Code(None), Shape::Adapted(adapter.into()), "a type with an adapter");
        }
        match data {
            Data::Struct(data)
                if settings.flag("transparent")
                    || matches!(data.fields, syn::Fields::Unnamed(_)) =>
            {
                let (mut fields, is_fixed) = self.newtype(&data.fields);
                if is_fixed {
                    return (Origin::Code(Some(head(settings))), Shape::Newtype(fields), "a fixed");
                }
                let properties = members::properties(settings, "property");
                fields
                    .written
                    .iter_mut()
                    .for_each(|field| field.value.members.extend_from_slice(&properties));
                (
                    Origin::Code(None),
                    Shape::Newtype(fields),
                    "a newtype, which has its field's schema",
                )
            }
            Data::Struct(data) => {
                let whole = settings.take("default").map(|Setting { value, .. }| {
                    if value.is_empty() {
                        quote!(<Self as ::core::default::Default>::default())
                    } else {
                        value
                    }
                });
                let fields =
                    self.fields(&data.fields, Casing::take(settings, "rename_all"), whole.as_ref());
                (
                    Origin::Code(Some(of_type("record", head(settings)))),
                    Shape::Record(fields),
                    "a struct",
                )
            }
            Data::Enum(data)
                if data
                    .variants
                    .iter()
                    .all(|variant| matches!(variant.fields, syn::Fields::Unit)) =>
            {
                let mut head = of_type("enum", head(settings));
                let symbols = self.symbols(data, Casing::take(settings, "rename_all"), &mut head);
                (Origin::Code(Some(head)), Shape::Enum(symbols), "an enum of symbols")
            }
            Data::Enum(data) => (
                Origin::Code(None),
                Shape::Union(self.branches(data, settings)),
                "an enum with data, which is a union",
            ),
            Data::Union(_) => (Origin::Code(None), Shape::Record(Fields::default()), "a union"),
        }
    }

    fn fields(
        &mut self,
        declared: &syn::Fields,
        casing: Casing,
        whole_default: Option<&TokenStream>,
    ) -> Fields {
        let (mut fields, mut names) = (Fields::default(), HashSet::new());
        for (field, member, rust_name) in each_field(declared) {
            let mut settings = self.settings(&field.attrs);
            if is_skipped(&mut settings, field) {
                fields.skipped.push((member, field.ty.clone()));
                settings.finish("a skipped field");
                continue;
            }
            let name =
                self.member_name(&mut settings, &member, casing.of_field(&rust_name), &mut names);
            let stated = settings.take("default").map(|setting| self.default(&setting, &field.ty));
            // Before Avro 1.12, a union's default had to be of its first branch.
            let is_present = stated.as_ref().is_some_and(|(_, is_present)| *is_present);
            let default = stated
                .map(|(expression, _)| expression)
                .or_else(|| whole_default.map(|whole| quote!(#whole.#member)));
            let mut value = self.plain_value(
                &mut settings,
                &field.ty,
                Form { nulls_last: vec![is_present], innermost: None },
            );
            value.members = members::properties(&mut settings, "type_property");
            let mut members = members::described(&mut settings, &field.attrs, false);
            let omission = settings
                .left
                .iter()
                .find(|setting| setting.is_from_serde && setting.key == "skip_serializing_if");
            if default.is_none() && is_called(&field.ty, "Option") {
                members.push(self::member("default", &Json::Null));
            } else if let (None, Some(setting)) = (&default, omission) {
                self.mistakes.add::<()>(
                    &setting.key,
                    "Avro writes every field, which honours this only if the field has a default: \
                     add `#[avro(default)]`",
                );
            }
            settings.finish("a field");
            fields.written.push(Field {
                member,
                visibility: field.vis.clone(),
                name,
                value,
                members,
                default,
            });
        }
        fields
    }

    /// The name of a field or a symbol, which must differ from the `names` so far.
    fn member_name(
        &self,
        settings: &mut Settings<'_>,
        ident: &dyn ToTokens,
        fallback: String,
        names: &mut HashSet<String>,
    ) -> String {
        let given = settings.string("rename");
        let (name, at) = (
            given.as_ref().map_or(fallback, LitStr::value),
            given.as_ref().map_or(ident, |given| given),
        );
        check_name(&name, false, at, self.mistakes);
        if !names.insert(name.clone()) {
            self.mistakes.add::<()>(
                at,
                format!("the name `{name}` is taken already: rename one of the two"),
            );
        }
        name
    }

    /// An expression of the type `ty`, and whether it is visibly a `Some`.
    fn default(&self, Setting { key, value, .. }: &Setting, ty: &Type) -> (TokenStream, bool) {
        let is_optional = is_called(ty, "Option");
        let literal = match syn::parse2(value.clone()) {
            _ if value.is_empty() => {
                return (quote_spanned!(key.span()=> ::core::default::Default::default()), false);
            }
            _ if is_optional && value.to_string() == "null" => {
                return (quote!(::core::option::Option::None), false);
            }
            Ok(Lit::Str(text)) => {
                // apache-avro's derive takes JSON here.
                if (is_optional && text.value() == "null")
                    || (text.value().starts_with('"') && text.value().ends_with('"'))
                {
                    self.mistakes.add::<()>(
                        &text,
                        "a default is a Rust expression, not JSON: write `None` or `\"text\"`, or \
                         for this very text, add `.into()`",
                    );
                }
                quote_spanned!(text.span()=> ::core::convert::From::from(#text))
            }
            Ok(_) => value.clone(),
            Err(_) => {
                return (
                    value.clone(),
                    is_optional
                        && value.to_string().split('(').next().is_some_and(|callee| {
                            callee.rsplit(':').next().map(str::trim) == Some("Some")
                        }),
                );
            }
        };
        if is_optional {
            (quote!(::core::option::Option::Some(#literal)), true)
        } else {
            (literal, false)
        }
    }

    fn plain_value(&mut self, settings: &mut Settings<'_>, ty: &Type, form: Form) -> Value {
        let is_stated = settings
            .left
            .iter()
            .any(|setting| ["with", "precision", "scale"].iter().any(|key| setting.key == key));
        if !is_stated && value::holds(ty, "Decimal") {
            self.mistakes.add::<()>(
                ty,
                "a decimal needs its digits: add `#[avro(precision = 10, scale = 2)]`",
            );
        }
        self.value(settings, ty, form)
    }

    /// Also returns whether it is a fixed, which takes the newtype's name.
    fn newtype(&mut self, declared: &syn::Fields) -> (Fields, bool) {
        let (mut fields, mut is_fixed) = (Fields::default(), false);
        for (field, member, name) in each_field(declared) {
            let mut settings = self.settings(&field.attrs);
            if is_skipped(&mut settings, field) {
                fields.skipped.push((member, field.ty.clone()));
            } else {
                let is_bare = value::outermost(&field.ty)
                    .is_some_and(|(_, arguments)| arguments.is_empty())
                    || field.ty.to_token_stream().to_string().replace(' ', "") == "Vec<u8>";
                is_fixed = is_byte_array(&field.ty)
                    || (is_bare && settings.left.iter().any(|setting| setting.key == "fixed"));
                let value = self.unnamed_value(&mut settings, &field.ty);
                fields.written.push(Field::new(field, member, name, value));
            }
            settings.finish("a newtype's field");
        }
        if fields.written.len() != 1 {
            self.mistakes.add::<()>(
                declared,
                "a newtype has exactly one field: name the fields, which makes this a record",
            );
        }
        (fields, is_fixed)
    }

    fn unnamed_value(&mut self, settings: &mut Settings<'_>, ty: &Type) -> Value {
        let is_recursive =
            value::holds(ty, &self.declaration.ident.to_string()) || value::holds(ty, "Self");
        if is_recursive {
            self.mistakes
                .add::<()>(ty, "in Avro only a record can contain itself: give this field a name");
        }
        Value {
            members: members::properties(settings, "type_property"),
            ..self.plain_value(settings, ty, Form::default())
        }
    }

    fn symbols(&self, data: &DataEnum, casing: Casing, head: &mut Head) -> Vec<Variant<()>> {
        let (mut names, mut default) = (HashSet::new(), None);
        let symbols = Vec::from_iter(data.variants.iter().map(|variant| {
            let mut settings = self.variant_settings(variant, &["alias", "skip"]);
            let name = self.member_name(
                &mut settings,
                &variant.ident,
                casing.of_variant(&variant.ident.unraw().to_string()),
                &mut names,
            );
            if settings.flag("default") && default.replace(name.clone()).is_some() {
                self.mistakes.add::<()>(&variant.ident, "an enum has one default: keep one");
            }
            settings.finish("a symbol");
            Variant { ident: variant.ident.clone(), name, is_blank: false, content: () }
        }));
        head.members
            .push(member("symbols", &strings(symbols.iter().map(|symbol| symbol.name.clone()))));
        head.members.extend(default.map(|symbol| member("default", &Json::String(symbol))));
        symbols
    }

    fn branches(&mut self, data: &DataEnum, settings: &mut Settings<'_>) -> Vec<Variant<Branch>> {
        let (namespace, casing, field_casing) = (
            members::namespace(settings),
            Casing::take(settings, "rename_all"),
            Casing::take(settings, "rename_all_fields"),
        );
        let branch = |variant: &syn::Variant| {
            let (mut settings, name) = (
                self.variant_settings(variant, &["default", "skip"]),
                variant.ident.unraw().to_string(),
            );
            let renamed_null = settings.left.iter().position(|setting| {
                setting.key == "rename" && setting.value.to_string() == "\"null\""
            });
            let (content, place) = match &variant.fields {
                syn::Fields::Unit
                    if renamed_null.map(|position| settings.left.remove(position)).is_some()
                        || name == "Null"
                        || name == "None" =>
                {
                    (Branch::Null, "the null variant")
                }
                syn::Fields::Unnamed(fields) if fields.unnamed.len() == 1 => {
                    // The settings may stand on the variant or on its field.
                    settings.left.extend(self.settings(&fields.unnamed[0].attrs).left);
                    (
                        Branch::Value(
                            self.unnamed_value(&mut settings, &fields.unnamed[0].ty).into(),
                        ),
                        "a variant that has its field's schema",
                    )
                }
                syn::Fields::Unnamed(fields) => (
                    self.mistakes
                        .add(fields, "name these fields, which makes the variant a record")
                        .unwrap_or(Branch::Null),
                    "this variant",
                ),
                fields => {
                    let head = members::head(
                        &mut settings,
                        &variant.attrs,
                        &variant.ident,
                        casing.of_variant(&name),
                        namespace.clone(),
                    );
                    (
                        Branch::Record(
                            of_type("record", head),
                            self.fields(
                                fields,
                                Casing::take(&mut settings, "rename_all").or(field_casing),
                                None,
                            ),
                        ),
                        "a variant that is a record",
                    )
                }
            };
            settings.finish(place);
            Variant { ident: variant.ident.clone(), name, is_blank: false, content }
        };
        let variants: Vec<_> = data.variants.iter().map(branch).collect();
        self.require_distinct_types(&variants);
        variants
    }

    /// The compiler compares the branches' schemas, but cannot name a generic type's.
    fn require_distinct_types(&self, variants: &[Variant<Branch>]) {
        let mut seen = HashSet::new();
        for variant in variants {
            if let Branch::Value(value) = &variant.content
                && value::outermost(&value.ty).is_some_and(|(_, arguments)| !arguments.is_empty())
                && value.form.is_none()
                && !seen.insert(value.ty.to_token_stream().to_string())
            {
                self.mistakes.add::<()>(
                    &value.ty,
                    "an earlier variant has the same type: give this one named fields, which makes \
                     it a record",
                );
            }
        }
    }

    /// A variant's settings, of which those from serde must not be among `impossible`.
    pub fn variant_settings(&self, variant: &syn::Variant, impossible: &[&str]) -> Settings<'d> {
        let settings = self.settings(&variant.attrs);
        for setting in settings.left.iter().filter(|setting| {
            setting.is_from_serde && impossible.iter().any(|key| setting.key == key)
        }) {
            let remedy = if setting.key == "skip" { "skip = false" } else { "ignore_serde" };
            self.mistakes.add::<()>(
                &setting.key,
                format!(
                    "Avro cannot honour this on such a variant: remove it, or add \
                 `#[avro({remedy})]` if it is for other formats"
                ),
            );
        }
        settings
    }
}

fn of_type(kind: &str, mut head: Head) -> Head {
    head.members.insert(0, member("type", &Json::String(kind.into())));
    head
}
