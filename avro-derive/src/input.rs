//! A declaration and its `#[avro(..)]` attributes, read and checked.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::{
    Attribute, Data, DeriveInput, Error, Fields, Ident, LitByteStr, LitStr, Path, Result, Type,
};

pub struct Input {
    pub ident: Ident,
    /// The declared lifetime of a view, in angle brackets; nothing for an owned type.
    pub generics: TokenStream,
    /// The lifetime of the bytes that the type is decoded from.
    pub lifetime: TokenStream,
    pub name: Option<String>,
    pub definition: Option<LitStr>,
    pub default: Option<LitByteStr>,
    pub view: Option<Path>,
    pub view_of: Option<Path>,
    pub has_values: bool,
    pub shape: Shape,
}

pub enum Shape {
    Record(Vec<Member<Value>>),
    /// A fixed, or the unnamed top-level type of a file.
    Newtype(Box<Value>),
    Enum(Vec<Member<()>>),
    /// The null branch has no value.
    Union(Vec<Member<Option<Value>>>),
}

/// A field, a symbol or a branch.
pub struct Member<V> {
    pub ident: Ident,
    pub name: String,
    pub is_blank: bool,
    pub value: V,
}

/// A Rust type, and the form that it takes.
pub struct Value {
    pub ty: Type,
    pub form: TokenStream,
}

impl Input {
    pub fn read(declaration: DeriveInput) -> Result<Self> {
        let DeriveInput { attrs, ident, generics, data, .. } = declaration;
        let (mut name, mut definition, mut default, mut view, mut view_of) =
            (None, None, None, None, None);
        let mut has_values = true;
        each_setting(&attrs, |key, meta| {
            match key {
                "name" => name = Some(meta.value()?.parse::<LitStr>()?.value()),
                "definition" => definition = Some(meta.value()?.parse()?),
                "default" => default = Some(meta.value()?.parse()?),
                "view" => view = Some(meta.value()?.parse()?),
                "view_of" => view_of = Some(meta.value()?.parse()?),
                "no_values" => has_values = false,
                _ => return Err(meta.error(
                    "expected `name`, `definition`, `default`, `view`, `view_of` or `no_values`",
                )),
            }
            Ok(())
        })?;

        let declared =
            generics.lifetimes().next().map(|parameter| parameter.lifetime.to_token_stream());
        if generics.params.len() != usize::from(view_of.is_some())
            || declared.is_some() != view_of.is_some()
        {
            return Err(Error::new_spanned(
                &ident,
                "a view has one lifetime parameter, and other types have no parameters",
            ));
        }
        let shape = Shape::read(&ident, data, name.is_some())?;
        if definition.is_none() && view_of.is_none() && !matches!(shape, Shape::Union(_)) {
            let message = "this type needs `#[avro(definition = ..)]`; generate it from a schema with avro-codegen";
            return Err(Error::new_spanned(&ident, message));
        }
        let generics = declared.as_ref().map(|lifetime| quote!(<#lifetime>)).unwrap_or_default();
        let lifetime = declared.unwrap_or_else(|| quote!('__input));
        Ok(Self {
            ident,
            generics,
            lifetime,
            name,
            definition,
            default,
            view,
            view_of,
            has_values,
            shape,
        })
    }

    /// The unqualified Avro name, or the Rust name of a type that has none.
    pub fn simple_name(&self) -> String {
        match &self.name {
            Some(name) => name.rsplit('.').next().unwrap_or(name).to_owned(),
            None => self.ident.unraw().to_string(),
        }
    }
}

impl Shape {
    fn read(ident: &Ident, data: Data, is_named: bool) -> Result<Self> {
        match data {
            Data::Struct(data) => match data.fields {
                Fields::Named(fields) => {
                    let fields = fields
                        .named
                        .into_iter()
                        .filter_map(|field| Some((field.ident?, field.attrs, field.ty)));
                    let read = |(ident, attrs, ty): (_, Vec<_>, _)| {
                        Member::read(ident, &attrs, |form| Value { ty, form })
                    };
                    fields.map(read).collect::<Result<_>>().map(Self::Record)
                }
                fields => {
                    let field = only_field(ident, fields)?;
                    let member = Member::read(ident.clone(), &field.attrs, |form| Value {
                        ty: field.ty,
                        form,
                    })?;
                    Ok(Self::Newtype(Box::new(member.value)))
                }
            },
            Data::Enum(data) if is_named => {
                let read = |variant: syn::Variant| match variant.fields {
                    Fields::Unit => Member::read(variant.ident, &variant.attrs, drop),
                    fields => Err(Error::new_spanned(fields, "a symbol holds no value")),
                };
                data.variants.into_iter().map(read).collect::<Result<_>>().map(Self::Enum)
            }
            Data::Enum(data) => {
                let read = |variant: syn::Variant| {
                    let ty = match variant.fields {
                        Fields::Unit => None,
                        fields => Some(only_field(&variant.ident, fields)?.ty),
                    };
                    Member::read(variant.ident, &variant.attrs, |form| {
                        ty.map(|ty| Value { ty, form })
                    })
                };
                data.variants.into_iter().map(read).collect::<Result<_>>().map(Self::Union)
            }
            Data::Union(_) => Err(Error::new_spanned(ident, "an Avro union is a Rust `enum`")),
        }
    }
}

impl<V> Member<V> {
    fn read(
        ident: Ident,
        attributes: &[Attribute],
        value: impl FnOnce(TokenStream) -> V,
    ) -> Result<Self> {
        let (mut name, mut form, mut is_blank) = (None, quote!(__form::Plain), false);
        each_setting(attributes, |key, meta| {
            match key {
                "rename" => name = Some(meta.value()?.parse::<LitStr>()?.value()),
                "form" => {
                    form = qualify(
                        meta.value()?.parse::<LitStr>()?.parse::<Path>()?.into_token_stream(),
                    )
                }
                "blank" => is_blank = true,
                _ => return Err(meta.error("expected `rename`, `form` or `blank`")),
            }
            Ok(())
        })?;
        Ok(Self {
            name: name.unwrap_or_else(|| ident.unraw().to_string()),
            ident,
            is_blank,
            value: value(form),
        })
    }
}

/// Markers are written bare, and must not resolve to a user's type called `Decimal`.
fn qualify(form: TokenStream) -> TokenStream {
    let qualified = form.into_iter().map(|token| match token {
        proc_macro2::TokenTree::Ident(marker) => quote!(__form::#marker),
        other => other.into(),
    });
    qualified.collect()
}

fn only_field(owner: &Ident, fields: Fields) -> Result<syn::Field> {
    let mut fields = fields.into_iter();
    let only = fields.next().filter(|field| field.ident.is_none() && fields.next().is_none());
    only.ok_or_else(|| Error::new_spanned(owner, "expected exactly one unnamed field"))
}

fn each_setting(
    attributes: &[Attribute],
    mut read: impl FnMut(&str, &ParseNestedMeta<'_>) -> Result<()>,
) -> Result<()> {
    let mut ours = attributes.iter().filter(|attribute| attribute.path().is_ident("avro"));
    ours.try_for_each(|attribute| {
        attribute.parse_nested_meta(|meta| read(&meta.path.require_ident()?.to_string(), &meta))
    })
}
