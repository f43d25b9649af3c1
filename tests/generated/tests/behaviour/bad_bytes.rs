//! Wrong bytes give an error with the field's path, and limits refuse early.

use avro_wire::prelude::*;
use avro_wire::{Error, ErrorKind, Limits, Resolver, Schema};
use generated::basic::{Arrays, Empty, Primitives};
use generated::shop::{Order, OrderRef};
use generated::tree::{Endless, Node, Tree};
use generated::unions::{Event, Impossible, NullLast, Shapes};

use crate::{hex, longs, order};

/// The error of `decode`, which must not have allocated much on the way.
#[track_caller]
fn refused<T: std::fmt::Debug>(decode: impl FnOnce() -> Result<T, Error>) -> Error {
    let mut result = None;
    let allocated = allocation_counter::measure(|| result = Some(decode())).bytes_max;
    assert!(allocated < 100_000, "{allocated} bytes were allocated");
    result.unwrap().unwrap_err()
}

#[track_caller]
pub fn assert_limit(error: Error, setting: &str) {
    assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
    assert!(error.to_string().contains(setting), "{error}");
}

pub fn list(nodes: usize) -> Vec<u8> {
    [hex("00 02").repeat(nodes - 1), hex("00 00")].concat()
}

/// Reads `Empty` from a record with one field of type `dropped`.
pub fn skipping(dropped: &str) -> Resolver<Empty> {
    let writer = format!(
        r#"{{"type":"record","name":"Empty","fields":[{{"name":"dropped","type":{dropped}}}]}}"#
    );
    Resolver::new(&Schema::parse(&writer).unwrap()).unwrap()
}

#[test]
fn every_cut_is_truncated_and_every_extra_byte_is_left_over() {
    let bytes = order().to_avro().unwrap();
    for length in 0..bytes.len() {
        assert_eq!(
            Order::from_avro(&bytes[..length]).unwrap_err().kind(),
            ErrorKind::Truncated,
            "{length}"
        );
        assert_eq!(
            OrderRef::from_avro(&bytes[..length]).unwrap_err().kind(),
            ErrorKind::Truncated,
            "{length}"
        );
    }
    assert_eq!(
        Order::from_avro(&[bytes, vec![0]].concat()).unwrap_err().kind(),
        ErrorKind::TrailingBytes
    );
}

#[test]
fn errors_name_the_path() {
    let mut bytes = order().to_avro().unwrap();
    let letter = bytes.iter().position(|byte| *byte == "ч".as_bytes()[0]).unwrap();
    bytes[letter + 2] = 0xff;
    let error = Order::from_avro(&bytes).unwrap_err();
    assert_eq!(error.to_string(), "Order.lines[1].sku: the string is not UTF-8 from its byte 2 on");
    let in_map = Order::from_avro(&hex("00 00 00 02 04 61 0a 01")).unwrap_err();
    assert_eq!(in_map.to_string(), "Order.tags[..]: a length is negative: -1");
}

#[test]
fn indices_and_booleans_must_be_in_range() {
    assert_eq!(
        Event::from_avro(&hex("04 00")).unwrap_err().to_string(),
        "Event.payload: there is no such branch: the schema has 2"
    );
    assert_eq!(Event::from_avro(&hex("01 00")).unwrap_err().kind(), ErrorKind::Malformed);
    assert_eq!(Order::from_avro(&hex("00 00 00 00 06 00")).unwrap_err().path(), "Order.status");
    assert_eq!(
        Primitives::from_avro(&hex("02")).unwrap_err().to_string(),
        "Primitives.boolean: a boolean is 0 or 1"
    );
}

