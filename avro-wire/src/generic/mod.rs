//! The generic path: data that has a schema and no Rust type. It imports only the primitives.

pub mod json;
mod source;
