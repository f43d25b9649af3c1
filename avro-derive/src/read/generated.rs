//! What `avro-codegen` wrote. These settings change in any release, together with it.
//!
//! | Setting | On | Meaning |
//! | --- | --- | --- |
//! | `generated` | a type | These settings apply, and serde's attributes do not. |
//! | `name`, `hash` | a type | Its full name and its schema hash. An enum without them is a union. |
//! | `definition` | a type | Its schema, with other named types as references. |
//! | `default` | a struct | The encoded value that `Default` returns. |
//! | `serde` | a type | It gets serde's traits, in the shape of its schema. |
//! | `view`, `view_of` | a type, a view | Each other. `view = Self` is for a view that is an alias. |
//! | `no_values` | a type | It has no finite value, so it can never be decoded. |
//! | `rename`, `form` | a field, a variant | Its Avro name, and its marker from `avro_wire::form`. |
//! | `foreign(hash, hash, "complaint")` | a field, a variant | The type is the user's or another crate's. |
//! | `holds((numbers, length), "complaint")` | a field | What the user's type must hold of the default. |
//! | `blank` | a variant | The one to start decoding from, if neither null nor the first. |

use avro_model::rust::Form;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Data, Ident, LitInt, LitStr, Token, Type};

use super::settings::Settings;
use super::{Reader, each_field};
use crate::input::{Branch, Expected, Field, Fields, Named, Origin, Shape, Value, Variant, View};

impl Reader<'_> {
    pub fn generated(&mut self, settings: &mut Settings<'_>) -> (Origin, Shape, View) {
        settings.flag("generated");
        let schema_hash = settings
            .parsed::<LitInt>("hash", "0")
            .and_then(|hash| hash.base10_parse().ok())
            .unwrap_or_default();
        let name =
            settings.string("name").map(|name| Named { full_name: name.value(), schema_hash });
        let shape = match &self.declaration.data {
            Data::Struct(data) => {
                let written = each_field(&data.fields).map(|(field, member, name)| {
                    let mut settings = Settings::new(&field.attrs, self.mistakes);
                    let (name, value) = (
                        settings.string("rename").map_or(name, |name| name.value()),
                        self.generated_value(&mut settings, &field.ty),
                    );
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
            Data::Enum(data) if name.is_some() => Shape::Enum(
                data.variants
                    .iter()
                    .map(|variant| self.generated_variant(variant, |_, _| ()))
                    .collect(),
            ),
            Data::Enum(data) => {
                let variants = data.variants.iter().map(|variant| {
                    self.generated_variant(variant, |reader, settings| {
                        variant.fields.iter().next().map_or(Branch::Null, |field| {
                            Branch::Value(reader.generated_value(settings, &field.ty).into())
                        })
                    })
                });
                Shape::Union(variants.collect())
            }
            Data::Union(_) => Shape::Record(Fields::default()),
        };
        let view = match settings.take("view") {
            Some(setting) if setting.value.to_string() == "Self" => Some(View::Alias),
            Some(setting) => settings.value(&setting, "OrderRef").map(View::Generated),
            None => settings.parsed::<Ident>("view_of", "Order").map(View::Of),
        };
        let origin = Origin::Generated {
            name,
            definition: settings.string("definition"),
            default: settings.parsed("default", "b\"\""),
            has_serde: settings.flag("serde"),
        };
        (origin, shape, view.unwrap_or(View::Own))
    }

    fn generated_variant<V>(
        &mut self,
        variant: &syn::Variant,
        content: impl FnOnce(&mut Self, &mut Settings<'_>) -> V,
    ) -> Variant<V> {
        let mut settings = Settings::new(&variant.attrs, self.mistakes);
        let name = settings
            .string("rename")
            .map_or_else(|| variant.ident.unraw().to_string(), |name| name.value());
        let variant = Variant {
            ident: variant.ident.clone(),
            name,
            is_blank: settings.flag("blank"),
            content: content(self, &mut settings),
        };
        settings.finish("a generated variant");
        variant
    }

    fn generated_value(&mut self, settings: &mut Settings<'_>, ty: &Type) -> Value {
        let form =
            settings.string("form").map(|form| Form::parse(&form.value())).unwrap_or_default();
        let mut value = self.value(settings, ty, form);
        if let Some(setting) = settings.take("foreign") {
            let expected = |input: ParseStream<'_>| {
                let hash = || {
                    input
                        .parse::<LitInt>()
                        .and_then(|hash| input.parse::<Token![,]>().and(hash.base10_parse()))
                };
                Ok(Expected {
                    hashes: [hash()?, hash()?],
                    complaint: input.parse::<LitStr>()?.value(),
                })
            };
            (value.is_foreign, value.expected) = (true, expected.parse2(setting.value).ok());
        }
        value.held_default = settings.take("holds").and_then(|setting| {
            let parts = |input: ParseStream<'_>| {
                let arguments = input.parse()?;
                input.parse::<Token![,]>()?;
                Ok((arguments, input.parse::<LitStr>()?.value()))
            };
            parts.parse2(setting.value).ok()
        });
        value
    }
}
