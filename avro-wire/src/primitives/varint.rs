//! Zigzag varints, a word at a time. Widths in real data are unpredictable, so the common paths
//! do not branch on them.

use super::error::{Error, ErrorKind, Result};
use super::raw;

const CONTINUES: u64 = 0x8080_8080_8080_8080;
const LONGEST: usize = 10;

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)).cast_unsigned()
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn unzigzag(value: u64) -> i64 {
    (value >> 1).cast_signed() ^ -(value & 1).cast_signed()
}

/// The low 56 bits of `value`, seven to a byte.
#[cfg_attr(not(debug_assertions), inline(always))]
fn spread(value: u64) -> u64 {
    let halves = (value & 0x0fff_ffff) | (value & 0x00ff_ffff_f000_0000) << 4;
    // Adding a field to itself shifts it, which saves masking the other field.
    let quarters = halves + (halves & 0x0fff_c000_0fff_c000) * 3;
    quarters + (quarters & 0x3f80_3f80_3f80_3f80)
}

/// The inverse of [`spread`], ignoring each byte's high bit.
#[cfg_attr(not(debug_assertions), inline(always))]
fn gather(word: u64) -> u64 {
    let quarters = (word & 0x007f_007f_007f_007f) | (word & 0x7f00_7f00_7f00_7f00) >> 1;
    let halves = (quarters & 0x0000_3fff_0000_3fff) | (quarters & 0x3fff_0000_3fff_0000) >> 2;
    (halves & 0x0fff_ffff) | (halves >> 32) << 28
}

/// By the position of a value's highest bit: its length, and its first eight continuation bits.
static LAYOUTS: ([u8; 64], [u64; 64]) = {
    let (mut lengths, mut continuations) = ([0; 64], [CONTINUES; 64]);
    let mut bit = 0;
    while bit < 64 {
        lengths[bit] = bit as u8 / 7 + 1;
        if bit < 56 {
            continuations[bit] &= (1 << (bit / 7 * 8)) - 1;
        }
        bit += 1;
    }
    (lengths, continuations)
};

#[cfg_attr(not(debug_assertions), inline(always))]
fn first_word(value: u64) -> (u64, usize) {
    let bit = (value | 1).ilog2() as usize;
    (spread(value) | LAYOUTS.1[bit], usize::from(LAYOUTS.0[bit]))
}

/// The varint of a zigzagged int, and how many of the bytes it takes.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn encode_int(value: u32) -> ([u8; 8], usize) {
    let (word, length) = first_word(value.into());
    (word.to_le_bytes(), length)
}

/// The varint of a zigzagged long, and how many of the bytes it takes.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn encode_long(value: u64) -> ([u8; LONGEST], usize) {
    let (word, length) = first_word(value);
    let mut bytes = [0; LONGEST];
    bytes[..8].copy_from_slice(&word.to_le_bytes());
    // Bit 63 is both the ninth byte's continuation bit and all of the tenth byte.
    bytes[8] = (value >> 56) as u8;
    bytes[9] = 1;
    (bytes, length)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn write_long(out: &mut Vec<u8>, value: u64) {
    let (bytes, length) = encode_long(value);
    raw::append_prefix(out, bytes, length);
}

/// The varint at the start of `bytes`, and its length.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn read(bytes: &[u8]) -> Result<(u64, usize)> {
    if let Some(word) = bytes.first_chunk() {
        let word = u64::from_le_bytes(*word);
        if !word & CONTINUES != 0 {
            return Ok(read_word(word));
        }
    } else if let [only @ 0..0x80, ..] = bytes {
        return Ok(((*only).into(), 1));
    }
    match read_at_edge(bytes) {
        (_, 0) => Err(invalid(bytes)),
        found => Ok(found),
    }
}

/// The length of the varint at the start of `word`: 9 if it does not end there.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn length_in(word: &[u8; 8]) -> usize {
    (!u64::from_le_bytes(*word) & CONTINUES).trailing_zeros() as usize / 8 + 1
}

/// The varint that ends inside `word`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn read_word(word: u64) -> (u64, usize) {
    let ends = !word & CONTINUES;
    (gather(word & (ends ^ ends.wrapping_sub(1))), length_in(&word.to_le_bytes()))
}

