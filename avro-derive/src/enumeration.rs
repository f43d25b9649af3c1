//! Enums of symbols.

use proc_macro2::TokenStream;
use quote::quote;

use crate::impls::{self, Codec};
use crate::input::{Input, Member};

pub fn codec(input: &Input, symbols: &[Member<()>]) -> TokenStream {
    let (ident, name) = (&input.ident, input.simple_name());
    let variant: Vec<_> = symbols.iter().map(|symbol| &symbol.ident).collect();
    let symbol = symbols.iter().map(|symbol| &symbol.name);
    let position = 0..symbols.len();
    let this = quote!(<Self as __avro::Enumeration>);
    let codec = Codec {
        write: quote! {
            encoder.index(#this::position(self));
            __Result::Ok(())
        },
        blank: quote!(::core::clone::Clone::clone(&#this::VARIANTS[0])),
        read: quote!(__avro::read_symbol(self, decoder)),
        adapt: quote!(__avro::adapt_symbol(self, decoder, planned)),
        from_view: quote!(view),
        uses: Vec::new(),
    };
    let codec = impls::codec(input, codec, None);
    quote! {
        #codec
        #[automatically_derived]
        impl __avro::Enumeration for #ident {
            const NAME: &'static str = #name;
            const SYMBOLS: &'static [&'static str] = &[#(#symbol),*];
            const VARIANTS: &'static [Self] = &[#(Self::#variant),*];
            #[inline]
            fn position(&self) -> usize {
                match *self { #(Self::#variant => #position,)* }
            }
        }
        impl #ident {
            /// The Avro symbols, in wire order.
            pub const SYMBOLS: &'static [&'static str] = #this::SYMBOLS;
            /// The variants, in wire order.
            pub const VARIANTS: &'static [Self] = #this::VARIANTS;
            /// The Avro symbol.
            #[inline]
            pub fn symbol(&self) -> &'static str { #this::SYMBOLS[#this::position(self)] }
        }
        #[automatically_derived]
        impl ::core::fmt::Display for #ident {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result { f.pad(self.symbol()) }
        }
        #[automatically_derived]
        impl ::core::str::FromStr for #ident {
            type Err = ::avro_wire::Error;
            #[inline]
            fn from_str(text: &str) -> __avro::Result<Self> { __avro::parse_symbol(text) }
        }
    }
}

pub fn serde(input: &Input) -> TokenStream {
    let serialize = quote!(__avro::serialize_symbol(self, serializer));
    impls::serde(
        input,
        serialize,
        quote!(__avro::deserialize_symbol(deserializer)),
        TokenStream::new(),
    )
}
