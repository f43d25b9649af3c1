//! Bytes to values.

use std::fmt;
use std::sync::Arc;

use avro_model::__private::Plan;
use avro_model::{Finding, Schema};

use super::build::{Borrowing, Builder, Copying, Keeping, Shared};
use super::value::Value;
use crate::primitives::{End, Limits, ResolveError, Result, walk};

/// Reads the values of one schema. Make it once, and share it between threads. Cloning is cheap.
#[derive(Clone)]
pub struct DatumReader {
    prepared: Arc<(Plan, Vec<Shared>)>,
    limits: Limits,
    end: End,
}

impl DatumReader {
    /// For bytes that `schema` wrote.
    pub fn new(schema: &Schema) -> Self {
        Self::of(Plan::of(schema))
    }

    /// Reads bytes that `writer` wrote as values of `reader`. The rules and the errors are those of a
    /// [`Resolver`](crate::Resolver).
    pub fn resolving(writer: &Schema, reader: &Schema) -> Result<Self, ResolveError> {
        ResolveError::check(Plan::new(writer, reader)).map(Self::of)
    }

    /// For whole messages, which a producer that sends all of its buffer pads with zeros.
    #[doc(hidden)]
    pub fn for_messages(plan: Plan) -> Result<Self, ResolveError> {
        Ok(Self { end: End::Padding, ..Self::of(ResolveError::check(plan)?) })
    }

    fn of(plan: Plan) -> Self {
        let shared = Shared::of_all(plan.reader());
        Self { prepared: Arc::new((plan, shared)), limits: Limits::DEFAULT, end: End::Nothing }
    }

    /// Reads under other limits.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The schema of the values that it returns.
    pub fn schema(&self) -> &Schema {
        self.prepared.0.reader()
    }

    /// What differs between the two schemas, although some or all values can be read.
    pub fn findings(&self) -> &[Finding] {
        self.prepared.0.findings()
    }

    /// Reads one value, which borrows its text and its bytes. Bytes left over are an error.
    pub fn read<'a>(&self, bytes: &'a [u8]) -> Result<Value<'a>> {
        self.read_as::<Borrowing>(bytes)
    }

    /// As [`DatumReader::read`] and then [`Value::into_owned`], but quicker.
    pub fn read_owned(&self, bytes: &[u8]) -> Result<Value<'static>> {
        self.read_as::<Copying>(bytes)
    }

    #[inline]
    fn read_as<'a, 'v, K: Keeping<'a, 'v>>(&self, bytes: &'a [u8]) -> Result<Value<'v>> {
        let mut builder = Builder::<K>::new(&self.prepared.1, &self.limits);
        let rest = walk::read(&self.prepared.0, bytes, &self.limits, &mut builder)?;
        self.end.require(rest, bytes).map(|()| builder.last())
    }

    /// Reads the value that `bytes` start with, and returns the bytes after it too.
    pub fn read_prefix<'a>(&self, bytes: &'a [u8]) -> Result<(Value<'a>, &'a [u8])> {
        self.prefix_as::<Borrowing>(bytes)
    }

    /// As [`DatumReader::read_prefix`], for a value that borrows nothing.
    pub(crate) fn read_owned_prefix<'a>(
        &self,
        bytes: &'a [u8],
    ) -> Result<(Value<'static>, &'a [u8])> {
        self.prefix_as::<Copying>(bytes)
    }

    #[inline]
    fn prefix_as<'a, 'v, K: Keeping<'a, 'v>>(
        &self,
        bytes: &'a [u8],
    ) -> Result<(Value<'v>, &'a [u8])> {
        let mut builder = Builder::<K>::new(&self.prepared.1, &self.limits);
        let rest = walk::read(&self.prepared.0, bytes, &self.limits, &mut builder)?;
        Ok((builder.last(), rest))
    }
}

impl fmt::Debug for DatumReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DatumReader").field("schema", self.schema()).finish_non_exhaustive()
    }
}
