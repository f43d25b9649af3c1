//! Any bytes as a datum and as JSON, through both kinds of transcoder.
#![no_main]

use avro_wire::Schema;
use avro_wire::json::Transcoder;
use avro_wire::prelude::*;
use fuzz::LIMITS;

fn check<T: Avro>(input: &[u8]) {
    transcode(T::schema(), input);
}

fn transcode(schema: &Schema, input: &[u8]) {
    for transcoder in [Transcoder::new(schema), Transcoder::plain(schema)] {
        let limited = transcoder.with_limits(LIMITS);
        let _ = limited.to_json(input);
        if let Some(datum) = str::from_utf8(input).ok().and_then(|json| limited.to_avro(json).ok())
        {
            let unlimited =
                limited.with_limits(LIMITS.max_memory(64 << 20).max_empty_items(1 << 20));
            let json = unlimited.to_json(&datum).expect("what we encode can be decoded");
            assert_eq!(unlimited.to_json(&unlimited.to_avro(&json).unwrap()).unwrap(), json);
        }
    }
}

fuzz::typed_target!(check);