#[test]
fn varints_may_not_exceed_their_type() {
    assert_eq!(i64::from_avro(&hex("ff ff ff ff ff ff ff ff ff 01")), Ok(i64::MIN));
    assert_eq!(i32::from_avro(&hex("fe ff ff ff 0f")), Ok(i32::MAX));
    let beyond_long = ["ff ff ff ff ff ff ff ff ff 02", "80 80 80 80 80 80 80 80 80 80 00"];
    for bytes in beyond_long.map(hex) {
        assert_eq!(i64::from_avro(&bytes).unwrap_err().kind(), ErrorKind::Malformed);
        let in_array = [longs(&[0, 200]), vec![0; 50], bytes, vec![0; 155]].concat();
        assert_eq!(Arrays::from_avro(&in_array).unwrap_err().path(), "Arrays.longs[50]");
    }
    let beyond_int = hex("80 80 80 80 10");
    assert_eq!(i32::from_avro(&beyond_int).unwrap_err().kind(), ErrorKind::Malformed);
    assert!(skipping(r#""int""#).decode(&beyond_int).is_err());
    let in_array = [longs(&[200]), vec![0; 50], beyond_int, vec![0; 156]].concat();
    assert_eq!(Arrays::from_avro(&in_array).unwrap_err().path(), "Arrays.ints[50]");
}

#[test]
fn blocks_may_be_many_and_carry_their_size() {
    let ints = "02 02 03 04 04 06 02 08 00";
    let arrays =
        Arrays::from_avro(&hex(&format!("{ints} 00 00 00 01 04 02 61 02 02 62 00 03 00 02 00 00")))
            .unwrap();
    assert_eq!(
        (arrays.ints, arrays.strings, arrays.nulls.len()),
        (vec![1, 2, 3, 4], vec!["a".to_owned(), "b".into()], 3)
    );
    let tags =
        Order::from_avro(&hex("00 00 00 01 08 02 61 02 78 02 02 62 02 79 00 00 00")).unwrap().tags;
    assert_eq!(tags, [("a".into(), "x".into()), ("b".into(), "y".into())].into());
    assert_eq!(skipping(r#"{"type":"array","items":"int"}"#).decode(&hex(ints)), Ok(Empty {}));
}

#[test]
fn declared_lengths_are_not_allocated_ahead_of_the_input() {
    assert_eq!(
        refused(|| NullLast::from_avro(&longs(&[0, 500_000_000]))).kind(),
        ErrorKind::Truncated
    );
    for empty_arrays in 0..5 {
        for count in [900_000, 1 << 40, i64::MAX, i64::MIN] {
            refused(|| Arrays::from_avro(&[vec![0; empty_arrays], longs(&[count, 0])].concat()));
        }
    }
}

#[test]
fn items_that_take_no_bytes_are_counted() {
    let nulls = |count| [vec![0; 5], longs(&[count, 0, 0])].concat();
    assert_eq!(Arrays::from_avro(&nulls(1_000_000)).unwrap().nulls.len(), 1_000_000);
    assert_limit(refused(|| Arrays::from_avro(&nulls(1_000_001))), "max_empty_items");
    assert_limit(refused(|| Arrays::from_avro(&nulls(1 << 62))), "max_empty_items");
    assert_limit(
        refused(|| Arrays::from_avro_with(&nulls(11), &Limits::new().max_empty_items(10))),
        "max_empty_items",
    );

    let spread_out = [longs(&[3]), longs(&[400_000, 0]).repeat(3), vec![0]].concat();
    assert_limit(
        refused(|| Arrays::from_avro(&[&[0; 6][..], &spread_out].concat())),
        "max_empty_items",
    );
    let resolver = skipping(r#"{"type":"array","items":{"type":"array","items":"null"}}"#);
    assert_limit(refused(|| resolver.decode(&spread_out)), "max_empty_items");
}

#[test]
fn memory_is_limited_per_value() {
    // Twelve million empty strings take 12 MB on the wire, and 288 MB as `String`s.
    let strings = [vec![0; 4], longs(&[12_000_000]), vec![0; 12_000_003]].concat();
    assert_limit(refused(|| Arrays::from_avro(&strings)), "max_memory");
    let bytes = order().to_avro().unwrap();
    assert_limit(
        refused(|| Order::from_avro_with(&bytes, &Limits::new().max_memory(100))),
        "max_memory",
    );
    assert_eq!(Order::from_avro_with(&bytes, &Limits::new().max_memory(1000)), Ok(order()));
}

#[test]
fn nesting_is_limited_in_decoding_encoding_and_skipping() {
    let skipper = skipping(&Node::schema().to_json());
    assert_eq!(Node::from_avro(&list(256)).unwrap().to_avro().unwrap(), list(256));
    assert_eq!(skipper.decode(&list(255)), Ok(Empty {}));
    assert_limit(refused(|| Node::from_avro(&list(257))), "max_depth");
    assert_limit(skipper.decode(&list(256)).unwrap_err(), "max_depth");
    assert_limit(Tree::from_avro(&vec![2; 1_000_000]).unwrap_err(), "max_depth");

    let deeper = Limits::new().max_depth(300);
    let node = Node::from_avro_with(&list(300), &deeper).unwrap();
    assert_limit(node.to_avro().unwrap_err(), "max_depth");
    assert_eq!(node.encode_with(&mut Vec::new(), &deeper), Ok(()));
    assert_eq!(skipper.with_limits(deeper).decode(&list(299)), Ok(Empty {}));
}

#[test]
fn the_stack_is_limited_when_the_depth_is_not() {
    let any_depth = Limits::new().max_depth(usize::MAX);
    assert_limit(Node::from_avro_with(&list(1_000_000), &any_depth).unwrap_err(), "max_stack");
    let skipper = skipping(&Node::schema().to_json()).with_limits(any_depth);
    assert_limit(skipper.decode(&list(1_000_000)).unwrap_err(), "max_stack");
}

#[test]
fn types_without_values_refuse_every_input() {
    assert_eq!(refused(|| Endless::from_avro(&[])).kind(), ErrorKind::Malformed);
    assert_eq!(refused(|| Impossible::from_avro(&[0])).kind(), ErrorKind::Malformed);
    assert!(Shapes::from_avro(&hex("00 00 00 00 00 00 00 00")).is_ok());
    assert_eq!(
        refused(|| Shapes::from_avro(&hex("00 00 00 00 00 00 00 02 00 00"))).path(),
        "Shapes.nothing"
    );
    assert!(serde_json::from_str::<Endless>("{}").is_err());
}

#[test]
fn exponentially_many_empty_records_are_skipped_at_once() {
    let doubled =
        (1..60).fold(r#"{"type":"record","name":"E0","fields":[]}"#.to_owned(), |inner, level| {
            let fields = format!(
                r#"[{{"name":"a","type":{inner}}},{{"name":"b","type":"E{}"}}]"#,
                level - 1
            );
            format!(r#"{{"type":"record","name":"E{level}","fields":{fields}}}"#)
        });
    assert_eq!(skipping(&doubled).decode(&[]), Ok(Empty {}));
}

#[test]
fn no_error_shows_a_value_or_a_key() {
    use avro_wire::json::Transcoder;
    use avro_wire::{Date, Duration, TimestampMillis, Uuid};

    let (secret, order) = ("hunter2", Transcoder::plain(Order::schema()));
    let json = |members: &str| order.to_avro(&format!(r#"{{"id": 1, {members}}}"#)).unwrap_err();
    for error in [
        Uuid::from_avro(&secret.to_avro().unwrap()).unwrap_err(),
        Order::from_avro(&[b"\0\0\0\x02\x0e", secret.as_bytes(), b"\x01"].concat()).unwrap_err(),
        i32::from_avro(&7_777_777_777_i64.to_avro().unwrap()).unwrap_err(),
        i8::from_avro(&7777.to_avro().unwrap()).unwrap_err(),
        secret.parse::<generated::shop::Status>().unwrap_err(),
        secret.parse::<Date>().unwrap_err(),
        "2020-01-01T00:00:00hunter2".parse::<TimestampMillis>().unwrap_err(),
        secret.parse::<Duration>().unwrap_err(),
        json(r#""quantity": "hunter2""#),
        json(r#""hunter2": 1"#),
        json(r#""status": "hunter2""#),
        json(r#""tags": {"hunter2": 7777}"#),
        json(r#""lines": [{"sku": "", "price": "7777.777"}]"#),
        json(r#""lines": [{"sku": "", "price": "hunter2"}]"#),
    ] {
        let shown = format!("{error} {error:?} {}", error.path());
        assert!(!shown.contains("hunt") && !shown.contains("777"), "{shown}");
    }
}

#[test]
fn a_value_can_be_decoded_with_the_bytes_after_it() {
    let bytes = [crate::order().to_avro().unwrap(), vec![0, 9]].concat();
    let resolver = avro_wire::Resolver::<Order>::new(Order::schema()).unwrap();
    for decoded in [Order::from_avro_prefix(&bytes), resolver.decode_prefix(&bytes)] {
        assert_eq!(decoded.unwrap(), (crate::order(), &[0, 9][..]));
    }
    assert_eq!(
        resolver.decode(&bytes[..bytes.len() - 1]).unwrap_err().kind(),
        ErrorKind::TrailingBytes
    );
}
