//! Failures, sorted by what a consumer or a producer should do about them.

use std::fmt;
use std::sync::Arc;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A message that cannot be written or read. It holds none of the message's data.
#[derive(Clone)]
pub struct Error(Arc<Details>);

struct Details {
    kind: ErrorKind,
    message: String,
    source: Option<Box<dyn std::error::Error + Send + Sync>>,
}

/// The cause of an [`Error`]. Each has its [`Action`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The payload carries no schema id, as plain JSON does not.
    Unframed,
    /// The message itself is at fault, or the value that was to be written.
    BadMessage,
    /// The registry gave no usable answer, or refused the credentials.
    RegistryUnavailable,
    /// The registry does not know the message's id, and nothing shows yet that the id is garbage.
    UnknownId,
    /// The message is sound, but the type cannot read what its writer's schema allows.
    ReaderBehind,
    /// The message is an event that the type does not have. A consumer that wants only some of a
    /// topic's events can skip it.
    OtherEvent,
    /// A rule of the schema's data contract applies, such as encryption, and cannot be run.
    UnsupportedRule,
    /// The registry has no id for the serializer's schema, or would not give it one.
    Unregistered,
    /// The message may be fine, but cannot be read this way.
    Unsupported,
}

/// What a consumer or a producer should do about an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Trying again cannot help: send the message to a dead-letter topic, and commit.
    SetAside,
    /// The message may be fine: log the error, wait a moment, and try the same message again.
    Retry,
    /// The program or its settings must change first: stop without committing.
    Stop,
}

impl ErrorKind {
    /// What to do about an error of this kind.
    pub fn action(self) -> Action {
        match self {
            Self::Unframed | Self::BadMessage => Action::SetAside,
            Self::RegistryUnavailable | Self::UnknownId => Action::Retry,
            Self::ReaderBehind
            | Self::OtherEvent
            | Self::UnsupportedRule
            | Self::Unregistered
            | Self::Unsupported => Action::Stop,
        }
    }
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What to do about it.
    pub fn action(&self) -> Action {
        self.kind().action()
    }

    /// Whether the action is [`Action::SetAside`].
    pub fn is_bad_message(&self) -> bool {
        self.action() == Action::SetAside
    }

    /// Whether the action is [`Action::Retry`].
    pub fn is_retriable(&self) -> bool {
        self.action() == Action::Retry
    }

    /// An error of your own, as a [`CustomFraming`](crate::CustomFraming) returns it.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Arc::new(Details {
            kind,
            message: avro_model::__private::as_plain_text(&message.into()),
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
        let kind = match cause.kind() {
            avro_wire::ErrorKind::Unframed => ErrorKind::Unframed,
            avro_wire::ErrorKind::Unresolvable => ErrorKind::ReaderBehind,
            _ => ErrorKind::BadMessage,
        };
        Self::caused_by(kind, "", cause)
    }
}

/// Unless a caller knows better, no answer of a registry's is the message's fault.
impl From<avro_registry::Error> for Error {
    fn from(cause: avro_registry::Error) -> Self {
        if cause.kind() != avro_registry::ErrorKind::Rule {
            return Self::caused_by(ErrorKind::RegistryUnavailable, "", cause);
        }
        let message = format!("{cause}; to go on without the rule, name it in `ignore_rule`");
        Self::new(ErrorKind::UnsupportedRule, message)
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
