//! Whole numbers in decimal, eight digits at a time. Their widths in real data are unpredictable, and
//! general libraries branch on them: see the benchmark's telemetry.

use crate::primitives::raw;

const EACH_BYTE: u64 = u64::MAX / 0xff;

/// The value and the length of the 1 to 19 digits that `bytes` start with, unless a needless zero
/// leads them.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn read(bytes: &[u8]) -> Option<(u64, usize)> {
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

/// As `write!(out, "{value}")`.
#[inline]
pub(super) fn write(value: i64, out: &mut String) {
    const EIGHT_DIGITS: u64 = 100_000_000;
    raw::append_ascii(out, b'-'.into(), usize::from(value < 0));
    let mut append = |digits: u64, skipped: u32| {
        let text = (digits + EACH_BYTE * u64::from(b'0')).unbounded_shr(8 * skipped);
        raw::append_ascii(out, text, 8 - skipped as usize);
    };
    let (upper, lower) =
        (value.unsigned_abs() / EIGHT_DIGITS, spread(value.unsigned_abs() % EIGHT_DIGITS));
    if upper == 0 {
        return append(lower, (lower.trailing_zeros() / 8).min(7));
    }
    let (top, middle) = (spread(upper / EIGHT_DIGITS), spread(upper % EIGHT_DIGITS));
    append(top, top.trailing_zeros() / 8);
    append(middle, middle.trailing_zeros() / 8 * u32::from(top == 0));
    append(lower, 0);
}

/// The eight digits of `value`, one to a byte and the first lowest. Each step halves the numbers in
/// all lanes at once, dividing by a multiplication that is exact in their range.
#[inline]
fn spread(value: u64) -> u64 {
    let fours = (value / 10_000) | (value % 10_000) << 32;
    let hundreds = ((fours * 5_243) >> 19) & 0x0000_007f_0000_007f;
    let twos = hundreds | (fours - hundreds * 100) << 16;
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | (twos - tens * 10) << 8
}
