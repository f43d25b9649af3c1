//! JSON Schemas of what the other modules here write in JSON, and take from it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use avro_model::{Logical, Node, Schema as AvroSchema};
use bigdecimal::BigDecimal;
use rust_decimal::Decimal;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use uuid::Uuid;

use super::Foreign;
use crate::primitives::logical::duration::Duration;
use crate::primitives::logical::time::*;
use crate::typed::form::{self, Fixed, Form, Plain};

/// `JsonSchema` in the form `F`.
pub trait JsonSchemaAs<F = Plain> {
    /// As `SchemaGenerator::subschema_for`.
    fn subschema(generator: &mut SchemaGenerator) -> Schema;
}

impl<T: JsonSchema> JsonSchemaAs<Foreign> for T {
    fn subschema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

/// Each entry is a type in a form, after the parameters of both, and its schema.
macro_rules! schemas {
    ($generator:ident; $([$($parameters:tt)*] $($type:ty),+ as $form:ty => $schema:expr;)+) => {$(
        schemas!(@each $generator [$($parameters)*] $form, $schema, $($type),+);
    )+};
    (@each $generator:ident $parameters:tt $form:ty, $schema:expr, $($type:ty),+) => {$(
        schemas!(@one $generator $parameters $form, $schema, $type);
    )+};
    (@one $generator:ident [$($parameters:tt)*] $form:ty, $schema:expr, $type:ty) => {
        impl<$($parameters)*> JsonSchemaAs<$form> for $type {
            #[allow(unused_variables)]
            fn subschema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

schemas! {
    generator;
    [] (), bool, i8, i16, i32, i64 as Plain => generator.subschema_for::<Self>();
    [] String, Box<str>, Arc<str> as Plain => generator.subschema_for::<String>();
    [] f32, f64 as Plain => json_schema!({
        "anyOf": [generator.subschema_for::<Self>(), {"enum": ["NaN", "Infinity", "-Infinity"]}]
    });
    [] Vec<u8> as Plain => base64(None);
    [const N: usize] [u8; N] as Plain => base64(Some(N));
    [const N: usize] Vec<u8> as Fixed<N> => base64(Some(N));
    [] Uuid as Plain => json_schema!({"type": "string", "format": "uuid"});
    [] Uuid as Fixed<16> => <Uuid as JsonSchemaAs>::subschema(generator);
    [] Uuid as form::NilIfEmpty => <Uuid as JsonSchemaAs>::subschema(generator);
    [] BigDecimal as form::VariableScale => decimal(generator);
    [] Duration as Plain => json_schema!({"type": "string", "pattern": "^P"});
    [] BigDecimal as Plain => decimal(generator);
    [const P: u32, const S: i32, const N: usize] Decimal, BigDecimal as form::Decimal<P, S, N> => decimal(generator);
    [] Date, TimeMillis, TimeMicros, TimeNanos, TimestampMillis, TimestampMicros, TimestampNanos,
        LocalTimestampMillis, LocalTimestampMicros, LocalTimestampNanos as Plain => time(Self::CLOCK.name);
    [T: JsonSchemaAs<F>, F: Form] Box<T> as F => T::subschema(generator);
    [T: JsonSchemaAs<F>, F: Form] Vec<T> as F => json_schema!({"type": "array", "items": T::subschema(generator)});
    [K, V: JsonSchemaAs<F>, F: Form] BTreeMap<K, V>, HashMap<K, V> as F => json_schema!({
        "type": "object", "additionalProperties": V::subschema(generator)
    });
    [T: JsonSchemaAs<F::Present>, F: Form] Option<T> as F => json_schema!({
        "anyOf": [T::subschema(generator), {"type": "null"}]
    });
}

#[cfg(feature = "bytes")]
schemas!(generator; [] bytes::Bytes as Plain => base64(None););

/// `size` is that of a fixed.
fn base64(size: Option<usize>) -> Schema {
    let mut schema = json_schema!({"type": "string", "contentEncoding": "base64"});
    for (key, size) in ["minLength", "maxLength"].into_iter().zip(size.iter().cycle()) {
        schema.insert(key.into(), (size.div_ceil(3) * 4).into());
    }
    schema
}

fn decimal(generator: &SchemaGenerator) -> Schema {
    let pattern = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$";
    if generator.contract().is_serialize() {
        json_schema!({"type": "string", "pattern": pattern})
    } else {
        json_schema!({"type": ["string", "integer"], "pattern": pattern})
    }
}

/// A time that no calendar has is its number.
pub(in crate::typed) fn time(logical: Logical) -> Schema {
    let format = match logical {
        Logical::Date => "date",
        Logical::Time(_) => "partial-time",
        Logical::Timestamp(_) => "date-time",
        _ => "partial-date-time",
    };
    json_schema!({"type": ["string", "integer"], "format": format})
}

fn with_doc(mut schema: Schema, doc: Option<&String>) -> Schema {
    if let Some(doc) = doc {
        schema.insert("description".into(), doc.as_str().into());
    }
    schema
}

fn doc_of(node: &Node) -> Option<&String> {
    node.named.as_ref()?.doc.as_ref()
}

/// A record, from the schemas of its fields. Each is written, but one with a default need not be given.
pub fn record_schema(
    avro: &AvroSchema,
    fields: Vec<Schema>,
    generator: &SchemaGenerator,
) -> Schema {
    let (graph, record) = (avro.graph(), &avro.graph()[avro.root()]);
    let required = record.fields().iter().filter(|field| {
        let is_optional = field.encoded_default().is_some() || graph.nullable(field.node).is_some();
        generator.contract().is_serialize() || !is_optional
    });
    let required = Vec::from_iter(required.map(|field| &field.name));
    let mut properties = json_schema!({});
    for (field, schema) in record.fields().iter().zip(fields) {
        properties.insert(field.name.clone(), with_doc(schema, field.doc.as_ref()).into());
    }
    let schema = json_schema!({"type": "object", "properties": properties, "required": required});
    with_doc(schema, doc_of(record))
}

/// An enum.
pub fn enum_schema(avro: &AvroSchema) -> Schema {
    let node = &avro.graph()[avro.root()];
    with_doc(json_schema!({"type": "string", "enum": node.symbols()}), doc_of(node))
}

/// A union, from each branch's name and, but for null, its schema.
pub fn union_schema(branches: Vec<(&str, Option<Schema>)>) -> Schema {
    let tagged = |(tag, schema): (&str, Option<Schema>)| match schema {
        Some(schema) => json_schema!({
            "type": "object", "properties": {tag: schema}, "required": [tag], "additionalProperties": false
        }),
        None => json_schema!({"type": "null"}),
    };
    let choices = Vec::from_iter(branches.into_iter().map(tagged));
    if choices.is_empty() { false.into() } else { json_schema!({"oneOf": choices}) }
}
