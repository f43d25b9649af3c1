//! The impls that every shape has, around the bodies that each shape supplies.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{GenericParam, Ident, Lifetime, LifetimeParam};

use crate::input::{Fields, Input, Value, View};
use crate::types::{can_be_decoded, has_projection};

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
        let member = self.written.iter().map(|field| &field.member);
        let skipped = self.skipped.iter().map(|(member, _)| member);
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
    pub fn uses_of(&self, parameter: &Ident) -> impl Iterator<Item = (TokenStream, TokenStream)> {
        let uses = self.values().into_iter().filter(move |value| mentions(&value.ty, parameter));
        uses.map(move |value @ Value { ty, innermost_form, .. }| {
            let is_whole = matches!(ty, syn::Type::Path(ty) if ty.path.is_ident(parameter));
            if is_whole || has_projection(ty, parameter) {
                (quote!(#ty), value.form())
            } else {
                (quote!(#parameter), or_plain(innermost_form.as_ref()))
            }
        })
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
            let skipped = self.field_lists().flat_map(|fields| &fields.skipped).map(|(_, ty)| ty);
            let defaulted = self.fields().filter(|field| field.needs_default_trait);
            let types: Vec<_> = match needs {
                Needs::Describing => defaulted.map(|field| &field.value.ty).collect(),
                Needs::Decoding | Needs::BothWays => skipped.collect(),
                _ => Vec::new(),
            };
            let types = types.into_iter().filter(|ty| mentions(ty, parameter));
            bounds.extend(types.map(|ty| quote!(#ty: ::core::default::Default)));
        }
        bounds
    }
}

fn mentions(ty: &dyn ToTokens, parameter: &Ident) -> bool {
    ty.to_token_stream().into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions(&group.stream(), parameter),
        token => matches!(token, TokenTree::Ident(name) if name == *parameter),
    })
}

pub fn codec(input: &Input, codec: Codec) -> TokenStream {
    let Codec { write, blank, finiteness, read, adapt, branches, support, from_view } = codec;
    let (write_branch, read_branch) = branches;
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
        (!input.has_values).then(|| quote! { const IS_KNOWN_FINITE: bool = false; })
    } else {
        let Finiteness { is_known, pointers } = finiteness;
        Some(quote! {
            const IS_KNOWN_FINITE: bool = #is_known;
            #[inline]
            fn blank_pointers(around: ::core::option::Option<&__avro::Pointers<'_>>) -> ::core::option::Option<usize> { #pointers }
        })
    };
    let viewed = viewed(input, &from_view);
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

/// The impls that tie a view to its owned type.
fn viewed(input: &Input, from_view: &TokenStream) -> TokenStream {
    let Input { ident, generics, .. } = input;
    let into_owned = |owned: TokenStream, body: TokenStream| {
        let header = input.header(Needs::Nothing, quote!());
        quote! {
            #header {
                /// Copies what this view borrows.
                #[inline]
                pub fn into_owned(self) -> #owned { #body }
            }
        }
    };
    let (view, from_view, extra) = match &input.view {
        View::Of(owned) => {
            let into_owned =
                into_owned(quote!(#owned), quote!(<#owned as __avro::Viewed>::from_view(self)));
            return quote! {
                #into_owned
                #[automatically_derived]
                impl #generics ::core::convert::From<#ident #generics> for #owned {
                    #[inline]
                    fn from(view: #ident #generics) -> Self { view.into_owned() }
                }
            };
        }
        View::Generated(view) | View::Derived { ident: view, .. } => {
            (quote!(#view<'__a>), quote!(use #view as __View; #from_view), None)
        }
        // A type that borrows already is no owned type.
        View::Own if generics.lifetimes().next().is_some() => return TokenStream::new(),
        View::Own => (quote!(Self), quote!(view), None),
        View::Alias => (quote!(Self), quote!(view), Some(into_owned(quote!(Self), quote!(self)))),
    };
    let header = input.header(Needs::BothWays, quote!(__avro::Viewed));
    quote! {
        #header {
            type View<'__a> = #view;
            #[inline]
            fn from_view(view: <Self as __avro::Viewed>::View<'_>) -> Self { #from_view }
        }
        #extra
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
