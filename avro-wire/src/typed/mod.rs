//! The typed path: the traits that generated and derived types implement, their impls for Rust's own
//! types, and reading by a plan into a type. It imports only the primitives.

pub(crate) mod adapter;
#[cfg(feature = "apache-avro")]
pub mod apache;
mod calendar_types;
pub(crate) mod codec;
mod default_json;
pub(crate) mod describe;
mod features;
pub mod form;
pub(crate) mod link;
pub(crate) mod planned;
pub(crate) mod redacted;
pub(crate) mod registrable;
pub(crate) mod resolver;
pub(crate) mod serde_impls;
pub(crate) mod traits;
pub(crate) mod types;
mod whole;
