//! The single-object encoding: a marker, the writer's fingerprint, and the datum.
//!
//! ```
//! use avro_wire::prelude::*;
//! use avro_wire::single_object::{self, Store};
//!
//! let mut message = Vec::new();
//! single_object::encode(&7_i32, &mut message)?;
//!
//! let mut store = Store::<i64>::new()?;
//! store.add(i32::schema())?;
//! assert_eq!(store.decode(&message)?, 7);
//! # Ok::<(), avro_wire::Error>(())
//! ```

use std::collections::BTreeMap;

use avro_model::__private::Plan;
use avro_model::Schema;

use crate::generic::{DatumReader, DatumWriter, Value};
use crate::primitives::{Error, ErrorKind, Limits};
use crate::typed::resolver::Resolver;
use crate::typed::traits::{Avro, AvroSchema, ToAvro};

const MARKER: [u8; 2] = [0xc3, 0x01];

/// What comes before a datum of this schema.
#[inline]
pub fn prefix(schema: &Schema) -> [u8; 10] {
    let mut prefix = [0; 10];
    prefix[..2].copy_from_slice(&MARKER);
    prefix[2..].copy_from_slice(&schema.fingerprint().to_le_bytes());
    prefix
}

/// Appends a message. After an error, `buffer` is unchanged.
#[inline]
pub fn encode<T: AvroSchema + ToAvro>(value: &T, buffer: &mut Vec<u8>) -> Result<(), Error> {
    frame(T::schema(), buffer, |buffer| value.encode(buffer))
}

/// As [`encode`], for a value of the schema that `writer` has.
pub fn encode_generic(
    writer: &DatumWriter,
    value: &Value<'_>,
    buffer: &mut Vec<u8>,
) -> Result<(), Error> {
    frame(writer.schema(), buffer, |buffer| writer.write(value, buffer))
}

#[inline]
fn frame(
    schema: &Schema,
    buffer: &mut Vec<u8>,
    datum: impl FnOnce(&mut Vec<u8>) -> Result<(), Error>,
) -> Result<(), Error> {
    let start = buffer.len();
    buffer.extend_from_slice(&prefix(schema));
    datum(buffer).inspect_err(|_| buffer.truncate(start))
}

/// A message's fingerprint, and its datum.
#[inline]
pub fn split(message: &[u8]) -> Result<(u64, &[u8]), Error> {
    let unframed = || {
        Error::new(
            ErrorKind::Unframed,
            format_args!(
                "this is not a single-object message: it does not start with c3 01 and a \
                 fingerprint"
            ),
        )
    };
    let (fingerprint, datum) =
        message.strip_prefix(&MARKER).and_then(<[u8]>::split_first_chunk).ok_or_else(unframed)?;
    Ok((u64::from_le_bytes(*fingerprint), datum))
}

/// Writers' schemas by fingerprint, each with its reader.
#[derive(Debug)]
struct Writers<R>(BTreeMap<u64, (Schema, R)>);

impl<R> Writers<R> {
    fn add(&mut self, writer: &Schema, reader: R) -> Result<(), Error> {
        let fingerprint = writer.fingerprint();
        if self.0.get(&fingerprint).is_some_and(|(known, _)| known != writer) {
            let message = format_args!(
                "a schema with other logical types has the same fingerprint, {fingerprint:016x}"
            );
            return Err(Error::new(ErrorKind::Schema, message));
        }
        self.0.insert(fingerprint, (writer.clone(), reader));
        Ok(())
    }

    /// A message's writer, and its datum.
    #[inline]
    fn of<'m>(&self, message: &'m [u8]) -> Result<(&(Schema, R), &'m [u8]), Error> {
        let (fingerprint, datum) = split(message)?;
        let unknown = || {
            Error::new(
                ErrorKind::UnknownWriter,
                format_args!("the store has no schema with the fingerprint {fingerprint:016x}"),
            )
        };
        Ok((self.0.get(&fingerprint).ok_or_else(unknown)?, datum))
    }
}

/// Writers' schemas by fingerprint, each planned for reading as `T`.
#[derive(Debug)]
pub struct Store<T> {
    writers: Writers<Resolver<T>>,
    limits: Limits,
}

impl<T: Avro> Store<T> {
    /// It knows `T`'s own schema.
    pub fn new() -> Result<Self, Error> {
        Self::with_limits(Limits::DEFAULT)
    }

    /// As [`Store::new`], decoding under other limits.
    pub fn with_limits(limits: Limits) -> Result<Self, Error> {
        let mut store = Self { writers: Writers(BTreeMap::new()), limits };
        store.add(T::schema()).map(|()| store)
    }

    /// Adds a writer's schema. A fingerprint ignores logical types, so one that differs only in those
    /// from a known schema is refused: no message could say which of the two it has.
    pub fn add(&mut self, writer: &Schema) -> Result<(), Error> {
        self.writers.add(writer, Resolver::new(writer)?.with_limits(self.limits).allowing_padding())
    }

    /// The resolver for a message, and the datum to give it.
    #[inline]
    pub fn resolver<'m>(&self, message: &'m [u8]) -> Result<(&Resolver<T>, &'m [u8]), Error> {
        self.writers.of(message).map(|((_, resolver), datum)| (resolver, datum))
    }

    /// Decodes a message of any schema in the store.
    #[inline]
    pub fn decode(&self, message: &[u8]) -> Result<T, Error> {
        let (resolver, datum) = self.resolver(message)?;
        resolver.decode(datum)
    }
}

/// As a [`Store`], for messages that have no Rust type.
#[derive(Debug)]
pub struct GenericStore {
    writers: Writers<DatumReader>,
    reader: Option<Schema>,
    limits: Limits,
}

impl GenericStore {
    /// It knows no schema yet. It resolves each message into `reader`, or without one, reads it as it
    /// was written.
    pub fn new(reader: Option<&Schema>) -> Self {
        Self::with_limits(reader, Limits::DEFAULT)
    }

    /// As [`GenericStore::new`], decoding under other limits.
    pub fn with_limits(reader: Option<&Schema>, limits: Limits) -> Self {
        Self { writers: Writers(BTreeMap::new()), reader: reader.cloned(), limits }
    }

    /// As [`Store::add`].
    pub fn add(&mut self, writer: &Schema) -> Result<(), Error> {
        let plan =
            self.reader.as_ref().map_or_else(|| Plan::of(writer), |own| Plan::new(writer, own));
        self.writers.add(writer, DatumReader::for_messages(plan)?.with_limits(self.limits))
    }

    /// A message's value, and its writer's schema.
    pub fn decode<'m>(&self, message: &'m [u8]) -> Result<(Value<'m>, &Schema), Error> {
        let ((writer, reader), datum) = self.writers.of(message)?;
        Ok((reader.read(datum)?, writer))
    }
}
