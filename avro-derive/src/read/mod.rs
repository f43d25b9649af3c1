//! A declaration and its attributes to an [`Input`], with a module for each origin of a schema.

mod bound;
mod code;
mod generated;
mod members;
mod serde;
mod settings;
mod value;

use quote::{format_ident, quote};
use settings::{Mistakes, Settings};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Error, Ident, Member, Result};
pub use value::{can_be_decoded, outermost};

use crate::input::{Adapter, Input, Origin, Shape, View};

struct Reader<'d> {
    declaration: &'d DeriveInput,
    mistakes: &'d Mistakes,
    adapters: Vec<(Ident, Adapter)>,
    heeds_serde: bool,
}

pub fn input(declaration: DeriveInput) -> Result<Input> {
    let DeriveInput { attrs, ident, generics, data, .. } = &declaration;
    if let Data::Union(_) = data {
        return Err(Error::new_spanned(ident, "an Avro union is a Rust `enum`"));
    }
    let mistakes = Mistakes::default();
    let mut settings = Settings::new(attrs, &mistakes);
    let mut reader = Reader {
        declaration: &declaration,
        mistakes: &mistakes,
        adapters: Vec::new(),
        heeds_serde: false,
    };
    let mut has_values = !matches!(data, Data::Enum(data) if data.variants.is_empty());
    let (origin, shape, view, place) =
        if settings.left.iter().any(|setting| setting.key == "generated") {
            has_values = !settings.flag("no_values");
            let (origin, shape, view) = reader.generated(&mut settings);
            (origin, shape, view, "a generated type")
        } else {
            reader.heeds_serde = serde::adopt(&mut settings, attrs, true);
            let (origin, shape, place) = match settings.string("schema") {
                Some(path) => reader.bound(&mut settings, &path),
                None => reader.code(&mut settings),
            };
            let view = reader.view(&mut settings, &shape);
            (origin, shape, view, place)
        };
    settings.finish(place);
    let label = match &origin {
        Origin::Code(Some(head)) => head.name.clone(),
        Origin::Bound { name: Some(named), .. } | Origin::Generated { name: Some(named), .. } => {
            named.full_name.rsplit('.').next().unwrap_or_default().to_owned()
        }
        _ => ident.unraw().to_string(),
    };
    let adapters = reader.adapters;
    mistakes.or(Input {
        ident: ident.clone(),
        generics: generics.clone(),
        origin,
        view,
        shape,
        label,
        has_values,
        adapters,
    })
}

impl<'d> Reader<'d> {
    /// The settings of a field or a variant.
    fn settings(&self, attributes: &[Attribute]) -> Settings<'d> {
        let mut settings = Settings::new(attributes, self.mistakes);
        serde::adopt(&mut settings, attributes, self.heeds_serde);
        settings
    }

    fn view(&self, settings: &mut Settings<'_>, shape: &Shape) -> View {
        let DeriveInput { ident, vis, generics, .. } = self.declaration;
        let Some(setting) = settings.take("view") else { return View::Own };
        if !generics.params.is_empty() || matches!(shape, Shape::Enum(_) | Shape::Adapted(_)) {
            self.mistakes.add::<()>(
                &setting.key,
                "a type with parameters, with only symbols or with an adapter is its own view: \
                 remove this",
            );
        }
        let named =
            (!setting.value.is_empty()).then(|| settings.value(&setting, "OrderRef")).flatten();
        let derives = settings
            .take("view_derive")
            .map_or(quote!(Debug, Clone, PartialEq), |setting| setting.value);
        View::Derived {
            ident: named.unwrap_or_else(|| format_ident!("{}Ref", ident)),
            visibility: vis.clone(),
            derives,
        }
    }
}

/// Each field with how to reach it, and its name in Rust.
fn each_field(fields: &syn::Fields) -> impl Iterator<Item = (&syn::Field, Member, String)> {
    fields.iter().zip(fields.members()).map(|(field, member)| {
        (
            field,
            member,
            field.ident.as_ref().map(|ident| ident.unraw().to_string()).unwrap_or_default(),
        )
    })
}

/// `PhantomData` needs no `skip`.
fn is_skipped(settings: &mut Settings<'_>, field: &syn::Field) -> bool {
    settings.flag("skip") || value::is_called(&field.ty, "PhantomData")
}
