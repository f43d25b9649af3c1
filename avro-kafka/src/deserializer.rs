//! Payloads to values.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use avro_registry::{AsyncSchemaSource, Id};
use avro_wire::{Limits, Schema};

use crate::cache::{Cache, DEFAULT_CAPACITY};
use crate::counters::Counters;
use crate::error::Result;
use crate::formats::sealed::{Reading, Reads};
use crate::formats::{Avro, Datum, WithWriter};
use crate::framing::{Framing, Message};
#[cfg(feature = "rdkafka")]
use crate::stream::Topics;
use crate::stream::{Planned, Settings, Stream};
use crate::unknown_ids::DEFAULT_PATIENCE;
use crate::{Error, Part, Strategy};

/// Reads keys or values of any version of `T`'s schema. An enum reads each of its variants' types.
///
/// It fetches each writer's schema once. Share it between threads, or clone it, which shares its
/// cache. The async methods need no particular runtime.
pub struct Deserializer<T, F: Reads<T> = Avro> {
    pub(crate) settings: Settings,
    /// That of the settings. Its number is 0.
    pub(crate) stream: Arc<Stream>,
    /// Those of the messages that say their topic.
    #[cfg(feature = "rdkafka")]
    pub(crate) topics: Arc<Topics>,
    /// A writer that can never be read is cached too.
    readers: Arc<Readers<F::Reader>>,
}

/// By the number of a stream, and an id in it.
type Readers<R> = Cache<(u32, Id), Planned<R>>;

impl<T, F: Reads<T>> Deserializer<T, F> {
    /// For any topic. `source` is a registry, or a [`SchemaSource`](crate::SchemaSource) of your own.
    /// It is not asked yet.
    pub fn new(source: impl AsyncSchemaSource + 'static) -> Self {
        Self::of(Arc::new(source), None)
    }

    /// For the values of `topic`. Knowing the subject, it also finds ids of the registry's other contexts.
    pub fn for_values(source: impl AsyncSchemaSource + 'static, topic: &str) -> Self {
        Self::of(Arc::new(source), Some((topic.into(), Part::Value)))
    }

    /// As [`Deserializer::for_values`], for keys.
    pub fn for_keys(source: impl AsyncSchemaSource + 'static, topic: &str) -> Self {
        Self::of(Arc::new(source), Some((topic.into(), Part::Key)))
    }

    fn of(source: Arc<dyn AsyncSchemaSource>, topic: Option<(Arc<str>, Part)>) -> Self {
        Self::with(Settings {
            source,
            topic,
            strategy: Strategy::Topic,
            reading: Reading::default(),
            ignored_rules: Vec::new(),
            patience: DEFAULT_PATIENCE,
            capacity: DEFAULT_CAPACITY,
            counting: Arc::default(),
        })
    }

    pub(crate) fn with(settings: Settings) -> Self {
        let settings = Settings { counting: Arc::default(), ..settings };
        Self {
            stream: Stream::new(0, settings.clone()),
            #[cfg(feature = "rdkafka")]
            topics: Arc::default(),
            readers: Cache::new(settings.capacity, &*settings.source),
            settings,
        }
    }

    /// Names the subject in another way than after the topic.
    #[must_use]
    pub fn strategy(self, strategy: Strategy) -> Self {
        Self::with(Settings { strategy, ..self.settings })
    }

    /// Reads although the data contract has a rule of this name, which is then not run. For an
    /// encryption rule, that means ciphertext as the values.
    #[must_use]
    pub fn ignore_rule(mut self, name: impl Into<String>) -> Self {
        self.settings.ignored_rules.push(name.into());
        Self::with(self.settings)
    }

    /// How long an id must stay unknown to a registry that is ready, and knows the stream, before its
    /// message counts as a bad one. Default: a minute.
    #[must_use]
    pub fn unknown_id_patience(self, patience: Duration) -> Self {
        Self::with(Settings { patience, ..self.settings })
    }

    /// Decodes Avro under other limits.
    #[must_use]
    pub fn limits(mut self, limits: Limits) -> Self {
        self.settings.reading.limits = limits;
        Self::with(self.settings)
    }

