//! Avro, for values with a Rust type and without.

mod generic;
mod message;
mod typed;

pub use generic::Datum;
pub use message::Avro;
