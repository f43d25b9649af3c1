//! JSON text, a token at a time. The schema says what comes next, so its usual spelling is tried
//! first. Every other spelling, and every mistake within a token, is left to jsonc-parser's scanner.

use std::borrow::Cow;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use crate::error::{Error, Result};

const STRICT: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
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
        let length = super::span(content, |byte| (byte < 0x20) | (byte == b'"') | (byte == b'\\'));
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
        let (magnitude, length) = whole_part(&rest[sign..])?;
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
        let mut length = sign + whole_part(&rest[sign..])?.1;
        if let [b'.', fraction @ ..] = &rest[length..] {
            let digits = super::span(fraction, |byte| !byte.is_ascii_digit());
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
        let mut scanner = Scanner::new(&self.text[self.offset..], &STRICT);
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

/// The value and the length of the 1 to 19 digits that `bytes` start with, unless a needless zero
/// leads them. It takes eight at a time, as their number is unpredictable.
#[cfg_attr(not(debug_assertions), inline(always))]
fn whole_part(bytes: &[u8]) -> Option<(u64, usize)> {
    const EACH_BYTE: u64 = u64::MAX / 0xff;
    const POWERS_OF_TEN: [u64; 9] =
        [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
    let (mut value, mut length) = (0_u64, 0);
    loop {
        let rest = &bytes[length..];
        let word = rest.first_chunk().map_or_else(
            || rest.iter().rfold(0, |word, byte| word << 8 | u64::from(*byte)),
            |word| u64::from_le_bytes(*word),
        ) ^ (EACH_BYTE * u64::from(b'0'));
        let above_nine = (word | word.wrapping_add(EACH_BYTE * (0x7f - 9))) & (EACH_BYTE * 0x80);
        let count = above_nine.trailing_zeros() / 8;
        // Neighbours merge into numbers of two, four and eight digits.
        let ones = word.unbounded_shl(64 - 8 * count);
        let twos = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (twos.wrapping_mul(100) + (twos >> 16)) & 0x0000_ffff_0000_ffff;
        let eight = (fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff;
        value = value.wrapping_mul(POWERS_OF_TEN[count as usize]).wrapping_add(eight);
        length += count as usize;
        if count < 8 || length > 19 {
            let is_valid = (1..=19).contains(&length) && (length == 1) | (bytes[0] != b'0');
            return is_valid.then_some((value, length));
        }
    }
}

#[cold]
fn not_json(cause: &str) -> Error {
    Error::malformed(format_args!("this is not JSON: {}", avro_model::as_plain_text(cause)))
}
