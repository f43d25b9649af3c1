//! All of the crate's `unsafe`: writing into a vector's spare capacity, and skipping a second
//! UTF-8 check. Each function is safe to call, and is tested against its twin in `std`.

/// As `std::str::from_utf8(bytes).ok()`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn utf8(bytes: &[u8]) -> Option<&str> {
    if is_short_ascii(bytes) || is_utf8(bytes) {
        // SAFETY: the bytes were just checked, and ASCII is UTF-8.
        Some(unsafe { std::str::from_utf8_unchecked(bytes) })
    } else {
        None
    }
}

/// As [`utf8`] for 4 to 16 bytes of ASCII, and `None` for anything else.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn short_ascii(bytes: &[u8]) -> Option<&str> {
    // SAFETY: the bytes were just checked, and ASCII is UTF-8.
    ((4..=16).contains(&bytes.len()) && is_short_ascii(bytes))
        .then(|| unsafe { std::str::from_utf8_unchecked(bytes) })
}

/// Calls `visit` with the offset and the width of chunks that together cover `length` bytes, up to
/// [`SHORT`]. The chunks overlap, so that a wide range of lengths takes the same path: the lengths
/// of real strings are unpredictable, and a missed branch costs more than a spare load.
#[cfg_attr(not(debug_assertions), inline(always))]
fn cover(length: usize, mut visit: impl FnMut(usize, usize)) {
    macro_rules! chunks {
        ($count:literal of $width:literal) => {
            for index in 0..$count {
                visit((index * $width).min(length - $width), $width);
            }
        };
    }
    if length.wrapping_sub(4) <= 12 {
        chunks!(4 of 4);
    } else if length > 16 {
        chunks!(8 of 16);
    } else if length > 0 {
        chunks!(3 of 1);
    }
}

const SHORT: usize = 128;

#[cfg_attr(not(debug_assertions), inline(always))]
fn is_short_ascii(bytes: &[u8]) -> bool {
    if bytes.len() > SHORT {
        return false;
    }
    // Plain words, because whether a loop over bytes is vectorised depends on where it is inlined.
    let mut seen = 0u128;
    let mut narrow = 0u32;
    cover(
        bytes.len(),
        #[cfg_attr(not(debug_assertions), inline(always))]
        |offset, width| {
            // SAFETY: `cover` stays within the length.
            let chunk = unsafe { bytes.get_unchecked(offset..offset + width) };
            match (chunk.first_chunk::<16>(), chunk.first_chunk::<4>()) {
                (Some(wide), _) => seen |= u128::from_ne_bytes(*wide),
                (_, Some(word)) => narrow |= u32::from_ne_bytes(*word),
                _ => narrow |= u32::from(chunk[0]),
            }
        },
    );
    narrow & 0x8080_8080 == 0 && seen & u128::from_ne_bytes([0x80; 16]) == 0
}

/// simdutf8 hands inputs below 64 bytes to `std`, which branches on every character, and itself
/// branches on the length and on whether a block is ASCII. Padding gives short text one path.
#[inline(never)]
fn is_utf8(bytes: &[u8]) -> bool {
    const PADDING: [u8; SHORT] = {
        let mut padding = [0; SHORT];
        [padding[SHORT - 2], padding[SHORT - 1]] = *"é".as_bytes().first_chunk().unwrap();
        padding
    };
    if bytes.len() > SHORT - 2 {
        return simdutf8::basic::from_utf8(bytes).is_ok();
    }
    let mut padded = PADDING;
    cover(
        bytes.len(),
        #[cfg_attr(not(debug_assertions), inline(always))]
        |offset, width| {
            padded[offset..offset + width].copy_from_slice(&bytes[offset..offset + width])
        },
    );
    simdutf8::basic::from_utf8(&padded).is_ok()
}

/// As `out.extend_from_slice(bytes)`, but with short copies inlined in place of `memcpy`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn append(out: &mut Vec<u8>, bytes: &[u8]) {
    out.reserve(bytes.len());
    let (start, length) = (out.len(), bytes.len());
    // SAFETY: `reserve` made room for `length` bytes after `start`, and `bytes` cannot overlap a
    // vector that is borrowed mutably. Each arm reads and writes only offsets below `length`,
    // and writes all of them before `set_len`.
    unsafe {
        let (from, to) = (bytes.as_ptr(), out.as_mut_ptr().add(start));
        if length > SHORT {
            std::ptr::copy_nonoverlapping(from, to, length);
        } else {
            cover(length, |offset, width| {
                std::ptr::copy_nonoverlapping(from.add(offset), to.add(offset), width)
            });
        }
        out.set_len(start + length);
    }
}

/// As `out.extend_from_slice(&chunk[..length])`, with one store of fixed size if there is room.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn append_prefix<const N: usize>(out: &mut Vec<u8>, chunk: [u8; N], length: usize) {
    let (start, length) = (out.len(), length.min(N));
    if out.capacity() - start < N {
        return append_prefix_slowly(out, chunk, length);
    }
    // SAFETY: there is room for `N` bytes after `start`, and `length <= N` of them are kept.
    unsafe {
        out.as_mut_ptr().add(start).cast::<[u8; N]>().write(chunk);
        out.set_len(start + length);
    }
}

#[cold]
#[inline(never)]
fn append_prefix_slowly<const N: usize>(out: &mut Vec<u8>, chunk: [u8; N], length: usize) {
    out.extend_from_slice(&chunk[..length]);
}

