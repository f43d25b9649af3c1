//! The top floor: what stands around a value in a message or a file. It serves both paths.

pub mod confluent;
pub mod container;
pub(crate) mod hints;
pub mod single_object;
