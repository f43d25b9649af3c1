//! One test program, because each would link the types anew.

mod bound;
mod code_first;
mod json_schema;
mod linking;
mod options;
mod redaction;

use avro_wire::{ErrorKind, Schema};

fn record(name: &str, fields: &[(&str, &str)]) -> Schema {
    let fields: Vec<_> =
        fields.iter().map(|(name, json)| format!(r#"{{"name":"{name}","type":{json}}}"#)).collect();
    Schema::parse(&format!(
        r#"{{"type":"record","name":"{name}","fields":[{}]}}"#,
        fields.join(",")
    ))
    .unwrap()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(
    result: Result<T, avro_wire::Error>,
    path: &str,
    cause: &str,
) {
    let error = result.unwrap_err();
    assert_eq!((error.kind(), error.path().as_str()), (ErrorKind::OutOfRange, path));
    assert!(error.to_string().contains(cause), "{error}");
}

#[test]
fn misuses_are_compile_errors_at_their_place() {
    trybuild::TestCases::new().compile_fail("tests/mistakes/*.rs");
}
