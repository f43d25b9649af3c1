//! Apache Avro's binary encoding for typed Rust: the runtime of the code that `avro-codegen`
//! generates, and of [`#[derive(AvroSchema)]`](derive@AvroSchema).
//!
//! The [`prelude`] gives every generated type `to_avro`, `encode`, `from_avro`,
//! `decode_in_place` and `schema`. A [`Resolver`] reads what another version of a schema wrote.
//! Primitives work the same way:
//!
//! ```
//! use avro_wire::prelude::*;
//! use avro_wire::{Resolver, Schema};
//!
//! let bytes = 150_i32.to_avro()?;
//! assert_eq!(bytes, [0xac, 0x02]);
//! assert_eq!(Resolver::<f64>::new(&Schema::parse(r#""int""#)?)?.decode(&bytes)?, 150.0);
//! # Ok::<(), avro_wire::Error>(())
//! ```

mod adapter;
#[cfg(feature = "apache-avro")]
pub mod apache;
mod codec;
pub mod confluent;
pub mod container;
mod decoder;
mod describe;
mod encoder;
mod error;
mod features;
pub mod foreign;
pub mod form;
pub mod json;
mod limits;
mod link;
mod planned;
#[allow(unsafe_code)]
mod raw;
mod resolver;
mod serde_impls;
pub mod single_object;
mod skip;
mod time;
mod traits;
mod types;
mod varint;

pub use adapter::{Adapter, AdapterError};
#[cfg(feature = "apache-avro")]
pub use apache_avro;
pub use avro_derive::AvroSchema;
pub use avro_model::{Class, Direction, Finding, Level, Rule, Schema, SchemaError, SchemaLimits};
pub use bigdecimal::{self, BigDecimal};
#[cfg(feature = "bon")]
pub use bon;
#[cfg(feature = "bytes")]
pub use bytes;
#[cfg(feature = "chrono")]
pub use chrono;
pub use error::{Error, ErrorKind};
pub use limits::Limits;
pub use resolver::{ResolveError, Resolver};
pub use rust_decimal::{self, Decimal};
pub use time::{
    Date, Duration, LocalTimestampMicros, LocalTimestampMillis, LocalTimestampNanos, TimeMicros,
    TimeMillis, TimestampMicros, TimestampMillis, TimestampNanos,
};
pub use traits::{Avro, AvroSchema, FromAvro, ToAvro};
pub use uuid::{self, Uuid};
pub use {jiff, serde};

/// The traits and the derive.
pub mod prelude {
    pub use crate::{Avro, AvroSchema, FromAvro, ToAvro};
}

/// What emitted code calls. It changes in any release, together with `avro-derive`.
#[doc(hidden)]
pub mod __private {
    pub use crate::adapter::{read_wire, to_wire};
    pub use crate::codec::{
        Decode, Direct, Encode, Pointers, Reading, Viewed, blank, blank_pointers, decode_default,
        encode_default, from_view, no_value,
    };
    pub use crate::decoder::Decoder;
    pub use crate::describe::{Definitions, DerivedField, Describe, Head, annotate};
    pub use crate::encoder::Encoder;
    pub use crate::error::Result;
    pub use crate::link::{generic_schema_of, schema_of};
    pub use crate::planned::Planned;
    pub use crate::serde_impls::enumeration::{deserialize_symbol, serialize_symbol};
    pub use crate::serde_impls::record::{DeserializeRecord, deserialize_record, fill};
    pub use crate::serde_impls::union::{
        DeserializeUnion, UnionShape, deserialize_branch, deserialize_union, serialize_branch,
        serialize_null,
    };
    pub use crate::serde_impls::{As, DeserializeAs, Foreign, SerializeAs};
    pub use crate::skip::Extent;
    pub use crate::traits::with_scratch;
    pub use crate::types::enumeration::{Enumeration, adapt_symbol, parse_symbol, read_symbol};
    pub use crate::types::pointer::Lent;
    pub use crate::types::record::{
        Apart, FieldReading, Record, adapt_record, default_record, read_record, write_field,
        write_field_apart,
    };
    pub use crate::types::union::{adapt_union, cheapest_branch, read_union, switch_branch};
    pub use avro_model::Outline;
}

/// Includes the code that `avro-codegen` wrote from build.rs, in any module.
///
/// `include_avro!()` reads what `avro_codegen::compile` wrote, and `include_avro!("x.rs")` what
/// was written with `Config::file_name("x.rs")`.
#[macro_export]
macro_rules! include_avro {
    () => {
        $crate::include_avro!("avro.rs");
    };
    ($file_name:literal $(,)?) => {
        ::core::include!(::core::concat!(
            ::core::env!(
                "OUT_DIR",
                "`include_avro!` needs a build.rs that calls `avro_codegen::compile`"
            ),
            "/",
            $file_name
        ));
    };
}
