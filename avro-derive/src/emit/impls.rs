//! The impls that every shape has, around the bodies that each shape supplies.

use avro_model::rust::words;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{GenericParam, Lifetime, LifetimeParam};

use crate::input::{Fields, Input, Value, View};
use crate::read::can_be_decoded;

/// The bodies of a type's codec. They see `self`, `encoder`, `decoder` and `planned`.
#[derive(Default)]
pub struct Codec {
    pub write: TokenStream,
    pub blank: TokenStream,
    pub finiteness: Finiteness,
    pub read: TokenStream,
    pub adapt: TokenStream,
    /// Further items of `Encode` and of `Decode`, for a type that may be a union.
    pub branches: (TokenStream, TokenStream),
    /// Further impls that only decoding needs.
    pub support: TokenStream,
    /// Builds `Self` from `view`, whose type is `__View`.
    pub from_view: TokenStream,
}

/// Whether a type or a variant has a value.
#[derive(Default)]
pub struct Finiteness {
    /// A constant: whether the compiler can tell that it has.
    pub is_known: TokenStream,
    /// How deep the pointers of its blank nest, if it has one. It sees `around`.
    pub pointers: TokenStream,
}

impl Finiteness {
    pub fn of(has_values: bool) -> Self {
        let pointers = if has_values { quote!(Some(0)) } else { quote!(None) };
        Self { is_known: quote!(#has_values), pointers: quote!(::core::option::Option::#pointers) }
    }
}

/// What an impl asks of the type's parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    Describing,
    Encoding,
    /// From bytes that live for `'__de`.
    Decoding,
    BothWays,
}

pub fn or_plain(form: Option<&TokenStream>) -> TokenStream {
    form.cloned().unwrap_or_else(|| quote!(__form::Plain))
}

impl Value {
    pub fn form(&self) -> TokenStream {
        or_plain(self.form.as_ref())
    }

    pub fn serde_form(&self) -> TokenStream {
        if self.is_foreign { quote!(__avro::Foreign) } else { self.form() }
    }

    /// Errors in code with this span point at the type, and names resolve as in the rest.
    pub fn span(&self) -> Span {
        Span::call_site().located_at(self.ty.span())
    }

