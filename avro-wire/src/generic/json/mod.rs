//! The transcoder, and JSON as a sink and as a source.

mod digits;
mod logical;
mod names;
mod parse;
mod print;
mod scalar;
mod tokens;
mod transcoder;

pub use transcoder::Transcoder;
