//! Code first: the declaration is the schema.

use std::collections::HashSet;

use avro_model::__private::Form;
use avro_model::Json;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::Fields::{Unit, Unnamed};
use syn::ext::IdentExt;
use syn::{Data, DataEnum, DataStruct, DeriveInput, Expr, ExprPath, Lit, LitStr, Type};

use super::members::{self, check_name, member, strings};
use super::reader::{Reader, each_field};
use super::serde::Casing;
use super::settings::{Setting, Settings};
use super::value;
use crate::input::{Branch, Field, Fields, Head, Shape, Value, Variant};
use crate::types::{self, is_byte_array, is_called};

impl Reader<'_> {
    /// Also returns what errors call such a type.
    pub fn code(&mut self, settings: &mut Settings<'_>) -> (Option<Head>, Shape, &'static str) {
        let DeriveInput { attrs, ident, generics, data, .. } = self.declaration;
        let name = ident.unraw().to_string();
        let head = |settings: &mut Settings<'_>| members::head(settings, attrs, ident, name, None);
        if let Some(adapter) = value::adapter(settings, ident) {
            if !generics.params.is_empty() {
                let message =
                    "a type with an adapter cannot have parameters: put `with` on its fields";
                self.mistakes.report(generics, message);
            }
            return (None, Shape::Adapted(adapter.into()), "a type with an adapter");
        }
        match data {
            Data::Struct(DataStruct { fields, .. })
                if settings.flag("transparent") || matches!(fields, Unnamed(_)) =>
            {
                let (mut fields, is_fixed) = self.newtype(fields);
                if is_fixed {
                    return (Some(head(settings)), Shape::Newtype(fields), "a fixed");
                }
                let properties = members::properties(settings, "property");
                fields
                    .written
                    .iter_mut()
                    .for_each(|only| only.value.members.extend(properties.clone()));
                (None, Shape::Newtype(fields), "a newtype, which has its field's schema")
            }
            Data::Struct(data) => {
                let own = quote!(<Self as ::core::default::Default>::default());
                let whole = settings.take("default").map(|setting| setting.value);
                let whole = whole.map(|given| if given.is_empty() { own } else { given });
                let casing = Casing::take(settings, "rename_all");
                let fields = self.fields(&data.fields, casing, whole.as_ref());
                (Some(of_type("record", head(settings))), Shape::Record(fields), "a struct")
            }
            Data::Enum(data) if data.variants.iter().all(|each| matches!(each.fields, Unit)) => {
                let mut head = of_type("enum", head(settings));
                let symbols = self.symbols(data, Casing::take(settings, "rename_all"), &mut head);
                (Some(head), Shape::Enum(symbols), "an enum of symbols")
            }
            Data::Enum(data) => {
                let branches = self.branches(data, settings);
                (None, Shape::Union(branches), "an enum with data, which is a union")
            }
            Data::Union(_) => (None, Shape::Record(Fields::default()), "a union"),
        }
    }

    /// `whole` is the struct's own default.
    fn fields(
        &mut self,
        declared: &syn::Fields,
        casing: Casing,
        whole: Option<&TokenStream>,
    ) -> Fields {
        let (mut fields, mut names) = (Fields::default(), HashSet::new());
        for (field, member, rust_name) in each_field(declared) {
            let mut settings = self.settings(&field.attrs);
            if self.is_skipped(&mut settings, field) {
                fields.skipped.push((member, field.ty.clone()));
                settings.finish("a skipped field");
                continue;
            }
            let name =
                self.member_name(&mut settings, &member, casing.of_field(&rust_name), &mut names);
            let stated = settings.take("default");
            let needs_default_trait = stated.as_ref().is_some_and(asks_for_default_trait);
            let (default, is_present) =
                stated.map(|setting| self.default(&setting, &field.ty)).unzip();
            let default = default.or_else(|| whole.map(|whole| quote!(#whole.#member)));
            // Before Avro 1.12, a union's default had to be of its first branch.
            let form = Form { nulls_last: vec![is_present == Some(true)], innermost: None };
            let mut value = self.plain_value(&mut settings, &field.ty, form);
            let mut members = members::described(&mut settings, &field.attrs, false);
            value.is_redacted |= self.secrets.find(|mark| mark.is_among(&members));
            let omission =
                settings.left.iter().find(|setting| setting.key == "skip_serializing_if");
            if default.is_none() && is_called(&field.ty, "Option") {
                members.push(self::member("default", Json::Null));
            } else if let Some(omission) =
                omission.filter(|it| it.is_from_serde && default.is_none())
            {
                let message = "Avro writes every field, which honours this only if the field has a \
                               default: add `#[avro(default)]`";
                self.mistakes.report(&omission.key, message);
            }
            settings.finish("a field");
            let bare = Field::new(field, member, name, value);
            fields.written.push(Field { members, default, needs_default_trait, ..bare });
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
        let name = given.as_ref().map_or(fallback, LitStr::value);
        let at = given.as_ref().map_or(ident, |given| given);
        check_name(&name, false, at, self.mistakes);
        if !names.insert(name.clone()) {
            let message = format!("the name `{name}` is taken already: rename one of the two");
            self.mistakes.report(at, message);
        }
        name
    }

    /// An expression of the type `ty`, and whether it is visibly a `Some`.
    fn default(
        &self,
        setting @ Setting { key, value, .. }: &Setting,
        ty: &Type,
    ) -> (TokenStream, bool) {
        let is_optional = is_called(ty, "Option");
        let literal = match setting.get() {
            _ if value.is_empty() => {
                return (quote_spanned!(key.span()=> ::core::default::Default::default()), false);
            }
            Some(Expr::Path(word)) if is_optional && word.path.is_ident("null") => {
                return (quote!(::core::option::Option::None), false);
            }
            _ if setting.get::<Lit>().is_none() => {
                return (value.clone(), is_optional && calls(setting, &["Some"]));
            }
            _ => setting.get::<LitStr>().map_or(value.clone(), |literal| {
                // apache-avro's derive takes JSON here.
                let text = literal.value();
                if (is_optional && text == "null") || (text.starts_with('"') && text.ends_with('"'))
                {
                    let message = "a default is a Rust expression, not JSON: write `None` or \
                                   `\"text\"`, or for this very text, add `.into()`";
                    self.mistakes.report(&literal, message);
                }
                quote_spanned!(literal.span()=> ::core::convert::From::from(#literal))
            }),
        };
        (
            if is_optional { quote!(::core::option::Option::Some(#literal)) } else { literal },
            is_optional,
        )
    }

    fn plain_value(&mut self, settings: &mut Settings<'_>, ty: &Type, form: Form) -> Value {
        if !settings.has(&["with", "precision", "scale"]) && types::holds(ty, "Decimal") {
            let message = "a decimal needs its digits: add `#[avro(precision = 10, scale = 2)]`";
            self.mistakes.report(ty, message);
        }
        let value = self.value(settings, ty, form);
        let members = members::properties(settings, "type_property");
        let is_redacted = self.secrets.find(|mark| mark.is_among(&members)) || value.is_redacted;
        Value { members, is_redacted, ..value }
    }

    /// Also returns whether it is a fixed, which takes the newtype's name.
    fn newtype(&mut self, declared: &syn::Fields) -> (Fields, bool) {
        let (mut fields, mut is_fixed) = (Fields::default(), false);
        for (field, member, name) in each_field(declared) {
            let mut settings = self.settings(&field.attrs);
            if self.is_skipped(&mut settings, field) {
                fields.skipped.push((member, field.ty.clone()));
            } else {
                let is_bare = types::is_innermost(&field.ty);
                is_fixed = is_byte_array(&field.ty) || (is_bare && settings.has(&["fixed"]));
                let value = self.unnamed_value(&mut settings, &field.ty);
                fields.written.push(Field::new(field, member, name, value));
            }
            settings.finish("a newtype's field");
        }
        if fields.written.len() != 1 {
            let remedy = "name the fields, which makes this a record";
            self.mistakes.report(declared, format!("a newtype has exactly one field: {remedy}"));
        }
        (fields, is_fixed)
    }

    fn unnamed_value(&mut self, settings: &mut Settings<'_>, ty: &Type) -> Value {
        if types::holds(ty, &self.declaration.ident.to_string()) || types::holds(ty, "Self") {
            let message = "in Avro only a record can contain itself: give this field a name";
            self.mistakes.report(ty, message);
        }
        self.plain_value(settings, ty, Form::default())
    }

    fn symbols(&self, data: &DataEnum, casing: Casing, head: &mut Head) -> Vec<Variant<()>> {
        let (mut names, mut default) = (HashSet::new(), None);
        let symbols = Vec::from_iter(data.variants.iter().map(|variant| {
            let mut settings = self.variant_settings(variant, &["alias", "skip"]);
            let cased = casing.of_variant(&variant.ident.unraw().to_string());
            let name = self.member_name(&mut settings, &variant.ident, cased, &mut names);
            if settings.flag("default") && default.replace(name.clone()).is_some() {
                self.mistakes.report(&variant.ident, "an enum has one default: keep one");
            }
            settings.finish("a symbol");
            Variant::new(variant, name, ())
        }));
        let names = strings(symbols.iter().map(|symbol| symbol.name.clone()));
        head.members.push(member("symbols", names));
        head.members.extend(default.map(|symbol| member("default", Json::String(symbol))));
        symbols
    }

    fn branches(&mut self, data: &DataEnum, settings: &mut Settings<'_>) -> Vec<Variant<Branch>> {
        let namespace = members::namespace(settings);
        let [casing, field_casing] =
            ["rename_all", "rename_all_fields"].map(|key| Casing::take(settings, key));
        let branch = |variant @ syn::Variant { attrs, ident, .. }: &syn::Variant| {
            let mut settings = self.variant_settings(variant, &["default", "skip"]);
            let name = ident.unraw().to_string();
            let to_null = |setting: &mut Setting| {
                setting.key == "rename"
                    && setting.get().is_some_and(|name: LitStr| name.value() == "null")
            };
            let is_null = matches!(variant.fields, Unit)
                && (settings.left.extract_if(.., to_null).count() > 0
                    || name == "Null"
                    || name == "None");
            let (content, place) = match (&variant.fields, self.only_field(variant, &mut settings))
            {
                _ if is_null => (Branch::Null, "the null variant"),
                (_, Some(ty)) => {
                    let value = self.unnamed_value(&mut settings, ty);
                    (Branch::Value(value.into()), "a variant that has its field's schema")
                }
                (Unnamed(fields), _) => {
                    let message = "name these fields, which makes the variant a record";
                    self.mistakes.report(fields, message);
                    (Branch::Null, "this variant")
                }
                (fields, _) => {
                    let (name, namespace) = (casing.of_variant(&name), namespace.clone());
                    let head = members::head(&mut settings, attrs, ident, name, namespace);
                    self.secrets.find(|mark| mark.is_among(&head.members));
                    let casing = Casing::take(&mut settings, "rename_all").or(field_casing);
                    let fields = self.fields(fields, casing, None);
                    (Branch::Record(of_type("record", head), fields), "a variant that is a record")
                }
            };
            settings.finish(place);
            Variant::new(variant, name, content)
        };
        let variants: Vec<_> = data.variants.iter().map(branch).collect();
        self.require_distinct_types(&variants);
        variants
    }

    /// The compiler compares the branches' schemas, but cannot name a generic type's.
    fn require_distinct_types(&self, variants: &[Variant<Branch>]) {
        let mut seen = HashSet::new();
        for Value { ty, form, .. } in variants.iter().filter_map(|each| each.content.value()) {
            let is_generic = types::outermost(ty).is_some_and(|(_, given)| !given.is_empty());
            if is_generic && form.is_none() && !seen.insert(ty.to_token_stream().to_string()) {
                let remedy = "give this one named fields, which makes it a record";
                self.mistakes.report(ty, format!("an earlier variant has the same type: {remedy}"));
            }
        }
    }
}

/// Whether the value is a call of a function whose path ends in these names.
fn calls(setting: &Setting, names: &[&str]) -> bool {
    let Some(Expr::Call(call)) = setting.get() else { return false };
    let Expr::Path(ExprPath { path, .. }) = *call.func else { return false };
    let ending = path.segments.iter().skip(path.segments.len().saturating_sub(names.len()));
    ending.map(|segment| &segment.ident).eq(names)
}

fn asks_for_default_trait(default: &Setting) -> bool {
    default.value.is_empty() || calls(default, &["Default", "default"])
}

fn of_type(kind: &str, mut head: Head) -> Head {
    head.members.insert(0, member("type", Json::String(kind.into())));
    head
}