/// Reads a varint of over eight bytes, or one within the last eight of the input, where most
/// messages have one. The length is zero if there is none.
#[inline(never)]
fn read_at_edge(bytes: &[u8]) -> (u64, usize) {
    let length = bytes.len();
    let word = if let Some((word, rest)) = bytes.split_first_chunk() {
        let low = gather(u64::from_le_bytes(*word));
        return match *rest {
            [ninth @ 0..0x80, ..] => (low | u64::from(ninth) << 56, 9),
            [ninth, tenth @ 0..2, ..] => {
                (low | u64::from(ninth & 0x7f) << 56 | u64::from(tenth) << 63, 10)
            }
            _ => (0, 0),
        };
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u64::from(u32::from_le_bytes(*first))
            | u64::from(u32::from_le_bytes(*last)) << (8 * (length - 4))
    } else if length > 0 {
        let placed = |at: usize| u64::from(bytes[at]) << (8 * at);
        placed(0) | placed(length / 2) | placed(length - 1)
    } else {
        0
    };
    let (value, taken) = read_word(word);
    (value, if taken <= length { taken } else { 0 })
}

#[cold]
#[inline(never)]
fn invalid(bytes: &[u8]) -> Error {
    if bytes.len() < LONGEST {
        Error::new(ErrorKind::Truncated, format_args!("the input ends before the end of a number"))
    } else {
        Error::malformed(format_args!("a number has more than 64 bits"))
    }
}

/// Reads varints from the start of `bytes` into `out` for as long as that goes quickly and
/// they fit `T`, and returns how many values and bytes it took.
///
/// One varint's start depends on the length of the last, which serializes a plain loop. Finding
/// all the ends in 64 bytes first lets the values decode side by side.
#[inline]
pub(crate) fn read_many<T: TryFrom<i64>>(bytes: &[u8], out: &mut [T]) -> (usize, usize) {
    let convert = |value| T::try_from(unzigzag(value)).ok();
    let (mut filled, mut taken) = (0, 0);
    while let Some(window) = bytes[taken..].first_chunk::<80>() {
        let mut ends = 0;
        for (index, word) in window.as_chunks::<8>().0[..8].iter().enumerate() {
            let high_bits = !u64::from_le_bytes(*word) & CONTINUES;
            ends |= (high_bits.wrapping_mul(0x0002_0408_1020_4081) >> 56) << (8 * index);
        }
        let mut start = 0;
        while ends != 0 {
            let end = ends.trailing_zeros() as usize;
            let value = read_within(window, start & 63, end - start).and_then(convert);
            let (Some(value), Some(slot)) = (value, out.get_mut(filled)) else {
                return (filled, taken + start);
            };
            *slot = value;
            (filled, start, ends) = (filled + 1, end + 1, ends & (ends - 1));
        }
        if start == 0 {
            break;
        }
        taken += start;
    }
    (filled, taken)
}

/// The varint at `start` whose last byte is `last` bytes on, if it fits 64 bits.
#[cfg_attr(not(debug_assertions), inline(always))]
fn read_within(window: &[u8; 80], start: usize, last: usize) -> Option<u64> {
    /// The value bits of a varint's first eight bytes and of its last two, by `last`.
    static MASKS: [(u64, u16); 64] = {
        // Beyond ten bytes the tenth continues, which fails the check below.
        let mut masks = [(u64::MAX, 0xff7f); 64];
        let mut last = 0;
        while last < 8 {
            masks[last] = (u64::MAX >> (56 - 8 * last), 0);
            last += 1;
        }
        masks[8].1 = 0x7f;
        masks
    };
    let (low, rest) = window[start..].split_first_chunk()?;
    let (low_mask, high_mask) = MASKS[last & 63];
    let high = u16::from_le_bytes(*rest.first_chunk()?) & high_mask;
    let top = u64::from((high | (high >> 1 & 0x80)) as u8);
    (high < 0x200).then(|| gather(u64::from_le_bytes(*low) & low_mask) | top << 56)
}

/// Removes the number at `start`, which is a length or a branch's index, and returns it.
pub fn remove_number(buffer: &mut Vec<u8>, start: usize) -> Result<usize> {
    let (number, length) = read(&buffer[start..])?;
    buffer.drain(start..start + length);
    Ok((number >> 1) as usize)
}
