//! The types of `schemas/`. They are public, so that rustdoc and clippy judge them too, and so
//! that a schema's doc which became a doctest would fail.
#![forbid(unsafe_code)]

avro_wire::include_avro!();
include!(concat!(env!("OUT_DIR"), "/each_type.rs"));
