//! The types that the tests use.
#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "a doc would become part of a schema")]

pub mod code_first;

/// `schemas/account.avsc` with jiff, builders and other types than the usual ones.
pub mod tuned {
    avro_wire::include_avro!("tuned.rs");
}

/// The same file with chrono, and with serde's own derive.
pub mod with_chrono {
    avro_wire::include_avro!("with_chrono.rs");
}

/// The same file with the default options.
pub mod plain {
    avro_wire::include_avro!("plain.rs");
}

/// The schemas of the crate `generated`, with every option that applies to all types.
pub mod everything {
    avro_wire::include_avro!("everything.rs");
}

/// Connect's types in another module, with some fields kept raw.
pub mod raw {
    avro_wire::include_avro!("raw.rs");
}

/// Builders for names that clash with those in bon's own code.
pub mod odd_names {
    avro_wire::include_avro!("odd_names.rs");
}

/// The schemas of the crate `generated`, with the usual types and a `JsonSchema`.
pub mod described {
    avro_wire::include_avro!("described.rs");
}

/// `secrets/customer.avsc`, with some fields redacted.
pub mod secrets {
    avro_wire::include_avro!("secrets.rs");
}

#[derive(
    avro_wire::AvroSchema,
    Clone,
    Debug,
    PartialEq,
    schemars::JsonSchema,
    serde::Deserialize,
    serde::Serialize,
)]
pub struct Password(#[schemars(length(min = 8))] pub String);
