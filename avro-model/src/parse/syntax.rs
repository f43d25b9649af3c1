//! Text to JSON with positions, within limits.

use std::sync::Arc;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions};

use crate::{Diagnostic, Location, Source};

/// Bounds on the text of one schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SchemaLimits {
    /// The longest text, in bytes. The default is 16 MiB.
    pub max_bytes: usize,
    /// The deepest nesting of JSON objects and arrays. The default is 256; at most 512 counts.
    pub max_depth: usize,
}

impl Default for SchemaLimits {
    fn default() -> Self {
        Self { max_bytes: 16 << 20, max_depth: 256 }
    }
}

impl SchemaLimits {
    pub(crate) fn too_large(&self, name: &str) -> Diagnostic {
        let message = format!("{name} is longer than the limit of {} bytes", self.max_bytes);
        Diagnostic::error("schema-too-large", message)
            .help("split the schema, or raise `SchemaLimits::max_bytes`")
    }
}

/// The JSON parser's own bound.
const DEEPEST_JSON: usize = 512;

/// What Java's parser takes: JSON with comments.
const DIALECT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(crate) fn read_json<'s>(
    source: &'s Arc<Source>,
    limits: &SchemaLimits,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Value<'s>, Box<Diagnostic>> {
    let (name, text) = (source.name(), source.text());
    if text.len() > limits.max_bytes {
        return Err(limits.too_large(name).into());
    }
    let max_depth = limits.max_depth.min(DEEPEST_JSON);
    let too_deep = |at: usize| {
        Diagnostic::error(
            "schema-too-deep",
            format!("the JSON is nested more than {max_depth} deep"),
        )
        .at(Location::new(source, at..at + 1))
        .help(
            "define inner types apart and refer to them by name, or raise \
             `SchemaLimits::max_depth`",
        )
    };
    let parse = |text| jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &DIALECT);
    // Java reads a file's first value and no further, so real files end in stray braces.
    let parsed = parse(text).or_else(|error| {
        let end = end_of_first_container(text).filter(|end| *end <= error.range().start);
        let parsed = end.and_then(|end| parse(&text[..end]).ok()).ok_or_else(|| error.clone())?;
        let warning = Diagnostic::warning(
            "trailing-text",
            "the schema ends before this text, which is ignored",
        );
        let help = "remove it; to put several schemas in a file, list them in an array";
        warnings.push(
            warning.at(Location::new(source, error.range().start..error.range().end)).help(help),
        );
        Ok::<_, ParseError>(parsed)
    });
    let parsed = parsed.map_err(|error| match error.kind() {
        ParseErrorKind::NestingDepthExceeded => too_deep(error.range().start),
        kind => Diagnostic::error("invalid-json", format!("this is not JSON: {kind}"))
            .at(Location::new(source, error.range().start..error.range().end))
            .help("a schema is one JSON value; comments are the only extension"),
    })?;
    let value = parsed.value.ok_or_else(|| {
        Diagnostic::error("invalid-json", format!("{name} is empty"))
            .help(r#"write a schema, such as {"type": "record", "name": "Order", "fields": []}"#)
    })?;
    match first_deeper_than(max_depth, &value) {
        Some(at) => Err(too_deep(at).into()),
        None => Ok(value),
    }
}

fn end_of_first_container(text: &str) -> Option<usize> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let mut depth = 0;
    loop {
        match scanner.scan().ok()?? {
            Token::OpenBrace | Token::OpenBracket => depth += 1,
            Token::CloseBrace | Token::CloseBracket if depth <= 1 => {
                return Some(scanner.token_end());
            }
            Token::CloseBrace | Token::CloseBracket => depth -= 1,
            _ => {}
        }
    }
}

fn first_deeper_than(depth: usize, value: &Value<'_>) -> Option<usize> {
    let within = |inner| first_deeper_than(depth - 1, inner);
    match value {
        Value::Array(_) | Value::Object(_) if depth == 0 => Some(value.start()),
        Value::Array(array) => array.elements.iter().find_map(within),
        Value::Object(object) => {
            object.properties.iter().map(|member| &member.value).find_map(within)
        }
        _ => None,
    }
}
