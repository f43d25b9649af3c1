//! Why a registry, a lock or a contract could not be used.

use std::fmt;

use avro_model::{Diagnostic, SchemaError};

/// The result of reading or changing subjects.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure to read or to change subjects. It never holds a credential.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
    code: Option<u64>,
    status: Option<u16>,
}

/// The cause of an [`Error`], for code to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The server could not be reached, or kept failing. Trying later may help.
    Unavailable,
    /// The server refused the credentials, or their absence.
    Unauthorized,
    /// The registry has no such subject, version or schema.
    NotFound,
    /// The registry refused a schema that breaks the subject's level.
    Incompatible,
    /// The server refused the request for another reason, or does not offer it.
    Refused,
    /// The reply was not a Schema Registry's.
    BadReply,
    /// A setting, a file or a schema is wrong.
    Invalid,
    /// A rule of the schema's data contract applies, and cannot be run.
    Rule,
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The `error_code` in the server's reply, such as 40401.
    pub fn code(&self) -> Option<u64> {
        self.code
    }

    /// The HTTP status of the registry's refusal.
    pub fn status(&self) -> Option<u16> {
        self.status
    }

    /// What went wrong, with places and remedies.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// An error of your own, as a `SchemaSource` returns it.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let code = match kind {
            ErrorKind::Unavailable => "registry-unavailable",
            ErrorKind::Unauthorized => "registry-unauthorized",
            ErrorKind::NotFound => "not-found",
            ErrorKind::Incompatible => "incompatible",
            ErrorKind::Refused => "registry-refused",
            ErrorKind::BadReply => "bad-reply",
            ErrorKind::Invalid => "invalid-input",
            ErrorKind::Rule => "unsupported-rule",
        };
        Self { kind, ..Diagnostic::error(code, message).into() }
    }

    #[doc(hidden)]
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    #[doc(hidden)]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        let help = help.into();
        self.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.help = Some(help.clone()));
        self
    }

    #[doc(hidden)]
    pub fn with_reply(self, status: u16, code: Option<u64>) -> Self {
        Self { code, status: Some(status), ..self }
    }
}

impl From<Vec<Diagnostic>> for Error {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self { kind: ErrorKind::Invalid, diagnostics, code: None, status: None }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        vec![diagnostic].into()
    }
}

impl From<SchemaError> for Error {
    fn from(error: SchemaError) -> Self {
        error.diagnostics().to_vec().into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.diagnostics[..] {
            [only] if only.location.is_none() => {
                f.write_str(&avro_model::__private::as_plain_text(&only.message))
            }
            all => f.write_str(&Diagnostic::render_all(all, false)),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind)
    }
}

impl std::error::Error for Error {}
