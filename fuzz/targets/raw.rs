//! Each `unsafe` primitive beside its twin in `std`. Buffers are exact, so that AddressSanitizer
//! sees a byte too many.
#![no_main]

#[path = "../../avro-wire/src/primitives/raw.rs"]
mod raw;

libfuzzer_sys::fuzz_target!(|input: (u8, u8, &[u8])| {
    let (used, room, bytes) =
        (usize::from(input.0), usize::from(input.1), Box::<[u8]>::from(input.2));
    let text = str::from_utf8(&bytes).ok();
    assert_eq!(raw::utf8(&bytes), text);
    assert_eq!(
        raw::short_ascii(&bytes),
        text.filter(|text| text.is_ascii() && (4..=16).contains(&text.len()))
    );

    let after = |change: &dyn Fn(&mut Vec<u8>)| {
        let mut out = Vec::with_capacity(used + room);
        out.resize(used, b'-');
        change(&mut out);
        out
    };
    let parts: Vec<_> = bytes.chunks(1 + used % 10).collect();
    let padded = |part: &&[u8]| {
        (std::array::from_fn::<u8, 10, _>(|at| *part.get(at).unwrap_or(&0xee)), part.len())
    };
    let expected = after(&|out| out.extend(&bytes));
    assert_eq!(after(&|out| raw::append(out, &bytes)), expected);
    assert_eq!(after(&|out| raw::append_prefixes(out, &parts, padded)), expected);
    assert_eq!(
        after(&|out| parts
            .iter()
            .map(padded)
            .for_each(|(chunk, kept)| raw::append_prefix(out, chunk, kept))),
        expected
    );
    assert_eq!(after(&|out| bytes.iter().for_each(|byte| raw::push_with(out, || *byte))), expected);
    assert_eq!(after(&|out| raw::overwrite(out, &bytes)), *bytes);
    if let Some(text) = text {
        let mut out = "é".repeat(room);
        raw::overwrite_string(&mut out, text);
        assert_eq!(out, text);
        raw::append_string(&mut out, text);
        raw::append_ascii(&mut out, u64::from_le_bytes(*b"abcd\xe5fgh"), used % 9);
        assert_eq!(out, text.repeat(2) + &"abcdefgh"[..used % 9]);
    }
});
