use avro_wire::prelude::*;
use serde::Serialize;

#[derive(AvroSchema, Serialize)]
struct Order {
    #[serde(flatten)]
    rest: std::collections::BTreeMap<String, i32>,
    #[serde(skip_serializing)]
    secret: String,
    #[serde(rename(serialize = "a", deserialize = "b"))]
    name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lines: Vec<i32>,
    #[serde(serialize_with = "Serialize::serialize")]
    custom: i32,
    #[serde(skip_serializing)]
    #[avro(ignore_serde)]
    accepted: String,
}

#[derive(AvroSchema, Serialize)]
#[serde(tag = "type")]
enum Event {
    Opened { id: i32 },
    #[serde(skip)]
    Internal { id: i32 },
}

fn main() {}
