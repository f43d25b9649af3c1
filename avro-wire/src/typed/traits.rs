//! What users call. Each method sets up an encoder or a decoder around the type's codec.

use std::collections::{BTreeMap, HashMap};
use std::convert::identity;
use std::sync::Arc;

use avro_model::Schema;

use super::codec::{Decode, Direct, Encode, Viewed};
use super::describe::Describe;
use super::link::generic_schema_of;
use super::whole::{decode_in_place, decode_new, decode_prefix};
use crate::primitives::{Encoder, End, Error, Limits, with_scratch};

/// An owned Avro type: the one bound that generic code needs.
///
/// ```
/// use avro_wire::prelude::*;
///
/// fn round_trip<T: Avro>(value: &T) -> Result<T, avro_wire::Error> {
///     T::from_avro(&value.to_avro()?)
/// }
/// assert_eq!(round_trip(&-7_i64)?, -7);
/// # Ok::<(), avro_wire::Error>(())
/// ```
///
/// `T::View<'a>` is the type's borrowed view: `OrderRef<'a>` for `Order` when views are
/// generated, and otherwise `T` itself.
pub trait Avro: AvroSchema + ToAvro + for<'a> FromAvro<'a> + Viewed + 'static {}

impl<T: AvroSchema + ToAvro + for<'a> FromAvro<'a> + Viewed + 'static> Avro for T {}

/// A type with an Avro schema.
pub trait AvroSchema {
    /// The schema, parsed at the first call.
    fn schema() -> &'static Schema;
}

macro_rules! container_schema {
    ($($container:ty),+) => {$(
        impl<T> AvroSchema for $container where Self: Describe, T: AvroSchema {
            fn schema() -> &'static Schema {
                const { <Self as Describe>::OUTLINE.require_flawless() };
                generic_schema_of(<Self as Describe>::describe)
            }
        }
    )+};
}

impl<T: AvroSchema + ?Sized> AvroSchema for &T {
    fn schema() -> &'static Schema {
        T::schema()
    }
}

container_schema!(Option<T>, Vec<T>, Box<T>, Arc<T>, BTreeMap<String, T>, HashMap<String, T>);

/// Encoding.
pub trait ToAvro: Encode {
    /// The value in Avro's binary encoding.
    #[inline]
    fn to_avro(&self) -> Result<Vec<u8>, Error> {
        with_scratch(|buffer| self.encode(buffer))
    }

    /// Appends the value to `buffer`, which is unchanged after an error. Nothing is allocated
    /// if the buffer has room.
    #[inline]
    fn encode(&self, buffer: &mut Vec<u8>) -> Result<(), Error> {
        self.encode_with(buffer, &Limits::DEFAULT)
    }

    /// As [`ToAvro::encode`], under other limits.
    #[inline]
    fn encode_with(&self, buffer: &mut Vec<u8>, limits: &Limits) -> Result<(), Error> {
        let start = buffer.len();
        let result = self.write_avro(&mut Encoder::new(buffer, limits));
        if result.is_err() {
            buffer.truncate(start);
        }
        result
    }
}

impl<T: Encode + ?Sized> ToAvro for T {}

/// Decoding of bytes that were written with the type's own schema. For any other version, use a
/// [`Resolver`](crate::Resolver).
pub trait FromAvro<'a>: Decode<'a> {
    /// Decodes one value. Bytes left over are an error.
    #[inline]
    fn from_avro(bytes: &'a [u8]) -> Result<Self, Error> {
        Self::from_avro_with(bytes, &Limits::DEFAULT)
    }

    /// As [`FromAvro::from_avro`], under other limits.
    #[inline]
    fn from_avro_with(bytes: &'a [u8], limits: &Limits) -> Result<Self, Error> {
        decode_new(bytes, limits, Direct, End::Nothing, identity)
    }

    /// Decodes the value that `bytes` start with, and returns the bytes after it too.
    ///
    /// ```
    /// use avro_wire::prelude::*;
    ///
    /// assert_eq!(i32::from_avro_prefix(&[2, 9])?, (1, &[9][..]));
    /// # Ok::<(), avro_wire::Error>(())
    /// ```
    #[inline]
    fn from_avro_prefix(bytes: &'a [u8]) -> Result<(Self, &'a [u8]), Error> {
        decode_prefix(bytes, &Limits::DEFAULT, Direct)
    }

    /// Replaces the value, reusing its allocations. It then equals a fresh decode; after an
    /// error it is valid but unspecified.
    #[inline]
    fn decode_in_place(&mut self, bytes: &'a [u8]) -> Result<(), Error> {
        self.decode_in_place_with(bytes, &Limits::DEFAULT)
    }

    /// As [`FromAvro::decode_in_place`], under other limits.
    #[inline]
    fn decode_in_place_with(&mut self, bytes: &'a [u8], limits: &Limits) -> Result<(), Error> {
        decode_in_place(self, bytes, limits, Direct, End::Nothing)
    }
}

impl<'a, T: Decode<'a>> FromAvro<'a> for T {}
