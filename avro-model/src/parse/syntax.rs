//! Text to JSON with positions.
//!
//! A schema inlines each type at its first use, so a chain of small files prints as JSON of any
//! depth. jsonc-parser's own parser stops at 512 levels, and so only its scanner is used.

use std::ops::Deref;
use std::sync::Arc;

use jsonc_parser::ast::{
    Array, BooleanLit, NullKeyword, NumberLit, Object, ObjectProp, ObjectPropName, StringLit, Value,
};
use jsonc_parser::common::Range;
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::limits::SchemaLimits;
use crate::{Diagnostic, Location, Source};

/// What Java's parser takes: JSON with comments.
const DIALECT: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// A JSON value that is dropped without recursion.
pub(crate) struct Tree<'s>(Value<'s>);

impl<'s> Deref for Tree<'s> {
    type Target = Value<'s>;

    fn deref(&self) -> &Value<'s> {
        &self.0
    }
}

impl Drop for Tree<'_> {
    fn drop(&mut self) {
        let mut pending = Vec::from_iter(self.0.as_null_keyword().is_none().then(|| self.take()));
        while let Some(value) = pending.pop() {
            match value {
                Value::Array(array) => pending.extend(array.elements),
                Value::Object(object) => {
                    pending.extend(object.properties.into_iter().map(|member| member.value))
                }
                _ => {}
            }
        }
    }
}

impl<'s> Tree<'s> {
    fn take(&mut self) -> Value<'s> {
        std::mem::replace(&mut self.0, Value::NullKeyword(NullKeyword { range: Range::new(0, 0) }))
    }
}

pub(crate) fn read_json<'s>(
    source: &'s Arc<Source>,
    limits: &SchemaLimits,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Tree<'s>> {
    if source.text().len() > limits.max_bytes {
        return Err(limits.too_large(source.name()).into());
    }
    let mut parser = Parser { source, scanner: Scanner::new(source.text(), &DIALECT), limits };
    let tree = parser.value()?;
    // Java reads a file's first value and no further, so real files end in stray braces.
    let stray = match parser.next() {
        Ok(token) => token.map(|_| parser.not_json("there is more after the value")),
        Err(mistake) => Some(mistake),
    };
    match (stray, &*tree) {
        (Some(mistake), Value::Array(_) | Value::Object(_)) => warnings.push(Diagnostic {
            location: mistake.location,
            ..Diagnostic::warning(
                "trailing-text",
                "the schema ends before this text, which is ignored",
            )
            .help("remove it; to put several schemas in a file, list them in an array")
        }),
        (Some(mistake), _) => return Err(mistake),
        (None, _) => {}
    }
    limits.check_depth(source, &tree).map(|()| tree)
}

struct Parser<'s, 'l> {
    source: &'s Arc<Source>,
    scanner: Scanner<'s>,
    limits: &'l SchemaLimits,
}

/// An array or an object that has not ended yet.
struct Open<'s> {
    container: Tree<'s>,
    /// Of the member that is being read.
    key: Option<StringLit<'s>>,
    /// Counted from the nearest list of fields.
    depth: usize,
}

