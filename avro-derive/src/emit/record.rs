//! Structs with named fields.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::impls::{self, Codec, Needs};
use crate::input::{Field, Fields, Input};

/// The optimizer's time grows faster than a function's size, so a wider record calls its fields' codecs.
const MOST_FIELDS_INLINED: usize = 64;

/// One piece of code per field, from its position, the field and its form.
fn each(fields: &Fields, emit: impl Fn(usize, &Field, TokenStream) -> TokenStream) -> TokenStream {
    fields.written.iter().zip(0..).map(|(field, at)| emit(at, field, field.value.form())).collect()
}

pub fn codec(input: &Input, fields: &Fields) -> TokenStream {
    let (record, name, reset) =
        (&input.label, fields.written.iter().map(|field| &field.name), fields.reset_skipped());
    let (write_field, choose_reading) = match fields.written.len() {
        ..=MOST_FIELDS_INLINED => ("write_field", quote!()),
        _ => (
            "write_field_apart",
            quote!(#[allow(unused_imports)] use __avro::{FieldReading as _, Reading as _}; let reading = __avro::Apart(reading);),
        ),
    };
    let write = each(fields, |_, Field { member, name, value, .. }, form| {
        let write_field = syn::Ident::new(write_field, value.span());
        quote_spanned!(value.span()=> __avro::#write_field::<_, #form>(&self.#member, #name, encoder)?;)
    });
    let read = each(
        fields,
        |position, Field { member, name, value, .. }, form| quote_spanned!(value.span()=> reading.read_field::<_, #form>(&mut self.#member, #position, #name, decoder)?;),
    );
    let read_at = each(
        fields,
        |position, Field { member, value, .. }, form| quote_spanned!(value.span()=> #position => reading.read::<_, #form>(&mut self.#member, decoder),),
    );
    let blank = fields.build(|_, field| field.value.blank());
    let owned = fields.build(|_, Field { member, value, .. }| value.owned(&quote!(view.#member)));
    let header = input.header(Needs::Decoding, quote!(__avro::Record<'__de>));
    let codec = Codec {
        write: quote!(encoder.record(#record, #[inline(always)] |encoder| { #write __Result::Ok(()) })),
        blank: quote!(Self #blank),
        finiteness: fields.finiteness(),
        read: quote!(#reset __avro::read_record(self, decoder)),
        adapt: quote!(#reset __avro::adapt_record(self, decoder, planned)),
        from_view: quote!(Self #owned),
        support: quote! {
            #header {
                const NAME: &'static str = #record;
                const FIELDS: &'static [&'static str] = &[#(#name),*];
                #[inline(always)]
                fn read_fields(&mut self, decoder: &mut __avro::Decoder<'__de>, reading: impl __avro::FieldReading) -> __avro::Result<()> {
                    #choose_reading
                    #read
                    __Result::Ok(())
                }
                #[inline(always)]
                fn read_field_at(&mut self, position: usize, decoder: &mut __avro::Decoder<'__de>, reading: impl __avro::Reading) -> __avro::Result<()> {
                    #choose_reading
                    match position {
                        #read_at
                        _ => __Result::Err(__avro::no_value()),
                    }
                }
            }
        },
        ..Codec::default()
    };
    impls::codec(input, codec)
}

pub fn serde(input: &Input, fields: &Fields) -> TokenStream {
    let (ident, record, count) = (&input.ident, &input.label, fields.written.len());
    let each = |emit: fn(usize, &Field, TokenStream) -> TokenStream| {
        each(fields, |position, field, _| emit(position, field, field.value.serde_form()))
    };
    let write = each(
        |_, Field { member, name, .. }, form| quote!(fields.serialize_field(#name, &__avro::As::<_, #form>::new(&self.#member))?;),
    );
    let read = each(
        |position, Field { member, .. }, form| quote!(#position => __avro::fill::<_, #form, _>(&mut self.#member, deserializer),),
    );
    let serialize = quote! {
        use __serde::ser::SerializeStruct as _;
        let mut fields = serializer.serialize_struct(#record, #count)?;
        #write
        fields.end()
    };
    let support = quote! {
        #[automatically_derived]
        impl __avro::DeserializeRecord for #ident {
            fn deserialize_field_at<'de, __D: __serde::Deserializer<'de>>(&mut self, position: usize, deserializer: __D) -> __Result<(), __D::Error> {
                match position {
                    #read
                    _ => __Result::Err(__serde::de::Error::custom(__avro::no_value())),
                }
            }
        }
    };
    impls::serde(input, serialize, quote!(__avro::deserialize_record(deserializer)), support)
}
