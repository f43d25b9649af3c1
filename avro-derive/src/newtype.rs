//! Structs around one value, which add nothing on the wire.

use proc_macro2::TokenStream;
use quote::quote;

use crate::impls::{self, Codec};
use crate::input::{Input, Value};

pub fn codec(input: &Input, inner: &Value) -> TokenStream {
    let Input { ident, generics, lifetime, .. } = input;
    let Value { ty, form } = inner;
    let decode = quote!(<#ty as __avro::Decode<#lifetime, #form>>);
    let codec = Codec {
        write: quote!(<#ty as __avro::Encode<#form>>::write_avro(&self.0, encoder)),
        blank: quote!(Self(#decode::blank_value())),
        read: quote!(#decode::read_avro(&mut self.0, decoder)),
        adapt: quote!(#decode::adapt_avro(&mut self.0, decoder, planned)),
        from_view: quote!(Self(__avro::from_view::<_, #form>(view.0))),
        // A named newtype is a fixed, which refers to nothing.
        uses: if input.name.is_some() { Vec::new() } else { vec![inner] },
    };
    let codec = impls::codec(input, codec, None);
    quote! {
        #codec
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
}

pub fn serde(input: &Input, Value { ty, form }: &Value) -> TokenStream {
    let serialize = quote!(<#ty as __avro::SerializeAs<#form>>::serialize_as(&self.0, serializer));
    let deserialize =
        quote!(<#ty as __avro::DeserializeAs<#form>>::deserialize_as(deserializer).map(Self));
    impls::serde(input, serialize, deserialize, TokenStream::new())
}
