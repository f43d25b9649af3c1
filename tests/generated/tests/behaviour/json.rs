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
            "line 3: Order.lines[0].sku: expected a string, not this number",
        ),
        ("{\"id\": 1.5}", "line 1: Order.id: expected a whole number"),
        ("{\"id\": 1}", "Order.lines: the field is missing"),
        (
            "{\"id\": 1, \"lines\": [], \"note\": \"x\"}",
            r#"Order.note: expected one of "null", "string", tagged as in {"string": ..}"#,
        ),
        (
            "{\"id\": 1,\n\"line\": []}",
            "line 2: Order: the schema has no such field; did you mean \"lines\"?",
        ),
        ("{\"id\": 1, \"id\": 2}", "given twice"),
        (
            "{\"id\": 1, \"lines\": [], \"status\": \"LOST\"}",
            "Order.status: the schema has no such symbol",
        ),
        ("{\n\"id\": 1, \"lines\": []} x", "line 2: this is not JSON"),
        ("{\"id\": 1, \"lines\": [],\n}", "line 2: Order: this is not JSON"),
        (
            r#"{"id": 1, "lines": [], "tags": {"b": "", "a": "", "b": ""}}"#,
            "Order.tags[..]: it is given twice",
        ),
        (r#"{"id": 1, "lines": [], "note": {"string": "", "null": null}}"#, "not a second tag"),
        (r#"{"id": 1, "lines": [], "note": {"bytes": ""}}"#, "not this tag"),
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

/// Short texts from JSON's own pieces, most of them slightly wrong.
#[test]
fn the_syntax_that_is_taken_and_its_values_are_serde_jsons() {
    fn agree<T: Avro + avro_wire::serde::de::DeserializeOwned>(
        transcoder: &Transcoder,
        json: &str,
    ) -> usize {
        let expected = serde_json::from_str::<T>(json).ok().map(|value| value.to_avro().unwrap());
        assert_eq!(transcoder.to_avro(json).ok(), expected, "{json}");
        expected.is_some().into()
    }
    const PIECES: [&str; 24] = [
        "0",
        "1",
        "7",
        "12345678",
        "922337203685477580",
        "-1",
        "+",
        ".",
        ".5",
        "e",
        "E-2",
        ",",
        " ",
        "\n",
        "\u{a0}",
        "/**/",
        "null",
        "]",
        "\"",
        "\"a\"",
        r"\u00e9",
        r"\n",
        "\\",
        "я",
    ];
    let schemas = [Vec::<Option<i64>>::schema(), Vec::<f64>::schema(), Vec::<String>::schema()];
    let [longs, doubles, strings] = schemas.map(Transcoder::plain);
    let (mut rng, mut taken) = (fastrand::Rng::with_seed(1), [0; 3]);
    for _ in 0..30_000 {
        let inner: String = (0..rng.u8(..5)).filter_map(|_| rng.choice(PIECES)).collect();
        let padding = " ".repeat(rng.usize(..20));
        if !inner.contains(".0") {
            taken[0] += agree::<Vec<Option<i64>>>(&longs, &format!("[{inner}]{padding}"));
        }
        taken[1] += agree::<Vec<f64>>(&doubles, &format!("[{inner}]{padding}"));
        taken[2] += agree::<Vec<String>>(&strings, &format!("[\"{padding}{inner}\"]"));
    }
    assert!(taken.iter().all(|count| (5_000..25_000).contains(count)), "{taken:?}");
}

#[test]
fn the_order_of_members_and_the_layout_change_nothing() {
    let mut order = order();
    order.lines = order.lines.iter().cycle().take(70).cloned().collect();
    order.tags = (0..70).map(|number| (format!("tag {number}"), "\"\t".into())).collect();
    // serde_json's `Value` sorts the fields by name.
    let json = format!("{:#}", serde_json::to_value(&order).unwrap()).replace("\"tag 0\"", "\"z\"");
    order
        .tags
        .pop_first()
        .into_iter()
        .for_each(|(_, value)| drop(order.tags.insert("z".into(), value)));
    assert_eq!(Transcoder::plain(Order::schema()).to_avro(&json), order.to_avro());
}

#[test]
fn whole_numbers_of_every_width_are_spelled_as_std_spells_them() {
    let (transcoder, mut rng) = (Transcoder::new(i64::schema()), fastrand::Rng::with_seed(1));
    let powers = (0..19).flat_map(|zeros| [10_i64.pow(zeros), 1 - 10_i64.pow(zeros)]);
    let in_each_lane = (0..10_000).map(|four_digits| four_digits * 10_001);
    let random = (0..10_000).map(|_| rng.i64(..) >> rng.u8(..64));
    for value in powers.chain(in_each_lane).chain(random).chain([i64::MIN, i64::MAX]) {
        let bytes = value.to_avro().unwrap();
        assert_eq!(transcoder.to_json(&bytes), Ok(value.to_string()));
        assert_eq!(transcoder.to_avro(&value.to_string()), Ok(bytes));
    }
}

#[test]
fn a_decimal_too_long_for_text_is_refused_both_ways() {
    let transcoder = Transcoder::plain(avro_wire::BigDecimal::schema());
    let longest = format!("\"{}\"", "7".repeat(10_000));
    assert_eq!(transcoder.to_json(&transcoder.to_avro(&longest).unwrap()), Ok(longest));
    assert_eq!(transcoder.to_avro(&"7".repeat(10_001)).unwrap_err().kind(), ErrorKind::Limit);
    let digits_and_scale = [vec![7_u8; 10 << 20].to_avro().unwrap(), vec![0]].concat();
    assert_eq!(
        transcoder.to_json(&digits_and_scale.to_avro().unwrap()).unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn a_uuid_is_never_a_number() {
    let uuid = schema(r#"{"type": "fixed", "name": "Id", "size": 16, "logicalType": "uuid"}"#);
    assert!(Transcoder::plain(&uuid).to_avro(&"12345678".repeat(4)).is_err());
}

#[test]
fn pythons_spellings_of_numbers_are_taken_where_they_are_exact() {
    let (longs, doubles) = (Transcoder::new(Vec::<i64>::schema()), Transcoder::new(f64::schema()));
    assert_eq!(longs.to_avro("[70.0, -0.00]"), vec![70_i64, 0].to_avro());
    for inexact in ["[7.01]", "[9007199254740992.0]", "[NaN]"] {
        assert!(longs.to_avro(inexact).is_err(), "{inexact}");
    }
    assert_eq!(doubles.to_avro("-Infinity"), f64::NEG_INFINITY.to_avro());
    assert!(f64::from_avro(&doubles.to_avro("NaN").unwrap()).unwrap().is_nan());
    assert!(doubles.to_avro("1e999").is_err());
}

#[test]
fn a_long_value_goes_to_a_stream_whole_or_not_at_all() {
    let schema = r#"{"type": "record", "name": "R", "fields": [{"name": "b", "type": "bytes"},
        {"name": "s", "type": "string"}, {"name": "flag", "type": "boolean"}]}"#;
    let schema = avro_wire::Schema::parse(schema).unwrap();
    let (bytes, text) = (vec![0_u8; 700_001], "aé\n€".repeat(200_000) + &"€".repeat(200_000));
    let value = |flag| [bytes.to_avro().unwrap(), text.to_avro().unwrap(), vec![flag]].concat();
    for (transcoder, zeros) in [
        (Transcoder::new(&schema), r"\u0000".repeat(700_001)),
        (Transcoder::plain(&schema), "A".repeat(933_335) + "="),
    ] {
        let mut stream = Vec::new();
        assert!(transcoder.write_line(&value(2), &mut stream).is_err() && stream.is_empty());
        transcoder.write_line(&value(1), &mut stream).unwrap();
        let expected =
            format!(r#"{{"b":"{zeros}","s":"{}","flag":true}}"#, text.replace('\n', r"\n"));
        assert!(stream == (expected + "\n").as_bytes());
    }
}

#[test]
fn a_resolving_transcoder_converts_time_and_money_exactly() {
    let read = |writer: &str, reader: &str, bytes: &[u8]| {
        Transcoder::plain(&schema(reader)).resolving(&schema(writer))?.to_json(bytes)
    };
    let time = |unit| format!(r#"{{"type": "long", "logicalType": "timestamp-{unit}"}}"#);
    let converted = read(&time("millis"), &time("micros"), &1500_i64.to_avro().unwrap());
    assert_eq!(converted.unwrap(), r#""1970-01-01T00:00:01.500Z""#);
    let kind = |read: Result<_, avro_wire::Error>| read.unwrap_err().kind();
    assert_eq!(
        kind(read(&time("millis"), &time("nanos"), &i64::MAX.to_avro().unwrap())),
        ErrorKind::OutOfRange
    );
    assert_eq!(kind(read(&time("micros"), &time("millis"), &[2])), ErrorKind::Unresolvable);

    let money = |precision, scale| {
        format!(
            r#"{{"type": "bytes", "logicalType": "decimal", "precision": {precision}, "scale": {scale}}}"#
        )
    };
    // -1990 in two's complement.
    assert_eq!(read(&money(6, 2), &money(8, 4), &[4, 0xf8, 0x3a]).unwrap(), r#""-19.9000""#);
    assert_eq!(kind(read(&money(8, 4), &money(6, 2), &[2, 1])), ErrorKind::Unresolvable);
}

#[test]
fn long_arrays_of_numbers_print_whole_and_name_the_item_that_is_wrong() {
    let longs: Vec<i64> = (0..1000).map(|index| (index - 500) << (index % 50)).collect();
    let doubles: Vec<f64> = longs.iter().map(|long| *long as f64 / 8.0).collect();
    let json = Transcoder::new(Vec::<i64>::schema()).to_json(&longs.to_avro().unwrap()).unwrap();
    assert_eq!(json, serde_json::to_string(&longs).unwrap());
    let json = Transcoder::new(Vec::<f64>::schema()).to_json(&doubles.to_avro().unwrap()).unwrap();
    assert_eq!(serde_json::from_str::<Vec<f64>>(&json).unwrap(), doubles);

    let mut ints = vec![7_i64; 1000];
    ints[700] = 1 << 40;
    let (mut out, bytes) = (String::from("kept"), ints.to_avro().unwrap());
    let error = Transcoder::new(Vec::<i32>::schema()).write_json(&bytes, &mut out).unwrap_err();
    assert_eq!((error.path().as_str(), out.as_str()), ("[700]", "kept"));
}
