//! Reading what another version of a schema wrote.

use std::convert::identity;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use avro_model::__private::Plan;
use avro_model::{Finding, Schema};

use super::planned::{Planned, TypedPlan};
use super::traits::{Avro, AvroSchema, FromAvro};
use super::whole::{decode_in_place, decode_new, decode_prefix};
use crate::primitives::{End, Error, Limits, ResolveError};

/// Reads bytes of one writer's schema straight into `T`.
///
/// Plan it once per writer schema, and share it between threads. Cloning is cheap.
///
/// ```
/// use avro_wire::prelude::*;
/// use avro_wire::{Resolver, Schema, TimestampMicros};
///
/// let writer = Schema::parse(r#"{"type": "long", "logicalType": "timestamp-millis"}"#)?;
/// let resolver = Resolver::<TimestampMicros>::new(&writer)?;
/// assert_eq!(resolver.decode(&1500_i64.to_avro()?)?, TimestampMicros(1_500_000));
/// # Ok::<(), avro_wire::Error>(())
/// ```
pub struct Resolver<T> {
    plan: Arc<TypedPlan>,
    limits: Limits,
    end: End,
    reader: PhantomData<fn() -> T>,
}

impl<T: AvroSchema> Resolver<T> {
    /// Plans how to read `writer`'s data.
    ///
    /// A mismatch that every message would hit is an error here. One inside a union branch, an
    /// enum symbol, an array or a map fails only the messages that reach it.
    pub fn new(writer: &Schema) -> Result<Self, ResolveError> {
        Self::from_plan(Plan::new(writer, T::schema()))
    }

    /// For `avro-kafka`, which plans by other rules.
    #[doc(hidden)]
    pub fn from_plan(plan: Plan) -> Result<Self, ResolveError> {
        let plan = Arc::new(TypedPlan::new(ResolveError::check(plan)?, T::schema()));
        Ok(Self { plan, limits: Limits::DEFAULT, end: End::Nothing, reader: PhantomData })
    }

    /// For whole messages, which a producer that sends all of its buffer pads with zeros.
    #[doc(hidden)]
    #[must_use]
    pub fn allowing_padding(self) -> Self {
        Self { end: End::Padding, ..self }
    }

    /// Decodes under other limits.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// What differs between the two schemas, although some or all messages can be read.
    pub fn findings(&self) -> &[Finding] {
        self.plan.plan.findings()
    }

    /// Decodes one value. Bytes left over are an error.
    #[inline]
    pub fn decode<'a>(&self, bytes: &'a [u8]) -> Result<T, Error>
    where
        T: FromAvro<'a>,
    {
        decode_new(bytes, &self.limits, self.root(), self.end, identity)
    }

    /// Replaces `value`, reusing its allocations. It then equals a fresh decode; after an error
    /// it is valid but unspecified.
    #[inline]
    pub fn decode_in_place<'a>(&self, value: &mut T, bytes: &'a [u8]) -> Result<(), Error>
    where
        T: FromAvro<'a>,
    {
        decode_in_place(value, bytes, &self.limits, self.root(), self.end)
    }

    /// Decodes a view that borrows its strings and bytes.
    #[inline]
    pub fn decode_ref<'a>(&self, bytes: &'a [u8]) -> Result<T::View<'a>, Error>
    where
        T: Avro,
    {
        decode_new(bytes, &self.limits, self.root(), self.end, identity)
    }

    /// Decodes the value that `bytes` start with, and returns the bytes after it too.
    #[inline]
    pub fn decode_prefix<'a>(&self, bytes: &'a [u8]) -> Result<(T, &'a [u8]), Error>
    where
        T: FromAvro<'a>,
    {
        decode_prefix(bytes, &self.limits, self.root())
    }

    /// As `decode`. Converting the error afterwards would move the whole value.
    #[doc(hidden)]
    #[inline]
    pub fn decode_or<E>(&self, bytes: &[u8], convert: impl Fn(Error) -> E) -> Result<T, E>
    where
        T: Avro,
    {
        decode_new(bytes, &self.limits, self.root(), self.end, convert)
    }

    /// As `decode_ref`, for the same reason.
    #[doc(hidden)]
    #[inline]
    pub fn decode_ref_or<'a, E>(
        &self,
        bytes: &'a [u8],
        convert: impl Fn(Error) -> E,
    ) -> Result<T::View<'a>, E>
    where
        T: Avro,
    {
        decode_new(bytes, &self.limits, self.root(), self.end, convert)
    }

    #[inline]
    pub(crate) fn root(&self) -> Planned<'_> {
        Planned { typed: &self.plan, id: self.plan.plan.root() }
    }
}

impl<T> Clone for Resolver<T> {
    fn clone(&self) -> Self {
        Self { plan: Arc::clone(&self.plan), ..*self }
    }
}

impl<T> fmt::Debug for Resolver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("Resolver");
        debug
            .field("reader", &std::any::type_name::<T>())
            .field("limits", &self.limits)
            .finish_non_exhaustive()
    }
}
