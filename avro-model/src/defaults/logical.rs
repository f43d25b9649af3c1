//! A default is written for the underlying type, but must also be a value of the logical one.

use super::Misfit;
use crate::{Kind, Logical, Node};

pub(super) fn check_string(node: &Node, text: &str) -> Result<(), Misfit> {
    let is_uuid = || {
        text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
            && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
    };
    if node.logical == Some(Logical::Uuid) && !is_uuid() {
        return Err(Misfit::Wrong(
            r#"write a UUID, such as "00000000-0000-0000-0000-000000000000""#.into(),
        ));
    }
    Ok(())
}

/// Returns a caution if the default is valid but probably not what was meant.
pub(super) fn check_bytes(node: &Node, text: &str, bytes: &[u8]) -> Result<Option<String>, Misfit> {
    match node.logical {
        Some(Logical::Decimal { precision, scale }) => check_decimal(node, precision, scale, text, bytes),
        Some(Logical::BigDecimal) if !is_big_decimal(bytes) => Err(Misfit::Wrong(
            r#"a big-decimal's default is its encoded digits and scale; zero is "\u0002\u0000\u0000""#.into(),
        )),
        _ => Ok(None),
    }
}

fn check_decimal(
    node: &Node,
    precision: u32,
    scale: u32,
    text: &str,
    bytes: &[u8],
) -> Result<Option<String>, Misfit> {
    let advice = |number: &str| {
        let spelling = unscaled(number, scale).and_then(|unscaled| spelling(node, unscaled));
        let example = spelling.map(|spelling| format!("; for {number}, write \"{spelling}\""));
        format!(
            "a decimal's default is the bytes of its unscaled value{}",
            example.unwrap_or_default()
        )
    };
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let digits = unsigned.replacen('.', "", 1);
    let looks_like_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    if looks_like_number && digits != unsigned {
        return Err(Misfit::Wrong(advice(text)));
    }
    let overflows = precision <= Logical::COMPACT_PRECISION && significant(bytes).len() > 12;
    if bytes.is_empty() || overflows {
        return Err(Misfit::Wrong(advice(if looks_like_number { text } else { "0" })));
    }
    Ok(looks_like_number.then(|| advice(text)))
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
    let sign = std::iter::repeat_n(if unscaled < 0 { &0xff } else { &0 }, padding);
    Some(sign.chain(bytes).map(|byte| format!("\\u{byte:04x}")).collect())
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
