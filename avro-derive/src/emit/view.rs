//! Views: the impls that tie one to its owned type, and the declaration of a derived one.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::quote;
use syn::parse_quote;

use super::impls::Needs;
use crate::input::{Branch, Field, Fields, Input, Shape, Value, View};

pub fn impls(input: &Input, from_view: &TokenStream) -> TokenStream {
    let Input { ident, generics, .. } = input;
    let into_owned = |owned: TokenStream, body: TokenStream| {
        let header = input.header(Needs::Nothing, quote!());
        quote! {
            #header {
                /// Copies what this view borrows.
                #[inline]
                pub fn into_owned(self) -> #owned { #body }
            }
        }
    };
    let (view, from_view, extra) = match &input.view {
        View::Of(owned) => {
            let into_owned =
                into_owned(quote!(#owned), quote!(<#owned as __avro::Viewed>::from_view(self)));
            return quote! {
                #into_owned
                #[automatically_derived]
                impl #generics ::core::convert::From<#ident #generics> for #owned {
                    #[inline]
                    fn from(view: #ident #generics) -> Self { view.into_owned() }
                }
            };
        }
        View::Generated(view) | View::Derived { ident: view, .. } => {
            (quote!(#view<'__a>), quote!(use #view as __View; #from_view), None)
        }
        // A type that borrows already is no owned type.
        View::Own if generics.lifetimes().next().is_some() => return TokenStream::new(),
        View::Own => (quote!(Self), quote!(view), None),
        View::Alias => (quote!(Self), quote!(view), Some(into_owned(quote!(Self), quote!(self)))),
    };
    let header = input.header(Needs::BothWays, quote!(__avro::Viewed));
    quote! {
        #header {
            type View<'__a> = #view;
            #[inline]
            fn from_view(view: <Self as __avro::Viewed>::View<'_>) -> Self { #from_view }
        }
        #extra
    }
}

/// The declaration that `#[avro(view)]` asks for, and its own input.
pub fn derived(owned: &Input) -> Option<(TokenStream, Input)> {
    let View::Derived { ident, visibility, derives } = &owned.view else { return None };
    let mut shape = owned.shape.clone();
    let borrow = |Value { ty, form, is_foreign, .. }: &mut Value| {
        if !*is_foreign {
            let owned = replace_self(quote!(#ty), &owned.ident);
            *ty = parse_quote!(<#owned as ::avro_wire::__private::Viewed<#form>>::View<'a>);
        }
    };
    let declare = |fields: &mut Fields| {
        fields.skipped.clear();
        let is_tuple = fields
            .written
            .first()
            .is_some_and(|only| matches!(only.member, syn::Member::Unnamed(_)));
        let each = fields.written.iter_mut().map(|Field { member, visibility, value, .. }| {
            borrow(value);
            let ty = &value.ty;
            if is_tuple {
                *member = parse_quote!(0);
                quote!(#visibility #ty)
            } else {
                quote!(#visibility #member: #ty)
            }
        });
        if is_tuple { quote!((#(#each)*);) } else { quote!({ #(#each),* }) }
    };
    let (keyword, body) = match &mut shape {
        Shape::Record(fields) | Shape::Newtype(fields) => (quote!(struct), declare(fields)),
        Shape::Union(variants) => {
            let each = variants.iter_mut().map(|variant| {
                let content = match &mut variant.content {
                    Branch::Null => quote!(),
                    Branch::Record(_, fields) => declare(fields),
                    Branch::Value(value) => {
                        borrow(value);
                        let ty = &value.ty;
                        quote!((#ty))
                    }
                };
                let ident = &variant.ident;
                quote!(#ident #content)
            });
            (quote!(enum), quote!({ #(#each),* }))
        }
        Shape::Enum(_) | Shape::Adapted(_) => return None,
    };
    let doc = format!(" A view of `{}` that borrows its strings and bytes.", owned.ident);
    let declaration = quote!(#[doc = #doc] #[derive(#derives)] #[allow(dead_code, missing_docs, nonstandard_style)] #visibility #keyword #ident<'a> #body);
    Some((
        declaration,
        Input {
            ident: ident.clone(),
            generics: parse_quote!(<'a>),
            view: View::Of(owned.ident.clone()),
            shape,
            ..owned.clone()
        },
    ))
}

/// For a field's type that is used away from its declaration.
pub fn replace_self(tokens: TokenStream, with: &dyn quote::ToTokens) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(word) if word == "Self" => with.to_token_stream(),
        TokenTree::Group(group) => regroup(&group, replace_self(group.stream(), with)).into(),
        other => other.into(),
    };
    tokens.into_iter().map(replace).collect()
}

/// The same brackets, at the same place, around other tokens.
pub fn regroup(group: &Group, tokens: TokenStream) -> TokenTree {
    let mut changed = Group::new(group.delimiter(), tokens);
    changed.set_span(group.span());
    changed.into()
}
