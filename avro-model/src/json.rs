//! JSON that is kept rather than interpreted: properties and defaults.

use std::fmt::{self, Write};

use jsonc_parser::ast::Value;

/// A JSON value with its key order and the spelling of its numbers. It displays as compact JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Json {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number as it was written, so that no digit is lost.
    Number(String),
    /// A string, unescaped.
    String(String),
    /// An array.
    Array(Vec<Json>),
    /// An object's members in source order. Of repeated keys, the last counts.
    Object(Vec<(String, Json)>),
}

impl Json {
    pub(crate) fn from_ast(value: &Value<'_>) -> Self {
        match value {
            Value::NullKeyword(_) => Self::Null,
            Value::BooleanLit(literal) => Self::Bool(literal.value),
            Value::NumberLit(literal) => Self::Number(literal.value.to_owned()),
            Value::StringLit(literal) => Self::String(literal.value.to_string()),
            Value::Array(array) => Self::Array(array.elements.iter().map(Self::from_ast).collect()),
            Value::Object(object) => Self::Object(
                (object.properties.iter())
                    .map(|member| (member.name.as_str().to_owned(), Self::from_ast(&member.value)))
                    .collect(),
            ),
        }
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = |index| if index == 0 { "" } else { "," };
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => value.fmt(f),
            Self::Number(text) => f.write_str(text),
            Self::String(text) => Quoted(text).fmt(f),
            Self::Array(items) => {
                f.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", separator(index))?;
                }
                f.write_char(']')
            }
            Self::Object(members) => {
                f.write_char('{')?;
                for (index, (key, value)) in members.iter().enumerate() {
                    write!(f, "{}{}:{value}", separator(index), Quoted(key))?;
                }
                f.write_char('}')
            }
        }
    }
}

/// Displays text as a JSON string.
pub(crate) struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        let mut written = 0;
        for (at, character) in self.0.char_indices() {
            if character != '"' && character != '\\' && !is_invisible(character) {
                continue;
            }
            f.write_str(&self.0[written..at])?;
            written = at + character.len_utf8();
            match character {
                '"' | '\\' | '\n' | '\r' | '\t' => character.escape_default().fmt(f)?,
                _ => write!(f, "\\u{:04X}", u32::from(character))?,
            }
        }
        write!(f, "{}\"", &self.0[written..])
    }
}

/// Control characters, and those that reorder text: rustc rejects the latter in a literal.
pub(crate) fn is_invisible(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
