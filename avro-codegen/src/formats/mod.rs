//! Protobuf and JSON Schema files, whose types come from prost-build and typify. They go into
//! modules of their own, because the formats often share a namespace.

#[cfg(feature = "json-schema")]
mod json_schema;
#[cfg(any(feature = "protobuf", feature = "json-schema"))]
mod module;
#[cfg(feature = "protobuf")]
mod protobuf;

use std::fmt;
use std::path::PathBuf;

use avro_model::Diagnostic;

use crate::Error;

#[cfg(feature = "protobuf")]
type Tune = dyn Fn(&mut prost_build::Config) + Send + Sync;

/// What the user does to prost-build's options.
#[derive(Clone, Default)]
pub(crate) struct Tuning(#[cfg(feature = "protobuf")] pub Option<std::sync::Arc<Tune>>);

impl fmt::Debug for Tuning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tuning").finish_non_exhaustive()
    }
}

/// The code of the files, and the further files that it depends on.
#[derive(Default)]
pub(crate) struct OtherCode {
    pub code: String,
    pub imports: Vec<PathBuf>,
}

/// Files of a format whose feature is off are passed over, unless they are named or are all there is.
#[allow(unused, reason = "each part serves one of the features")]
pub(crate) fn generate(
    paths: &[PathBuf],
    tuning: &Tuning,
    has_avro: bool,
) -> Result<OtherCode, Error> {
    let files = avro_model::__private::protobuf_and_json_files(paths)?;
    let (protos, jsons): (Vec<_>, Vec<_>) = files
        .into_iter()
        .partition(|file| file.extension().is_some_and(|extension| extension == "proto"));
    let mut others = OtherCode::default();
    #[cfg(feature = "protobuf")]
    if !protos.is_empty() {
        (others.code, others.imports) = protobuf::generate(
            &protos,
            &Vec::from_iter(paths.iter().filter(|path| path.is_dir()).cloned()),
            |config| tuning.0.iter().for_each(|tune| tune(config)),
        )?;
    }
    #[cfg(feature = "json-schema")]
    if !jsons.is_empty() {
        others.code += &json_schema::generate(&jsons)?;
    }
    for (feature, is_on, files) in [
        ("protobuf", cfg!(feature = "protobuf"), protos),
        ("json-schema", cfg!(feature = "json-schema"), jsons),
    ] {
        if let Some(file) = files
            .iter()
            .find(|file| !is_on && (paths.contains(file) || (!has_avro && others.code.is_empty())))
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
    Ok(others)
}
