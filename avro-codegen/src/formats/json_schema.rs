//! typify's types, in a module for each file.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use avro_contract::SubjectSchema;
use avro_model::__private::{Case, Scope};
use avro_model::Diagnostic;
use schemars::schema::{RootSchema, Schema};
use serde_json::Value;
use typify::{TypeSpace, TypeSpaceSettings};

use super::module::{identifier, module};
use crate::Error;

pub(super) fn generate(files: &[PathBuf]) -> Result<String, Error> {
    let stems: Vec<_> = files
        .iter()
        .map(|file| {
            file.file_name().and_then(|name| name.to_str()?.split('.').next()).unwrap_or_default()
        })
        .collect();
    let names = Scope::default().claim_all(&stems, Case::Snake);
    let modules = files
        .iter()
        .zip(&stems)
        .zip(names)
        .map(|((file, stem), name)| Ok(format!("pub mod {name} {{ {} }}", types(file, stem)?)));
    module("json", &modules.collect::<Result<String, Error>>()?)
}

fn types(file: &Path, stem: &str) -> Result<String, Error> {
    let text = SubjectSchema::load(file, &[])?.files()[0].text.clone();
    let invalid = |place: String, cause: &dyn std::fmt::Display| {
        Diagnostic::error("invalid-json-schema", format!("{}{place}: {cause}", file.display()))
    };
    let unparsed =
        |cause: serde_json::Error| invalid(format!(":{}:{}", cause.line(), cause.column()), &cause);
    let json: Value = serde_json::from_str(&text).map_err(unparsed)?;
    jsonschema::options().offline().build(&json).map_err(|cause| {
        invalid(format!("#{}", cause.instance_path()), &cause)
            .help("a schema must be valid by its draft, and its `$ref`s must stay inside the file")
    })?;
    let mut schema: RootSchema = serde_json::from_str(&text).map_err(unparsed)?;
    // typify declares the top-level type only if it has a title.
    let title = schema
        .schema
        .metadata()
        .title
        .get_or_insert_with(|| identifier(stem, Case::UpperCamel))
        .clone();

    let name = identifier(&title, Case::UpperCamel);
    let namesake = schema.definitions.keys().find(|key| identifier(key, Case::UpperCamel) == name);
    if let (Some(key), None) = (namesake, &schema.schema.reference) {
        let clash = format!("the top-level type and the definition `{key}` would both be `{name}`");
        return Err(invalid(String::new(), &clash).help("give the schema another `title`").into());
    }

    let mut space = TypeSpace::new(&TypeSpaceSettings::default());
    // typify panics on what it does not support.
    let converted = catch_unwind(AssertUnwindSafe(|| {
        let root = match schema.schema.reference.take() {
            Some(target) => {
                space.add_ref_types(schema.definitions)?;
                Some(space.add_type(&Schema::new_ref(target))?)
            }
            None => space.add_root_schema(schema)?,
        };
        Ok::<_, typify::Error>((
            root.map(|root| space.get_type(&root).map(|root| root.name())).transpose()?,
            space.to_stream(),
        ))
    }));
    let (name, code) = converted
        .map_err(|panic| {
            let reason = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied());
            invalid(
                String::new(),
                &format!("typify does not support this schema: {}", reason.unwrap_or_default()),
            )
        })?
        .map_err(|cause| invalid(String::new(), &cause))?;
    let carried = name.map(|name| {
        format!(
            "impl ::avro_wire::__private::JsonSchemaType for {name} {{ const TITLE: &'static str = \
             {title:?}; const SCHEMA: &'static str = {text:?}; }}"
        )
    });
    Ok(format!("{code} {}", carried.unwrap_or_default()))
}
