//! Reading TOML by hand, so that every mistake is reported with its place, and so that a user's
//! build needs no serde_derive.

use std::cell::RefCell;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use avro_model::__private::closest;
use avro_model::{Diagnostic, Level, Location, Source};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::Result;

/// The text of a file, or `None` if there is no such file.
pub(crate) fn read_source(path: &Path) -> Result<Option<Source>> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(Source::new(path.to_string_lossy(), &text))),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Diagnostic::error(
            "unreadable-path",
            format!("cannot read {}: {cause}", path.display()),
        )
        .into()),
    }
}

/// Hands the top-level table to `read`, and fails if that met any mistake. Each gets `code`.
pub(crate) fn parse<T>(
    source: Source,
    code: &'static str,
    read: impl FnOnce(Item<'_>) -> Option<T>,
) -> Result<T> {
    let file = File { source: Arc::new(source), code, mistakes: RefCell::default() };
    let result = match DeTable::parse(file.source.text()) {
        Ok(table) => read(Item {
            file: &file,
            value: &Spanned::new(0..0, DeValue::Table(table.into_inner())),
        }),
        Err(error) => {
            file.report(file.mistake(
                error.span().unwrap_or(0..0),
                format!("this is not TOML: {}", error.message()),
            ));
            None
        }
    };
    let mut mistakes = file.mistakes.into_inner();
    mistakes.sort_by_key(|mistake| mistake.location.as_ref().map(|at| at.range().start));
    result.filter(|_| mistakes.is_empty()).ok_or_else(|| mistakes.into())
}

struct File {
    source: Arc<Source>,
    code: &'static str,
    mistakes: RefCell<Vec<Diagnostic>>,
}

impl File {
    fn mistake(&self, span: Range<usize>, message: String) -> Diagnostic {
        Diagnostic::error(self.code, message).at(Location::new(&self.source, span))
    }

    fn report(&self, mistake: Diagnostic) {
        self.mistakes.borrow_mut().push(mistake);
    }
}

/// A value. A method that returns `None` or nothing for a wrong one has reported it.
#[derive(Clone, Copy)]
pub(crate) struct Item<'t> {
    file: &'t File,
    value: &'t Spanned<DeValue<'t>>,
}

impl<'t> Item<'t> {
    pub fn location(self) -> Location {
        Location::new(&self.file.source, self.value.span())
    }

    pub fn reject<T>(self, message: impl Into<String>, help: impl Into<String>) -> Option<T> {
        self.file.report(self.file.mistake(self.value.span(), message.into()).help(help));
        None
    }

    fn expect<T>(self, value: Option<T>, kind: &str, example: &str) -> Option<T> {
        value.or_else(|| {
            self.reject(
                format!("expected {kind}, not this {}", self.value.get_ref().type_str()),
                format!("write it like {example}"),
            )
        })
    }

    pub fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    pub fn string(self) -> Option<&'t str> {
        self.expect(self.value.get_ref().as_str(), "a string", r#""text""#)
    }

    pub fn boolean(self) -> Option<bool> {
        self.expect(self.value.get_ref().as_bool(), "a boolean", "true")
    }

    pub fn number(self) -> Option<u32> {
        let integer = self.value.get_ref().as_integer();
        self.expect(
            integer.and_then(|integer| u32::from_str_radix(integer.as_str(), integer.radix()).ok()),
            "a whole number",
            "3",
        )
    }

    pub fn level(self) -> Option<Level> {
        self.string()?
            .parse()
            .map_or_else(|error| self.reject("unknown level", format!("{error}")), Some)
    }

    /// The value that a string names among `choices`.
    pub fn choice<T: Copy>(self, what: &str, choices: &[(&str, T)]) -> Option<T> {
        let text = self.string()?;
        let chosen = choices.iter().find(|(name, _)| *name == text).map(|(_, value)| *value);
        chosen.or_else(|| {
            self.reject(
                format!("unknown {what} `{text}`"),
                suggest(text, &Vec::from_iter(choices.iter().map(|(name, _)| *name))),
            )
        })
    }

    /// The items of an array; anything else is a list of one.
    pub fn list(self) -> Vec<Self> {
        match self.value.get_ref().as_array() {
            Some(items) => items.iter().map(|value| Self { value, ..self }).collect(),
            None => vec![self],
        }
    }

    /// The keys of a table, each with its place and its value.
    pub fn entries(self) -> Vec<(&'t str, Location, Self)> {
        let table = self.expect(self.value.get_ref().as_table(), "a table", "{ key = value }");
        let entries = table.into_iter().flatten();
        entries
            .map(|(key, value)| {
                (
                    &**key.get_ref(),
                    Location::new(&self.file.source, key.span()),
                    Self { value, ..self },
                )
            })
            .collect()
    }

    /// The values of a table's `keys`. Any other key is a mistake.
    pub fn fields<const N: usize>(self, keys: [&str; N]) -> [Option<Self>; N] {
        let mut values = [None; N];
        for (key, location, value) in self.entries() {
            match keys.iter().position(|known| *known == key) {
                Some(position) => values[position] = Some(value),
                None => self.file.report(
                    self.file
                        .mistake(location.range(), format!("unknown key `{key}`"))
                        .help(suggest(key, &keys)),
                ),
            }
        }
        values
    }

    /// One of this table's [`Item::fields`], which must be there.
    pub fn require(self, key: &str, value: Option<Self>) -> Option<Self> {
        value.or_else(|| {
            self.is_table()
                .then(|| self.reject(format!("`{key}` is missing"), format!("add `{key} = ..`")))?
        })
    }
}

fn suggest(typed: &str, known: &[&str]) -> String {
    match closest(typed, known.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("expected one of: {}", known.join(", ")),
    }
}
