//! What `avro-codegen` wrote. These settings change in any release, together with it.
//!
//! | Setting | On | Meaning |
//! | --- | --- | --- |
//! | `generated` | a type | These settings apply, and serde's attributes do not. |
//! | `name`, `hash` | a type | Its full name and its schema hash. An enum without them is a union. |
//! | `definition` | a type | Its schema, with other named types as references. |
//! | `default` | a struct | The encoded value that `Default` returns. |
//! | `serde` | a type | It gets serde's traits, in the shape of its schema. |
//! | `json_schema` | a type | It gets schemars' trait too. |
//! | `envelope`, `row(positions)` | a struct | It is Debezium's envelope, or its row with those columns that can hold a placeholder. |
//! | `view`, `view_of` | a type, a view | Each other. `view = Self` is for a view that is an alias. |
//! | `no_values` | a type | It has no finite value, so it can never be decoded. |
//! | `rename`, `form` | a field, a variant | Its Avro name, and its marker from `avro_wire::form`. |
//! | `redact` | a field, a variant | As on a hand-written type. |
//! | `foreign((hash | hash), "complaint")` | a field, a variant | The type is the user's or another crate's. |
//! | `holds((numbers, length), "complaint")` | a field | What the user's type must hold of the default. |
//! | `blank` | a variant | The one to start decoding from, if neither null nor the first. |

use avro_model::__private::Form;
use proc_macro2::Group;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Data, Ident, LitInt, LitStr, Token, Type};

use super::reader::{Reader, each_field};
use super::settings::{Setting, Settings};
use crate::input::{Branch, Expected, Field, Fields, Named, Origin, Shape, Value, Variant, View};

impl Reader<'_> {
    pub fn generated(&mut self, settings: &mut Settings<'_>) -> (Origin, Shape, View) {
        settings.flag("generated");
        let hash = settings.parsed::<LitInt>("hash", "0").and_then(|hash| hash.base10_parse().ok());
        let schema_hash = hash.unwrap_or_default();
        let name =
            settings.string("name").map(|name| Named { full_name: name.value(), schema_hash });
        let shape = match &self.declaration.data {
            Data::Struct(data) => {
                let written = each_field(&data.fields).map(|(field, member, name)| {
                    let mut settings = Settings::new(&field.attrs, self.mistakes);
                    let name = settings.string("rename").map_or(name, |name| name.value());
                    let value = self.generated_value(&mut settings, &field.ty);
                    settings.finish("a generated field");
                    Field::new(field, member, name, value)
                });
                let fields = Fields { written: written.collect(), skipped: Vec::new() };
                if matches!(data.fields, syn::Fields::Unnamed(_)) && fields.written.len() == 1 {
                    Shape::Newtype(fields)
                } else {
                    Shape::Record(fields)
                }
            }
            Data::Enum(data) => {
                let variants =
                    Vec::from_iter(data.variants.iter().map(|each| self.generated_variant(each)));
                let symbol = |Variant { ident, name, is_blank, .. }| Variant {
                    ident,
                    name,
                    is_blank,
                    content: (),
                };
                match name {
                    Some(_) => Shape::Enum(variants.into_iter().map(symbol).collect()),
                    None => Shape::Union(variants),
                }
            }
            Data::Union(_) => Shape::Record(Fields::default()),
        };
        let view = match settings.take("view") {
            Some(setting) if setting.get::<Token![Self]>().is_some() => Some(View::Alias),
            Some(setting) => settings.value(&setting, "OrderRef").map(View::Generated),
            None => settings.parsed::<Ident>("view_of", "Order").map(View::Of),
        };
        let origin = Origin::Generated {
            name,
            definition: settings.string("definition"),
            default: settings.parsed("default", "b\"\""),
            has_serde: settings.flag("serde"),
            has_json_schema: settings.flag("json_schema"),
            is_envelope: settings.flag("envelope"),
            long_columns: settings.take("row").map(|setting| {
                let positions =
                    Punctuated::<LitInt, Token![,]>::parse_terminated.parse2(setting.value);
                positions.iter().flatten().flat_map(LitInt::base10_parse).collect()
            }),
        };
        (origin, shape, view.unwrap_or(View::Own))
    }

    fn generated_variant(&mut self, variant: &syn::Variant) -> Variant<Branch> {
        let mut settings = Settings::new(&variant.attrs, self.mistakes);
        let renamed = settings.string("rename").map(|name| name.value());
        let name = renamed.unwrap_or_else(|| variant.ident.unraw().to_string());
        let value =
            variant.fields.iter().next().map(|only| self.generated_value(&mut settings, &only.ty));
        let content = value.map_or(Branch::Null, |value| Branch::Value(value.into()));
        let is_blank = settings.flag("blank");
        settings.finish("a generated variant");
        Variant { is_blank, ..Variant::new(variant, name, content) }
    }

    fn generated_value(&mut self, settings: &mut Settings<'_>, ty: &Type) -> Value {
        let form =
            settings.string("form").map(|form| Form::parse(&form.value())).unwrap_or_default();
        let mut value = self.value(settings, ty, form);
        if let Some(setting) = settings.take("foreign") {
            let expected = |(hashes, complaint)| Expected { hashes, complaint };
            (value.is_foreign, value.expected) = (true, check(setting).map(expected));
        }
        value.held_default = settings.take("holds").and_then(check);
        value
    }
}

/// The arguments of a check in parentheses, and its complaint.
fn check(setting: Setting) -> Option<(Group, String)> {
    let parts = |input: ParseStream<'_>| {
        let (arguments, _): (Group, Token![,]) = (input.parse()?, input.parse()?);
        Ok((arguments, input.parse::<LitStr>()?.value()))
    };
    parts.parse2(setting.value).ok()
}
