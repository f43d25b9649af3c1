//! Protobuf and JSON Schema files, whose types come from prost-build and typify. They go into
//! modules of their own, because the formats often share a namespace.

#[cfg(feature = "json-schema")]
mod json_schema;
#[cfg(feature = "protobuf")]
mod protobuf;

use std::path::PathBuf;

use avro_model::Diagnostic;
#[cfg(feature = "protobuf")]
pub(crate) use protobuf::Tuning;

use crate::Error;
use crate::options::Options;

/// The code of the files, and the further files that it depends on.
#[derive(Default)]
pub(crate) struct Foreign {
    pub code: String,
    pub imports: Vec<PathBuf>,
}

/// Files of a format whose feature is off are passed over, unless they are named or are all there is.
#[allow(unused, reason = "each part serves one of the features")]
pub(crate) fn generate(
    paths: &[PathBuf],
    options: &Options,
    has_avro: bool,
) -> Result<Foreign, Error> {
    let files = avro_model::foreign_files(paths)?;
    let (protos, jsons): (Vec<_>, Vec<_>) = files
        .into_iter()
        .partition(|file| file.extension().is_some_and(|extension| extension == "proto"));
    let mut foreign = Foreign::default();
    #[cfg(feature = "protobuf")]
    if !protos.is_empty() {
        foreign = protobuf::generate(
            &protos,
            &Vec::from_iter(paths.iter().filter(|path| path.is_dir()).cloned()),
            &options.prost,
        )?;
    }
    #[cfg(feature = "json-schema")]
    if !jsons.is_empty() {
        foreign.code += &json_schema::generate(&jsons)?;
    }
    for (feature, is_on, files) in [
        ("protobuf", cfg!(feature = "protobuf"), protos),
        ("json-schema", cfg!(feature = "json-schema"), jsons),
    ] {
        if let Some(file) = files
            .iter()
            .find(|file| !is_on && (paths.contains(file) || (!has_avro && foreign.code.is_empty())))
        {
            let error = Diagnostic::error(
                "missing-feature",
                format!("{} needs the feature `{feature}`", file.display()),
            );
            return Err(error
                .help(format!("in Cargo.toml, give avro-codegen `features = [{feature:?}]`"))
                .into());
        }
    }
    Ok(foreign)
}

/// A formatted module of other tools' code, which is theirs to lint.
#[cfg(any(feature = "protobuf", feature = "json-schema"))]
fn module(name: &str, items: &str) -> Result<String, Error> {
    let lints = "dead_code, missing_docs, unreachable_pub, unused_qualifications, clippy::all, \
                 clippy::pedantic, clippy::nursery, rustdoc::all";
    let syntax = syn::parse_file(&format!("#[allow({lints})] pub mod {name} {{\n{items}\n}}"));
    Ok(prettyplease::unparse(&syntax.map_err(|cause| {
        Diagnostic::error("invalid-option", format!("the code for `{name}` is not Rust: {cause}"))
    })?))
}

#[cfg(any(feature = "protobuf", feature = "json-schema"))]
fn identifier(name: &str, case: avro_model::rust::Case) -> String {
    avro_model::rust::Scope::default().claim_all(&[name], case).concat()
}
