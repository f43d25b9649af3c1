//! The traits of `avro_wire::change`, for Debezium's envelopes and their rows.

use proc_macro2::TokenStream;
use quote::quote;

use super::impls::Needs;
use crate::input::{Field, Input, Origin, Shape};
use crate::types::layers;

pub fn impls(input: &Input) -> Option<TokenStream> {
    let (Origin::Generated { is_envelope, long_columns, .. }, Shape::Record(fields)) =
        (&input.origin, &input.shape)
    else {
        return None;
    };
    let envelope = is_envelope.then(|| envelope(input, &fields.written)).flatten();
    let row = long_columns.as_ref().map(|positions| row(input, &fields.written, positions));
    Some(quote!(#envelope #row))
}

fn envelope(input: &Input, fields: &[Field]) -> Option<TokenStream> {
    let called = |name: &str| fields.iter().find(|field| field.name == name);
    let (after, source, op) = (called("after")?, called("source")?, &called("op")?.member);
    let rows = [called("before")?, after].map(|Field { member, value, .. }| {
        // A wide row is in a box.
        let unboxed = (layers(&value.ty).count() > 2).then(|| quote!(.map(|row| *row)));
        quote!(self.#member #unboxed)
    });
    let (row, source_type, source) =
        (layers(&after.value.ty).last()?, &source.value.ty, &source.member);
    let header = input.header(Needs::Nothing, quote!(::avro_wire::change::Envelope));
    Some(quote! {
        #header {
            type Row = #row;
            type Source = #source_type;
            #[inline]
            fn take_apart<__R>(self, take: impl ::core::ops::FnOnce(&str, [::core::option::Option<#row>; 2], #source_type) -> __R) -> __R {
                take(&self.#op, [#(#rows),*], self.#source)
            }
        }
    })
}

fn row(input: &Input, fields: &[Field], positions: &[usize]) -> TokenStream {
    let columns = Vec::from_iter(positions.iter().filter_map(|at| fields.get(*at)));
    let (member, name) = (fields.iter().map(|it| &it.member), fields.iter().map(|it| &it.name));
    let long = columns.iter().map(|column| &column.member);
    let form = columns.iter().map(|column| column.value.form());
    let header = input.header(Needs::Nothing, quote!(::avro_wire::change::Row));
    quote! {
        #header {
            #[inline]
            fn show_columns(&self, placeholders: &mut ::avro_wire::change::Placeholders<'_>) {
                #(placeholders.column::<_, #form>(#positions, &self.#long);)*
            }
            #[inline]
            fn copy_column(&mut self, name: &str, other: &Self) {
                match name {
                    #(#name => ::core::clone::Clone::clone_from(&mut self.#member, &other.#member),)*
                    _ => {}
                }
            }
        }
    }
}
