//! The attributes with which bon makes a record's builder.

use std::collections::HashSet;

use avro_model::__private::{Case, FORMS};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::declaration::{Declaration, Field, Member, Type};
use crate::tokens::{attribute, rust};

/// Those of one record.
pub(crate) struct Setters {
    /// bon's code names `Into` without a path, so a schema's type of that name hides the trait.
    has_into: bool,
    type_names: HashSet<String>,
}

impl Setters {
    pub fn new(all: &[Declaration], record: &Declaration) -> Self {
        let hides_into =
            |other: &Declaration| other.name == "Into" && other.module == record.module;
        Self {
            has_into: record.has_builder && !all.iter().any(hides_into),
            type_names: HashSet::new(),
        }
    }

    /// bon leaves an `Option` as `None` by itself, and has rules of its own for names.
    pub fn settings(&mut self, field: &Member<Field>, ty: &TokenStream) -> TokenStream {
        let Member { name, content: Field { value, encoded_default, .. }, attributes, .. } = field;
        let is_optional = !value.form.nulls_last.is_empty()
            && matches!(value.ty, Type::Option(_) | Type::Custom(_));
        let null: &[u8] = if value.form.nulls_last.first() == Some(&true) { &[2] } else { &[0] };
        // An adapter's form is out of reach here, so such a field must be given.
        let is_adapted = attributes.iter().any(|each| each.path().is_ident("avro"));
        let mut settings = Vec::new();
        if let Some(encoded) = encoded_default
            .as_ref()
            .filter(|encoded| (!is_optional || *encoded != null) && !is_adapted)
        {
            let mut form = value.form.clone();
            form.innermost =
                Some(format!("{FORMS}{}", form.innermost.as_deref().unwrap_or("Plain")));
            let (form, encoded) =
                (form.spell(FORMS).as_deref().map(rust), Literal::byte_string(encoded));
            settings.extend(is_optional.then(|| quote!(required)));
            settings.push(
                quote!(default = ::avro_wire::__private::decode_default::<#ty, #form>(#encoded)),
            );
        }
        let is_text = |ty: &Type| matches!(ty, Type::String(_) | Type::Bytes(_));
        let takes_into = is_text(&value.ty)
            || (settings.is_empty()
                && matches!(&value.ty, Type::Option(present) if is_text(present)));
        settings.extend((takes_into && self.has_into).then(|| quote!(into)));
        settings.extend(self.renamed(name).map(|setter| rust(&format!("name = {setter}"))));
        attribute("builder", settings)
    }

    /// bon reserves some names, and declares a type for each setter, in which `a1` and `a_1` are one.
    fn renamed(&mut self, field: &str) -> Option<String> {
        let is_reserved = field == "build" || field.starts_with('_') || field.starts_with("maybe_");
        let mut setter = if is_reserved { format!("with_{field}") } else { field.to_owned() };
        while !self.type_names.insert(Case::UpperCamel.apply(setter.trim_start_matches("r#"))) {
            setter = format!("other_{}", setter.trim_start_matches("r#"));
        }
        (setter != field).then_some(setter)
    }
}
