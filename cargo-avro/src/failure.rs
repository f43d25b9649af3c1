//! The errors of commands.

use avro_model::Diagnostic;
use avro_registry::Error;

pub type Result<T> = std::result::Result<T, Error>;

/// An error without a place in a file.
pub fn failure(code: &'static str, message: impl Into<String>, help: impl Into<String>) -> Error {
    Diagnostic::error(code, message).help(help).into()
}
