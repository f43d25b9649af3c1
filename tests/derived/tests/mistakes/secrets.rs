use avro_wire::prelude::*;

#[derive(AvroSchema)]
#[avro(redact("confluent:tags" = "pii"))]
struct Misspelt {
    #[avro(property("confluent:tags" = ["PII"]))]
    email: String,
}

#[derive(AvroSchema)]
#[avro(redact("PII"))]
struct Keyless {}

#[derive(AvroSchema)]
#[avro(redact)]
enum Symbols {
    One,
}

#[derive(AvroSchema)]
#[avro(view, view_derive(Debug + Clone))]
struct Listless {
    name: String,
}

// The standard derive would print the secret.
#[derive(AvroSchema, Debug)]
struct Twice {
    #[avro(redact)]
    password: String,
}

fn main() {}
