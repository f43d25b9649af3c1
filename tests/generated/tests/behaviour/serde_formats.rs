//! The shapes of generated types in serde.

use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::writer::datum::GenericDatumWriter;
use avro_wire::prelude::*;
use avro_wire::serde::Serialize;
use avro_wire::serde::de::DeserializeOwned;
use generated::basic::{Arrays, Primitives, Three};
use generated::logical::{Ids, Numbers, Times};
use generated::shop::{Order, Status};
use generated::tree::Expression;
use generated::unions::{Event, NullLast, Shapes, ShapesThree};
use serde_json::{from_value, json, to_value};

use crate::{hex, order, random};

#[test]
fn json_has_avro_names_string_decimals_and_base64() {
    let json = to_value(order()).unwrap();
    assert_eq!(
        (&json["status"], &json["lines"][0]),
        (&json!("PAID"), &json!({"sku": "kettle", "price": "39.90"}))
    );

    let primitives = Primitives {
        null: (),
        boolean: true,
        int: 1,
        long: i64::MAX,
        float: f32::NEG_INFINITY,
        double: f64::INFINITY,
        bytes: vec![0xff],
        string: "é".into(),
        fixed: Three(*b"abc"),
    };
    let json = json!({"null": null, "boolean": true, "int": 1, "long": i64::MAX, "float": "-Infinity",
        "double": "Infinity", "bytes": "/w==", "string": "é", "fixed": "YWJj"});
    assert_eq!(to_value(&primitives).unwrap(), json);
    assert_eq!(from_value::<Primitives>(json).unwrap(), primitives);
    assert!(from_value::<Three>(json!("YWI=")).is_err());
}

#[test]
fn json_unions_are_tagged_by_branch_name() {
    let (refund, json) = (
        Event::from_avro(&hex("02 e8 07")).unwrap(),
        json!({"payload": {"unions.Refund": {"cents": 500}}}),
    );
    assert_eq!(to_value(refund).unwrap(), json);
    assert_eq!(from_value::<Event>(json).unwrap(), refund);
    assert_eq!(
        to_value([ShapesThree::Null, ShapesThree::Int(1)]).unwrap(),
        json!([null, {"int": 1}])
    );
    assert!(from_value::<Event>(json!({"payload": {"cents": 500}})).is_err());
}

#[test]
fn floats_survive_being_read_as_doubles() {
    // As a double, this one's digits land exactly between two floats.
    let mut arrays = Arrays::from_avro(&[0; 7]).unwrap();
    arrays.floats = vec![7.038_531e-26, f32::MAX, f32::MIN_POSITIVE, -0.0, f32::NAN];
    let back: Arrays = serde_json::from_str(&serde_json::to_string(&arrays).unwrap()).unwrap();
    assert_eq!(back.to_avro(), arrays.to_avro());
}

#[test]
fn json_fields_may_be_reordered_aliased_or_left_to_their_defaults() {
    let parse = serde_json::from_str::<Order>;
    let order = parse(r#"{"lines": [], "count": 7, "unknown": [1], "id": 1}"#).unwrap();
    assert_eq!((order.id, order.quantity, order.status, order.note), (1, 7, Status::Open, None));
    assert_eq!(from_value::<NullLast>(json!({})).unwrap().text, None);
    assert!(parse(r#"{"id": 1}"#).unwrap_err().to_string().contains("missing field `lines`"));
    assert!(
        parse(r#"{"lines": [], "id": 1, "lines": []}"#)
            .unwrap_err()
            .to_string()
            .contains("duplicate field `lines`")
    );
}

fn agrees_with_apache_avro<T: Avro + Serialize + DeserializeOwned>() {
    let schema = apache_avro::Schema::parse_str(&T::schema().to_json()).unwrap();
    let writer = GenericDatumWriter::builder(&schema).build().unwrap();
    let reader = GenericDatumReader::builder(&schema).build().unwrap();
    for seed in 0..50 {
        let bytes = random::value(T::schema(), &mut fastrand::Rng::with_seed(seed)).unwrap();
        let value = T::from_avro(&bytes).unwrap();
        let canonical = value.to_avro().unwrap();
        assert_eq!(writer.write_ser_to_vec(&value).unwrap(), canonical);
        assert_eq!(reader.read_deser::<T>(&mut &bytes[..]).unwrap().to_avro().unwrap(), canonical);
    }
}

#[test]
fn other_formats_get_the_shapes_of_apache_avros_serde_path() {
    agrees_with_apache_avro::<Order>();
    agrees_with_apache_avro::<Primitives>();
    agrees_with_apache_avro::<Arrays>();
    agrees_with_apache_avro::<Times>();
    agrees_with_apache_avro::<Numbers>();
    agrees_with_apache_avro::<Ids>();
    agrees_with_apache_avro::<Event>();
    agrees_with_apache_avro::<Shapes>();
    agrees_with_apache_avro::<Expression>();
}
