//! Enums of symbols.

use proc_macro2::TokenStream;
use quote::quote;

use super::impls::{self, Codec, Finiteness, Needs};
use crate::input::{Input, Variant};

pub fn codec(input: &Input, symbols: &[Variant<()>]) -> TokenStream {
    let (ident, name) = (&input.ident, &input.label);
    let variant: Vec<_> = symbols.iter().map(|symbol| &symbol.ident).collect();
    let (symbol, position) =
        (symbols.iter().map(|symbol| &symbol.name), Vec::from_iter(0..symbols.len()));
    let this = quote!(<Self as __avro::Enumeration>);
    let header = input.header(Needs::Nothing, quote!(__avro::Enumeration));
    let codec = Codec {
        write: quote! {
            encoder.index(#this::position(self));
            __Result::Ok(())
        },
        blank: quote!(#this::variant(0)),
        finiteness: Finiteness::of(true),
        read: quote!(__avro::read_symbol(self, decoder)),
        adapt: quote!(__avro::adapt_symbol(self, decoder, planned)),
        from_view: quote!(view),
        ..Codec::default()
    };
    let codec = impls::codec(input, codec);
    // A hand-written type's author chooses its other traits.
    let conveniences = input.is_generated().then(|| {
        quote! {
            impl #ident {
                /// The Avro symbols, in wire order.
                pub const SYMBOLS: &'static [&'static str] = #this::SYMBOLS;
                /// The variants, in wire order.
                pub const VARIANTS: &'static [Self] = &[#(Self::#variant),*];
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
    });
    quote! {
        #codec
        #header {
            const NAME: &'static str = #name;
            const SYMBOLS: &'static [&'static str] = &[#(#symbol),*];
            #[inline]
            fn variant(position: usize) -> Self {
                match position {
                    #(#position => Self::#variant,)*
                    _ => ::core::unreachable!(),
                }
            }
            #[inline]
            fn position(&self) -> usize {
                match *self { #(Self::#variant => #position,)* }
            }
        }
        #conveniences
    }
}

pub fn serde(input: &Input) -> TokenStream {
    let serialize = quote!(__avro::serialize_symbol(self, serializer));
    let deserialize = quote!(__avro::deserialize_symbol(deserializer));
    impls::serde(input, serialize, deserialize, TokenStream::new())
}
