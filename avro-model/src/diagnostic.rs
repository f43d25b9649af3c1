//! Mistakes as data, and their rendering in rustc's style.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::Location;

/// An excerpt costs time in the length of its line, which in a minified schema is the whole
/// text. Diagnostics after this many get no excerpt and no search for a near name.
pub(crate) const DETAILED_DIAGNOSTICS: usize = 200;

/// Whether a [`Diagnostic`] stops the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The input cannot be used.
    Error,
    /// The input can be used, but probably does not say what its author meant.
    Warning,
}

/// One mistake, where it is, and how to mend it. It displays like an error from rustc.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the work.
    pub severity: Severity,
    /// A stable name for the kind of mistake, such as `unknown-type`.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// Where it is wrong.
    pub location: Option<Location>,
    /// A second place that explains the mistake, and its label.
    pub related: Option<(Location, String)>,
    /// The remedy.
    pub help: Option<String>,
    /// Anything else worth knowing.
    pub notes: Vec<String>,
}

impl Diagnostic {
    /// A mistake that stops the work.
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        let (severity, message) = (Severity::Error, message.into());
        Self {
            severity,
            code,
            message,
            location: None,
            related: None,
            help: None,
            notes: Vec::new(),
        }
    }

    /// A mistake that does not stop the work.
    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    /// Sets where the mistake is.
    #[must_use]
    pub fn at(self, location: Location) -> Self {
        Self { location: Some(location), ..self }
    }

    /// Sets a second place to show.
    #[must_use]
    pub fn related(self, location: Location, label: impl Into<String>) -> Self {
        Self { related: Some((location, label.into())), ..self }
    }

    /// Sets the remedy.
    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Adds a note.
    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Renders diagnostics one after another, with terminal colours if `styled`.
    pub fn render_all(diagnostics: &[Self], styled: bool) -> String {
        let render = |(index, diagnostic): (usize, &Self)| {
            if index < DETAILED_DIAGNOSTICS {
                diagnostic.render(styled)
            } else {
                diagnostic.brief()
            }
        };
        diagnostics.iter().enumerate().map(render).collect::<Vec<_>>().join("\n\n")
    }

    fn render(&self, styled: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let title = level.primary_title(as_plain_text(&self.message)).id(self.code);
        let primary = self.location.iter().map(|at| (at, AnnotationKind::Primary, None));
        let related =
            self.related.iter().map(|(at, label)| (at, AnnotationKind::Context, Some(label)));
        let snippets = primary.chain(related).map(|(location, kind, label)| {
            let (line, range) = location.excerpt();
            Snippet::source(line)
                .line_start(location.line())
                .path(as_plain_text(location.source().name()))
                .annotation(kind.span(range).label(label.map(|label| as_plain_text(label))))
        });
        let help = self.help.iter().map(|help| Level::HELP.message(as_plain_text(help)));
        let notes = self.notes.iter().map(|note| Level::NOTE.message(as_plain_text(note)));
        let renderer = if styled { Renderer::styled() } else { Renderer::plain() };
        let group = Group::with_title(title).elements(snippets).elements(help).elements(notes);
        without_ci_commands(&renderer.render(&[group]))
    }

    fn brief(&self) -> String {
        let severity = if self.severity == Severity::Error { "error" } else { "warning" };
        let place =
            self.location.as_ref().map(|at| format!(" ({}:{})", at.source().name(), at.line()));
        as_plain_text(&format!(
            "{severity}[{}]: {}{}",
            self.code,
            self.message,
            place.unwrap_or_default()
        ))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

/// Spells out the characters that a terminal, cargo or a CI log would act on.
pub fn as_plain_text(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for character in text.chars() {
        if is_invisible(character) {
            plain.extend(character.escape_default());
        } else {
            plain.push(character);
        }
    }
    without_ci_commands(&plain)
}

/// CI runners take `##[` anywhere in a line of their log for the start of a command.
fn without_ci_commands(text: &str) -> String {
    text.replace("##[", "## [")
}

/// Everything that is wrong with a schema or a set of schemas.
#[derive(Clone)]
pub struct SchemaError {
    diagnostics: Vec<Diagnostic>,
}

impl SchemaError {
    /// The errors, and the warnings found beside them, in source order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl From<Vec<Diagnostic>> for SchemaError {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics }
    }
}

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Diagnostic::render_all(&self.diagnostics, false))
    }
}

// `main` and `unwrap` show an error through `Debug`, after a prefix of their own.
impl fmt::Debug for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid Avro schema\n\n{self}")
    }
}

impl std::error::Error for SchemaError {}

/// Control characters, and those that reorder text: rustc rejects the latter in a literal.
pub fn is_invisible(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