    /// How many writers' schemas to keep. Default: 1,000.
    #[must_use]
    pub fn cache_capacity(self, capacity: usize) -> Self {
        Self::with(Settings { capacity, ..self.settings })
    }

    /// Its messages per id, its errors per kind, and how often it has asked the registry.
    pub fn counters(&self) -> Counters {
        self.settings.counting.totals()
    }

    /// Reads a payload that starts with its schema's id. For a new id, it waits for the registry.
    #[inline]
    pub fn deserialize(&self, payload: &[u8]) -> Result<T> {
        self.counted(|| self.with_reader(payload, F::read))
    }

    /// Reads a key or a value as it comes from Kafka: `None` for a tombstone, and with the id in the
    /// last `header` of its [name](crate::Framing::header_name) if there is one.
    pub fn deserialize_message(
        &self,
        payload: Option<&[u8]>,
        header: Option<&[u8]>,
    ) -> Result<Option<T>> {
        self.counted(|| self.read_from(&self.stream, payload, header))
    }

    /// Every call of a user's goes through this once. The result stays where it is made.
    #[inline(always)]
    pub(crate) fn counted<R>(&self, read: impl FnOnce() -> Result<R>) -> Result<R> {
        let result = read();
        self.settings.counting.look_at(&result);
        result
    }

    #[inline]
    pub(crate) fn read_from(
        &self,
        stream: &Stream,
        payload: Option<&[u8]>,
        header: Option<&[u8]>,
    ) -> Result<Option<T>> {
        let Some(payload) = payload else { return Ok(None) };
        if let Some((planned, datum)) = self.usual(stream, payload).filter(|_| header.is_none()) {
            return F::read(for_one_message(planned)?, datum).map(Some);
        }
        let message = self.settings.reading.framing.message(payload, header)?;
        match self.readers.settled((stream.number, message.id)) {
            Some(reader) => message.read::<T, F>(reader).map(Some),
            None => message.read::<T, F>(&*self.load(stream, message.id)?).map(Some),
        }
    }

    #[inline]
    fn with_reader<'p, R>(
        &self,
        payload: &'p [u8],
        read: impl FnOnce(&F::Reader, &'p [u8]) -> Result<R>,
    ) -> Result<R> {
        let loaded;
        let (planned, datum) = match self.usual(&self.stream, payload) {
            Some(usual) => usual,
            None => {
                let (id, datum) = self.settings.reading.framing.split(payload)?;
                match self.readers.settled((0, id)) {
                    Some(planned) => (&**planned, datum),
                    None => {
                        loaded = self.load(&self.stream, id)?;
                        (&*loaded, datum)
                    }
                }
            }
        };
        read(for_one_message(planned)?, datum)
    }

    /// The reader and the datum of a known number in Confluent's prefix. Unlike any [`Id`], a number
    /// stays in a register.
    #[inline(always)]
    fn usual<'p>(
        &self,
        stream: &Stream,
        payload: &'p [u8],
    ) -> Option<(&Planned<F::Reader>, &'p [u8])> {
        let ([0, number @ ..], datum) = payload.split_first_chunk::<5>()? else { return None };
        let key = (stream.number, Id::Number(u32::from_be_bytes(*number)));
        self.settings
            .reading
            .framing
            .is_confluents()
            .then(|| Some((&**self.readers.settled(key)?, datum)))?
    }

    #[inline(never)]
    fn load(&self, stream: &Stream, id: Id) -> Result<Arc<Planned<F::Reader>>> {
        let loaded = self.readers.get((stream.number, id), stream.plan::<T, F>(id));
        loaded.map_err(|error| stream.verdict(id, error))
    }
}

impl<T: 'static, F: Reads<T> + 'static> Deserializer<T, F> {
    /// As [`Deserializer::deserialize`], without blocking.
    pub async fn deserialize_async(&self, payload: &[u8]) -> Result<T> {
        let message = self.settings.reading.framing.message(payload, None);
        let read = async { self.read_message_async(&self.stream, message?).await }.await;
        self.counted(|| read)
    }

