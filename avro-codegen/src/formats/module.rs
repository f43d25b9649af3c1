//! Wrapping other generators' code.

use avro_model::__private::{Case, Scope};
use avro_model::Diagnostic;

use crate::Error;

/// A formatted module of other tools' code, which is theirs to lint.
pub(super) fn module(name: &str, items: &str) -> Result<String, Error> {
    let lints = "dead_code, missing_docs, unreachable_pub, unused_qualifications, clippy::all, \
                 clippy::pedantic, clippy::nursery, rustdoc::all";
    let syntax = syn::parse_file(&format!("#[allow({lints})] pub mod {name} {{\n{items}\n}}"));
    Ok(prettyplease::unparse(&syntax.map_err(|cause| {
        Diagnostic::error("invalid-option", format!("the code for `{name}` is not Rust: {cause}"))
    })?))
}

pub(super) fn identifier(name: &str, case: Case) -> String {
    Scope::default().claim_all(&[name], case).concat()
}
