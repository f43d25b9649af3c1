//! `Debug` for a type with secrets. It looks like the standard derive's, and leaves out skipped fields.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Ident, Member, parse_quote};

use super::impls::Needs;
use crate::input::{Branch, Fields, Input, Shape, Value};

pub fn redacting(input: &Input) -> TokenStream {
    let arms = match &input.shape {
        Shape::Record(fields) | Shape::Newtype(fields) => {
            vec![with_fields(quote!(Self), &input.ident, fields)]
        }
        Shape::Union(variants) => Vec::from_iter(variants.iter().map(|variant| {
            let (ident, name) = (&variant.ident, variant.ident.unraw().to_string());
            match &variant.content {
                Branch::Null => quote!(Self::#ident => __f.write_str(#name)),
                Branch::Value(value) => {
                    let shown = shown(value, &format_ident!("__value"));
                    quote!(Self::#ident(__value) => __f.debug_tuple(#name).field(#shown).finish())
                }
                Branch::Record(_, fields) => with_fields(quote!(Self::#ident), ident, fields),
            }
        })),
        Shape::Enum(_) | Shape::Adapted(_) => Vec::new(),
    };
    let mut bounded = input.clone();
    bounded
        .generics
        .type_params_mut()
        .for_each(|each| each.bounds.push(parse_quote!(::core::fmt::Debug)));
    let header = bounded.header(Needs::Nothing, quote!(::core::fmt::Debug));
    quote! {
        #header {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match self { #(#arms,)* }
            }
        }
    }
}

fn shown(value: &Value, binding: &Ident) -> TokenStream {
    if value.is_redacted { quote!(&__avro::Redacted) } else { quote!(&#binding) }
}

/// The arm for a struct or a variant.
fn with_fields(path: TokenStream, ident: &Ident, fields: &Fields) -> TokenStream {
    let binding = Vec::from_iter((0..fields.written.len()).map(|at| format_ident!("__field{at}")));
    let each = fields.written.iter().zip(&binding).map(|(field, binding)| {
        let shown = shown(&field.value, binding);
        let Member::Named(name) = &field.member else { return quote!(__all.field(#shown);) };
        let name = name.unraw().to_string();
        quote!(__all.field(#name, #shown);)
    });
    let is_tuple = fields.written.iter().any(|field| matches!(field.member, Member::Unnamed(_)));
    let start = if is_tuple { quote!(debug_tuple) } else { quote!(debug_struct) };
    let finish =
        if fields.skipped.is_empty() { quote!(finish) } else { quote!(finish_non_exhaustive) };
    let (name, member) = (ident.unraw().to_string(), fields.written.iter().map(|it| &it.member));
    quote! {
        #path { #(#member: #binding,)* .. } => {
            let mut __all = __f.#start(#name);
            #(#each)*
            __all.#finish()
        }
    }
}
