//! Values to and from serde.

use std::collections::HashMap;

use avro_wire::generic::{DatumReader, DatumWriter, Sampler, Value};
use avro_wire::json::Transcoder;
use avro_wire::prelude::*;
use avro_wire::serde::de::DeserializeOwned;
use avro_wire::{Decimal, Schema, TimestampMicros, TimestampMillis};
use generated::shop::Order;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{hex, order};

const PAYMENT: &str = r#"{"type": "record", "name": "bank.Payment", "fields": [
    {"name": "id", "type": "long"},
    {"name": "total", "type": {"type": "bytes", "logicalType": "decimal", "precision": 8, "scale": 2}},
    {"name": "at", "type": {"type": "long", "logicalType": "timestamp-micros"}},
    {"name": "proof", "type": ["null", "bytes"]},
    {"name": "state", "type": {"type": "enum", "name": "State", "symbols": ["OPEN", "PAID"]}},
    {"name": "by", "type": ["string", {"type": "record", "name": "Card", "fields": [{"name": "last", "type": "int"}]}]},
    {"name": "fees", "type": {"type": "map", "values": "float"}}]}"#;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Payment {
    id: u64,
    total: Decimal,
    at: TimestampMillis,
    proof: Option<Vec<u8>>,
    state: State,
    by: Means,
    fees: HashMap<String, f32>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum State {
    Open,
    Paid,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Means {
    String(String),
    Card { last: u16 },
}

fn payment(by: Means) -> Payment {
    let (total, at, fees) = (Decimal::new(1, 1), TimestampMillis(1), HashMap::new());
    Payment { id: 1, total, at, proof: Some(vec![7]), state: State::Paid, by, fees }
}

#[test]
fn a_type_with_serdes_own_derives_becomes_a_value_and_comes_back() {
    let schema = Schema::parse(PAYMENT).unwrap();
    for (by, branch) in
        [(Means::String("a".into()), "00 02 61"), (Means::Card { last: 3 }, "02 06")]
    {
        let (payment, mut bytes) = (payment(by), Vec::new());
        DatumWriter::new(&schema).write_serde(&payment, &mut bytes).unwrap();
        assert_eq!(bytes, hex(&format!("02 02 0a d0 0f 02 02 07 02 {branch} 00")));
        let value = Value::from_serde(&payment, &schema).unwrap();
        assert_eq!(value.get("at"), Some(&TimestampMicros(1000).into()));
        assert_eq!(value.to_serde::<Payment>().unwrap(), payment);
    }
}

#[test]
fn a_value_serializes_as_plain_json_does() {
    let (value, plain) = (Value::from_typed(&order()).unwrap(), Transcoder::plain(Order::schema()));
    assert_eq!(serde_json::to_string(&value).unwrap(), value.to_json(&plain).unwrap());
    let json: serde_json::Value = value.to_serde().unwrap();
    assert_eq!(json["lines"][0], json!({"sku": "kettle", "price": "39.90"}));
    assert_eq!(Value::from_serde(&json, Order::schema()).unwrap(), value);
}

#[test]
fn a_mismatch_has_its_path_and_no_data() {
    #[derive(Debug, Deserialize)]
    struct Prices {
        #[serde(rename = "lines")]
        _lines: Vec<HashMap<String, f64>>,
    }
    let error = Value::from_typed(&order()).unwrap().to_serde::<Prices>().unwrap_err();
    assert_eq!(error.to_string(), "Order.lines[0].sku: expected f64, not a value of this type");

    let huge = Payment { id: u64::MAX, ..payment(Means::Card { last: 3 }) };
    let error = Value::from_serde(&huge, &Schema::parse(PAYMENT).unwrap()).unwrap_err();
    assert_eq!(error.path(), "Payment.id");
}

#[test]
fn every_generated_type_has_the_same_value_by_serde_and_by_its_bytes() {
    fn check<T: Avro + Serialize + DeserializeOwned>() -> usize {
        let (reader, writer) = (DatumReader::new(T::schema()), DatumWriter::new(T::schema()));
        let mut samplers = [Sampler::new(T::schema(), 1), Sampler::new(T::schema(), 1).edges()];
        let samples = (0..40).filter_map(|round| samplers[round % 2].typed::<T>().ok());
        let checked = samples.inspect(|typed| {
            let (bytes, name) = (typed.to_avro().unwrap(), std::any::type_name::<T>());
            let back = reader.read(&bytes).unwrap().to_serde::<T>();
            assert_eq!(back.and_then(|back| back.to_avro()).as_ref(), Ok(&bytes), "{name}");
            let mut written = Vec::new();
            assert_eq!(
                writer.write_serde(typed, &mut written).map(|()| written).as_ref(),
                Ok(&bytes),
                "{name}"
            );
            let (json, mut written) = (serde_json::to_value(typed).unwrap(), Vec::new());
            assert_eq!(
                writer.write_serde(&json, &mut written).map(|()| written),
                Ok(bytes),
                "{name}"
            );
        });
        checked.count()
    }
    macro_rules! visit {
        ($name:literal, $type:ty) => {
            // As a generic value, Debezium's record is a number.
            if $name == "files.Blob" || $name.ends_with("VariableScaleDecimal") {
                0
            } else {
                check::<$type>()
            }
        };
    }
    assert!(generated::each_type!(visit).into_iter().sum::<usize>() > 1000);
}

#[test]
fn a_variant_goes_to_the_branch_of_its_name_and_back() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Pay {
        Null,
        Cash,
        String(String),
        Bytes(Decimal),
        State(State),
        Map(HashMap<String, String>),
    }
    let schema = Schema::parse(
        r#"["null", {"type": "record", "name": "Cash", "fields": []}, "string",
            {"type": "bytes", "logicalType": "decimal", "precision": 4, "scale": 2},
            {"type": "enum", "name": "State", "symbols": ["OPEN", "PAID"]}, {"type": "map", "values": "string"}]"#,
    )
    .unwrap();
    let map = || HashMap::from([("string".into(), "a".into())]);
    for (pay, bytes) in [
        (Pay::Null, "00"),
        (Pay::Cash, "02"),
        (Pay::String("a".into()), "04 02 61"),
        (Pay::Bytes(Decimal::new(1, 2)), "06 02 01"),
        (Pay::State(State::Paid), "08 02"),
        (Pay::Map(map()), "0a 02 0c 73 74 72 69 6e 67 02 61 00"),
    ] {
        let value = Value::from_serde(&pay, &schema).unwrap();
        assert_eq!(DatumWriter::new(&schema).to_avro(&value), Ok(hex(bytes)));
        assert_eq!(value.to_serde::<Pay>(), Ok(pay));
    }
    let error = Value::from_serde(&json!({"String": "a"}), &schema).unwrap_err();
    assert!(error.to_string().contains("a map does not show"), "{error}");
}

#[test]
fn a_types_own_complaint_stays_out_of_the_error() {
    let error = Value::from("secret").to_serde::<std::num::NonZeroU8>().unwrap_err();
    assert!(!error.to_string().contains("secret"), "{error}");
    let error = Value::from("secret").to_serde::<Decimal>().unwrap_err();
    assert!(!error.to_string().contains("secret"), "{error}");
}
