//! What reading a declaration needs, whatever the origin of its schema.

use quote::format_ident;
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, DeriveInput, Ident, Member, Path, Token, Type, parse_quote};

use super::secrets::Secrets;
use super::serde;
use super::settings::{Mistakes, Setting, Settings};
use crate::input::{Adapter, Shape, View};
use crate::types::is_called;

pub struct Reader<'d> {
    pub declaration: &'d DeriveInput,
    pub mistakes: &'d Mistakes,
    pub adapters: Vec<(Ident, Adapter)>,
    pub heeds_serde: bool,
    pub secrets: Secrets,
}

impl<'d> Reader<'d> {
    /// The settings of a field or a variant.
    pub fn settings(&self, attributes: &[Attribute]) -> Settings<'d> {
        let mut settings = Settings::new(attributes, self.mistakes);
        serde::adopt(&mut settings, attributes, self.heeds_serde);
        settings
    }

    /// A variant's settings, of which those from serde must not be among `impossible`.
    pub fn variant_settings(&self, variant: &syn::Variant, impossible: &[&str]) -> Settings<'d> {
        let settings = self.settings(&variant.attrs);
        for setting in settings.left.iter().filter(|it| it.is_from_serde && it.is_any(impossible)) {
            let ours = if setting.key == "skip" { "skip = false" } else { "ignore_serde" };
            let remedy = format!("remove it, or add `#[avro({ours})]` if it is for other formats");
            let message = format!("Avro cannot honour this on such a variant: {remedy}");
            self.mistakes.report(&setting.key, message);
        }
        settings
    }

    /// `PhantomData` needs no `skip`.
    pub fn is_skipped(&mut self, settings: &mut Settings<'_>, field: &syn::Field) -> bool {
        let is_skipped = settings.flag("skip") || is_called(&field.ty, "PhantomData");
        if is_skipped {
            self.secrets.takes(settings);
        }
        is_skipped
    }

    /// The type of a variant's one unnamed field, whose settings count as the variant's.
    pub fn only_field<'v>(
        &self,
        variant: &'v syn::Variant,
        settings: &mut Settings<'_>,
    ) -> Option<&'v Type> {
        let only = variant
            .fields
            .iter()
            .next()
            .filter(|only| only.ident.is_none() && variant.fields.len() == 1)?;
        settings.left.extend(self.settings(&only.attrs).left);
        Some(&only.ty)
    }

    pub fn view(&self, settings: &mut Settings<'_>, shape: &Shape) -> View {
        let DeriveInput { ident, vis, generics, .. } = self.declaration;
        let Some(setting) = settings.take("view") else { return View::Own };
        if !generics.params.is_empty() || matches!(shape, Shape::Enum(_) | Shape::Adapted(_)) {
            let types = "a type with parameters, with only symbols or with an adapter";
            self.mistakes.report(&setting.key, format!("{types} is its own view: remove this"));
        }
        let named = (!setting.value.is_empty()).then(|| settings.value(&setting, "OrderRef"));
        let ident = named.flatten().unwrap_or_else(|| format_ident!("{}Ref", ident));
        let list = Punctuated::<Path, Token![,]>::parse_terminated;
        let derives = settings.take("view_derive").and_then(|Setting { value, .. }| {
            let usage = "write this like `view_derive(Debug, Clone)`";
            list.parse2(value.clone()).ok().or_else(|| self.mistakes.add(value, usage))
        });
        let derives = Vec::from_iter(derives.unwrap_or(parse_quote!(Debug, Clone, PartialEq)));
        View::Derived { ident, visibility: vis.clone(), derives }
    }
}

/// Each field with how to reach it, and its name in Rust.
pub fn each_field(fields: &syn::Fields) -> impl Iterator<Item = (&syn::Field, Member, String)> {
    let name =
        |field: &syn::Field| field.ident.iter().map(|name| name.unraw().to_string()).collect();
    fields.iter().zip(fields.members()).map(move |(field, member)| (field, member, name(field)))
}
