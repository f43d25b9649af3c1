use avro_wire::prelude::*;
use avro_wire::{Decimal, TimestampMillis};

#[derive(AvroSchema)]
#[avro(namspace = "a", name = "my-order", rename_all = "kebab-case", property(fields = 1))]
struct Order {
    price: Decimal,
    #[avro(precision = 2, scale = 3)]
    tax: Decimal,
    #[avro(precision = 10, fixed = 2)]
    fee: Decimal,
    #[avro(precision = 10)]
    ratio: f64,
    #[avro(unit = "seconds")]
    at: avro_wire::jiff::Timestamp,
    #[avro(unit = "micros")]
    seen: TimestampMillis,
    #[avro(rename = "price", rename = "cost")]
    again: i32,
    #[avro(default = "null", alias = 7)]
    note: Option<String>,
}

#[derive(AvroSchema)]
struct Pair(i32, i32);

#[derive(AvroSchema)]
#[avro(name = "Tree")]
enum Tree {
    Children(Vec<Tree>),
    Point(i32, i32),
}

#[derive(AvroSchema)]
#[avro(view)]
enum State {
    #[avro(default)]
    Open,
    #[avro(default)]
    Closed,
}

#[derive(AvroSchema)]
union Bits {
    number: i32,
}

fn main() {}