/// As [`append_prefix`] for what `encode` makes of each item, with the length kept in a register.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn append_prefixes<T, const N: usize>(
    out: &mut Vec<u8>,
    mut items: &[T],
    encode: impl Fn(&T) -> ([u8; N], usize),
) {
    while let Some(first) = items.first() {
        let room = (out.capacity() - out.len()) / N;
        if room == 0 {
            let (chunk, length) = encode(first);
            append_prefix_slowly(out, chunk, length.min(N));
            items = &items[1..];
            continue;
        }
        let (now, later) = items.split_at(room.min(items.len()));
        let (base, mut end) = (out.as_mut_ptr(), out.len());
        for item in now {
            let (chunk, length) = encode(item);
            // SAFETY: there was room for `N` bytes per item of `now`, and none keeps more.
            unsafe { base.add(end).cast::<[u8; N]>().write(chunk) };
            end += length.min(N);
        }
        // SAFETY: the stores above left no gap up to `end`, and stayed within the capacity.
        unsafe { out.set_len(end) };
        items = later;
    }
}

/// As `items.push(make())`. Making the item after the room for it spares a copy through the stack.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn push_with<T>(items: &mut Vec<T>, make: impl FnOnce() -> T) {
    items.reserve(1);
    let length = items.len();
    // SAFETY: `reserve` made room for one item after `length`, and it is written before `set_len`.
    unsafe {
        items.as_mut_ptr().add(length).write(make());
        items.set_len(length + 1);
    }
}

/// Allocators hand out no less, and asking for it spares a reused buffer from growing.
pub(crate) const SMALLEST_BUFFER: usize = 16;

/// As `bytes.clone_into(out)`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn overwrite(out: &mut Vec<u8>, bytes: &[u8]) {
    if out.capacity() < bytes.len() {
        replace_with_room(out, bytes.len());
    }
    out.clear();
    append(out, bytes);
}

/// A buffer that is reused at least doubles, so that it soon stops growing.
#[inline(never)]
fn replace_with_room(out: &mut Vec<u8>, length: usize) {
    *out = Vec::with_capacity(length.max(out.capacity() * 2).max(SMALLEST_BUFFER));
}

/// As `text.clone_into(out)`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn overwrite_string(out: &mut String, text: &str) {
    // SAFETY: the vector ends up holding exactly `text`. Should an allocation panic, it holds
    // its old text or none.
    overwrite(unsafe { out.as_mut_vec() }, text.as_bytes());
}

/// As `out.push_str(text)`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn append_string(out: &mut String, text: &str) {
    // SAFETY: one string after another is UTF-8. Should an allocation panic, nothing was added.
    append(unsafe { out.as_mut_vec() }, text.as_bytes());
}

/// Appends the first `length` bytes of `word`, lowest first, each without its high bit.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn append_ascii(out: &mut String, word: u64, length: usize) {
    // SAFETY: bytes without their high bit are ASCII, which keeps the string UTF-8.
    append_prefix(
        unsafe { out.as_mut_vec() },
        (word & 0x7f7f_7f7f_7f7f_7f7f).to_le_bytes(),
        length,
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(length: usize) -> Vec<u8> {
        (0..length).map(|index| b'!' + (index % 90) as u8).collect()
    }

    #[test]
    fn push_with_agrees_with_push_as_the_vector_grows() {
        let mut items = Vec::new();
        (0..100).for_each(|length| push_with(&mut items, || pattern(length)));
        assert_eq!(items, Vec::from_iter((0..100).map(pattern)));
    }

    #[test]
    fn utf8_agrees_with_std_for_every_length_and_position() {
        let inserts: [&[u8]; 7] = [
            "я".as_bytes(),
            "注".as_bytes(),
            "😀".as_bytes(),
            b"\x80",
            b"\xd1",
            b"\xc0\x80",
            b"\xed\xa0\x80",
        ];
        for length in 0..140 {
            assert_eq!(utf8(&pattern(length)).map(str::len), Some(length));
            for (position, insert) in (0..=length).flat_map(|at| inserts.map(|insert| (at, insert)))
            {
                let mut bytes = pattern(length);
                bytes.splice(position..position, insert.iter().copied());
                assert_eq!(utf8(&bytes), std::str::from_utf8(&bytes).ok(), "{bytes:x?}");
            }
        }
    }

    #[test]
    fn appending_agrees_with_std_at_every_capacity() {
        for (length, room) in (0..80).flat_map(|length| (0..80).map(move |room| (length, room))) {
            let start = || {
                let mut out = Vec::with_capacity(3 + room);
                out.extend(b"abc");
                out
            };
            let bytes = pattern(length);
            let expected = [b"abc", &bytes[..]].concat();

            let mut out = start();
            append(&mut out, &bytes);
            assert_eq!(out, expected);

            let padded = |part: &&[u8]| {
                (std::array::from_fn::<u8, 10, _>(|at| *part.get(at).unwrap_or(&0xee)), part.len())
            };
            let parts: Vec<_> = bytes.chunks(1 + length % 10).collect();
            let mut out = start();
            parts.iter().map(padded).for_each(|(chunk, kept)| append_prefix(&mut out, chunk, kept));
            assert_eq!(out, expected);

            let mut out = start();
            append_prefixes(&mut out, &parts, padded);
            assert_eq!(out, expected);
            assert!(length > room || out.capacity() == 3 + room, "grew although there was room");

            let (mut out, text) = ("é".repeat(room), String::from_utf8(bytes).unwrap());
            overwrite_string(&mut out, &text);
            assert_eq!(out, text);
            append_string(&mut out, &text);
            append_ascii(&mut out, u64::from_le_bytes(*b"abcd\xe5fgh"), room % 9);
            assert_eq!(out, text.repeat(2) + &"abcdefgh"[..room % 9]);
        }
    }
}
