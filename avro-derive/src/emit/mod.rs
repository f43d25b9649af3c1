//! An [`Input`] to impls. Everything is `#[inline]` or generic, so a crate pays to compile only the
//! types that it uses.

mod change;
mod checks;
mod debug;
mod describe;
mod enumeration;
mod impls;
mod json_schema;
mod newtype;
mod record;
mod union;
mod view;

use proc_macro2::TokenStream;
use quote::quote;

use crate::input::{Adapter, Input, Origin, Shape};

pub fn all(input: &Input) -> TokenStream {
    let (declaration, view) = view::derived(input).unzip();
    let (adapters, checks) = (adapters(input), checks::all(input));
    let impls = [Some(input), view.as_ref()].into_iter().flatten().map(|input| {
        let has_serde = matches!(input.origin, Origin::Generated { has_serde: true, .. });
        let (codec, serde) = match &input.shape {
            Shape::Record(fields) => {
                (record::codec(input, fields), has_serde.then(|| record::serde(input, fields)))
            }
            Shape::Newtype(fields) => {
                (newtype::codec(input, fields), has_serde.then(|| newtype::serde(input, fields)))
            }
            Shape::Enum(symbols) => {
                (enumeration::codec(input, symbols), has_serde.then(|| enumeration::serde(input)))
            }
            Shape::Union(branches) => {
                (union::codec(input, branches), has_serde.then(|| union::serde(input, branches)))
            }
            Shape::Adapted(adapter) => (adapt(&quote!(__form::Plain), adapter), None),
        };
        let schema = describe::all(input, &checks::of_instance(input));
        let debug = input.has_secrets.then(|| debug::redacting(input));
        let has_json_schema =
            matches!(input.origin, Origin::Generated { has_json_schema: true, .. });
        let json_schema = has_json_schema.then(|| json_schema::impls(input));
        let change = change::impls(input);
        quote!(#codec #serde #schema #debug #json_schema #change)
    });
    // The block keeps these names out of the user's module.
    quote! {
        #declaration
        #[allow(nonstandard_style, unreachable_code, unreachable_patterns, irrefutable_let_patterns, unused, unused_qualifications, clippy::all, clippy::pedantic, clippy::nursery)]
        const _: () = {
            use ::avro_wire::{__private as __avro, form as __form, serde as __serde};
            use ::core::result::Result as __Result;
            #adapters
            #(#impls)*
            #checks
        };
    }
}

fn adapters(input: &Input) -> TokenStream {
    let each = input.adapters.iter().map(|(marker, adapter)| {
        let impls = adapt(&quote!(#marker), adapter);
        quote! {
            struct #marker;
            impl __form::Form for #marker {
                type Present = Self;
            }
            #impls
        }
    });
    each.collect()
}

fn adapt(form: &TokenStream, Adapter { path, value, wire_form }: &Adapter) -> TokenStream {
    let wire_form = impls::or_plain(wire_form.as_ref());
    quote!(::avro_wire::__adapt!(#value, #form, #path, #wire_form);)
}
