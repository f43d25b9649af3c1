//! Schema text and positions in it.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// The text of one schema, and the name that diagnostics give it.
pub struct Source {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
    /// Whether it is a protocol, which has a list of types. Only a file's extension says so.
    pub(crate) is_protocol: bool,
}

impl Source {
    /// Takes text as editors save it: a byte order mark and CRLF line ends make no difference.
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let name = name.into();
        let is_protocol = [".avpr", Self::IDL_SUFFIX]
            .iter()
            .any(|suffix| name.to_ascii_lowercase().ends_with(&suffix.to_ascii_lowercase()));
        Self { name, text, line_starts: OnceLock::new(), is_protocol }
    }

    /// How the name of an IDL file ends once it is translated, because positions are then in the JSON.
    pub(crate) const IDL_SUFFIX: &str = ".avdl as JSON";

    /// A file's path, or a description such as `version 3 of orders-value`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text that [`Location::range`] indexes.
    pub fn text(&self) -> &str {
        &self.text
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let after_newlines = self.text.match_indices('\n').map(|(at, _)| at + 1);
            std::iter::once(0).chain(after_newlines).collect()
        })
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("name", &self.name).finish_non_exhaustive()
    }
}

/// A stretch of a [`Source`]. It displays as `name:line:column`.
#[derive(Clone, Debug)]
pub struct Location {
    source: Arc<Source>,
    range: Range<usize>,
}

impl Location {
    /// The bytes `range` of `source`, widened to whole characters and cut to the text.
    pub fn new(source: &Arc<Source>, range: Range<usize>) -> Self {
        let text = source.text();
        let is_boundary = |at: &usize| text.is_char_boundary(*at);
        let start = (0..=range.start.min(text.len())).rfind(is_boundary).unwrap_or(0);
        let end = (range.end.max(start)..text.len()).find(is_boundary).unwrap_or(text.len());
        Self { source: Arc::clone(source), range: start..end }
    }

    /// The text that this points into.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Byte offsets into [`Source::text`].
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// The line where the stretch starts, counted from 1.
    pub fn line(&self) -> usize {
        self.source.line_starts().partition_point(|&start| start <= self.range.start)
    }

    /// The column where the stretch starts, in characters counted from 1.
    pub fn column(&self) -> usize {
        self.source.text[self.line_start()..self.range.start].chars().count() + 1
    }

    /// The first line of the stretch, and the part of that line which the stretch covers.
    pub(crate) fn excerpt(&self) -> (&str, Range<usize>) {
        let start = self.line_start();
        let line = self.source.text[start..].split('\n').next().unwrap_or_default();
        (line, self.range.start - start..(self.range.end - start).min(line.len()))
    }

    fn line_start(&self) -> usize {
        self.source.line_starts()[self.line() - 1]
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.source.name, self.line(), self.column())
    }
}
