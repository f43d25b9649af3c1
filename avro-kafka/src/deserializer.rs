//! Payloads to values.

use std::fmt;
use std::sync::Arc;

use avro_registry::Registry;
use avro_wire::Limits;

use crate::cache::{Cache, DEFAULT_CAPACITY};
use crate::error::Result;
use crate::formats::sealed::{Reading, Reads};
use crate::{Avro, Error, ErrorKind, SchemaId};

/// Reads keys or values of any version of `T`'s schema. An enum reads each of its variants' types.
///
/// It fetches each writer's schema once. Share it between threads, or clone it, which shares its
/// cache. The async methods need no particular runtime.
pub struct Deserializer<T, F: Reads<T> = Avro> {
    registry: Arc<dyn Registry>,
    pub(crate) reading: Reading,
    capacity: usize,
    /// A writer that can never be read is cached too.
    readers: Arc<Cache<SchemaId, Result<F::Reader>>>,
}

impl<T, F: Reads<T>> Deserializer<T, F> {
    /// It does not ask the registry yet.
    pub fn new(registry: impl Registry + 'static) -> Self {
        Self {
            registry: Arc::new(registry),
            reading: Reading::default(),
            capacity: DEFAULT_CAPACITY,
            readers: Cache::new(DEFAULT_CAPACITY),
        }
    }

    /// Decodes Avro under other limits.
    #[must_use]
    pub fn limits(mut self, limits: Limits) -> Self {
        self.reading.limits = limits;
        self.with_empty_cache()
    }

    /// How many writers' schemas to keep. Default: 1,000.
    #[must_use]
    pub fn cache_capacity(self, capacity: usize) -> Self {
        Self { capacity, ..self }.with_empty_cache()
    }

    pub(crate) fn with_empty_cache(self) -> Self {
        Self { readers: Cache::new(self.capacity), ..self }
    }

    /// Reads a payload that starts with its schema's id. For a new id, it waits for the registry.
    #[inline]
    pub fn deserialize(&self, payload: &[u8]) -> Result<T> {
        self.with_reader(payload, None, F::read)
    }

    /// Reads a key or a value as it comes from Kafka: `None` for a tombstone, and with the id in the
    /// last `header` of its [name](crate::Part::header_name) if there is one.
    pub fn deserialize_message(
        &self,
        payload: Option<&[u8]>,
        header: Option<&[u8]>,
    ) -> Result<Option<T>> {
        payload.map(|payload| self.with_reader(payload, header, F::read)).transpose()
    }

    #[inline]
    pub(crate) fn with_reader<'p, R>(
        &self,
        payload: &'p [u8],
        header: Option<&[u8]>,
        read: impl FnOnce(&F::Reader, &'p [u8]) -> Result<R>,
    ) -> Result<R> {
        let loaded;
        let (id, datum) = split(payload, header)?;
        let reader = match self.readers.settled(id) {
            Some(reader) => reader,
            None => {
                loaded =
                    self.readers.get(id, || plan::<T, F>(&*self.registry, id, self.reading))?;
                &loaded
            }
        };
        read(Result::as_ref(reader).map_err(Error::clone)?, datum)
    }
}

impl<T: 'static, F: Reads<T> + 'static> Deserializer<T, F> {
    /// As [`Deserializer::deserialize`], without blocking.
    pub async fn deserialize_async(&self, payload: &[u8]) -> Result<T> {
        self.fetch_and_read(payload, None).await
    }

    /// As [`Deserializer::deserialize_message`], without blocking.
    pub async fn deserialize_message_async(
        &self,
        payload: Option<&[u8]>,
        header: Option<&[u8]>,
    ) -> Result<Option<T>> {
        let Some(payload) = payload else { return Ok(None) };
        self.fetch_and_read(payload, header).await.map(Some)
    }

    async fn fetch_and_read(&self, payload: &[u8], header: Option<&[u8]>) -> Result<T> {
        let loaded;
        let (id, datum) = split(payload, header)?;
        let reader = match self.readers.settled(id) {
            Some(reader) => reader,
            None => {
                let (registry, reading) = (Arc::clone(&self.registry), self.reading);
                loaded = self
                    .readers
                    .get_async(id, move || plan::<T, F>(&*registry, id, reading))
                    .await?;
                &loaded
            }
        };
        F::read(Result::as_ref(reader).map_err(Error::clone)?, datum)
    }
}

/// As in Java, a header comes before a prefix.
#[inline]
fn split<'p>(payload: &'p [u8], header: Option<&[u8]>) -> Result<(SchemaId, &'p [u8])> {
    match header.map(SchemaId::split) {
        None => Ok(SchemaId::split(payload)?),
        Some(Ok((id, []))) => Ok((id, payload)),
        Some(_) => Err(Error::new(
            ErrorKind::BadMessage,
            "the header with the schema's id holds neither an id nor a GUID",
        )),
    }
}

/// The outer error is one that may pass. An unknown id is that too, since it may yet be registered.
fn plan<T, F: Reads<T>>(
    registry: &dyn Registry,
    id: SchemaId,
    reading: Reading,
) -> Result<Result<F::Reader>> {
    let writer = match id {
        // Java's ids are positive ints, and servers refuse others in ways of their own.
        SchemaId::Id(number) if number > i32::MAX.unsigned_abs() => {
            return Err(Error::new(ErrorKind::BadMessage, format!("no schema can have the {id}")));
        }
        SchemaId::Id(id) => registry.schema_by_id(id, None),
        SchemaId::Guid(guid) => registry.schema_by_guid(&guid.to_string()),
    };
    let writer = writer.map_err(|cause| match cause.kind() {
        avro_registry::ErrorKind::NotFound => Error::caused_by(
            ErrorKind::BadMessage,
            format_args!("the registry has no schema with the {id}: "),
            cause,
        ),
        _ => cause.into(),
    })?;
    match F::plan(&writer, registry, reading) {
        Err(error) if error.is_bad_message() => {
            Ok(Err(Error::caused_by(ErrorKind::BadMessage, format_args!("schema {id}: "), error)))
        }
        planned => planned.map(Ok),
    }
}

impl<T, F: Reads<T>> Clone for Deserializer<T, F> {
    fn clone(&self) -> Self {
        Self { registry: Arc::clone(&self.registry), readers: Arc::clone(&self.readers), ..*self }
    }
}

impl<T, F: Reads<T>> fmt::Debug for Deserializer<T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Deserializer")
            .field("type", &std::any::type_name::<T>())
            .finish_non_exhaustive()
    }
}
