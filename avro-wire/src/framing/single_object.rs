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

use avro_model::Schema;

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
    let start = buffer.len();
    buffer.extend_from_slice(&prefix(T::schema()));
    value.encode(buffer).inspect_err(|_| buffer.truncate(start))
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

/// Writers' schemas by fingerprint, each planned for reading as `T`.
#[derive(Debug)]
pub struct Store<T> {
    writers: BTreeMap<u64, (Schema, Resolver<T>)>,
    limits: Limits,
}

impl<T: Avro> Store<T> {
    /// It knows `T`'s own schema.
    pub fn new() -> Result<Self, Error> {
        Self::with_limits(Limits::DEFAULT)
    }

    /// As [`Store::new`], decoding under other limits.
    pub fn with_limits(limits: Limits) -> Result<Self, Error> {
        let mut store = Self { writers: BTreeMap::new(), limits };
        store.add(T::schema()).map(|()| store)
    }

    /// Adds a writer's schema. A fingerprint ignores logical types, so one that differs only in those
    /// from a known schema is refused: no message could say which of the two it has.
    pub fn add(&mut self, writer: &Schema) -> Result<(), Error> {
        if self.writers.get(&writer.fingerprint()).is_some_and(|(known, _)| known != writer) {
            let message = format_args!(
                "a schema with other logical types has the same fingerprint, {:016x}",
                writer.fingerprint()
            );
            return Err(Error::new(ErrorKind::Schema, message));
        }
        self.writers.insert(
            writer.fingerprint(),
            (writer.clone(), Resolver::new(writer)?.with_limits(self.limits).allowing_padding()),
        );
        Ok(())
    }

    /// The resolver for a message, and the datum to give it.
    #[inline]
    pub fn resolver<'m>(&self, message: &'m [u8]) -> Result<(&Resolver<T>, &'m [u8]), Error> {
        let (fingerprint, datum) = split(message)?;
        let unknown = || {
            Error::new(
                ErrorKind::UnknownWriter,
                format_args!("the store has no schema with the fingerprint {fingerprint:016x}"),
            )
        };
        Ok((&self.writers.get(&fingerprint).ok_or_else(unknown)?.1, datum))
    }

    /// Decodes a message of any schema in the store.
    #[inline]
    pub fn decode(&self, message: &[u8]) -> Result<T, Error> {
        let (resolver, datum) = self.resolver(message)?;
        resolver.decode(datum)
    }
}
