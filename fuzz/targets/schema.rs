//! Any text as a schema.
#![no_main]

use avro_wire::json::Transcoder;
use avro_wire::{Class, Level, Schema};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let schema = match Schema::parse(text) {
        Ok(schema) => schema,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    let again = Schema::parse(&schema.to_json()).expect("what we print can be parsed");
    assert_eq!(again.canonical_form(), schema.canonical_form());
    assert!(again == schema);
    let findings = Level::Full.check(&schema, [(1, &again)]);
    assert!(findings.iter().all(|finding| finding.class == Class::Warning), "{findings:?}");
    Transcoder::plain(&schema);
});
