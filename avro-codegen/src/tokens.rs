//! Small pieces of generated code.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

pub(crate) fn attribute(name: &str, settings: Vec<TokenStream>) -> TokenStream {
    let name = ident(name);
    if settings.is_empty() { TokenStream::new() } else { quote!(#[#name(#(#settings),*)]) }
}

pub(crate) fn rust(text: &str) -> TokenStream {
    text.parse().expect("lowering makes only valid Rust")
}

pub(crate) fn ident(name: &str) -> Ident {
    match name.strip_prefix("r#") {
        Some(keyword) => Ident::new_raw(keyword, Span::call_site()),
        None => Ident::new(name, Span::call_site()),
    }
}

/// JSON reads best without a backslash before each quote.
pub(crate) fn raw_string(text: &str) -> Literal {
    let fences = [("#", "\"#"), ("##", "\"##"), ("###", "\"###")];
    let fence = fences.into_iter().find(|(_, end)| !text.contains(end));
    let raw = fence.and_then(|(hashes, end)| format!("r{hashes}\"{text}{end}").parse().ok());
    raw.unwrap_or_else(|| Literal::string(text))
}
