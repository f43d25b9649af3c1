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
    #[avro(type_property(logicalType = "timestamp-millis"))]
    at: avro_wire::TimestampMicros,
    #[avro(type_property(pii = true))]
    digest: [u8; 2],
    by_shelf: std::collections::BTreeMap<Shelf, String>,
}

#[derive(AvroSchema, PartialEq, Eq, PartialOrd, Ord)]
struct Shelf(i32);

impl AsRef<str> for Shelf {
    fn as_ref(&self) -> &str {
        "shelf"
    }
}

fn main() {}
