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

pub mod change;
mod conversions;
mod framing;
pub mod generic;
mod primitives;
mod typed;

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
pub use framing::{confluent, container, single_object};
pub use primitives::logical::duration::Duration;
pub use primitives::logical::time::*;
pub use primitives::{Error, ErrorKind, Limits, ResolveError};
pub use rust_decimal::{self, Decimal};
#[cfg(feature = "schemars")]
pub use schemars;
pub use typed::adapter::{Adapter, AdapterError};
#[cfg(feature = "apache-avro")]
pub use typed::apache;
pub use typed::form;
pub use typed::resolver::Resolver;
pub use typed::traits::{Avro, AvroSchema, FromAvro, ToAvro};
pub use uuid::{self, Uuid};
pub use {jiff, serde};

/// Binary Avro to JSON and back, driven by a schema alone.
///
/// ```
/// use avro_wire::Schema;
/// use avro_wire::json::Transcoder;
///
/// let schema = Schema::parse(r#"["null", {"type": "int", "logicalType": "date"}]"#)?;
/// let bytes = Transcoder::new(&schema).to_avro(r#"{"int": 19000}"#)?;
/// assert_eq!(Transcoder::plain(&schema).to_json(&bytes)?, r#""2022-01-08""#);
/// # Ok::<(), avro_wire::Error>(())
/// ```
pub mod json {
    pub use crate::generic::json::Transcoder;
}

/// The traits and the derive.
pub mod prelude {
    pub use crate::{Avro, AvroSchema, FromAvro, ToAvro};
}

/// What emitted code and this project's other crates call. It changes in any release, together with `avro-derive`.
#[doc(hidden)]
pub mod __private {
    pub use crate::framing::hints::{OTHER_FRAMINGS, ZERO_ID_HINT};
    pub use crate::primitives::extent::Extent;
    pub use crate::primitives::varint::remove_number;
    pub use crate::primitives::{Decoder, Encoder, Result, no_value, with_scratch};
    pub use crate::typed::adapter::{read_wire, to_wire};
    pub use crate::typed::codec::{
        Decode, Direct, Encode, Pointers, Reading, Viewed, blank, blank_pointers, decode_default,
        encode_default, from_view,
    };
    pub use crate::typed::describe::{Definitions, DerivedField, Describe, Head, annotate};
    pub use crate::typed::link::{generic_schema_of, schema_of};
    pub use crate::typed::planned::Planned;
    pub use crate::typed::redacted::{Redacted, unless_marked};
    pub use crate::typed::registrable::{JsonSchemaType, ProtoFile, ProtobufMessage};
    pub use crate::typed::serde_impls::enumeration::{deserialize_symbol, serialize_symbol};
    #[cfg(feature = "schemars")]
    pub use crate::typed::serde_impls::json_schema::{
        JsonSchemaAs, enum_schema, record_schema, union_schema,
    };
    pub use crate::typed::serde_impls::record::{DeserializeRecord, deserialize_record, fill};
    pub use crate::typed::serde_impls::union::{
        DeserializeUnion, UnionShape, deserialize_branch, deserialize_union, serialize_branch,
        serialize_null,
    };
    pub use crate::typed::serde_impls::{As, DeserializeAs, Foreign, SerializeAs};
    pub use crate::typed::types::enumeration::{
        Enumeration, adapt_symbol, parse_symbol, read_symbol,
    };
    pub use crate::typed::types::pointer::Lent;
    pub use crate::typed::types::record::{
        Apart, FieldReading, Record, adapt_record, default_record, read_record, write_field,
        write_field_apart,
    };
    pub use crate::typed::types::union::{adapt_union, cheapest_branch, read_union, switch_branch};
    pub use avro_model::__private::Outline;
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
