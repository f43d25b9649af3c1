//! One test program, because each would link the generated types anew.

mod allocation;
mod apache;
mod bad_bytes;
#[cfg(target_os = "linux")]
mod capped;
mod changes;
mod connect;
mod containers;
mod decimals;
mod evolution;
mod generic;
mod generic_serde;
mod java;
mod json;
mod mapping;
mod properties;
mod random;
mod samples;
mod serde_formats;
mod three_paths;
mod times;
mod versions;

use avro_wire::prelude::*;
use generated::shop::{Line, Order, Status};

fn hex(text: &str) -> Vec<u8> {
    text.split_whitespace().map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect()
}

/// The varints of these longs, one after another.
fn longs(values: &[i64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_avro().unwrap()).collect()
}

fn order() -> Order {
    let line = |sku: &str, price: &str| Line { sku: sku.into(), price: price.parse().unwrap() };
    Order {
        id: 9001,
        note: Some("leave it at the door, please".into()),
        lines: vec![line("kettle", "39.90"), line("чай", "4.35"), line("cup", "-0.01")],
        tags: Default::default(),
        status: Status::Paid,
        quantity: 3,
    }
}
