//! `Debug` for a type with secrets. It looks like the standard derive's, and leaves out skipped fields.

use avro_model::__private::Mark;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Ident, Member, parse_quote};

use super::impls::Needs;
use crate::input::{Branch, Fields, Input, Shape, Value};

pub fn redacting(input: &Input) -> TokenStream {
    let arms = match &input.shape {
        Shape::Record(fields) | Shape::Newtype(fields) => {
            vec![with_fields(input, None, quote!(Self), &input.ident, fields)]
        }
        Shape::Union(variants) => Vec::from_iter(variants.iter().zip(0..).map(|(variant, branch)| {
            let (ident, name) = (&variant.ident, variant.ident.unraw().to_string());
            match &variant.content {
                Branch::Null => quote!(Self::#ident => __f.write_str(#name)),
                Branch::Value(value) => {
                    let shown = shown(input, (Some(branch), None), value, &format_ident!("__value"));
                    quote!(Self::#ident(__value) => __f.debug_tuple(#name).field(#shown).finish())
                }
                Branch::Record(_, fields) => with_fields(input, Some(branch), quote!(Self::#ident), ident, fields),
            }
        })),
        Shape::Enum(_) | Shape::Adapted(_) => Vec::new(),
    };
    let mut bounded = input.clone();
    bounded
        .generics
        .type_params_mut()
        .for_each(|each| each.bounds.push(parse_quote!(::core::fmt::Debug)));
    if !input.secret_marks.is_empty() {
        bounded
            .generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(Self: ::avro_wire::AvroSchema));
    }
    let header = bounded.header(Needs::Nothing, quote!(::core::fmt::Debug));
    quote! {
        #header {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match self { #(#arms,)* }
            }
        }
    }
}

/// `place` has the positions of the value's branch and of its field, where it is in one.
fn shown(
    input: &Input,
    place: (Option<usize>, Option<usize>),
    value: &Value,
    binding: &Ident,
) -> TokenStream {
    if value.is_redacted {
        return quote!(&__avro::Redacted);
    } else if input.secret_marks.is_empty() {
        return quote!(&#binding);
    }
    let marks = input.secret_marks.iter().map(|Mark(key, value)| quote!((#key, #value)));
    let [branch, field] = [place.0, place.1].map(|position| match position {
        Some(position) => quote!(::core::option::Option::Some(#position)),
        None => quote!(::core::option::Option::None),
    });
    quote!(__avro::unless_marked::<Self>(&[#(#marks),*], #branch, #field, &#binding))
}

/// The arm for a struct, or for the variant of this `branch`.
fn with_fields(
    input: &Input,
    branch: Option<usize>,
    path: TokenStream,
    ident: &Ident,
    fields: &Fields,
) -> TokenStream {
    let is_newtype = matches!(input.shape, Shape::Newtype(_));
    let binding = Vec::from_iter((0..fields.written.len()).map(|at| format_ident!("__field{at}")));
    let each = fields.written.iter().zip(&binding).zip(0..).map(|((field, binding), at)| {
        let shown = shown(input, (branch, (!is_newtype).then_some(at)), &field.value, binding);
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
