use avro_wire::prelude::*;

// trybuild builds in target/tests/trybuild/derived.
#[derive(AvroSchema)]
#[avro(schema = "../../../../tests/derived/schemas/line.avsc", namespace = "other")]
struct Line {
    #[avro(default)]
    sku: String,
    prize: avro_wire::Decimal,
}

#[derive(AvroSchema)]
#[avro(schema = "../../../../tests/derived/schemas")]
enum Kind {
    Current,
    Loan,
}

#[derive(AvroSchema)]
#[avro(schema = "../../../../tests/derived/schemas", name = "Acount")]
struct Account {}

#[derive(AvroSchema)]
#[avro(schema = "../../../../tests/derived/schemas")]
enum Code {}

fn main() {}
