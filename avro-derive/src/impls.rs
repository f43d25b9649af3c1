//! The impls that every shape has, around the bodies that each shape supplies.
//!
//! Everything is `#[inline]` or generic, so a crate pays to compile only the types that it uses.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use crate::input::{Input, Value};

/// The bodies of a type's codec. They see `self`, `encoder`, `decoder` and `planned`.
pub struct Codec<'i> {
    pub write: TokenStream,
    pub blank: TokenStream,
    pub read: TokenStream,
    pub adapt: TokenStream,
    /// Builds `Self` from `view`, whose type is `__View`.
    pub from_view: TokenStream,
    /// The types whose definitions this one's refers to.
    pub uses: Vec<&'i Value>,
}

impl Value {
    pub fn describe(&self) -> TokenStream {
        let Self { ty, form } = self;
        quote!(<#ty as __avro::Describe<#form>>::describe)
    }
}

/// `structure` describes a type that has no `definition` of its own.
pub fn codec(input: &Input, codec: Codec<'_>, structure: Option<TokenStream>) -> TokenStream {
    let Input { ident, generics, lifetime, has_values, .. } = input;
    let Codec { write, blank, read, adapt, from_view, uses } = codec;
    let blank =
        if *has_values { blank } else { quote!(::core::unreachable!("`HAS_VALUES` is false")) };
    let identity = match &input.view_of {
        Some(owned) => view(input, owned),
        None => owned(input, &from_view, description(input, &uses).or(structure)),
    };
    quote! {
        #[automatically_derived]
        impl #generics __avro::Encode for #ident #generics {
            #[inline]
            fn write_avro(&self, encoder: &mut __avro::Encoder<'_>) -> __avro::Result<()> { #write }
        }
        #[automatically_derived]
        impl<#lifetime> __avro::Decode<#lifetime> for #ident #generics {
            const HAS_VALUES: bool = #has_values;
            #[inline]
            fn blank_value() -> Self { #blank }
            #[inline]
            fn read_avro(&mut self, decoder: &mut __avro::Decoder<#lifetime>) -> __avro::Result<()> { #read }
            #[inline]
            fn adapt_avro(&mut self, decoder: &mut __avro::Decoder<#lifetime>, planned: __avro::Planned<'_>) -> __avro::Result<()> { #adapt }
        }
        #identity
    }
}

fn description(input: &Input, uses: &[&Value]) -> Option<TokenStream> {
    let definition = input.definition.as_ref()?;
    let mut seen = HashSet::new();
    let uses = uses
        .iter()
        .filter(|value| seen.insert(value.ty.to_token_stream().to_string()))
        .map(|value| value.describe());
    Some(match &input.name {
        Some(name) => quote!(definitions.named(#name, #definition, &[#(#uses),*])),
        None => quote!(definitions.unnamed(#definition, &[#(#uses),*])),
    })
}

fn owned(input: &Input, from_view: &TokenStream, description: Option<TokenStream>) -> TokenStream {
    let ident = &input.ident;
    let (view, from_view) = match &input.view {
        Some(view) => (quote!(#view<'a>), quote!(use #view as __View; #from_view)),
        None => (quote!(Self), quote!(view)),
    };
    let default = input.default.iter();
    quote! {
        #[automatically_derived]
        impl __avro::Describe for #ident {
            #[inline]
            fn describe(definitions: &mut __avro::Definitions) -> ::std::string::String { #description }
        }
        #[automatically_derived]
        impl ::avro_wire::AvroSchema for #ident {
            #[inline]
            fn schema() -> &'static ::avro_wire::Schema {
                static __SCHEMA: ::std::sync::OnceLock<::avro_wire::Schema> = ::std::sync::OnceLock::new();
                __avro::schema_of(&__SCHEMA, <Self as __avro::Describe>::describe)
            }
        }
        #[automatically_derived]
        impl __avro::Viewed for #ident {
            type View<'a> = #view;
            #[inline]
            fn from_view(view: <Self as __avro::Viewed>::View<'_>) -> Self { #from_view }
        }
        #(
            #[automatically_derived]
            impl ::core::default::Default for #ident {
                #[inline]
                fn default() -> Self { __avro::decode_default(#default) }
            }
        )*
    }
}

fn view(input: &Input, owned: &syn::Path) -> TokenStream {
    let Input { ident, generics, .. } = input;
    quote! {
        #[automatically_derived]
        impl #generics ::avro_wire::AvroSchema for #ident #generics {
            #[inline]
            fn schema() -> &'static ::avro_wire::Schema { <#owned as ::avro_wire::AvroSchema>::schema() }
        }
        #[automatically_derived]
        impl #generics ::core::convert::From<#ident #generics> for #owned {
            #[inline]
            fn from(view: #ident #generics) -> Self { <Self as __avro::Viewed>::from_view(view) }
        }
        impl #generics #ident #generics {
            /// Copies what this view borrows.
            #[inline]
            pub fn into_owned(self) -> #owned { <#owned as __avro::Viewed>::from_view(self) }
        }
    }
}

/// serde's traits, from bodies that see `serializer` and `deserializer`. `support` holds further
/// impls that only deserializing needs.
pub fn serde(
    input: &Input,
    serialize: TokenStream,
    deserialize: TokenStream,
    support: TokenStream,
) -> TokenStream {
    let Input { ident, generics, .. } = input;
    let deserializing = input.view_of.is_none().then(|| {
        quote! {
            #[automatically_derived]
            impl __avro::DeserializeAs for #ident {
                fn deserialize_as<'de, __D: __serde::Deserializer<'de>>(deserializer: __D) -> __Result<Self, __D::Error> { #deserialize }
            }
            #[automatically_derived]
            impl<'de> __serde::Deserialize<'de> for #ident {
                fn deserialize<__D: __serde::Deserializer<'de>>(deserializer: __D) -> __Result<Self, __D::Error> {
                    <Self as __avro::DeserializeAs>::deserialize_as(deserializer)
                }
            }
            #support
        }
    });
    quote! {
        #[automatically_derived]
        impl #generics __avro::SerializeAs for #ident #generics {
            fn serialize_as<__S: __serde::Serializer>(&self, serializer: __S) -> __Result<__S::Ok, __S::Error> { #serialize }
        }
        #[automatically_derived]
        impl #generics __serde::Serialize for #ident #generics {
            fn serialize<__S: __serde::Serializer>(&self, serializer: __S) -> __Result<__S::Ok, __S::Error> {
                <Self as __avro::SerializeAs>::serialize_as(self, serializer)
            }
        }
        #deserializing
    }
}
