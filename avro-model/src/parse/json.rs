//! Text to [`Json`].

use std::sync::Arc;

use jsonc_parser::ast::{StringLit, Value};
use jsonc_parser::common::Ranged;

use super::limits::{DEEPEST_JSON, SchemaLimits};
use super::syntax::read_json;
use crate::{Json, Source};

impl Json {
    pub(crate) fn from_ast(value: &Value<'_>) -> Self {
        Self::from_ast_within(value, DEEPEST_JSON, &mut false)
    }

    /// What lies below `depth` becomes null, and sets `is_cut`. Only inlined definitions lie there.
    fn from_ast_within(value: &Value<'_>, depth: usize, is_cut: &mut bool) -> Self {
        const ESCAPE: usize = r"\u0030".len();
        let mut inner = |value| Self::from_ast_within(value, depth - 1, is_cut);
        match value {
            Value::NullKeyword(_) => Self::Null,
            Value::BooleanLit(literal) => Self::Bool(literal.value),
            Value::NumberLit(literal) => Self::Number(literal.value.to_owned()),
            Value::StringLit(StringLit { range, value })
                if range.width() == 2 + ESCAPE * value.len()
                    && !value.is_empty()
                    && value.bytes().all(|byte| byte.is_ascii_graphic()) =>
            {
                Self::Escaped(value.to_string())
            }
            Value::StringLit(literal) => Self::String(literal.value.to_string()),
            _ if depth == 0 => {
                *is_cut = true;
                Self::Null
            }
            Value::Array(array) => Self::Array(array.elements.iter().map(inner).collect()),
            Value::Object(object) => Self::Object(
                (object.properties.iter())
                    .map(|member| (member.name.as_str().to_owned(), inner(&member.value)))
                    .collect(),
            ),
        }
    }

    /// Parses JSON as it is in a schema, up to 512 levels deep.
    pub fn parse(text: &str) -> Option<Self> {
        Self::from_source(Source::new("", text)).ok()
    }

    /// As [`Json::parse`], with the place of a mistake.
    pub fn from_source(source: Source) -> Result<Self, crate::SchemaError> {
        let (source, mut is_cut) = (Arc::new(source), false);
        let tree = read_json(&source, &SchemaLimits::STORED, &mut Vec::new())
            .map_err(|error| vec![*error])?;
        let json = Self::from_ast_within(&tree, DEEPEST_JSON, &mut is_cut);
        if is_cut {
            return Err(vec![*SchemaLimits::STORED.too_deep(&source, 0)].into());
        }
        Ok(json)
    }

    /// A schema laid out for people and for diffs, with each field starting a line. Text that is
    /// not JSON, or is too deep to indent, stays as it is.
    pub fn lay_out(text: &str) -> String {
        let Some(json) = Self::parse(text) else { return text.to_owned() };
        let mut lines = String::new();
        json.write_pretty(0, &mut lines);
        lines + "\n"
    }
}
