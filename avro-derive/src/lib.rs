//! The derives behind `avro-wire`: the only place that emits encode and decode code.
//!
//! `avro-codegen` writes plain declarations with `#[avro(..)]` attributes, and these macros give
//! them their impls. A derive cannot see other types, so the emitted code dispatches through
//! `avro-wire`'s traits, with one call per field.

mod enumeration;
mod impls;
mod input;
mod newtype;
mod record;
mod union;

use input::{Input, Shape};
use proc_macro2::TokenStream;

/// Gives a declaration its schema and its codec.
///
/// | Attribute | On | Meaning |
/// | --- | --- | --- |
/// | `name = ".."` | a type | Its full Avro name. An enum without one is a union. |
/// | `definition = ".."` | a type | Its schema, with other named types as references. |
/// | `default = b".."` | a struct | The encoded value that `Default` returns. |
/// | `view = Type` | a type | Its borrowed view. |
/// | `view_of = Type` | a view | The owned type. |
/// | `no_values` | a type | It has no finite value, so it can never be decoded. |
/// | `rename = ".."` | a field, a variant | The field's name, the symbol, or the branch's name. |
/// | `form = "Marker"` | a field, a variant | A marker from `avro_wire::form`. |
/// | `blank` | a union's variant | The variant to start decoding from, if neither null nor the first. |
#[proc_macro_derive(AvroSchema, attributes(avro))]
pub fn derive_avro_schema(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(input, |input| match &input.shape {
        Shape::Record(fields) => record::codec(input, fields),
        Shape::Newtype(inner) => newtype::codec(input, inner),
        Shape::Enum(symbols) => enumeration::codec(input, symbols),
        Shape::Union(branches) => union::codec(input, branches),
    })
}

/// Gives a type that derives [`AvroSchema`] serde's `Serialize` and, unless it is a view,
/// `Deserialize`, in the shape of its schema.
#[proc_macro_derive(AvroSerde, attributes(avro))]
pub fn derive_avro_serde(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(input, |input| match &input.shape {
        Shape::Record(fields) => record::serde(input, fields),
        Shape::Newtype(inner) => newtype::serde(input, inner),
        Shape::Enum(_) => enumeration::serde(input),
        Shape::Union(branches) => union::serde(input, branches),
    })
}

fn expand(
    input: proc_macro::TokenStream,
    emit: fn(&Input) -> TokenStream,
) -> proc_macro::TokenStream {
    let impls = match syn::parse(input).and_then(Input::read) {
        Ok(input) => emit(&input),
        Err(error) => return error.into_compile_error().into(),
    };
    // The block keeps these names out of the user's module.
    let scoped = quote::quote! {
        #[allow(unreachable_code, unreachable_patterns, irrefutable_let_patterns, unused, clippy::all, clippy::pedantic)]
        const _: () = {
            use ::avro_wire::{__private as __avro, form as __form, serde as __serde};
            use ::core::result::Result as __Result;
            #impls
        };
    };
    scoped.into()
}
