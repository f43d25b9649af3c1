//! The transcoder. Java's own JSON is checked in `java.rs`.

use avro_wire::json::Transcoder;
use avro_wire::prelude::*;
use avro_wire::{ErrorKind, Limits, Schema};
use generated::shop::Order;
use generated::unions::{Event, EventPayload, Refund};

use crate::order;

fn schema(json: &str) -> Schema {
    Schema::parse(json).unwrap()
}

#[test]
fn plain_json_is_readable_and_tags_only_branches_that_look_alike() {
    let json = Transcoder::plain(Order::schema()).to_json(&order().to_avro().unwrap()).unwrap();
    assert_eq!(json, serde_json::to_string(&order()).unwrap());
    let event = Event { payload: EventPayload::Refund(Refund { cents: 500 }) }.to_avro().unwrap();
    assert!(
        Transcoder::plain(Event::schema())
            .to_json(&event)
            .unwrap()
            .contains(r#"{"unions.Refund":{"cents":500}}"#)
    );
    assert_eq!(
        Transcoder::plain(&schema(r#"["null", "int", "string"]"#))
            .to_json(b"\x04\x08\x1b\"\xc2\x9b")
            .unwrap(),
        r#""\u001b\"\u009b""#
    );
}

#[test]
fn money_is_exact_or_refused() {
    let money = Transcoder::plain(&schema(
        r#"["null", {"type": "bytes", "logicalType": "decimal", "precision": 20, "scale": 2}]"#,
    ));
    assert_eq!(
        money.to_json(&money.to_avro("123456789012345678.9").unwrap()).unwrap(),
        r#""123456789012345678.90""#
    );
    assert_eq!(money.to_avro("0.001").unwrap_err().kind(), ErrorKind::OutOfRange);
}

#[test]
fn fields_may_be_reordered_or_left_to_their_defaults() {
    let bytes =
        Transcoder::new(Order::schema()).to_avro("\u{feff}{\"lines\": [],\r\n\"id\": 1}").unwrap();
    assert_eq!(bytes, [2, 0, 0, 0, 0, 0]);
}

#[test]
fn json_that_does_not_fit_names_the_line_and_the_field() {
    let (transcoder, mut out) = (Transcoder::new(Order::schema()), vec![9]);
    for (json, expected) in [
        (
            "{\"id\": 1,\n\"lines\": [{\"sku\":\n7}]}",
            "line 3: Order.lines[0].sku: expected a string, not the number 7",
        ),
        ("{\"id\": 1.5}", "line 1: Order.id: expected a whole number"),
        ("{\"id\": 1}", "Order.lines: the field is missing"),
        (
            "{\"id\": 1, \"lines\": [], \"note\": \"x\"}",
            r#"Order.note: expected one of "null", "string", tagged as in {"string": ..}"#,
        ),
        (
            "{\"id\": 1,\n\"line\": []}",
            "line 2: Order: the schema has no field \"line\"; did you mean \"lines\"?",
        ),
        ("{\"id\": 1, \"id\": 2}", "given twice"),
        (
            "{\"id\": 1, \"lines\": [], \"status\": \"LOST\"}",
            "Order.status: the schema has no symbol",
        ),
        ("{\n\"id\": 1} x", "line 2: this is not JSON"),
    ] {
        let error = transcoder.write_avro(json, &mut out).unwrap_err().to_string();
        assert!(error.contains(expected) && out == [9], "{error}");
    }
}

#[test]
fn values_that_take_no_bytes_cannot_print_without_end() {
    let level = |depth: usize, inner: String| {
        format!(
            r#"{{"type": "record", "name": "R{depth}", "fields": [{{"name": "a", "type": {inner}}}, {{"name": "b", "type": "R{}"}}]}}"#,
            depth - 1
        )
    };
    let bomb = (1..60)
        .fold(r#"{"type": "record", "name": "R0", "fields": []}"#.to_owned(), |inner, depth| {
            level(depth, inner)
        });
    assert_eq!(
        Transcoder::new(&schema(&bomb))
            .with_limits(Limits::new().max_memory(1 << 16))
            .to_json(&[])
            .unwrap_err()
            .kind(),
        ErrorKind::Limit
    );
}
