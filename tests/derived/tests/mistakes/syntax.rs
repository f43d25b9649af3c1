use avro_wire::prelude::*;

#[derive(AvroSchema)]
#[avro = "name"]
struct NoList {}

#[derive(AvroSchema)]
#[avro(name "Order")]
struct NoMark {}

#[derive(AvroSchema)]
#[avro(name = "long", property(pii), property(order = "up", owner = "a", owner = "b"))]
struct Properties {
    #[avro(skip = true)]
    flag: bool,
    #[avro(precision = 4294967296)]
    wide: avro_wire::Decimal,
    #[avro(precision = 0)]
    empty: avro_wire::Decimal,
    #[avro(scale = 2)]
    unbounded: avro_wire::Decimal,
    #[avro(unit = "millis", fixed = 8)]
    at: avro_wire::jiff::Timestamp,
}

#[derive(AvroSchema)]
#[avro(with = Adapter)]
struct Adapted<T>(T);

#[derive(AvroSchema)]
enum Twice<T> {
    One(Vec<T>),
    Other(Vec<T>),
}

#[derive(AvroSchema, serde::Serialize)]
#[serde(remote = "Self")]
struct Remote {}

fn main() {}
