//! Why no code was generated.

use std::fmt;

use avro_model::{Diagnostic, SchemaError, Severity};

/// Every mistake that was found. Returned from `main`, it prints like rustc's errors.
#[derive(Clone)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// The errors, and then the warnings found beside them.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl From<SchemaError> for Error {
    fn from(error: SchemaError) -> Self {
        Self { diagnostics: error.diagnostics().to_vec() }
    }
}

impl From<avro_contract::Error> for Error {
    fn from(error: avro_contract::Error) -> Self {
        error.diagnostics().to_vec().into()
    }
}

impl From<Vec<Diagnostic>> for Error {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Diagnostic::render_all(&self.diagnostics, false))
    }
}

// A failed build.rs shows its error through `Debug`, after "Error: ".
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let errors =
            self.diagnostics.iter().filter(|found| found.severity == Severity::Error).count();
        write!(
            f,
            "avro-codegen found {errors} error{}\n\n{self}",
            if errors == 1 { "" } else { "s" }
        )
    }
}

impl std::error::Error for Error {}
