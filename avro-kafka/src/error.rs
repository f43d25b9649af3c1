//! Failures, sorted by what a consumer or a producer should do about them.

use std::fmt;
use std::sync::Arc;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A message that cannot be written or read.
#[derive(Clone)]
pub struct Error(Arc<Details>);

struct Details {
    kind: ErrorKind,
    message: String,
    source: Option<Box<dyn std::error::Error + Send + Sync>>,
}

/// What to do about an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The payload carries no schema id, as plain JSON does not. It is a bad message.
    Unframed,
    /// Trying again cannot help: send the message to a dead-letter topic, and commit.
    BadMessage,
    /// The registry gave no usable answer, or refused the credentials. The message may be fine: try
    /// again, and do not commit.
    RegistryUnavailable,
    /// The registry has no id for the serializer's schema, or would not give it one.
    Unregistered,
    /// The message may be fine, but cannot be read this way. Stop without committing.
    Unsupported,
}

impl Error {
    /// What to do about it.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Whether the message itself is at fault, so that a consumer should set it aside and commit.
    pub fn is_bad_message(&self) -> bool {
        matches!(self.kind(), ErrorKind::Unframed | ErrorKind::BadMessage)
    }

    /// Whether the registry is at fault, so that the same message should be tried again.
    pub fn is_retriable(&self) -> bool {
        self.kind() == ErrorKind::RegistryUnavailable
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Arc::new(Details {
            kind,
            message: avro_model::as_plain_text(&message.into()),
            source: None,
        }))
    }

    #[cold]
    pub(crate) fn caused_by(
        kind: ErrorKind,
        context: impl fmt::Display,
        cause: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(Details {
            kind,
            message: format!("{context}{cause}"),
            source: Some(Box::new(cause)),
        }))
    }
}

impl From<avro_wire::Error> for Error {
    #[cold]
    fn from(cause: avro_wire::Error) -> Self {
        Self::caused_by(
            if cause.kind() == avro_wire::ErrorKind::Unframed {
                ErrorKind::Unframed
            } else {
                ErrorKind::BadMessage
            },
            "",
            cause,
        )
    }
}

/// Unless a caller knows better, no answer of a registry's is the message's fault.
impl From<avro_registry::Error> for Error {
    fn from(cause: avro_registry::Error) -> Self {
        Self::caused_by(ErrorKind::RegistryUnavailable, "", cause)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}
