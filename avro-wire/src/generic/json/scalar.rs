//! A JSON scalar to bytes. A number comes as its digits, so that nothing is rounded twice.

use std::str::FromStr;

use avro_model::__private::Step;
use avro_model::Logical;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jsonc_parser::tokens::Token;

use super::names::Names;
use crate::generic::logical_text;
use crate::primitives::{Encoder, Error, Excerpt, Result};

/// Writes `token`, or says why the step does not take it.
#[inline(never)]
pub(super) fn write(
    step: &Step,
    names: &[Names],
    is_plain: bool,
    token: &Token<'_>,
    encoder: &mut Encoder<'_>,
) -> Result<()> {
    let logical = match *step {
        Step::Int(logical) | Step::Long(logical) => logical.zip(Some(None)),
        Step::Bytes(size, logical) => logical.zip(Some(size)),
        _ => None,
    };
    if let Some((logical, size)) = logical.filter(|_| is_plain) {
        return match token {
            Token::String(text) => logical_text::write(logical, size, text, false, encoder),
            Token::Number(digits) => logical_text::write(logical, size, digits, true, encoder),
            _ => Err(mismatch("a string", token)),
        };
    }
    match (step, token) {
        (Step::Null, Token::Null) => {}
        (Step::Null, _) => return Err(mismatch("null", token)),
        (Step::Boolean, Token::Boolean(truth)) => encoder.fixed([(*truth).into()]),
        (Step::Boolean, _) => return Err(mismatch("true or false", token)),
        (Step::Int(_), _) => encoder.int(integer(token, "a whole number that fits 32 bits")?),
        (Step::Long(_), _) => encoder.long(integer(token, "a whole number that fits 64 bits")?),
        (Step::Float, _) => {
            encoder.fixed(float::<f32>(token, "a number in a float's range")?.to_le_bytes())
        }
        (Step::Double, _) => {
            encoder.fixed(float::<f64>(token, "a number in a double's range")?.to_le_bytes())
        }
        // Java's reader takes only the hyphenated form.
        (Step::String(Some(Logical::Uuid)), Token::String(text))
            if text.len() != uuid::fmt::Hyphenated::LENGTH
                || uuid::Uuid::try_parse(text).is_err() =>
        {
            return Err(mismatch("a UUID with its four hyphens", token));
        }
        (Step::String(_), Token::String(text)) => encoder.bytes(text.as_bytes()),
        (Step::Enum(node, _), Token::String(text)) => {
            encoder.index(names[node.index()].members.find(text, "symbol")?)
        }
        (Step::Bytes(size, _), Token::String(text)) => {
            let bytes = if is_plain {
                STANDARD.decode(&**text).map_err(|_| "base64")
            } else {
                let bytes: Result<_, _> = text.chars().map(u8::try_from).collect();
                bytes.map_err(|_| r"a character from \u0000 to \u00ff per byte")
            };
            let bytes = bytes.map_err(|expected| mismatch(expected, token))?;
            match *size {
                None => encoder.bytes(&bytes),
                Some(size) => encoder.fixed_of_size(size, &bytes)?,
            }
        }
        _ => return Err(mismatch("a string", token)),
    }
    Ok(())
}

fn integer<T: FromStr>(token: &Token<'_>, expected: &str) -> Result<T> {
    let Token::Number(digits) = token else { return Err(mismatch(expected, token)) };
    // Data frames write whole numbers as `7.0`. From 2^53 on, one may have been rounded as a double.
    let is_exact =
        |whole: &str| whole.parse::<i64>().is_ok_and(|whole| whole.unsigned_abs() < 1 << 53);
    let whole = digits.trim_end_matches('0').strip_suffix('.').filter(|whole| is_exact(whole));
    let number = whole.unwrap_or(digits).parse().ok();
    number.ok_or_else(|| mismatch(expected, token))
}

fn float<T: FromStr + Into<f64> + Copy>(token: &Token<'_>, expected: &str) -> Result<T> {
    let is_word = |text: &str| ["NaN", "Infinity", "-Infinity"].contains(&text);
    let number = match token {
        Token::Number(digits) => {
            digits.parse().ok().filter(|number: &T| (*number).into().is_finite() || is_word(digits))
        }
        Token::String(word) if is_word(word) => word.parse().ok(),
        _ => None,
    };
    number.ok_or_else(|| mismatch(expected, token))
}

#[cold]
pub(super) fn mismatch(expected: &str, token: &Token<'_>) -> Error {
    let unfit = |kind: &str| Error::malformed(format_args!("expected {expected}, not {kind}"));
    match token {
        Token::String(text) => unfit("this string").found(Excerpt(text)),
        Token::Number(digits) => {
            unfit("this number").found(Excerpt(digits).to_string().trim_matches('"'))
        }
        Token::OpenBracket => unfit("an array"),
        Token::OpenBrace => unfit("an object"),
        Token::Boolean(_) => unfit("a boolean"),
        keyword => unfit(keyword.as_str()),
    }
}
