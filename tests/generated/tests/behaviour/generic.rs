//! Values without a Rust type. The bytes are the specification's, or those of a generated type, which
//! `java.rs` holds to Java's.

use std::borrow::Cow;
use std::io::Cursor;

use avro_wire::container::{Codec, GenericReader, Options, Reader};
use avro_wire::generic::{DatumReader, DatumWriter, Record, Value};
use avro_wire::json::Transcoder;
use avro_wire::prelude::*;
use avro_wire::single_object::{self, GenericStore, Store};
use avro_wire::{Decimal, ErrorKind, Limits, Schema, TimestampMicros, TimestampMillis};
use generated::shop::{Order, Status};
use generated::tree::Node;

use crate::{hex, longs, order};

fn schema(json: &str) -> Schema {
    Schema::parse(json).unwrap()
}

fn write<'v>(json: &str, value: impl Into<Value<'v>>) -> Result<Vec<u8>, avro_wire::Error> {
    DatumWriter::new(&schema(json)).to_avro(&value.into())
}

const MONEY: &str = r#"{"type": "bytes", "logicalType": "decimal", "precision": 4, "scale": 2}"#;
const MICROS: &str = r#"{"type": "long", "logicalType": "timestamp-micros"}"#;

#[test]
fn a_value_borrows_its_text_and_outlives_its_reader() {
    let bytes = order().to_avro().unwrap();
    let value = DatumReader::new(Order::schema()).read(&bytes).unwrap();
    assert!(matches!(value.get("note"), Some(Value::String(Cow::Borrowed(_)))));
    assert_eq!(value.get("id").and_then(Value::as_i64), Some(9001));
    assert_eq!(value.get("status").and_then(Value::as_str), Some("PAID"));
    let lines = value.get("lines").and_then(Value::as_array).unwrap();
    assert_eq!(lines[2].get("price"), Some(&Decimal::new(-1, 2).into()));
    assert_eq!(lines[2].as_record().unwrap().name(), Some("shop.Line"));

    let owned = value.into_owned();
    drop(bytes);
    assert_eq!(owned.to_typed::<Order>().unwrap(), order());
    assert_eq!(Value::from_typed(&order()).unwrap(), owned);
}

#[test]
fn a_changed_value_is_written_with_its_changes() {
    let mut value = Value::from_typed(&order()).unwrap();
    *value.get_mut("status").unwrap() = "OPEN".into();
    let Value::Record(record) = &mut value else { panic!() };
    record.set("note", None::<&str>);
    assert_eq!(record.remove("quantity"), Some(Value::Int(3)));
    let expected = Order { status: Status::Open, note: None, quantity: 0, ..order() };
    assert_eq!(value.to_typed::<Order>().unwrap(), expected);
}

#[test]
fn a_built_record_goes_by_names_and_takes_defaults() {
    let line = Value::record([("price", "0.10".into()), ("sku", "a".into())]);
    let value = Value::record([("lines", vec![line].into()), ("id", 1.into())]);
    let bytes = DatumWriter::new(Order::schema()).to_avro(&value).unwrap();
    assert_eq!(bytes, hex("02 00 02 02 61 02 0a 00 00 00 00"));
}

