//! The bridge to the crate apache-avro: its `Schema`, and its `Value`, which is the generic record.
//!
//! With this feature, generated and derived types also implement its `AvroSchema`.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, PoisonError};

use apache_avro::Schema as Theirs;
use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::schema::{Name, UnionSchema};
use apache_avro::types::Value;
use apache_avro::writer::datum::GenericDatumWriter;
use avro_model::Schema;

use super::traits::{Avro, AvroSchema, ToAvro};
use crate::primitives::{Error, ErrorKind};

/// The type's schema as apache-avro has it. Its parser refuses some that Java's takes.
pub fn schema<T: AvroSchema + ?Sized>() -> Result<&'static Theirs, Error> {
    parsed(T::schema())
}

fn parsed(schema: &'static Schema) -> Result<&'static Theirs, Error> {
    static SCHEMAS: Mutex<BTreeMap<usize, Result<&'static Theirs, Error>>> =
        Mutex::new(BTreeMap::new());
    let parse = || {
        Theirs::parse_str(&schema.to_json())
            .map(|theirs| &*Box::leak(Box::new(theirs)))
            .map_err(|cause| Error::new(ErrorKind::Schema, format_args!("apache-avro: {cause}")))
    };
    SCHEMAS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .entry(std::ptr::from_ref(schema).addr())
        .or_insert_with(parse)
        .clone()
}

/// Their errors quote the value.
fn misfit(cause: apache_avro::Error) -> Error {
    Error::malformed(format_args!("apache-avro finds that the value does not fit the schema"))
        .found(cause)
}

/// The value as a generic one.
pub fn to_value<T: AvroSchema + ToAvro>(value: &T) -> Result<Value, Error> {
    let (bytes, reader) = (value.to_avro()?, GenericDatumReader::builder(schema::<T>()?).build());
    reader.and_then(|reader| reader.read_value(&mut &bytes[..])).map_err(misfit)
}

/// A generic value of `T`'s own schema as a `T`.
pub fn from_value<T: Avro>(value: &Value) -> Result<T, Error> {
    let (mut bytes, writer) = (Vec::new(), GenericDatumWriter::builder(schema::<T>()?).build());
    writer.and_then(|writer| writer.write_value_ref(&mut bytes, value)).map_err(misfit)?;
    T::from_avro(&bytes)
}

/// The schema for a place in one of apache-avro's, which has `defined` some names already.
#[doc(hidden)]
pub fn component(schema: &'static Schema, defined: &mut HashSet<Name>) -> Theirs {
    // Their trait has no way to fail.
    let mut theirs = parsed(schema).unwrap_or_else(|error| panic!("{error}")).clone();
    refer_to(defined, &mut theirs);
    theirs
}

fn refer_to(defined: &mut HashSet<Name>, schema: &mut Theirs) {
    if let Some(name) = schema.name().filter(|name| !defined.insert((*name).clone())).cloned() {
        *schema = Theirs::Ref { name };
    }
    match schema {
        Theirs::Record(record) => {
            record.fields.iter_mut().for_each(|field| refer_to(defined, &mut field.schema))
        }
        Theirs::Array(array) => refer_to(defined, &mut array.items),
        Theirs::Map(map) => refer_to(defined, &mut map.types),
        Theirs::Union(union) => {
            let mut branches = union.variants().to_vec();
            branches.iter_mut().for_each(|branch| refer_to(defined, branch));
            if let Ok(shorter) = UnionSchema::new(branches) {
                *union = shorter;
            }
        }
        _ => {}
    }
}
