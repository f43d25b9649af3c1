//! Runs only if the order's schema keeps its contract. README.md has edits to try.

use avro_wire::prelude::*;

mod schemas {
    avro_wire::include_avro!();
}

fn main() {
    println!("The build accepted {}", schemas::com::example::Order::schema().to_json());
}
