//! The ground floor: varints, limits, errors, logical values, and the walk of a plan. It imports
//! nothing from the rest of the crate.

mod decoder;
mod encoder;
mod error;
pub(crate) mod extent;
mod limits;
pub(crate) mod logical;
#[allow(unsafe_code)]
pub(crate) mod raw;
mod refusal;
pub(crate) mod sink;
pub(crate) mod varint;
pub(crate) mod walk;

pub use decoder::Decoder;
pub(crate) use decoder::{End, out_of_memory};
pub use encoder::{Encoder, with_scratch};
pub(crate) use error::Excerpt;
pub use error::{Error, ErrorKind, Result};
pub use limits::Limits;
pub use refusal::{ResolveError, no_value};
pub(crate) use refusal::{missing_symbol, refused};
