//! Checks one set, and prints its report as JSON.
#![forbid(unsafe_code)]
#![deny(warnings)]

pub mod plain {
    avro_wire::include_avro!();
}

pub mod viewed {
    avro_wire::include_avro!("views.rs");
}

fn main() {
    conformance::check_set(include!(concat!(env!("OUT_DIR"), "/subjects.rs")));
}
