//! How Avro's names and types become Rust's. The generator and the derive share it, and it changes
//! in any release together with them.

mod forms;
mod mapping;
mod names;

pub use forms::{FORMS, Form};
pub use mapping::{LARGEST_BYTE_ARRAY, Scalar, expectation, rust_example};
pub use names::{Case, Scope};
