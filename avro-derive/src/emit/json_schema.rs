//! schemars' `JsonSchema` for a generated type, in the shapes of its serde impls.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::impls::Needs;
use crate::input::{Input, Shape, Value, View};

pub fn impls(input: &Input) -> TokenStream {
    let header = input.header(Needs::Nothing, quote!(__schemars::JsonSchema));
    let (cow, generator) = (
        quote!(::std::borrow::Cow<'static, str>),
        quote!(generator: &mut __schemars::SchemaGenerator),
    );
    // A view has the JSON of its owned type, and shares its definition.
    let owned = if let View::Of(owned) = &input.view { owned } else { &input.ident };
    let (name, own) = (owned.to_string(), quote!(<Self as ::avro_wire::AvroSchema>::schema()));
    let body = match &input.shape {
        _ if *owned != input.ident => {
            quote!(<#owned as __schemars::JsonSchema>::json_schema(generator))
        }
        Shape::Record(fields) => {
            let fields = fields.written.iter().map(|field| subschema(&field.value));
            quote!(let fields = ::std::vec![#(#fields),*]; __avro::record_schema(#own, fields, generator))
        }
        Shape::Newtype(fields) => subschema(&fields.written[0].value),
        Shape::Union(variants) => {
            let branches = variants.iter().map(|variant| {
                let (tag, value) = (&variant.name, variant.content.value().map(subschema));
                let value = value.map_or(quote!(None), |value| quote!(Some(#value)));
                quote!((#tag, ::core::option::Option::#value))
            });
            quote!(__avro::union_schema(::std::vec![#(#branches),*]))
        }
        Shape::Enum(_) | Shape::Adapted(_) => quote!(__avro::enum_schema(#own)),
    };
    let as_form = input.header(Needs::Nothing, quote!(__avro::JsonSchemaAs));
    quote! {
        use ::avro_wire::schemars as __schemars;
        #header {
            fn schema_name() -> #cow { #name.into() }
            fn schema_id() -> #cow { ::core::concat!(::core::module_path!(), "::", #name).into() }
            fn json_schema(#generator) -> __schemars::Schema { #body }
        }
        #as_form {
            fn subschema(#generator) -> __schemars::Schema { generator.subschema_for::<Self>() }
        }
    }
}

fn subschema(value: &Value) -> TokenStream {
    let (ty, form) = (&value.ty, value.serde_form());
    quote_spanned!(value.span()=> <#ty as __avro::JsonSchemaAs<#form>>::subschema(generator))
}