#[test]
fn a_value_that_does_not_fit_is_an_error_with_its_path_and_without_its_data() {
    let with_line = |fields: Vec<(&'static str, Value<'static>)>| {
        Value::record([("id", 1.into()), ("lines", vec![Value::record(fields)].into())])
    };
    let (writer, sku) = (DatumWriter::new(Order::schema()), || ("sku", "a".into()));
    for (value, path, cause) in [
        (with_line(vec![sku(), ("price", 31.337.into())]), "Order.lines[0].price", "is double"),
        (with_line(vec![sku(), ("price", "31.337".into())]), "Order.lines[0].price", "rounding"),
        (with_line(vec![sku()]), "Order.lines[0].price", "missing"),
        (with_line(vec![("skus", "31.337".into())]), "Order.lines[0]", r#"did you mean "sku""#),
        (Value::record([("status", "31.337".into())]), "Order.status", "no such symbol"),
        (Value::record([("note", 31.337.into())]), "Order.note", "has string here"),
        (Value::record([("quantity", (1_i64 << 31).into())]), "Order.quantity", "exactly"),
    ] {
        let mut buffer = vec![9];
        let error = writer.write(&value, &mut buffer).unwrap_err();
        assert_eq!((&*error.path(), buffer), (path, vec![9]), "{error}");
        assert!(
            error.to_string().contains(cause) && !error.to_string().contains("31.3"),
            "{error}"
        );
    }
}

#[test]
fn a_value_of_another_type_is_taken_only_if_it_is_exact() {
    assert_eq!(write(MONEY, 7), Ok(hex("04 02 bc")));
    assert_eq!(write(MICROS, "1970-01-01T00:00:00.000002Z"), Ok(hex("04")));
    assert_eq!(write(MICROS, TimestampMicros(2)), Ok(hex("04")));
    assert_eq!(write(r#""double""#, 1), Ok(1_f64.to_le_bytes().into()));
    assert_eq!(write(r#""float""#, 0.1), Ok(0.1_f32.to_le_bytes().into()));
    for (schema, value) in [
        (MONEY, Value::from(100)),
        (MONEY, vec![7_u8].into()),
        (MICROS, TimestampMillis(2).into()),
        (r#""long""#, TimestampMillis(2).into()),
        (r#""long""#, 2.0.into()),
        (r#""double""#, ((1_i64 << 53) + 1).into()),
        (r#""double""#, i64::MAX.into()),
        (r#""float""#, 16_777_217.into()),
        (r#""float""#, 123_456_790.into()),
        (r#""float""#, 1e300.into()),
        (r#""bytes""#, "YQ==".into()),
        (r#"{"type": "string", "logicalType": "uuid"}"#, "a".into()),
        (r#"{"type": "fixed", "name": "Two", "size": 2}"#, vec![7_u8].into()),
    ] {
        assert!(write(schema, value.clone()).is_err(), "{value:?} as {schema}");
    }
}

#[test]
fn a_value_keeps_its_branch_where_its_variant_does_not_show_it() {
    let union = schema(&format!(
        r#"["null", "bytes", {{"type": "fixed", "name": "One", "size": 1}},
            {{"type": "enum", "name": "a.E", "symbols": ["X"]}}, {{"type": "enum", "name": "b.E", "symbols": ["X"]}},
            {{"type": "record", "name": "R", "fields": []}}, {{"type": "record", "name": "S", "fields": []}},
            "string", "int", {MICROS}]"#
    ));
    let (reader, writer) = (DatumReader::new(&union), DatumWriter::new(&union));
    for (bytes, expected) in [
        ("00", Value::Null),
        ("02 02 07", Value::branch("bytes", vec![7_u8])),
        ("04 07", Value::branch("One", vec![7_u8])),
        ("08 00", Value::branch("b.E", Value::Enum("X".into()))),
        ("0c", Record::named("S").into()),
        ("0e 02 58", "X".into()),
        ("10 02", 1.into()),
        ("12 02", TimestampMicros(1).into()),
    ] {
        assert_eq!(reader.read(&hex(bytes)).as_ref(), Ok(&expected));
        assert_eq!(writer.to_avro(&expected), Ok(hex(bytes)));
    }
    assert_eq!(writer.to_avro(&vec![7_u8, 7].into()), Ok(hex("02 04 07 07")));
    for (value, cause) in [
        (Value::from(vec![7_u8]), "fits several"),
        (Value::record([]), "fits several"),
        (true.into(), "fits none"),
        (Record::named("T").into(), "not a value of this name"),
    ] {
        assert!(writer.to_avro(&value).unwrap_err().to_string().contains(cause), "{value:?}");
    }
}

#[test]
fn a_whole_number_prefers_a_whole_branch_and_does_not_guess_between_others() {
    assert_eq!(write(r#"["double", "int"]"#, 5_i64), Ok(hex("02 0a")));
    assert_eq!(write(r#"["float", "long"]"#, 5), Ok(hex("02 0a")));
    let error = write(&format!(r#"["double", {MONEY}]"#), 7).unwrap_err();
    assert!(error.to_string().contains("fits several"), "{error}");
}

#[test]
fn a_map_keeps_its_order_and_its_last_entry_of_a_key_counts() {
    let (map, bytes) =
        (schema(r#"{"type": "map", "values": "int"}"#), hex("06 02 62 02 02 61 04 02 62 06 00"));
    let value = DatumReader::new(&map).read(&bytes).unwrap();
    assert_eq!(value.get("b"), Some(&Value::Int(3)));
    assert_eq!(DatumWriter::new(&map).to_avro(&value), Ok(bytes.clone()));
}

#[test]
fn a_value_converts_to_both_kinds_of_json_and_back() {
    let union = schema(&format!(r#"["null", {MONEY}]"#));
    let value = Value::from(Decimal::new(65, 2));
    for (transcoder, json) in
        [(Transcoder::new(&union), r#"{"bytes":"A"}"#), (Transcoder::plain(&union), r#""0.65""#)]
    {
        assert_eq!(value.to_json(&transcoder).unwrap(), json);
        assert_eq!(Value::from_json(json, &transcoder).unwrap(), value);
    }
}

#[test]
fn limits_hold_as_they_do_for_a_rust_type() {
    let refusal = |schema: &Schema, bytes: &[u8], limits| {
        let error = DatumReader::new(schema).with_limits(limits).read(bytes).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
        error.to_string()
    };
    let chain = [[0, 2].repeat(4), vec![0, 0]].concat();
    assert!(refusal(Node::schema(), &chain, Limits::new().max_depth(4)).contains("max_depth"));
    let five = DatumReader::new(Node::schema()).read(&chain).unwrap();
    let shallow = DatumWriter::new(Node::schema()).with_limits(Limits::new().max_depth(4));
    assert_eq!(shallow.to_avro(&five).unwrap_err().kind(), ErrorKind::Limit);

    assert!(
        refusal(String::schema(), b"\x06abc", Limits::new().max_memory(2)).contains("max_memory")
    );
    let nulls = schema(r#"{"type": "array", "items": "null"}"#);
    assert!(refusal(&nulls, &longs(&[1 << 40, 0]), Limits::new()).contains("max_empty_items"));

    // Records that take no bytes double with each level.
    let doubling = (0..40).fold(r#""null""#.to_owned(), |inner, level| {
        let again = if level == 0 { inner.clone() } else { format!(r#""R{}""#, level - 1) };
        format!(r#"{{"type": "record", "name": "R{level}", "fields": [{{"name": "a", "type": {inner}}}, {{"name": "b", "type": {again}}}]}}"#)
    });
    assert!(
        refusal(&schema(&doubling), &[], Limits::new().max_memory(1 << 20)).contains("max_memory")
    );

    let items = |fields: &str| {
        schema(&format!(
            r#"{{"type": "array", "items": {{"type": "record", "name": "R", "fields": [{fields}]}}}}"#
        ))
    };
    let long = format!(r#"{{"name": "a", "type": "string", "default": "{}"}}"#, "x".repeat(1000));
    let filling = DatumReader::resolving(&items(""), &items(&long)).unwrap();
    let bytes = longs(&[2000, 0]);
    let error = filling.with_limits(Limits::new().max_memory(1 << 20)).read(&bytes).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}

#[test]
fn container_files_are_shared_with_rust_types() {
    let (options, value) =
        (Options::new().codec(Codec::Deflate), Value::from_typed(&order()).unwrap());
    let mut writer = options.create_generic(Order::schema(), Cursor::new(Vec::new())).unwrap();
    writer.append(&value).unwrap();
    assert!(writer.append(&Value::Null).is_err());
    let mut writer = options.append_generic_to(Order::schema(), writer.finish().unwrap()).unwrap();
    writer.append(&value).unwrap();
    let file = writer.finish().unwrap().into_inner();

    let typed: Result<Vec<_>, _> = Reader::<Order, _>::new(&file[..]).unwrap().collect();
    assert_eq!(typed.unwrap(), [order(), order()]);
    let values: Result<Vec<_>, _> = GenericReader::new(&file[..]).unwrap().collect();
    assert_eq!(values.unwrap(), [value.clone(), value]);
    let ids = schema(
        r#"{"type": "record", "name": "Order", "fields": [{"name": "id", "type": "double"}]}"#,
    );
    let mut reader = GenericReader::new(&file[..]).unwrap().resolving(&ids).unwrap();
    assert_eq!(reader.next_ref().unwrap().unwrap().get("id"), Some(&Value::Double(9001.0)));
}

#[test]
fn a_wrong_record_of_a_file_is_one_error_among_the_values() {
    let mut writer = Options::new().create::<Vec<u8>, _>(Vec::new()).unwrap();
    [b"a", b"\xff", b"b"].iter().for_each(|text| writer.append(&text.to_vec()).unwrap());
    let file = writer.finish().unwrap();
    let reader = GenericReader::new(&file[..]).unwrap().resolving(String::schema()).unwrap();
    assert_eq!(Vec::from_iter(reader.map(Result::ok)), [Some("a".into()), None, Some("b".into())]);
}

#[test]
fn a_single_object_tells_its_writers_schema() {
    let mut message = Vec::new();
    single_object::encode_generic(&DatumWriter::new(&schema(r#""int""#)), &7.into(), &mut message)
        .unwrap();
    assert_eq!(Store::<i32>::new().unwrap().decode(&message), Ok(7));
    for (reader, expected) in [(None, Value::Int(7)), (Some(i64::schema()), Value::Long(7))] {
        let mut store = GenericStore::new(reader);
        assert_eq!(store.decode(&message).unwrap_err().kind(), ErrorKind::UnknownWriter);
        store.add(i32::schema()).unwrap();
        assert_eq!(store.decode(&message), Ok((expected, i32::schema())));
    }
}
