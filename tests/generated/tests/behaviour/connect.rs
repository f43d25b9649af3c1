//! Kafka Connect's and Debezium's types. The bytes follow from their definitions, which
//! `tests/stack/tests/debezium.rs` holds to the real connector.

use avro_wire::generic::{DatumReader, DatumWriter, Value};
use avro_wire::json::Transcoder;
use avro_wire::prelude::*;
use avro_wire::{
    BigDecimal, Class, Decimal, Resolver, Schema, TimeMicros, TimeNanos, TimestampMillis, Uuid,
};
use generated::connect::{Columns, ColumnsEither, ColumnsRef};
use serde_json::json;

use crate::{hex, longs};

const FILE: &str = include_str!("../../schemas/connect.avsc");
const TRACKING: &str = "123e4567-e89b-12d3-a456-426614174000";
/// MySQL's longest time, 838:59:59.
const LONGEST: i64 = 3_020_399_000_000;

fn big(text: &str) -> BigDecimal {
    text.parse().unwrap()
}

fn bytes(tracking: &str) -> Vec<u8> {
    [
        longs(&[19_000, LONGEST, 1, 1_700_000_000_123_456, 1500]),
        tracking.to_avro().unwrap(),
        longs(&[-128, 32_767]),
        hex("04 07 c6  04 07 c6  02 7d  04 04 d2  04 04 00 9c  02 02 03 02 07 00  02 00 02 05"),
    ]
    .concat()
}

fn columns() -> Columns {
    Columns {
        day: "2022-01-08".parse().unwrap(),
        clock: TimeMicros(LONGEST),
        fine_clock: TimeNanos(1),
        seen: "2023-11-14T22:13:20.123456".parse().unwrap(),
        sent: TimestampMillis(1500),
        tracking: TRACKING.parse().unwrap(),
        tiny: i8::MIN,
        small: i16::MAX,
        price: Decimal::new(1990, 2),
        unbounded: big("19.90"),
        rate: Decimal::new(125, 5),
        hundreds: big("123400"),
        free: big("1.56"),
        frees: vec![Some(big("7e2"))],
        either: ColumnsEither::VariableScaleDecimal(big("5")),
    }
}

#[test]
fn connect_types_are_real_types_with_the_same_bytes_and_the_same_schema() {
    let bytes = bytes(TRACKING);
    assert_eq!(
        (Columns::from_avro(&bytes), columns().to_avro()),
        (Ok(columns()), Ok(bytes.clone()))
    );
    assert_eq!(ColumnsRef::from_avro(&bytes).unwrap().into_owned(), columns());
    assert_eq!(Columns::schema().to_json(), Schema::parse(FILE).unwrap().to_json());

    let value = DatumReader::new(Columns::schema()).read(&bytes).unwrap();
    assert_eq!(
        (value.get("day"), value.get("free")),
        (Some(&columns().day.into()), Some(&big("1.56").into()))
    );
    assert_eq!(DatumWriter::new(Columns::schema()).to_avro(&value), Ok(bytes.clone()));
}

#[test]
fn plain_json_shows_their_meaning_and_avros_json_does_not() {
    let (bytes, plain, avro) =
        (bytes(TRACKING), Transcoder::plain(Columns::schema()), Transcoder::new(Columns::schema()));
    let expected = json!({
        "day": "2022-01-08", "clock": LONGEST, "fine_clock": "00:00:00.000000001", "seen": "2023-11-14T22:13:20.123456",
        "sent": "1970-01-01T00:00:01.500Z", "tracking": TRACKING, "tiny": -128, "small": 32767,
        "price": "19.90", "unbounded": "19.90", "rate": "0.00125", "hundreds": "123400",
        "free": "1.56", "frees": ["7e2"], "either": {"io.debezium.data.VariableScaleDecimal": "5"}
    });
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&plain.to_json(&bytes).unwrap()).unwrap(),
        expected
    );
    assert_eq!(serde_json::to_value(columns()).unwrap(), expected);
    assert_eq!(plain.to_avro(&expected.to_string()).as_ref(), Ok(&bytes));

    let bare = Transcoder::new(&Schema::parse(&Columns::schema().canonical_form()).unwrap());
    let (json, expected) = (avro.to_json(&bytes).unwrap(), bare.to_json(&bytes).unwrap());
    let parsed = |json: &str| serde_json::from_str::<serde_json::Value>(json).unwrap();
    assert_eq!((parsed(&json), avro.to_avro(&json)), (parsed(&expected), Ok(bytes)));
}

