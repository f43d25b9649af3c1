//! JSON that is kept rather than interpreted: properties and defaults.

use std::fmt::{self, Write};

use crate::diagnostic::is_invisible;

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
    /// A string that was written as nothing but `\u` escapes of letters, digits and signs. That is
    /// how a decimal's default says that it is bytes, so the spelling is kept.
    Escaped(String),
    /// An array.
    Array(Vec<Json>),
    /// An object's members in source order. Of repeated keys, the last counts.
    Object(Vec<(String, Json)>),
}

impl Json {
    pub(crate) fn write_pretty(&self, depth: usize, text: &mut String) {
        let (brackets, parts): (_, Vec<_>) = match self {
            Self::Array(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
            Self::Object(members) => {
                (['{', '}'], members.iter().map(|(key, value)| (Some(key), value)).collect())
            }
            scalar => return text.push_str(&scalar.to_string()),
        };
        let is_field_list = |key: Option<&String>| key.is_some_and(|key| key == "fields");
        let is_tall = self.has_fields() || parts.len() > 8;
        text.push(brackets[0]);
        for (index, (key, part)) in parts.into_iter().enumerate() {
            text.push_str(if index == 0 {
                ""
            } else if is_tall {
                ","
            } else {
                ", "
            });
            if is_tall {
                start_line(depth + 1, text);
            }
            text.extend(key.map(|key| format!("{}: ", Quoted(key))));
            match part {
                Self::Array(fields) if is_field_list(key) => {
                    write_one_per_line(fields, depth + 1, text)
                }
                _ => part.write_pretty(depth + usize::from(is_tall), text),
            }
        }
        if is_tall {
            start_line(depth, text);
        }
        text.push(brackets[1]);
    }

    fn has_fields(&self) -> bool {
        matches!(self, Self::Object(members) if members.iter().any(|(key, _)| key == "fields"))
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) | Self::Escaped(text) => Some(text),
            _ => None,
        }
    }

    /// The value of a member, if this is an object that has it.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Object(members) = self else { return None };
        members.iter().rfind(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// The items, if this is an array, and otherwise none.
    pub fn items(&self) -> &[Self] {
        if let Self::Array(items) = self { items } else { &[] }
    }
}

fn write_one_per_line(items: &[Json], depth: usize, text: &mut String) {
    text.push('[');
    for (index, item) in items.iter().enumerate() {
        text.push_str(if index == 0 { "" } else { "," });
        start_line(depth + 1, text);
        item.write_pretty(depth + 1, text);
    }
    start_line(depth, text);
    text.push(']');
}

fn start_line(depth: usize, text: &mut String) {
    text.push('\n');
    text.push_str(&"  ".repeat(depth));
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = |index| if index == 0 { "" } else { "," };
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => value.fmt(f),
            Self::Number(text) => f.write_str(text),
            Self::String(text) => Quoted(text).fmt(f),
            Self::Escaped(text) => write!(f, "\"{}\"", escaped(text.as_bytes())),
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

/// The content of a JSON string with an escape for each byte.
pub(crate) fn escaped(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("\\u{byte:04x}")).collect()
}

/// Displays text as a JSON string.
pub(crate) struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        // A build script is not optimized, so the usual text takes a loop that makes no call.
        let mut rest = self.0.as_bytes();
        while let [b' ' | b'!' | b'#'..=b'[' | b']'..=b'~', later @ ..] = rest {
            rest = later;
        }
        let (plain, mut written) = (self.0.len() - rest.len(), 0);
        for (at, character) in
            self.0[plain..].char_indices().map(|(at, character)| (plain + at, character))
        {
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