    pub fn finiteness(&self) -> Finiteness {
        let (ty, form) = (&self.ty, self.form());
        Finiteness {
            is_known: quote!(<#ty as __avro::Decode<'__de, #form>>::IS_KNOWN_FINITE),
            pointers: quote!(__avro::blank_pointers::<#ty, #form>(around)),
        }
    }

    pub fn blank(&self) -> TokenStream {
        let (ty, form) = (&self.ty, self.form());
        quote!(__avro::blank::<#ty, #form>())
    }

    pub fn owned(&self, view: &TokenStream) -> TokenStream {
        let form = self.form();
        if self.is_foreign { view.clone() } else { quote!(__avro::from_view::<_, #form>(#view)) }
    }
}

impl Fields {
    /// The braces that build the struct or the variant, with `value` for each written field.
    pub fn build(&self, value: impl Fn(usize, &crate::input::Field) -> TokenStream) -> TokenStream {
        let (member, skipped) = (
            self.written.iter().map(|field| &field.member),
            self.skipped.iter().map(|(member, _)| member),
        );
        let value = self.written.iter().enumerate().map(|(position, field)| value(position, field));
        quote!({ #(#member: #value,)* #(#skipped: ::core::default::Default::default(),)* })
    }

    pub fn finiteness(&self) -> Finiteness {
        let each = self.written.iter().map(|field| field.value.finiteness());
        let (is_known, pointers): (Vec<_>, Vec<_>) =
            each.map(|each| (each.is_known, each.pointers)).unzip();
        // Neither is a chain of operators, which would be as deep as the record is wide.
        Finiteness {
            is_known: quote!({ let all = true; #(let all = all && #is_known;)* all }),
            pointers: quote!((|| { let most = 0; #(let most = usize::max(most, #pointers?);)* ::core::option::Option::Some(most) })()),
        }
    }

    /// After decoding in place, a value equals a fresh one.
    pub fn reset_skipped(&self) -> TokenStream {
        let member = self.skipped.iter().map(|(member, _)| member);
        quote!(#(self.#member = ::core::default::Default::default();)*)
    }
}

impl Input {
    /// `impl<..> #of for Type<..> where ..`; without `of`, an inherent impl.
    pub fn header(&self, needs: Needs, of: TokenStream) -> TokenStream {
        let mut generics = self.generics.clone();
        if needs == Needs::Decoding {
            let mut input = LifetimeParam::new(Lifetime::new("'__de", Span::call_site()));
            input
                .bounds
                .extend(self.generics.lifetimes().map(|parameter| parameter.lifetime.clone()));
            generics.params.insert(0, GenericParam::Lifetime(input));
        }
        let (ident, (parameters, ..), (_, arguments, given)) =
            (&self.ident, generics.split_for_impl(), self.generics.split_for_impl());
        let (given, bounds) =
            (given.into_iter().flat_map(|clause| &clause.predicates), self.bounds(needs));
        let of = (!of.is_empty()).then(|| quote!(#of for));
        let mark = of.is_some().then(|| quote!(#[automatically_derived]));
        quote!(#mark impl #parameters #of #ident #arguments where #(#given,)* #(#bounds,)*)
    }

    /// What needs a bound for each value that has `parameter` in its type, and in which form. As in
    /// serde it is the parameter: a bound on the value's type would not end for a recursive type.
    pub fn uses_of(
        &self,
        parameter: &syn::Ident,
    ) -> impl Iterator<Item = (TokenStream, TokenStream)> {
        self.values().into_iter().filter(move |value| mentions(&value.ty, parameter)).map(
            move |value| {
                let text = value.ty.to_token_stream().to_string().replace(" ::", "::");
                let is_whole = *parameter == text
                    || text.contains(&format!("{parameter}::"))
                    || text.contains(&format!("{parameter} as "));
                if is_whole {
                    (value.ty.to_token_stream(), value.form())
                } else {
                    (quote!(#parameter), or_plain(value.innermost_form.as_ref()))
                }
            },
        )
    }

    fn bounds(&self, needs: Needs) -> Vec<TokenStream> {
        let mut bounds = Vec::new();
        for parameter in self.generics.type_params().map(|parameter| &parameter.ident) {
            for (ty, form) in self.uses_of(parameter) {
                bounds.extend(match needs {
                    Needs::Nothing => None,
                    Needs::Describing => Some(quote!(#ty: __avro::Describe<#form> + __avro::Encode<#form>)),
                    Needs::Encoding => Some(quote!(#ty: __avro::Encode<#form>)),
                    Needs::Decoding => Some(quote!(#ty: __avro::Decode<'__de, #form>)),
                    Needs::BothWays => Some(quote!(#ty: __avro::Encode<#form> + for<'__any> __avro::Decode<'__any, #form>)),
                });
            }
            let skipped = self.field_lists().into_iter().flat_map(|fields| &fields.skipped).filter(
                |(_, ty)| {
                    mentions(ty, parameter) && matches!(needs, Needs::Decoding | Needs::BothWays)
                },
            );
            let fields = self.field_lists().into_iter().flat_map(|fields| &fields.written);
            let defaulted = fields.filter(|field| {
                needs == Needs::Describing
                    && mentions(&field.value.ty, parameter)
                    && field.default.as_ref().is_some_and(|default| {
                        default.to_string().replace(' ', "").ends_with("Default::default()")
                    })
            });
            bounds.extend(
                defaulted
                    .map(|field| &field.value.ty)
                    .map(|ty| quote!(#ty: ::core::default::Default)),
            );
            bounds.extend(skipped.map(|(_, ty)| quote!(#ty: ::core::default::Default)));
        }
        bounds
    }
}

fn mentions(ty: &syn::Type, parameter: &syn::Ident) -> bool {
    words(&ty.to_token_stream().to_string()).any(|word| parameter == word)
}

pub fn codec(input: &Input, codec: Codec) -> TokenStream {
    let Codec {
        write,
        blank,
        finiteness,
        read,
        adapt,
        branches: (write_branch, read_branch),
        support,
        from_view,
    } = codec;
    let encode = input.header(Needs::Encoding, quote!(__avro::Encode));
    let encode = quote! {
        #encode {
            #[inline]
            fn write_avro(&self, encoder: &mut __avro::Encoder<'_>) -> __avro::Result<()> { #write }
            #write_branch
        }
    };
    if !input.values().iter().all(|value| can_be_decoded(&value.ty)) {
        return encode;
    }
    let decode = input.header(Needs::Decoding, quote!(__avro::Decode<'__de>));
    let blank =
        if input.has_values { blank } else { quote!(::core::unreachable!("it has no values")) };
    // The generator sees all types, and knows which have values.
    let finiteness = if input.is_generated() || !input.has_values {
        (!input.has_values).then(|| {
            quote!(
                const IS_KNOWN_FINITE: bool = false;
            )
        })
    } else {
        let Finiteness { is_known, pointers } = finiteness;
        Some(quote! {
            const IS_KNOWN_FINITE: bool = #is_known;
            #[inline]
            fn blank_pointers(around: ::core::option::Option<&__avro::Pointers<'_>>) -> ::core::option::Option<usize> { #pointers }
        })
    };
    let viewed = super::view::impls(input, &from_view);
    quote! {
        #encode
        #decode {
            #finiteness
            #[inline]
            fn blank_value() -> Self { #blank }
            #[inline]
            fn read_avro(&mut self, decoder: &mut __avro::Decoder<'__de>) -> __avro::Result<()> { #read }
            #[inline]
            fn adapt_avro(&mut self, decoder: &mut __avro::Decoder<'__de>, planned: __avro::Planned<'_>) -> __avro::Result<()> { #adapt }
            #read_branch
        }
        #support
        #viewed
    }
}

/// serde's traits, from bodies that see `serializer` and `deserializer`. `support` holds further
/// impls that only deserializing needs.
pub fn serde(
    input: &Input,
    serialize: TokenStream,
    deserialize: TokenStream,
    support: TokenStream,
) -> TokenStream {
    let Input { ident, generics, .. } = input;
    let deserializing = (!matches!(input.view, View::Of(_))).then(|| {
        quote! {
            #[automatically_derived]
            impl __avro::DeserializeAs for #ident {
                fn deserialize_as<'de, __D: __serde::Deserializer<'de>>(deserializer: __D) -> __Result<Self, __D::Error> {
                    #deserialize
                }
            }
            #[automatically_derived]
            impl<'de> __serde::Deserialize<'de> for #ident {
                fn deserialize<__D: __serde::Deserializer<'de>>(deserializer: __D) -> __Result<Self, __D::Error> {
                    <Self as __avro::DeserializeAs>::deserialize_as(deserializer)
                }
            }
            #support
        }
    });
    quote! {
        #[automatically_derived]
        impl #generics __avro::SerializeAs for #ident #generics {
            fn serialize_as<__S: __serde::Serializer>(&self, serializer: __S) -> __Result<__S::Ok, __S::Error> {
                #serialize
            }
        }
        #[automatically_derived]
        impl #generics __serde::Serialize for #ident #generics {
            fn serialize<__S: __serde::Serializer>(&self, serializer: __S) -> __Result<__S::Ok, __S::Error> {
                <Self as __avro::SerializeAs>::serialize_as(self, serializer)
            }
        }
        #deserializing
    }
}
