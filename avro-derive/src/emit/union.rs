//! Enums with a variant per branch.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{GenericArgument, Ident, Type, parse_quote};

use super::impls::{self, Codec, Finiteness};
use super::record;
use crate::input::{Branch, Field, Fields, Head, Input, Shape, Value, Variant, View};
use crate::types::outermost;

/// One piece of code per branch, from its position, its variant and its content.
fn each(
    branches: &[Variant<Branch>],
    emit: impl Fn(usize, &Ident, &Branch) -> TokenStream,
) -> TokenStream {
    branches.iter().zip(0..).map(|(each, index)| emit(index, &each.ident, &each.content)).collect()
}

/// A variant's fields are a record, which a struct of references to them reads and writes.
struct StandIn {
    ident: Ident,
    /// The variant's fields, and a variable for each.
    members: Vec<syn::Member>,
    variables: Vec<Ident>,
}

impl StandIn {
    fn new(union: &Input, index: usize, fields: &Fields) -> Self {
        let members: Vec<_> = fields.written.iter().map(|field| field.member.clone()).collect();
        let variables =
            (0..members.len()).map(|position| format_ident!("__field{position}")).collect();
        Self { ident: format_ident!("__{}{index}", union.ident), members, variables }
    }

    fn declaration(&self, union: &Input, head: &Head, fields: &Fields) -> TokenStream {
        let parameters: Vec<_> =
            (0..self.members.len()).map(|position| format_ident!("__T{position}")).collect();
        let generic = |(field, parameter): (&Field, &Ident)| Field {
            value: Value { ty: parse_quote!(#parameter), ..field.value.clone() },
            ..field.clone()
        };
        let fields = Fields {
            written: fields.written.iter().zip(&parameters).map(generic).collect(),
            skipped: Vec::new(),
        };
        let Self { ident, members, .. } = self;
        let input = Input {
            ident: ident.clone(),
            generics: parse_quote!(<#(#parameters),*>),
            view: View::Own,
            shape: Shape::Record(fields.clone()),
            label: head.name.clone(),
            ..union.clone()
        };
        let codec = record::codec(&input, &fields);
        quote!(struct #ident<#(#parameters),*> { #(#members: #parameters),* } #codec)
    }
}

pub fn codec(input: &Input, branches: &[Variant<Branch>]) -> TokenStream {
    let blank_of = |variant: &Ident, branch: &Branch| match branch {
        Branch::Null => quote!(Self::#variant),
        Branch::Value(value) => {
            let blank = value.blank();
            quote!(Self::#variant(#blank))
        }
        Branch::Record(_, fields) => {
            let fields = fields.build(|_, field| field.value.blank());
            quote!(Self::#variant #fields)
        }
    };
    let write = each(branches, |index, variant, branch| match branch {
        Branch::Null => {
            quote!(Self::#variant => __avro::Encode::<__form::Plain>::write_branch(&(), first + #index, encoder),)
        }
        Branch::Value(value) => {
            let form = value.form();
            quote!(Self::#variant(ref value) => __avro::Encode::<#form>::write_branch(value, first + #index, encoder),)
        }
        Branch::Record(_, fields) => {
            let StandIn { ident, members, variables } = StandIn::new(input, index, fields);
            quote!(Self::#variant { #(#members: ref #variables,)* .. } => __avro::Encode::<__form::Plain>::write_branch(&#ident { #(#members: #variables),* }, first + #index, encoder),)
        }
    });
    let read = each(branches, |index, variant, branch| match branch {
        Branch::Null => quote! {
            #index => {
                *self = Self::#variant;
                return reading.read(&mut (), decoder);
            }
        },
        Branch::Value(value) => {
            let form = value.form();
            quote! {
                #index => match self {
                    Self::#variant(value) => return reading.read::<_, #form>(value, decoder),
                    _ => __avro::switch_branch::<_, _, #form>(self, Self::#variant),
                },
            }
        }
        Branch::Record(_, fields) => {
            let StandIn { ident, members, variables } = StandIn::new(input, index, fields);
            let (blank, has_skipped) = (blank_of(variant, branch), !fields.skipped.is_empty());
            let Finiteness { is_known, pointers } = fields.finiteness();
            quote! {
                #index => {
                    if #has_skipped || !::core::matches!(self, Self::#variant { .. }) {
                        let around = ::core::option::Option::<&__avro::Pointers<'_>>::None;
                        if !#is_known && #pointers.is_none() {
                            return __Result::Err(__avro::no_value());
                        }
                        *self = #blank;
                    }
                    if let Self::#variant { #(#members: #variables,)* .. } = self {
                        return reading.read::<_, __form::Plain>(&mut #ident { #(#members: __avro::Lent(#variables)),* }, decoder);
                    }
                    false
                }
            }
        }
    });
    let from_view = each(branches, |index, variant, branch| match branch {
        Branch::Null => quote!(__View::#variant => Self::#variant,),
        Branch::Value(value) => {
            let owned = value.owned(&quote!(value));
            quote!(__View::#variant(value) => Self::#variant(#owned),)
        }
        Branch::Record(_, fields) => {
            let StandIn { members, variables, .. } = StandIn::new(input, index, fields);
            let owned = fields
                .build(|position, field| field.value.owned(&variables[position].to_token_stream()));
            quote!(__View::#variant { #(#members: #variables),* } => Self::#variant #owned,)
        }
    });
    let (is_known, pointers): (Vec<_>, Vec<_>) = branches
        .iter()
        .map(|branch| match &branch.content {
            Branch::Null => Finiteness::of(true),
            Branch::Value(value) => value.finiteness(),
            Branch::Record(_, fields) => fields.finiteness(),
        })
        .map(|each| (each.is_known, each.pointers))
        .unzip();
    let cheapest = quote!(__avro::cheapest_branch(&[#(#pointers),*]));
    let known_blank = branches
        .iter()
        .min_by_key(|branch| (!branch.is_blank, !matches!(branch.content, Branch::Null)));
    let blank = match known_blank {
        Some(known) if input.is_generated() || matches!(known.content, Branch::Null) => {
            blank_of(&known.ident, &known.content)
        }
        _ => {
            let blanks =
                Vec::from_iter(branches.iter().map(|each| blank_of(&each.ident, &each.content)));
            let index = 0..branches.len();
            quote! {
                #(if #is_known { return #blanks; })*
                let around = ::core::option::Option::<&__avro::Pointers<'_>>::None;
                match #cheapest {
                    #(::core::option::Option::Some((#index, _)) => #blanks,)*
                    _ => ::core::unreachable!("it has no values"),
                }
            }
        }
    };

    let count = branches.len();
    let write_branch = quote! {
        const WRITTEN_BRANCHES: usize = #count;
        #[inline]
        fn write_branch(&self, first: usize, encoder: &mut __avro::Encoder<'_>) -> __avro::Result<()> {
            match *self { #write }
        }
    };
    let read_branch = quote! {
        const BRANCHES: usize = #count;
        #[inline]
        fn read_branch(&mut self, branch: usize, decoder: &mut __avro::Decoder<'__de>, reading: impl __avro::Reading) -> __avro::Result<()> {
            // An arm that has to switch the variant reads it in the next round.
            while match branch { #read _ => false } {}
            __Result::Err(__avro::no_value())
        }
    };
    let codec = Codec {
        write: quote!(<Self as __avro::Encode>::write_branch(self, 0, encoder)),
        blank,
        finiteness: Finiteness {
            is_known: quote!({ let any = false; #(let any = any || #is_known;)* any }),
            pointers: quote!(#cheapest.map(|(_, pointers)| pointers)),
        },
        read: quote!(__avro::read_union::<Self, __form::Plain>(self, decoder)),
        adapt: quote!(__avro::adapt_union::<Self, __form::Plain>(self, decoder, planned)),
        branches: (write_branch, read_branch),
        from_view: quote!(match view { #from_view }),
        ..Codec::default()
    };
    let stand_ins = each(branches, |index, _, branch| match branch {
        Branch::Record(head, fields) => {
            StandIn::new(input, index, fields).declaration(input, head, fields)
        }
        _ => TokenStream::new(),
    });
    let (codec, conversions) =
        (impls::codec(input, codec), input.is_generated().then(|| conversions(input, branches)));
    quote!(#codec #stand_ins #conversions)
}

/// `From` each branch's type, unless two have the same, as two units of jiff's `Time` do.
fn conversions(input: &Input, branches: &[Variant<Branch>]) -> TokenStream {
    let Input { ident, generics, .. } = input;
    let mut uses = std::collections::HashMap::new();
    for value in input.values() {
        *uses.entry(value.ty.to_token_stream().to_string()).or_insert(0) += 1;
    }
    each(branches, |_, variant, branch| {
        let Branch::Value(value) = branch else { return TokenStream::new() };
        let ty = &value.ty;
        let (source, content) = boxed_record(ty)
            .map_or((ty, quote!(value)), |record| (record, quote!(::std::boxed::Box::new(value))));
        if uses[&ty.to_token_stream().to_string()] > 1 {
            return TokenStream::new();
        }
        quote! {
            #[automatically_derived]
            impl #generics ::core::convert::From<#source> for #ident #generics {
                #[inline]
                fn from(value: #source) -> Self { Self::#variant(#content) }
            }
        }
    })
}

fn boxed_record(ty: &Type) -> Option<&Type> {
    match outermost(ty).filter(|(name, _)| name == "Box")?.1[..] {
        [GenericArgument::Type(inner)] if outermost(inner)?.0 != "str" => Some(inner),
        _ => None,
    }
}

pub fn serde(input: &Input, branches: &[Variant<Branch>]) -> TokenStream {
    let Input { ident, generics, .. } = input;
    let form = |branch: &Branch| branch.value().map(Value::serde_form);
    let serialize = each(branches, |index, variant, branch| match form(branch) {
        Some(form) => {
            quote!(Self::#variant(ref value) => __avro::serialize_branch::<Self, _, #form, _>(#index, value, serializer),)
        }
        None => quote!(Self::#variant => __avro::serialize_null::<Self, _>(#index, serializer),),
    });
    let deserialize = each(branches, |index, variant, branch| match form(branch) {
        Some(form) => {
            quote!(#index => __avro::deserialize_branch::<_, _, #form, _>(access, Self::#variant),)
        }
        None => quote!(#index => access.unit_variant().map(|()| Self::#variant),),
    });
    let null = branches.iter().find(|each| each.content.value().is_none()).map(|each| &each.ident);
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
    let (serialize, deserialize) =
        (quote!(match *self { #serialize }), quote!(__avro::deserialize_union(deserializer)));
    let serde = impls::serde(input, serialize, deserialize, support);
    let (name, tags) = (&input.label, branches.iter().map(|branch| &branch.name));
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
