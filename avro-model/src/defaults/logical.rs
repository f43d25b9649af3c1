//! A default is written for the underlying type, but must also be a value of the logical one.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::json::escaped;
use crate::{Json, Kind, Logical, Node};

/// Why a value is no default for a type.
pub(super) enum Misfit {
    /// It is another kind of value; this is what the type takes.
    Expected(String),
    /// It is the right kind of value, and this is the remedy for what is wrong with it.
    Wrong(String),
    /// The type has a mistake of its own, which was reported.
    BrokenType,
    TooLarge,
}

pub(super) fn check_int(node: &Node, number: i32) -> Result<(), Misfit> {
    match node.connect_bits() {
        Some(bits) if !(-1..=0).contains(&(number >> (bits - 1))) => {
            Err(Misfit::Wrong(format!("write a number that fits {bits} bits")))
        }
        _ => Ok(()),
    }
}

pub(super) fn check_string(node: &Node, text: &str) -> Result<(), Misfit> {
    let is_uuid = || {
        text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
            && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
    };
    let needs_uuid = match node.logical {
        Some(Logical::DebeziumUuid) => !text.is_empty(),
        logical => logical == Some(Logical::Uuid),
    };
    if needs_uuid && !is_uuid() {
        return Err(Misfit::Wrong(
            r#"write a UUID, such as "00000000-0000-0000-0000-000000000000""#.into(),
        ));
    }
    Ok(())
}

pub(super) fn check_bytes(node: &Node, json: &Json, bytes: &[u8]) -> Result<(), Misfit> {
    match node.logical {
        Some(Logical::Decimal { precision, scale }) => check_decimal(node, precision, scale, json, bytes),
        Some(Logical::BigDecimal) if !is_big_decimal(bytes) => Err(Misfit::Wrong(
            r#"a big-decimal's default is its encoded digits and scale; zero is "\u0002\u0000\u0000""#.into(),
        )),
        _ => Ok(()),
    }
}

/// Java reads any text as bytes, and so makes an amount of digits or of base64 that nobody meant.
/// Text that could be either is a default only when it is spelled in escapes.
fn check_decimal(
    node: &Node,
    precision: u32,
    scale: i32,
    json: &Json,
    bytes: &[u8],
) -> Result<(), Misfit> {
    let wrong = |examples: &[Option<String>]| {
        let examples: String = examples.iter().flatten().map(String::as_str).collect();
        Err(Misfit::Wrong(format!(
            "a decimal's default is the bytes of its unscaled value{examples}"
        )))
    };
    let example = |number: &str| {
        let spelling = spelling(node, unscaled(number, scale.try_into().ok()?)?)?;
        Some(format!("; for {number}, write \"{spelling}\""))
    };
    let as_bytes = || {
        let (number, spelling) = (amount(bytes, scale)?, escaped(bytes));
        Some(format!("; for {number}, which these bytes are, write \"{spelling}\""))
    };
    if let Json::String(text) = json {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let digits = unsigned.replacen('.', "", 1);
        if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            // Kafka Connect's converter repeats the bytes that it writes, and some are digits.
            if digits != unsigned || node.property("connect.default") != Some(json) {
                return wrong(&[example(text), as_bytes()]);
            }
        } else if let Some(decoded) = STANDARD.decode(text).ok().filter(|_| !text.is_empty()) {
            let meant = amount(&decoded, scale).and_then(|number| example(&number));
            return wrong(&[Some(", and not their base64".into()), meant, as_bytes()]);
        }
    }
    let overflows = precision <= Logical::COMPACT_PRECISION && significant(bytes).len() > 12;
    if bytes.is_empty() || overflows { wrong(&[example("0")]) } else { Ok(()) }
}

/// The decimal of these bytes as text, if it is short enough to show.
fn amount(bytes: &[u8], scale: i32) -> Option<String> {
    let scale = u32::try_from(scale).ok()?;
    let bytes = Some(significant(bytes)).filter(|bytes| bytes.len() <= 16)?;
    let first = i128::from(bytes.first()?.cast_signed());
    let unscaled = bytes[1..].iter().fold(first, |high, byte| high << 8 | i128::from(*byte));
    let (one, sign) = (10_u128.checked_pow(scale)?, if unscaled < 0 { "-" } else { "" });
    let (whole, fraction) = (unscaled.unsigned_abs() / one, unscaled.unsigned_abs() % one);
    Some(match scale as usize {
        0 => format!("{sign}{whole}"),
        digits => format!("{sign}{whole}.{fraction:0digits$}"),
    })
}

/// `number` times ten to the `scale`, if that is whole and fits.
fn unscaled(number: &str, scale: u32) -> Option<i128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, "0"));
    let fraction = fraction.trim_end_matches('0');
    let missing = scale.checked_sub(u32::try_from(fraction.len()).ok()?)?;
    format!("{whole}{fraction}").parse::<i128>().ok()?.checked_mul(10i128.checked_pow(missing)?)
}

fn spelling(node: &Node, unscaled: i128) -> Option<String> {
    const LONGEST_SHOWN: usize = 32;
    let all = unscaled.to_be_bytes();
    let bytes = significant(&all);
    let size = if let Kind::Fixed(size) = node.kind { size } else { bytes.len() };
    let padding = size.checked_sub(bytes.len()).filter(|_| size <= LONGEST_SHOWN)?;
    Some(escaped(&[&vec![if unscaled < 0 { 0xff } else { 0 }; padding], bytes].concat()))
}

/// A two's complement number without the bytes that only repeat its sign.
fn significant(mut bytes: &[u8]) -> &[u8] {
    while let [0, 0..0x80, ..] | [0xff, 0x80..=0xff, ..] = bytes {
        bytes = &bytes[1..];
    }
    bytes
}

/// Whether `bytes` are Avro `bytes` that are not empty, and then one Avro `int`.
fn is_big_decimal(bytes: &[u8]) -> bool {
    fn int(bytes: &[u8]) -> Option<(u32, &[u8])> {
        let length = bytes.iter().take(5).position(|byte| *byte < 0x80)? + 1;
        let zigzag =
            bytes[..length].iter().rfold(0, |high, byte| high << 7 | u64::from(byte & 0x7f));
        Some((zigzag.try_into().ok()?, &bytes[length..]))
    }
    let digits = int(bytes).filter(|(zigzag, _)| *zigzag > 0 && zigzag % 2 == 0);
    let scale = digits.and_then(|(zigzag, rest)| int(rest.get(zigzag as usize / 2..)?));
    scale.is_some_and(|(_, rest)| rest.is_empty())
}
