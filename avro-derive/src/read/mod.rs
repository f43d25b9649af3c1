//! A declaration and its attributes to an [`Input`], with a module for each origin of a schema.

mod bound;
mod code;
mod generated;
mod members;
mod reader;
mod secrets;
mod serde;
mod settings;
mod value;

use reader::Reader;
use secrets::Secrets;
use settings::{Mistakes, Settings};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Result};

use crate::input::{Input, Origin};

pub fn input(declaration: &DeriveInput) -> Result<Input> {
    let DeriveInput { attrs, ident, generics, data, .. } = declaration;
    if let Data::Union(_) = data {
        return Err(Error::new_spanned(ident, "an Avro union is a Rust `enum`"));
    }
    let mistakes = Mistakes::default();
    let mut settings = Settings::new(attrs, &mistakes);
    let (secrets, adapters) = (Secrets::take(&mut settings), Vec::new());
    let mut reader =
        Reader { declaration, mistakes: &mistakes, adapters, heeds_serde: false, secrets };
    let mut has_values = !matches!(data, Data::Enum(data) if data.variants.is_empty());
    let (origin, shape, view, place) = if settings.has(&["generated"]) {
        has_values = !settings.flag("no_values");
        let (origin, shape, view) = reader.generated(&mut settings);
        (origin, shape, view, "a generated type")
    } else {
        reader.heeds_serde = serde::adopt(&mut settings, attrs, true);
        let (origin, shape, place) = match settings.string("schema") {
            Some(path) => reader.bound(&mut settings, &path),
            None => {
                let (head, shape, place) = reader.code(&mut settings);
                (Origin::Code(head), shape, place)
            }
        };
        let view = reader.view(&mut settings, &shape);
        (origin, shape, view, place)
    };
    settings.finish(place);
    let label = match (&origin, origin.name()) {
        (Origin::Code(Some(head)), _) => head.name.clone(),
        (_, Some(named)) => named.full_name.rsplit('.').next().unwrap_or_default().to_owned(),
        _ => ident.unraw().to_string(),
    };
    let (ident, generics, adapters) = (ident.clone(), generics.clone(), reader.adapters);
    let secret_marks = reader.secrets.marks();
    let has_secrets = reader.secrets.finish(&mistakes);
    mistakes.or(Input {
        ident,
        generics,
        origin,
        view,
        shape,
        label,
        has_values,
        has_secrets,
        secret_marks,
        adapters,
    })
}
