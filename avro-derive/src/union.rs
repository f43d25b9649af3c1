//! Enums with a variant per branch.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericArgument, PathArguments, Type};

use crate::impls::{self, Codec};
use crate::input::{Input, Member, Value};

type Branch = Member<Option<Value>>;

/// One piece of code per branch, from its position, its variant and its value.
fn each(
    branches: &[Branch],
    emit: impl Fn(usize, &syn::Ident, Option<&Value>) -> TokenStream,
) -> TokenStream {
    branches
        .iter()
        .enumerate()
        .map(|(index, branch)| emit(index, &branch.ident, branch.value.as_ref()))
        .collect()
}

pub fn codec(input: &Input, branches: &[Branch]) -> TokenStream {
    let Input { ident, generics, lifetime, .. } = input;
    let write = each(branches, |index, variant, value| match value {
        Some(Value { form, .. }) => {
            quote!(Self::#variant(ref value) => __avro::write_branch::<_, #form>(#index, value, encoder),)
        }
        None => quote!(Self::#variant => __avro::write_branch(#index, &(), encoder),),
    });
    let read = each(branches, |index, variant, value| match value {
        Some(Value { ty, form }) => quote! {
            #index if <#ty as __avro::Decode<#lifetime, #form>>::HAS_VALUES => {
                if !::core::matches!(self, Self::#variant(_)) {
                    __avro::switch_branch::<_, _, #form>(self, Self::#variant);
                }
                if let Self::#variant(value) = self {
                    return reading.read::<_, #form>(value, decoder);
                }
            }
        },
        None => quote! {
            #index => {
                *self = Self::#variant;
                return reading.read(&mut (), decoder);
            }
        },
    });
    let from_view = each(branches, |_, variant, value| match value {
        Some(Value { form, .. }) => {
            quote!(__View::#variant(value) => Self::#variant(__avro::from_view::<_, #form>(value)),)
        }
        None => quote!(__View::#variant => Self::#variant,),
    });
    let blank = branches.iter().min_by_key(|branch| (!branch.is_blank, branch.value.is_some()));
    let blank = blank.map(|Member { ident: variant, value, .. }| match value {
        Some(Value { form, .. }) => quote!(Self::#variant(__avro::blank::<_, #form>())),
        None => quote!(Self::#variant),
    });
    let describe = branches.iter().map(|branch| match &branch.value {
        Some(value) => value.describe(),
        None => quote!(<() as __avro::Describe>::describe),
    });
    let codec = Codec {
        write: quote!(match *self { #write }),
        blank: blank.unwrap_or_default(),
        read: quote!(__avro::read_union(self, decoder)),
        adapt: quote!(__avro::adapt_union(self, decoder, planned)),
        from_view: quote!(match view { #from_view }),
        uses: branches.iter().filter_map(|branch| branch.value.as_ref()).collect(),
    };
    let codec = impls::codec(input, codec, Some(quote!(definitions.union(&[#(#describe),*]))));
    let (count, conversions) = (branches.len(), conversions(input, branches));
    quote! {
        #codec
        #conversions
        #[automatically_derived]
        impl<#lifetime> __avro::Union<#lifetime> for #ident #generics {
            const BRANCHES: usize = #count;
            #[inline]
            fn read_branch(&mut self, branch: usize, decoder: &mut __avro::Decoder<#lifetime>, reading: impl __avro::Reading) -> __avro::Result<()> {
                match branch { #read _ => {} }
                __Result::Err(__avro::no_value())
            }
        }
    }
}

/// `From` each branch's type. No two branches of a union have the same one.
fn conversions(input: &Input, branches: &[Branch]) -> TokenStream {
    let Input { ident, generics, .. } = input;
    each(branches, |_, variant, value| {
        let Some(Value { ty, .. }) = value else { return TokenStream::new() };
        let source = inside_box(ty).unwrap_or(ty);
        quote! {
            #[automatically_derived]
            impl #generics ::core::convert::From<#source> for #ident #generics {
                #[inline]
                fn from(value: #source) -> Self { Self::#variant(<#ty as ::core::convert::From<#source>>::from(value)) }
            }
        }
    })
}

fn inside_box(ty: &Type) -> Option<&Type> {
    let Type::Path(path) = ty else { return None };
    let last = path.path.segments.last().filter(|last| last.ident == "Box")?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    let GenericArgument::Type(inner) = arguments.args.first()? else { return None };
    Some(inner)
}

pub fn serde(input: &Input, branches: &[Branch]) -> TokenStream {
    let Input { ident, generics, .. } = input;
    let serialize = each(branches, |index, variant, value| match value {
        Some(Value { form, .. }) => {
            quote!(Self::#variant(ref value) => __avro::serialize_branch::<Self, _, #form, _>(#index, value, serializer),)
        }
        None => quote!(Self::#variant => __avro::serialize_null::<Self, _>(#index, serializer),),
    });
    let deserialize = each(branches, |index, variant, value| match value {
        Some(Value { form, .. }) => {
            quote!(#index => __avro::deserialize_branch::<_, _, #form, _>(access, Self::#variant),)
        }
        None => quote!(#index => access.unit_variant().map(|()| Self::#variant),),
    });
    let null = branches.iter().find(|branch| branch.value.is_none()).map(|branch| &branch.ident);
    let has_null = null.is_some();
    let null = null.map_or(quote!(None), |variant| quote!(Some(Self::#variant)));
    let support = quote! {
        #[automatically_derived]
        impl __avro::DeserializeUnion for #ident {
            #[inline]
            fn null() -> ::core::option::Option<Self> { ::core::option::Option::#null }
            fn deserialize_branch_at<'de, __A: __serde::de::VariantAccess<'de>>(branch: usize, access: __A) -> __Result<Self, __A::Error> {
                match branch {
                    #deserialize
                    _ => __Result::Err(__serde::de::Error::custom(__avro::no_value())),
                }
            }
        }
    };
    let serde = impls::serde(
        input,
        quote!(match *self { #serialize }),
        quote!(__avro::deserialize_union(deserializer)),
        support,
    );
    let (name, tags) = (input.simple_name(), branches.iter().map(|branch| &branch.name));
    quote! {
        #serde
        #[automatically_derived]
        impl #generics __avro::UnionShape for #ident #generics {
            const NAME: &'static str = #name;
            const BRANCHES: &'static [&'static str] = &[#(#tags),*];
            const HAS_NULL: bool = #has_null;
        }
    }
}
