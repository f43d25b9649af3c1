//! Structs around one value, which add nothing on the wire.

use proc_macro2::TokenStream;
use quote::quote;

use super::impls::{self, Codec};
use crate::input::{Field, Fields, Input};

pub fn codec(input: &Input, fields: &Fields) -> TokenStream {
    let Input { ident, generics, .. } = input;
    let Field { member, value, .. } = &fields.written[0];
    let (ty, form, reset) = (&value.ty, value.form(), fields.reset_skipped());
    let (encode, decode) =
        (quote!(<#ty as __avro::Encode<#form>>), quote!(<#ty as __avro::Decode<'__de, #form>>));
    let in_view =
        if matches!(member, syn::Member::Named(_)) { quote!(view.#member) } else { quote!(view.0) };
    let (blank, owned) =
        (fields.build(|_, _| value.blank()), fields.build(|_, _| value.owned(&in_view)));
    let write_branch = quote! {
        const WRITTEN_BRANCHES: usize = #encode::WRITTEN_BRANCHES;
        #[inline]
        fn write_branch(&self, first: usize, encoder: &mut __avro::Encoder<'_>) -> __avro::Result<()> {
            #encode::write_branch(&self.#member, first, encoder)
        }
    };
    let read_branch = quote! {
        const BRANCHES: usize = #decode::BRANCHES;
        #[inline]
        fn read_branch(&mut self, branch: usize, decoder: &mut __avro::Decoder<'__de>, reading: impl __avro::Reading) -> __avro::Result<()> {
            #reset
            #decode::read_branch(&mut self.#member, branch, decoder, reading)
        }
    };
    let codec = Codec {
        write: quote!(#encode::write_avro(&self.#member, encoder)),
        blank: quote!(Self #blank),
        finiteness: fields.finiteness(),
        read: quote!(#reset #decode::read_avro(&mut self.#member, decoder)),
        adapt: quote!(#reset #decode::adapt_avro(&mut self.#member, decoder, planned)),
        branches: (write_branch, read_branch),
        from_view: quote!(Self #owned),
        ..Codec::default()
    };
    let codec = impls::codec(input, codec);
    // A hand-written type's author chooses its other traits.
    let conveniences = input.is_generated().then(|| {
        quote! {
            #[automatically_derived]
            impl #generics ::core::ops::Deref for #ident #generics {
                type Target = #ty;
                #[inline]
                fn deref(&self) -> &#ty { &self.0 }
            }
            #[automatically_derived]
            impl #generics ::core::convert::From<#ty> for #ident #generics {
                #[inline]
                fn from(value: #ty) -> Self { Self(value) }
            }
            #[automatically_derived]
            impl #generics ::core::convert::From<#ident #generics> for #ty {
                #[inline]
                fn from(value: #ident #generics) -> Self { value.0 }
            }
        }
    });
    quote!(#codec #conveniences)
}

pub fn serde(input: &Input, fields: &Fields) -> TokenStream {
    let (ty, form) = (&fields.written[0].value.ty, fields.written[0].value.serde_form());
    let serialize = quote!(<#ty as __avro::SerializeAs<#form>>::serialize_as(&self.0, serializer));
    let deserialize =
        quote!(<#ty as __avro::DeserializeAs<#form>>::deserialize_as(deserializer).map(Self));
    impls::serde(input, serialize, deserialize, TokenStream::new())
}
