//! What the targets share.

use avro_wire::prelude::*;
use avro_wire::{Error, Limits};

/// Low enough that reaching one does not slow the fuzzer. AddressSanitizer's frames are large.
pub const LIMITS: Limits =
    Limits::new().max_memory(1 << 20).max_empty_items(1000).max_depth(50).max_stack(4 << 20);

/// Values are compared as bytes, in which NaN equals itself.
pub fn bytes<T: ToAvro>(decoded: Result<T, Error>) -> Option<Vec<u8>> {
    match decoded.ok()?.to_avro() {
        // As in Java, a decimal beyond its precision can be read, but not written.
        Err(error) if error.to_string().contains("exceeds the precision") => None,
        encoded => Some(encoded.expect("what was decoded can be encoded")),
    }
}

/// A target that calls `$check::<Type>(rest)`, where the input is a test type's full name, a
/// newline and the rest.
#[macro_export]
macro_rules! typed_target {
    ($check:ident) => {
        macro_rules! entry {
            ($name:literal, $type:ty) => {
                (concat!($name, "\n"), $check::<$type> as fn(&[u8]))
            };
        }

        libfuzzer_sys::fuzz_target!(|input: &[u8]| {
            for (name, check) in generated::each_type!(entry) {
                input.strip_prefix(name.as_bytes()).map(check);
            }
        });
    };
}
