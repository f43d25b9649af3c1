//! JSON text, a token at a time. The schema says what comes next, so its usual spelling is tried
//! first. Every other spelling, and every mistake within a token, is left to jsonc-parser's scanner.

use std::borrow::Cow;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::digits;
use crate::primitives::{Error, Result};

/// JSON, and the bare `NaN` and `Infinity` that Python writes.
const DIALECT: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: true,
    allow_extended_string_escapes: false,
};

/// The methods that return an `Option` or a `bool` take a token only if they recognise it.
pub(super) struct Tokens<'j> {
    text: &'j str,
    pub offset: usize,
}

impl<'j> Tokens<'j> {
    pub fn new(text: &'j str) -> Self {
        Self { text, offset: 0 }
    }

    pub fn line(&self) -> usize {
        1 + self.text.bytes().take(self.offset).filter(|byte| *byte == b'\n').count()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rest(&self) -> &'j [u8] {
        &self.text.as_bytes()[self.offset..]
    }

    /// Passes over white space, and returns the first byte of the next token.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.offset)? {
                b' ' | b'\t' | b'\n' | b'\r' => self.offset += 1,
                first => return Some(first),
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take(&mut self, punctuation: u8) -> bool {
        let is_next = self.text.as_bytes().get(self.offset) == Some(&punctuation)
            || self.peek() == Some(punctuation);
        if is_next {
            self.offset += 1;
        }
        is_next
    }

    /// Takes this very text, with no white space before it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take_text(&mut self, text: &str) -> bool {
        let is_next = self.rest().starts_with(text.as_bytes());
        if is_next {
            self.offset += text.len();
        }
        is_next
    }

    /// Whether an array or an object, which ends with `close`, has another item.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn has_item(&mut self, is_first: bool, close: u8) -> Result<bool> {
        if !is_first && self.take(b',') {
            return Ok(true);
        }
        match self.take(close) {
            false if !is_first => {
                Err(not_json(&format!("expected `,` or `{}`", char::from(close))))
            }
            is_closed => Ok(!is_closed),
        }
    }

    /// The name of an object's next member, whose value follows.
    #[inline]
    pub fn member(&mut self, is_first: bool) -> Result<Option<Cow<'j, str>>> {
        if !self.has_item(is_first, b'}')? {
            return Ok(None);
        }
        self.peek();
        let name = match self.plain_string() {
            Some(name) => name.into(),
            None => match self.any()? {
                Token::String(name) => name,
                _ => return Err(not_json("expected a member's name in double quotes")),
            },
        };
        if self.take(b':') { Ok(Some(name)) } else { Err(not_json("expected `:`")) }
    }

    /// A string without escapes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn plain_string(&mut self) -> Option<&'j str> {
        let [b'"', content @ ..] = self.rest() else { return None };
        let length = span(content, |byte| (byte < 0x20) | (byte == b'"') | (byte == b'\\'));
        if content.get(length) != Some(&b'"') {
            return None;
        }
        let text = self.text.get(self.offset + 1..self.offset + 1 + length)?;
        self.offset += length + 2;
        Some(text)
    }

    /// A whole number that fits `T`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn integer<T: TryFrom<i64>>(&mut self) -> Option<T> {
        let rest = self.rest();
        let sign = usize::from(*rest.first()? == b'-');
        let (magnitude, length) = digits::read(&rest[sign..])?;
        if matches!(rest.get(sign + length), Some(b'.' | b'e' | b'E')) {
            return None;
        }
        let value = i64::try_from(magnitude).ok()? * (1 - 2 * sign as i64);
        let value = T::try_from(value).ok()?;
        self.offset += sign + length;
        Some(value)
    }

    /// The digits of a number without an exponent.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn number(&mut self) -> Option<&'j str> {
        let rest = self.rest();
        let sign = usize::from(*rest.first()? == b'-');
        let mut length = sign + digits::read(&rest[sign..])?.1;
        if let [b'.', fraction @ ..] = &rest[length..] {
            let digits = span(fraction, |byte| !byte.is_ascii_digit());
            length += 1 + (digits > 0).then_some(digits)?;
        }
        if matches!(rest.get(length), Some(b'e' | b'E')) {
            return None;
        }
        let digits = self.text.get(self.offset..self.offset + length)?;
        self.offset += length;
        Some(digits)
    }

    /// A scalar in any spelling, or the bracket that opens an array or an object.
    pub fn any(&mut self) -> Result<Token<'j>> {
        self.peek();
        if let Some(text) = self.plain_string() {
            return Ok(Token::String(text.into()));
        }
        let mut scanner = Scanner::new(&self.text[self.offset..], &DIALECT);
        let token = scanner.scan().map_err(|cause| not_json(&cause.kind().to_string()))?;
        match token.ok_or_else(|| not_json("the text ends where a value should be"))? {
            // The scanner knows more white space than JSON does.
            token @ (Token::Null
            | Token::Boolean(_)
            | Token::Number(_)
            | Token::String(_)
            | Token::OpenBracket
            | Token::OpenBrace)
                if scanner.token_start() == 0 =>
            {
                self.offset += scanner.token_end();
                Ok(token)
            }
            _ => Err(not_json("expected a value")),
        }
    }

    pub fn require_end(&mut self) -> Result<()> {
        self.peek().map_or(Ok(()), |_| Err(not_json("there is more after the value")))
    }
}

#[cold]
fn not_json(cause: &str) -> Error {
    Error::malformed(format_args!(
        "this is not JSON: {}",
        avro_model::__private::as_plain_text(cause)
    ))
}

/// How many bytes come before the first that `stops`. It compiles to vector code.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn span(bytes: &[u8], stops: impl Fn(u8) -> bool) -> usize {
    let (chunks, tail) = bytes.as_chunks::<16>();
    for (index, chunk) in chunks.iter().enumerate() {
        let flags =
            u128::from_le_bytes(std::array::from_fn(
                |lane| if stops(chunk[lane]) { 0xff } else { 0 },
            ));
        if flags != 0 {
            return index * 16 + flags.trailing_zeros() as usize / 8;
        }
    }
    bytes.len() - tail.len() + tail.iter().take_while(|byte| !stops(**byte)).count()
}
