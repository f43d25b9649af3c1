//! The error of encoding and decoding. It gathers its path while it is returned, so that
//! success pays nothing for it.

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::io;

use avro_model::SchemaError;

/// The result of encoding or decoding.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A value that cannot be encoded, decoded or converted.
///
/// It displays as the field path and the cause, and shows no value and no map's key, because
/// errors end up in logs: `Order.lines[2].id: the text is not a UUID`.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

/// The cause of an [`Error`], for code to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input ends inside the value.
    Truncated,
    /// The input goes on after the value.
    TrailingBytes,
    /// The bytes or the text are no value of the type.
    Malformed,
    /// The value does not fit its type exactly, such as a decimal that would need rounding.
    OutOfRange,
    /// One of the [`Limits`](crate::Limits) was reached.
    Limit,
    /// The writer's value has no counterpart in the reader's schema.
    Unresolvable,
    /// A payload does not start as its framing requires.
    Unframed,
    /// No schema is known for a message's fingerprint.
    UnknownWriter,
    /// A codec is unknown, or its feature is off.
    Unsupported,
    /// Reading or writing a stream failed.
    Io,
    /// A schema is invalid.
    Schema,
}

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    /// The record that the path starts from, if it starts with a field.
    root: Cow<'static, str>,
    /// Innermost first.
    segments: Vec<Segment>,
    /// The value at fault, which only [`Error::quoting_data`] shows.
    found: Option<String>,
    /// Where in a file or a text it happened, in words.
    place: String,
    offset: Option<u64>,
    line: Option<usize>,
    io_kind: Option<io::ErrorKind>,
}

#[derive(Clone, PartialEq, Eq)]
enum Segment {
    /// Spelled with its own punctuation.
    Plain(String),
    /// A map's key, which is data.
    Key(String),
}

impl Segment {
    fn as_str(&self) -> &str {
        match self {
            Self::Plain(text) => text,
            Self::Key(_) => "[..]",
        }
    }
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Where in the value it happened, such as `Order.lines[2].price`. Empty at the top of a
    /// value that is not a record.
    pub fn path(&self) -> String {
        std::iter::once(&*self.0.root)
            .chain(self.0.segments.iter().rev().map(Segment::as_str))
            .collect()
    }

    /// In a container file, the offset of the damaged block, or of the damage in the header.
    pub fn offset(&self) -> Option<u64> {
        self.0.offset
    }

    /// In JSON text, the line of the mistake, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// The stream's own error, if the kind is [`ErrorKind::Io`].
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.0.io_kind
    }

    /// The same error without its line or its offset, for a caller who knows a better one.
    #[must_use]
    pub fn without_place(mut self) -> Self {
        (self.0.place, self.0.offset, self.0.line) = (String::new(), None, None);
        self
    }

    /// The same error with the value at fault and the keys in its path, for a tool that shows users
    /// their own input.
    #[doc(hidden)]
    #[must_use]
    pub fn quoting_data(mut self) -> Self {
        for segment in &mut self.0.segments {
            if let Segment::Key(key) = segment {
                *segment = Segment::Plain(format!("[{key}]"));
            }
        }
        if let Some(found) = self.0.found.take() {
            self.0.message += &format!(" (found {found})");
        }
        self
    }

    /// Keeps the value at fault out of the message.
    #[cold]
    pub(crate) fn found(mut self, value: impl fmt::Display) -> Self {
        self.0.found = Some(value.to_string());
        self
    }

    #[cold]
    pub(crate) fn at_offset(mut self, offset: u64, detail: &str) -> Self {
        (self.0.place, self.0.offset) = (format!("byte {offset}, {detail}: "), Some(offset));
        self
    }

    #[cold]
    pub(crate) fn on_line(mut self, line: usize) -> Self {
        (self.0.place, self.0.line) = (format!("line {line}: "), Some(line));
        self
    }

    /// As `in_record`, for a name from a schema that was read at run time.
    #[cold]
    pub(crate) fn in_named(mut self, name: &str) -> Self {
        self.0.root = name.escape_debug().to_string().into();
        self
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn new(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.to_string(),
            root: "".into(),
            segments: Vec::new(),
            found: None,
            place: String::new(),
            offset: None,
            line: None,
            io_kind: None,
        }))
    }

    #[cold]
    pub(crate) fn malformed(message: fmt::Arguments<'_>) -> Self {
        Self::new(ErrorKind::Malformed, message)
    }

    #[cold]
    pub(crate) fn out_of_range(message: fmt::Arguments<'_>) -> Self {
        Self::new(ErrorKind::OutOfRange, message)
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn truncated(needed: usize, left: usize) -> Self {
        Self::new(
            ErrorKind::Truncated,
            format_args!("the input ends early: {needed} bytes are needed and {left} are left"),
        )
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn limit(excess: &str, limit: usize, setting: &str) -> Self {
        Self::new(
            ErrorKind::Limit,
            format_args!("{excess}: the limit is {limit} (`Limits::{setting}`)"),
        )
    }

    fn within(mut self, segment: Segment) -> Self {
        self.0.root = "".into();
        self.0.segments.push(segment);
        self
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn in_field(self, name: &str) -> Self {
        self.within(Segment::Plain(format!(".{}", name.escape_debug())))
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn at_index(self, index: usize) -> Self {
        self.within(Segment::Plain(format!("[{index}]")))
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn at_key(self, key: &str) -> Self {
        self.within(Segment::Key(Excerpt(key).to_string()))
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn in_record(mut self, name: &'static str) -> Self {
        self.0.root = name.into();
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SEGMENTS_AT_EACH_END: usize = 12;
        let Details { message, root, segments, place, .. } = &*self.0;
        let hidden = SEGMENTS_AT_EACH_END..segments.len().saturating_sub(SEGMENTS_AT_EACH_END);
        write!(f, "{place}{root}")?;
        for (depth, segment) in segments.iter().rev().enumerate() {
            if !hidden.contains(&depth) {
                f.write_str(segment.as_str())?;
            } else if depth == hidden.start {
                write!(f, ".({} more)", hidden.len())?;
            }
        }
        let separator = if root.is_empty() && segments.is_empty() { "" } else { ": " };
        write!(f, "{separator}{message}")
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.0.kind)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        let mut error = Self::new(ErrorKind::Io, format_args!("{cause}"));
        error.0.io_kind = Some(cause.kind());
        error
    }
}

impl From<SchemaError> for Error {
    fn from(error: SchemaError) -> Self {
        Self::new(ErrorKind::Schema, format_args!("{error}"))
    }
}

/// Displays text from the input quoted, escaped and cut short.
pub(crate) struct Excerpt<'a>(pub &'a str);

impl fmt::Display for Excerpt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const CHARACTERS_SHOWN: usize = 64;
        match self.0.char_indices().nth(CHARACTERS_SHOWN) {
            Some((cut, _)) => write!(f, "{:?}", &self.0[..cut]).and_then(|()| f.write_char('…')),
            None => write!(f, "{:?}", self.0),
        }
    }
}
