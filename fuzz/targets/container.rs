//! Any bytes as a container file: read with a type, read without one, and appended to.
#![no_main]

use std::io::Cursor;

use avro_wire::container::{GenericReader, Options, Reader};
use avro_wire::json::Transcoder;
use avro_wire::prelude::*;
use fuzz::LIMITS;
use generated::shop::Line;

/// A few bytes can hold many records that take none.
const MOST_RECORDS: usize = 2000;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Ok(mut generic) = GenericReader::with_limits(file, LIMITS) else { return };
    let transcoder = Transcoder::plain(&generic.header().schema).with_limits(LIMITS);
    for _ in 0..MOST_RECORDS {
        if generic.read_json(&transcoder, &mut String::new()) != Ok(true) {
            break;
        }
    }
    let lines = Reader::<Line, _>::with_limits(file, LIMITS).into_iter().flatten();
    let Some(line) = lines.take(MOST_RECORDS).flatten().last() else { return };
    if let Ok(mut writer) =
        Options::new().limits(LIMITS).level(1).append_to(Cursor::new(file.to_vec()))
    {
        // As in Java, a decimal beyond its precision can be read, but not written.
        assert_eq!(writer.append(&line).is_ok(), line.to_avro().is_ok());
        assert!(writer.finish().unwrap().into_inner().starts_with(file));
    }
});