#[test]
fn the_empty_uuid_of_a_row_that_is_not_whole_is_read() {
    let empty = bytes("");
    assert_eq!(Columns::from_avro(&empty).unwrap().tracking, Uuid::nil());
    let value = DatumReader::new(Columns::schema()).read(&empty).unwrap();
    assert_eq!(DatumWriter::new(Columns::schema()).to_avro(&value), Ok(empty.clone()));
    assert_eq!(Columns::from_avro(&bytes("a")).unwrap_err().path(), "Columns.tracking");
}

#[test]
fn a_generic_value_keeps_what_is_no_value_of_its_connect_type() {
    let (reader, writer) =
        (DatumReader::new(Columns::schema()), DatumWriter::new(Columns::schema()));
    let text = bytes("not a UUID");
    assert_eq!(writer.to_avro(&reader.read(&text).unwrap()), Ok(text.clone()));
    let schema = generated::io::debezium::data::VariableScaleDecimal::schema();
    for odd in ["00 00", "00 04 00 01", "fe ff ff ff 0f 02 01"].map(hex) {
        let value = DatumReader::new(schema).read(&odd).unwrap();
        assert!(value.get("scale").is_some());
        assert_eq!(DatumWriter::new(schema).to_avro(&value), Ok(odd.clone()));
    }
}

#[test]
fn a_number_that_a_negative_scale_cannot_hold_is_not_rounded() {
    let error = Columns { hundreds: big("123450"), ..columns() }.to_avro().unwrap_err();
    assert!(error.to_string().contains("rounding"), "{error}");
}

#[test]
fn another_version_is_converted_exactly() {
    let writer = FILE
        .replacen(r#""scale": "2""#, r#""scale": "1""#, 2)
        .replace("time.MicroTimestamp", "time.Timestamp")
        .replace(
            r#"{"name": "scale", "type": "int"}, {"name": "value", "type": "bytes"}"#,
            r#"{"name": "value", "type": "bytes"}, {"name": "scale", "type": "int"}"#,
        );
    let written = [
        longs(&[19_000, LONGEST, 1, 1_700_000_000_123, 1500]),
        TRACKING.to_avro().unwrap(),
        longs(&[-128, 32_767]),
        hex("04 00 c7  04 00 c7  02 7d  04 04 d2  04 00 9c 04  02 02 02 07 03 00  02 02 05 00"),
    ]
    .concat();
    let (writer, expected) = (
        Schema::parse(&writer).unwrap(),
        Columns { seen: "2023-11-14T22:13:20.123".parse().unwrap(), ..columns() },
    );
    assert_eq!(Resolver::<Columns>::new(&writer).unwrap().decode(&written).as_ref(), Ok(&expected));
    let value = DatumReader::resolving(&writer, Columns::schema()).unwrap().read(&written).unwrap();
    assert_eq!(value.to_typed(), Ok(expected));
}

#[test]
fn an_infinite_timestamp_stays_infinite_when_its_column_gets_a_finer_unit() {
    let writer =
        Schema::parse(r#"{"type": "long", "connect.name": "io.debezium.time.Timestamp"}"#).unwrap();
    let resolver = Resolver::<avro_wire::LocalTimestampMicros>::new(&writer).unwrap();
    let read = |millis: i64| resolver.decode(&longs(&[millis])).map(|micros| micros.0).ok();
    assert_eq!(
        [9223372036825200000, -9223372036832400000, 1 << 62].map(read),
        [Some(i64::MAX), Some(i64::MIN), None]
    );
}

#[test]
fn a_column_that_has_grown_wider_is_a_finding_and_is_not_cut() {
    let writer = Schema::parse(&FILE.replace(r#", "connect.type": "int16""#, "")).unwrap();
    let resolver = Resolver::<Columns>::new(&writer).unwrap();
    assert_eq!(
        Vec::from_iter(resolver.findings().iter().map(|it| (it.class, &*it.path))),
        [(Class::MeaningChanged, "Columns.small")]
    );
    let mut value = Value::from_typed(&columns()).unwrap();
    *value.get_mut("small").unwrap() = 32_768.into();
    let written = DatumWriter::new(&writer).to_avro(&value).unwrap();
    assert_eq!(resolver.decode(&written).unwrap_err().path(), "Columns.small");
}

#[test]
fn a_decimal_that_states_no_one_scale_stays_bytes() {
    for rest in [
        "",
        r#", "scale": 1, "connect.parameters": {"scale": "2"}"#,
        r#", "connect.parameters": {"scale": "-99999999"}"#,
    ] {
        let json = format!(
            r#"{{"type": "bytes", "connect.name": "org.apache.kafka.connect.data.Decimal"{rest}}}"#
        );
        assert_eq!(
            Transcoder::plain(&Schema::parse(&json).unwrap()).to_json(&[2, 1]).unwrap(),
            r#""AQ==""#
        );
    }
}
