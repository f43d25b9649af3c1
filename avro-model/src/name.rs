//! Full names.

use std::fmt;

/// The full name of a record, enum or fixed: a namespace, which may be empty, and a simple name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(String);

impl Name {
    /// Qualifies `name` with `namespace`, unless it has a dot and so brings its own.
    pub fn new(name: &str, namespace: &str) -> Self {
        match name.rsplit_once('.').unwrap_or((namespace, name)) {
            ("", simple) => Self(simple.to_owned()),
            (namespace, simple) => Self(format!("{namespace}.{simple}")),
        }
    }

    /// Such as `com.example.Order`.
    pub fn full(&self) -> &str {
        &self.0
    }

    /// Such as `Order`.
    pub fn simple(&self) -> &str {
        self.0.rsplit_once('.').map_or(&self.0, |(_, simple)| simple)
    }

    /// How `owner` spells this name among its aliases, where a name without a dot takes its namespace.
    pub(crate) fn as_alias_of(&self, owner: &Self) -> String {
        let needs_dot = self.namespace().is_empty() && !owner.namespace().is_empty();
        format!("{}{self}", if needs_dot { "." } else { "" })
    }

    /// Such as `com.example`; empty for the null namespace.
    pub fn namespace(&self) -> &str {
        self.0.rsplit_once('.').map_or("", |(namespace, _)| namespace)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