impl<'s> Parser<'s, '_> {
    fn value(&mut self) -> Result<Tree<'s>> {
        let (mut open, mut token) = (Vec::<Open<'s>>::new(), self.next()?);
        if token.is_none() {
            let error =
                Diagnostic::error("invalid-json", format!("{} is empty", self.source.name()));
            let help =
                r#"write a schema, such as {"type": "record", "name": "Order", "fields": []}"#;
            return Err(error.help(help).into());
        }
        loop {
            // The exact check needs the tree. This one spares building it for text that is far too deep.
            if open.last().is_some_and(|innermost| innermost.depth > 2 * self.limits.depth()) {
                return Err(self.limits.too_deep(self.source, self.scanner.token_start()));
            }
            let mut value = self.start(token)?;
            let mut has_ended = !matches!(*value, Value::Array(_) | Value::Object(_));
            // Each round adds a finished value to its container, or finishes the container.
            token = loop {
                let is_empty = !has_ended;
                if has_ended {
                    let Some(Open { mut container, key, .. }) = open.pop() else {
                        return Ok(value);
                    };
                    add(&mut container.0, key, value.take());
                    value = container;
                }
                let (range, close) = match &mut value.0 {
                    Value::Object(object) => (&mut object.range, Token::CloseBrace),
                    Value::Array(array) => (&mut array.range, Token::CloseBracket),
                    _ => return Ok(value),
                };
                let mut next = self.next()?;
                has_ended = next.as_ref() == Some(&close);
                if has_ended {
                    range.end = self.scanner.token_end();
                    continue;
                }
                if !is_empty {
                    next = self.after_comma(next, &close)?;
                }
                let key =
                    (close == Token::CloseBrace).then(|| self.key(next.take())).transpose()?;
                let next = if key.is_some() { self.next()? } else { next };
                let is_fields = key.as_ref().is_some_and(|key| key.value == "fields");
                let depth = open.last().filter(|_| !is_fields).map_or(0, |outer| outer.depth) + 1;
                open.push(Open { container: value, key, depth });
                break next;
            };
        }
    }

    /// A scalar, or a container that is still empty.
    fn start(&self, token: Option<Token<'s>>) -> Result<Tree<'s>> {
        let range = self.range();
        Ok(Tree(match token {
            Some(Token::OpenBrace) => Value::Object(Object { range, properties: Vec::new() }),
            Some(Token::OpenBracket) => Value::Array(Array { range, elements: Vec::new() }),
            Some(Token::String(value)) => Value::StringLit(StringLit { range, value }),
            Some(Token::Number(value)) => Value::NumberLit(NumberLit { range, value }),
            Some(Token::Boolean(value)) => Value::BooleanLit(BooleanLit { range, value }),
            Some(Token::Null) => Value::NullKeyword(NullKeyword { range }),
            Some(Token::Word(_)) => return Err(self.not_json("a word needs double quotes")),
            Some(_) => return Err(self.not_json("expected a value")),
            None => return Err(self.not_json("the text ends where a value should be")),
        }))
    }

    fn after_comma(
        &mut self,
        token: Option<Token<'s>>,
        close: &Token<'_>,
    ) -> Result<Option<Token<'s>>> {
        if token != Some(Token::Comma) {
            return Err(self.not_json(&format!("expected `,` or `{}`", close.as_str())));
        }
        let (comma, next) = (self.range(), self.next()?);
        if next.as_ref() == Some(close) {
            return Err(not_json(self.source, comma, "a trailing comma is not allowed"));
        }
        Ok(next)
    }

    /// A member's key, and the colon after it.
    fn key(&mut self, token: Option<Token<'s>>) -> Result<StringLit<'s>> {
        let Some(Token::String(value)) = token else {
            return Err(self.not_json("expected a member's name in double quotes"));
        };
        let key = StringLit { range: self.range(), value };
        if self.next()? == Some(Token::Colon) {
            Ok(key)
        } else {
            Err(self.not_json("expected `:`"))
        }
    }

    fn next(&mut self) -> Result<Option<Token<'s>>> {
        loop {
            match self.scanner.scan() {
                Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => {}
                Ok(token) => return Ok(token),
                Err(cause) => {
                    return Err(not_json(self.source, cause.range(), &cause.kind().to_string()));
                }
            }
        }
    }

    fn range(&self) -> Range {
        Range::new(self.scanner.token_start(), self.scanner.token_end())
    }

    fn not_json(&self, cause: &str) -> Box<Diagnostic> {
        not_json(self.source, self.range(), cause)
    }
}

fn add<'s>(container: &mut Value<'s>, key: Option<StringLit<'s>>, value: Value<'s>) {
    match (container, key) {
        (Value::Object(object), Some(key)) => {
            object.properties.push(ObjectProp { name: ObjectPropName::String(key), value })
        }
        (Value::Array(array), _) => array.elements.push(value),
        _ => {}
    }
}

fn not_json(source: &Arc<Source>, range: Range, cause: &str) -> Box<Diagnostic> {
    Diagnostic::error("invalid-json", format!("this is not JSON: {cause}"))
        .at(Location::new(source, range.start..range.end))
        .help("a schema is one JSON value; comments are the only extension")
        .into()
}
