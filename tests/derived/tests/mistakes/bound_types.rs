use avro_wire::prelude::*;

// trybuild builds in target/tests/trybuild/derived.
#[derive(AvroSchema)]
#[avro(schema = "../../../../tests/derived/schemas/line.avsc")]
struct Line {
    sku: Option<String>,
    price: f64,
}

fn main() {}