    /// As [`Deserializer::deserialize_message`], without blocking.
    pub async fn deserialize_message_async(
        &self,
        payload: Option<&[u8]>,
        header: Option<&[u8]>,
    ) -> Result<Option<T>> {
        let read = self.read_async_from(&self.stream, payload, header).await;
        self.counted(|| read)
    }

    pub(crate) async fn read_async_from(
        &self,
        stream: &Arc<Stream>,
        payload: Option<&[u8]>,
        header: Option<&[u8]>,
    ) -> Result<Option<T>> {
        let Some(payload) = payload else { return Ok(None) };
        let message = self.settings.reading.framing.message(payload, header)?;
        self.read_message_async(stream, message).await.map(Some)
    }

    async fn read_message_async(&self, stream: &Arc<Stream>, message: Message<'_>) -> Result<T> {
        let (id, key) = (message.id, (stream.number, message.id));
        if let Some(planned) = self.readers.settled(key) {
            return message.read::<T, F>(planned);
        }
        let theirs = Arc::clone(stream);
        let loaded = self.readers.get_async(key, async move { theirs.plan::<T, F>(id).await });
        message.read::<T, F>(&*loaded.await.map_err(|error| stream.verdict(id, error))?)
    }
}

impl<T> Deserializer<T, Avro>
where
    Avro: Reads<T>,
{
    /// Reads [Apicurio's framing](Framing::Apicurio) or [your own](Framing::Custom), and no longer
    /// Confluent's.
    #[must_use]
    pub fn framing(mut self, framing: Framing) -> Self {
        self.settings.reading.framing = framing;
        Self::with(self.settings)
    }

    fn with_schema(mut self, schema: &Schema) -> Self {
        self.settings.reading.schema = Some(schema.clone());
        Self::with(self.settings)
    }
}

impl Deserializer<Datum> {
    /// Resolves each message into `schema`, as it would into a Rust type.
    #[must_use]
    pub fn resolving(self, schema: &Schema) -> Self {
        self.with_schema(schema)
    }
}

impl Deserializer<WithWriter<Datum>> {
    /// Resolves each message into `schema`, as it would into a Rust type.
    #[must_use]
    pub fn resolving(self, schema: &Schema) -> Self {
        self.with_schema(schema)
    }
}

impl<T: avro_wire::Avro> Deserializer<T, Avro> {
    /// As [`Deserializer::deserialize`], reusing the allocations of `value`. After an error, that is
    /// valid but unspecified.
    #[inline]
    pub fn deserialize_in_place(&self, value: &mut T, payload: &[u8]) -> Result<()> {
        self.counted(|| {
            self.with_reader(payload, |reader, datum| reader.read_in_place(value, datum))
        })
    }

    /// As [`Deserializer::deserialize`], for a view that borrows from the payload. Top-level bytes
    /// have none: they are the payload after its prefix.
    #[inline]
    pub fn deserialize_ref<'a>(&self, payload: &'a [u8]) -> Result<T::View<'a>> {
        self.counted(|| self.with_reader(payload, |reader, datum| reader.read_ref(datum)))
    }
}

/// An id's reader, which counts the message that it is taken for.
#[inline(always)]
fn for_one_message<R>(planned: &Planned<R>) -> Result<&R> {
    let (reader, tally) = planned.as_ref().map_err(Error::clone)?;
    tally.count();
    Ok(reader)
}

impl Message<'_> {
    #[inline]
    fn read<T, F: Reads<T>>(&self, planned: &Planned<F::Reader>) -> Result<T> {
        match self.locator {
            [] => F::read(for_one_message(planned)?, self.datum),
            locator => F::read_located(for_one_message(planned)?, locator, self.datum),
        }
    }
}

impl<T, F: Reads<T>> Clone for Deserializer<T, F> {
    fn clone(&self) -> Self {
        Self {
            settings: self.settings.clone(),
            stream: Arc::clone(&self.stream),
            #[cfg(feature = "rdkafka")]
            topics: Arc::clone(&self.topics),
            readers: Arc::clone(&self.readers),
        }
    }
}

impl<T, F: Reads<T>> fmt::Debug for Deserializer<T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Deserializer")
            .field("type", &std::any::type_name::<T>())
            .finish_non_exhaustive()
    }
}
