//! What only the compiler can check, as constants that fail at the field in question.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::describe::branch_outlines;
use super::view::{regroup, replace_self};
use crate::input::{Expected, Input, Origin, Shape};

/// The checks of a generic type, which fail when an instance of it is compiled.
pub fn of_instance(input: &Input) -> TokenStream {
    let checks = if input.is_generic() { each(input) } else { Vec::new() };
    checks.into_iter().map(|(span, check)| quote_spanned!(span=> const { #check };)).collect()
}

pub fn all(input: &Input) -> TokenStream {
    if input.is_generic() {
        return TokenStream::new();
    }
    let checks =
        each(input).into_iter().map(|(span, check)| quote_spanned!(span=> const _: () = #check;));
    // A constant outside the impls has neither `Self` nor the type's lifetimes.
    let ident = &input.ident;
    let lifetimes = Vec::from_iter(input.generics.lifetimes().map(|each| &each.lifetime));
    let checks = checks.map(|check| replace_self(check, &quote!(#ident<#(#lifetimes),*>)));
    let checks = checks.map(|check| if lifetimes.is_empty() { check } else { make_static(check) });
    // Cargo watches the files that a crate includes.
    let files = if let Origin::Bound { files, .. } = &input.origin { &files[..] } else { &[] };
    quote!(#(#checks)* #(const _: &[u8] = ::core::include_bytes!(#files);)*)
}

/// Expressions that panic for a mistake, each with its place.
fn each(input: &Input) -> Vec<(Span, TokenStream)> {
    let mut checks = Vec::new();
    for value in input.values() {
        let (outline, span) = (value.outline(), value.ty.span());
        let mut require = |condition: TokenStream, complaint: &String| {
            checks.push((
                span,
                quote_spanned!(span=> if !#condition { ::core::panic!("{}", #complaint) }),
            ));
        };
        if let Some(Expected { hashes, complaint }) = &value.expected {
            require(quote_spanned!(span=> ::core::matches!(#outline.hash, #hashes)), complaint);
        }
        if let Some((arguments, complaint)) = &value.held_default {
            require(quote_spanned!(span=> #outline.holds #arguments), complaint);
        }
    }
    if !input.is_generated() {
        checks
            .extend(input.values().iter().map(|value| flawless(&value.outline(), value.ty.span())));
    }
    if let (Shape::Union(variants), Origin::Code(_)) = (&input.shape, &input.origin) {
        let outlines = branch_outlines(input, variants);
        for (position, variant) in variants.iter().enumerate() {
            let span =
                variant.content.value().map_or(variant.ident.span(), |value| value.ty.span());
            let branch =
                quote_spanned!(span=> __avro::Outline::as_branch(&[#(#outlines),*], #position));
            checks.push(flawless(&branch, span));
        }
    }
    checks
}

fn flawless(outline: &TokenStream, span: Span) -> (Span, TokenStream) {
    let check = quote_spanned! {span=>
        if let ::core::option::Option::Some(flaw) = #outline.flaw {
            ::core::panic!("{}", flaw)
        }
    };
    (span, check)
}

fn make_static(tokens: TokenStream) -> TokenStream {
    use proc_macro2::{Ident, TokenTree};
    let mut follows_tick = false;
    let replace = |token| {
        let is_lifetime = std::mem::replace(
            &mut follows_tick,
            matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '\''),
        );
        match token {
            TokenTree::Ident(name) if is_lifetime => Ident::new("static", name.span()).into(),
            TokenTree::Group(group) => regroup(&group, make_static(group.stream())),
            other => other,
        }
    };
    tokens.into_iter().map(replace).collect()
}
