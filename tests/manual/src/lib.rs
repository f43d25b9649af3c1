//! The manual's examples, with what they take for granted. They are compiled, and not run.

// Examples show values without using them.
#![allow(unused, clippy::all)]

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use avro_kafka::{Action, Deserializer, Part, Record, Serializer};
use avro_registry::{BlockingClient, ClientConfig, Level, Registry};
use avro_wire::prelude::*;
use avro_wire::{Decimal, Limits, Resolver, Schema};
use rdkafka::message::BorrowedMessage;
use rdkafka::producer::FutureProducer;
use schemas::com::example::Order;

mod schemas {
    avro_wire::include_avro!();
}

type Outcome = Result<(), Box<dyn std::error::Error>>;

struct Given<'m> {
    order: Order,
    bytes: Vec<u8>,
    old_bytes: Vec<u8>,
    buffer: Vec<u8>,
    writer_json: &'m str,
    writer: Schema,
    first: Schema,
    second: Schema,
    registry: Arc<BlockingClient>,
    keys: Serializer<i64>,
    values: Serializer<Order>,
    orders: Deserializer<Order>,
    producer: FutureProducer,
    timeout: Duration,
    message: BorrowedMessage<'m>,
}

#[derive(AvroSchema)]
struct Audit {
    id: i64,
}

fn handle(order: Option<Order>) {}
fn send(record: Record) {}
fn commit(message: &BorrowedMessage<'_>) {}

include!(concat!(env!("OUT_DIR"), "/examples.rs"));
