//! Structs with named fields.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::impls::{self, Codec};
use crate::input::{Input, Member, Value};

/// The fields' positions, Rust names, Avro names and forms, for `quote` to repeat together.
fn columns(fields: &[Member<Value>]) -> (Vec<usize>, Vec<&Ident>, Vec<&String>, Vec<&TokenStream>) {
    fields
        .iter()
        .enumerate()
        .map(|(position, field)| (position, &field.ident, &field.name, &field.value.form))
        .collect()
}

pub fn codec(input: &Input, fields: &[Member<Value>]) -> TokenStream {
    let Input { ident, generics, lifetime, .. } = input;
    let record = input.simple_name();
    let (position, field, name, form) = columns(fields);
    let codec = Codec {
        write: quote! {
            encoder.record(#record, #[inline(always)] |encoder| {
                #(__avro::write_field::<_, #form>(&self.#field, #name, encoder)?;)*
                __Result::Ok(())
            })
        },
        blank: quote!(Self { #(#field: __avro::blank::<_, #form>()),* }),
        read: quote!(__avro::read_record(self, decoder)),
        adapt: quote!(__avro::adapt_record(self, decoder, planned)),
        from_view: quote!(Self { #(#field: __avro::from_view::<_, #form>(view.#field)),* }),
        uses: fields.iter().map(|field| &field.value).collect(),
    };
    let codec = impls::codec(input, codec, None);
    quote! {
        #codec
        #[automatically_derived]
        impl<#lifetime> __avro::Record<#lifetime> for #ident #generics {
            const NAME: &'static str = #record;
            const FIELDS: &'static [&'static str] = &[#(#name),*];
            #[inline(always)]
            fn read_fields(&mut self, decoder: &mut __avro::Decoder<#lifetime>, reading: impl __avro::FieldReading) -> __avro::Result<()> {
                #(reading.read_field::<_, #form>(&mut self.#field, #position, #name, decoder)?;)*
                __Result::Ok(())
            }
            #[inline]
            fn read_field_at(&mut self, position: usize, decoder: &mut __avro::Decoder<#lifetime>, reading: impl __avro::Reading) -> __avro::Result<()> {
                match position {
                    #(#position => reading.read::<_, #form>(&mut self.#field, decoder),)*
                    _ => __Result::Err(__avro::no_value()),
                }
            }
        }
    }
}

pub fn serde(input: &Input, fields: &[Member<Value>]) -> TokenStream {
    let (ident, record, count) = (&input.ident, input.simple_name(), fields.len());
    let (position, field, name, form) = columns(fields);
    let serialize = quote! {
        use __serde::ser::SerializeStruct as _;
        let mut fields = serializer.serialize_struct(#record, #count)?;
        #(fields.serialize_field(#name, &__avro::As::<_, #form>::new(&self.#field))?;)*
        fields.end()
    };
    let support = quote! {
        #[automatically_derived]
        impl __avro::DeserializeRecord for #ident {
            fn deserialize_field_at<'de, __D: __serde::Deserializer<'de>>(&mut self, position: usize, deserializer: __D) -> __Result<(), __D::Error> {
                match position {
                    #(#position => __avro::fill::<_, #form, _>(&mut self.#field, deserializer),)*
                    _ => __Result::Err(__serde::de::Error::custom(__avro::no_value())),
                }
            }
        }
    };
    impls::serde(input, serialize, quote!(__avro::deserialize_record(deserializer)), support)
}
