use avro_wire::prelude::*;

// trybuild builds in target/tests/trybuild/derived.
#[derive(AvroSchema)]
#[avro(schema = "absent.avsc")]
struct Absent {}

#[derive(AvroSchema)]
#[avro(schema = "../../../../tests/derived/tests/mistakes/schemas/choice.avsc")]
struct Status {}

#[derive(AvroSchema)]
#[avro(schema = "../../../../tests/derived/tests/mistakes/schemas/choice.avsc", name = "a.Status")]
enum Symbols<T> {
    Open(T),
    #[avro(rename = "OPEN")]
    Again,
}

#[derive(AvroSchema)]
#[avro(schema = "../../../../tests/derived/tests/mistakes/schemas/choice.avsc")]
enum Choice {
    First,
    Second { status: i32 },
}

fn main() {}
