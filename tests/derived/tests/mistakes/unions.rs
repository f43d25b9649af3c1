use avro_wire::prelude::*;

#[derive(AvroSchema)]
enum Reference {
    Name(String),
    Email(String),
    Number(Option<i32>),
}

#[derive(AvroSchema)]
struct Patch {
    values: Vec<Option<Option<i32>>>,
    #[avro(precision = 38, scale = 30)]
    rate: avro_wire::Decimal,
}

fn main() {}
