//! The declaration of a derived view.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::quote;
use syn::parse_quote;

use crate::input::{Branch, Field, Fields, Input, Shape, Value, View};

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
        let is_tuple =
            matches!(fields.written[..], [Field { member: syn::Member::Unnamed(_), .. }]);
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
    let is_ours = |path: &&syn::Path| {
        owned.has_secrets && path.segments.last().is_some_and(|last| last.ident == "Debug")
    };
    let derives = derives.iter().filter(|path| !is_ours(path));
    let doc = format!(" A view of `{}` that borrows its strings and bytes.", owned.ident);
    let declaration = quote!(#[doc = #doc] #[derive(#(#derives),*)] #[allow(dead_code, missing_docs, nonstandard_style)] #visibility #keyword #ident<'a> #body);
    let (generics, view) = (parse_quote!(<'a>), View::Of(owned.ident.clone()));
    Some((declaration, Input { ident: ident.clone(), generics, view, shape, ..owned.clone() }))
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
