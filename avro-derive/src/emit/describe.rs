//! A type's schema: how it is put together at run time, and its outline for the compiler.

use std::collections::HashSet;

use avro_model::Json;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::GenericParam;

use super::impls::Needs;
use crate::input::{
    Branch, Field, Fields, Head, Input, Member, Named, Origin, Shape, Value, Variant, View,
};

impl Value {
    pub fn outline(&self) -> TokenStream {
        let (ty, form) = (&self.ty, self.form());
        let sets_logical = self.members.iter().any(|(key, _)| key == "logicalType");
        let annotated = (!self.members.is_empty()).then(|| quote!(.annotated(#sets_logical)));
        quote_spanned!(self.span()=> <#ty as __avro::Describe<#form>>::OUTLINE #annotated)
    }

    fn description(&self) -> TokenStream {
        let (ty, form, members) = (&self.ty, self.form(), spelled(&self.members));
        let describe = quote!(<#ty as __avro::Describe<#form>>::describe);
        if members.is_empty() {
            describe
        } else {
            quote!((|definitions: &mut __avro::Definitions| __avro::annotate(&#describe(definitions), #members)))
        }
    }
}

/// The members as they stand between the braces of an object.
fn spelled(members: &[Member]) -> String {
    let each = members.iter().map(|(key, value)| format!("{}:{value}", Json::String(key.clone())));
    Vec::from_iter(each).join(",")
}

/// `checks` are those of an instance, for a generic type.
pub fn all(input: &Input, checks: &TokenStream) -> TokenStream {
    let header = |of| input.header(Needs::Describing, of);
    let (describe, schema) =
        (header(quote!(__avro::Describe)), header(quote!(::avro_wire::AvroSchema)));
    let (outline, description, linked) = match &input.view {
        View::Of(owned) => (
            quote!(<#owned as __avro::Describe>::OUTLINE),
            quote!(<#owned as __avro::Describe>::describe(definitions)),
            quote!(<#owned as ::avro_wire::AvroSchema>::schema()),
        ),
        _ if input.is_generic() => (
            outline(input),
            [checks.clone(), description(input)].into_iter().collect(),
            quote!(__avro::generic_schema_of(<Self as __avro::Describe>::describe)),
        ),
        _ => {
            let linked = quote! {
                static __SCHEMA: ::std::sync::OnceLock<::avro_wire::Schema> = ::std::sync::OnceLock::new();
                __avro::schema_of(&__SCHEMA, <Self as __avro::Describe>::describe)
            };
            (outline(input), description(input), linked)
        }
    };
    let describe = (!matches!(input.shape, Shape::Adapted(_))).then(|| {
        quote! {
            #describe {
                const OUTLINE: __avro::Outline = #outline;
                #[inline]
                fn describe(definitions: &mut __avro::Definitions) -> ::std::string::String { #description }
            }
        }
    });
    let default = match &input.origin {
        Origin::Generated { default, .. } => default.as_slice(),
        _ => &[],
    };
    let (ident, apache) =
        (&input.ident, header(quote!(::avro_wire::apache_avro::AvroSchemaComponent)));
    quote! {
        ::avro_wire::__apache_schema!(#apache);
        #describe
        #schema {
            #[inline]
            fn schema() -> &'static ::avro_wire::Schema { #linked }
        }
        #(
            #[automatically_derived]
            impl ::core::default::Default for #ident {
                #[inline]
                fn default() -> Self { __avro::default_record(#default) }
            }
        )*
    }
}

fn outline(input: &Input) -> TokenStream {
    if let Some(Named { full_name, schema_hash }) = input.origin.name() {
        return quote!(__avro::Outline::named(#full_name, #schema_hash));
    }
    match (&input.origin, &input.shape) {
        (Origin::Code(Some(head)), Shape::Newtype(fields)) if !input.is_generic() => {
            let (inner, full_name) = (fields.written[0].value.outline(), head.full_name());
            quote!(#inner.called(#full_name))
        }
        (Origin::Code(Some(head)), _) => head_outline(input, head),
        (_, Shape::Union(variants)) => {
            let each = branch_outlines(input, variants);
            // Not a chain of calls, which would be as deep as the union is wide.
            quote!({ let outline = __avro::Outline::UNION; #(let outline = outline.or(#each);)* outline })
        }
        _ => input.values().first().map(|only| only.outline()).unwrap_or_default(),
    }
}

fn head_outline(input: &Input, head: &Head) -> TokenStream {
    let full_name = head.full_name();
    if input.is_generic() {
        quote!(__avro::Outline::UNKNOWN)
    } else {
        quote!(__avro::Outline::named(#full_name, 0))
    }
}

pub fn branch_outlines(input: &Input, variants: &[Variant<Branch>]) -> Vec<TokenStream> {
    let outline = |variant: &Variant<Branch>| match &variant.content {
        Branch::Null => quote!(<() as __avro::Describe>::OUTLINE),
        Branch::Value(value) => value.outline(),
        Branch::Record(head, _) => head_outline(input, head),
    };
    variants.iter().map(outline).collect()
}

fn description(input: &Input) -> TokenStream {
    let embedded = |json: &dyn ToTokens, uses: Vec<TokenStream>| match input.origin.name() {
        Some(Named { full_name, .. }) => {
            quote!(definitions.named(#full_name, #json, &[#(#uses),*]))
        }
        None => quote!(definitions.unnamed(#json, &[#(#uses),*])),
    };
    let inner = || input.values().first().map(|only| only.description()).unwrap_or_default();
    match (&input.origin, &input.shape) {
        (Origin::Bound { json, .. }, _) => embedded(json, Vec::new()),
        (Origin::Generated { name, definition: Some(json), .. }, shape) => {
            // A named newtype is a fixed, which refers to nothing.
            let is_fixed = name.is_some() && matches!(shape, Shape::Newtype(_));
            let (mut uses, mut seen) = (input.values(), HashSet::new());
            uses.retain(|value| !is_fixed && seen.insert(value.ty.to_token_stream().to_string()));
            embedded(json, uses.into_iter().map(Value::description).collect())
        }
        (Origin::Code(Some(head)), Shape::Record(fields)) => record(input, head, fields),
        (Origin::Code(Some(head)), shape) => {
            let (head, inner) = (self::head(input, head), inner());
            if matches!(shape, Shape::Enum(_)) {
                quote!(definitions.derived(#head, ::core::option::Option::None))
            } else {
                quote!(definitions.derived_fixed(#head, #inner))
            }
        }
        (_, Shape::Union(variants)) => {
            let each = variants.iter().map(|variant| match &variant.content {
                Branch::Null => quote!(<() as __avro::Describe>::describe),
                Branch::Value(value) => value.description(),
                Branch::Record(head, fields) => {
                    let record = record(input, head, fields);
                    quote!(|definitions| #record)
                }
            });
            quote!(definitions.union(&[#(#each),*]))
        }
        _ => {
            let inner = inner();
            quote!(#inner(definitions))
        }
    }
}

/// Each instance of a generic type is another Avro type, so its arguments go into its name.
fn head(input: &Input, Head { name, namespace, members }: &Head) -> TokenStream {
    let arguments = input.generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(parameter) => {
            let (ty, form) = input.uses_of(&parameter.ident).next()?;
            Some(quote!(__avro::Definitions::label(<#ty as __avro::Describe<#form>>::describe)))
        }
        GenericParam::Const(syn::ConstParam { ident, .. }) => {
            Some(quote!(::std::string::ToString::to_string(&#ident).replace('-', "_")))
        }
        GenericParam::Lifetime(_) => None,
    });
    let namespace = namespace.as_ref().map_or(quote!(None), |namespace| quote!(Some(#namespace)));
    let members = spelled(members);
    quote! {
        &__avro::Head {
            rust_name: ::core::any::type_name::<Self>(),
            name: &[#name #(, &#arguments)*].join("_"),
            namespace: ::core::option::Option::#namespace,
            members: #members,
        }
    }
}

fn record(input: &Input, head: &Head, fields: &Fields) -> TokenStream {
    let head = self::head(input, head);
    let each = fields.written.iter().map(|Field { name, value, members, default, .. }| {
        let members = spelled(&[&[("name".to_owned(), Json::String(name.clone()))], &members[..]].concat());
        let (ty, form, describe) = (&value.ty, value.form(), value.description());
        let is_computed = default.as_ref().is_some_and(calls_function);
        let default = default.as_ref().map_or(quote!(None), |default| quote!(Some(|| __avro::encode_default::<#ty, #form>(&(#default)))));
        quote!(__avro::DerivedField { members: #members, describe: #describe, default: ::core::option::Option::#default, is_computed: #is_computed })
    });
    quote!(definitions.derived(#head, ::core::option::Option::Some(&[#(#each),*])))
}

/// Whether an expression has a call without arguments, as `now()` and `Default::default()` are.
fn calls_function(expression: &TokenStream) -> bool {
    expression.clone().into_iter().any(|token| match token {
        TokenTree::Group(group) if group.stream().is_empty() => {
            group.delimiter() == Delimiter::Parenthesis
        }
        TokenTree::Group(group) => calls_function(&group.stream()),
        _ => false,
    })
}
