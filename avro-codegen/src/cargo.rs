//! What a build script tells cargo. Cargo takes each line as an instruction, so no text of the
//! user's may start one.

use std::path::Path;

use avro_model::Diagnostic;

use crate::Error;

/// For a folder, cargo watches everything below it, new files included.
pub(crate) fn watch(path: &Path) -> Result<(), Error> {
    let Some(text) = path.to_str().filter(|text| !text.contains(['\n', '\r'])) else {
        let error = Diagnostic::error("unwatchable-path", format!("cargo cannot watch {path:?}"));
        return Err(error.help("rename it to one line of Unicode").into());
    };
    println!("cargo::rerun-if-changed={text}");
    Ok(())
}

#[cfg(feature = "registry")]
pub(crate) fn watch_variable(name: &'static str) {
    println!("cargo::rerun-if-env-changed={name}");
}

pub(crate) fn warn(warnings: &[Diagnostic]) {
    for line in Diagnostic::render_all(warnings, false).lines() {
        println!("cargo::warning={line}");
    }
}
