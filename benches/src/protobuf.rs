//! The workloads as Protobuf messages. serde fills them from the Avro bytes, before any timing.

use std::collections::BTreeMap;

use avro_wire::__private::{ProtoFile, ProtobufMessage};
use prost::Message;
use serde::{Deserialize, Deserializer};

use crate::peers::{Money, State};

fn cents<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i64, D::Error> {
    Money::deserialize(deserializer).map(|money| money.0.mantissa() as i64)
}

fn position<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i32, D::Error> {
    State::deserialize(deserializer).map(|state| state as i32)
}

#[derive(Message, Deserialize)]
pub struct Order {
    #[prost(sint32)]
    order_id: i32,
    #[prost(sint32)]
    user_id: i32,
    #[prost(double)]
    amount: f64,
    #[prost(string, repeated)]
    items: Vec<String>,
}

#[derive(Message, Deserialize)]
pub struct User {
    #[prost(string)]
    name: String,
    #[prost(sint32)]
    age: i32,
    #[prost(sint32)]
    birth: i32,
    #[prost(sint64)]
    #[serde(deserialize_with = "cents")]
    money: i64,
    #[prost(sint64)]
    registration_date: i64,
}

#[derive(Message, Deserialize)]
pub struct Logline {
    #[prost(string)]
    host: String,
    #[prost(string)]
    path: String,
    #[prost(string)]
    agent: String,
    #[prost(string)]
    message: String,
    #[prost(string, optional)]
    trace: Option<String>,
}

#[derive(Message, Deserialize)]
pub struct Cdc {
    #[prost(message, optional)]
    before: Option<Row>,
    #[prost(message, optional)]
    after: Option<Row>,
    #[prost(message, required)]
    source: Source,
    #[prost(string)]
    op: String,
    #[prost(sint64, optional)]
    ts_ms: Option<i64>,
}

impl ProtobufMessage for Cdc {
    const FULL_NAME: &str = "Cdc";
    const INDEXES: &[usize] = &[0];
    // Framing looks at the names of a file's messages, and not at their fields.
    const FILES: &[&ProtoFile] = &[&ProtoFile {
        name: "cdc.proto",
        text: "syntax = 'proto3'; message Cdc {}",
        imports: &[],
    }];
}

#[derive(Message, Deserialize)]
pub struct Row {
    #[prost(sint64)]
    id: i64,
    #[prost(sint64)]
    account_id: i64,
    #[prost(sint32)]
    version: i32,
    #[prost(string)]
    status: String,
    #[prost(string)]
    email: String,
    #[prost(string, optional)]
    name: Option<String>,
    #[prost(string, optional)]
    phone: Option<String>,
    #[prost(string)]
    country: String,
    #[prost(string, optional)]
    city: Option<String>,
    #[prost(string, optional)]
    postcode: Option<String>,
    #[prost(double)]
    balance: f64,
    #[prost(double, optional)]
    credit: Option<f64>,
    #[prost(sint32)]
    points: i32,
    #[prost(sint32, optional)]
    tier: Option<i32>,
    #[prost(bool)]
    active: bool,
    #[prost(bool, optional)]
    verified: Option<bool>,
    #[prost(sint64)]
    created_at: i64,
    #[prost(sint64)]
    updated_at: i64,
    #[prost(sint64, optional)]
    deleted_at: Option<i64>,
    #[prost(string, optional)]
    note: Option<String>,
}

#[derive(Message, Deserialize)]
pub struct Source {
    #[prost(string)]
    connector: String,
    #[prost(string)]
    db: String,
    #[prost(string)]
    table: String,
    #[prost(sint64)]
    position: i64,
}

#[derive(Message, Deserialize)]
pub struct Telemetry {
    #[prost(sint32)]
    device: i32,
    #[prost(sint64, repeated)]
    counters: Vec<i64>,
    #[prost(double, repeated)]
    readings: Vec<f64>,
    #[prost(btree_map = "string, string")]
    tags: BTreeMap<String, String>,
    #[prost(int32)]
    #[serde(deserialize_with = "position")]
    state: i32,
}
