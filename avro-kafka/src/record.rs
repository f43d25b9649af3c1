//! Helpers for rdkafka.

use std::borrow::Cow;
use std::sync::{Arc, PoisonError};

use avro_registry::ApicurioId;
use rdkafka::Message;
use rdkafka::message::{Header, Headers, OwnedHeaders};
use rdkafka::producer::{BaseRecord, FutureRecord};

use crate::error::Result;
use crate::formats::sealed::Reads;
use crate::stream::{Settings, Stream};
use crate::{Deserializer, Error, ErrorKind, Framing, IdPlace, Part, Serialized};

/// A message to produce, with the headers that its key and its value need.
///
/// ```no_run
/// # use avro_kafka::{Record, Serializer};
/// # fn send(producer: rdkafka::producer::BaseProducer, keys: Serializer<i64>, values: Serializer<String>) -> Result<(), avro_kafka::Error> {
/// let record = Record::new(values.serialize_message(Some(&"paid".into()))?).key(keys.serialize_message(Some(&7))?);
/// let sent = producer.send(record.base());
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Record {
    topic: Arc<str>,
    key: Option<Vec<u8>>,
    value: Option<Vec<u8>>,
    headers: Vec<(String, Option<Vec<u8>>)>,
}

impl Record {
    /// The header in which a dead letter carries its error.
    pub const ERROR_HEADER: &str = "avro.error";
    /// The header in which a dead letter carries its place, as `topic/partition/offset`.
    pub const ORIGIN_HEADER: &str = "avro.origin";
    /// The header in which a dead letter carries its message's timestamp, if that has one, as the
    /// digits of the milliseconds since 1970.
    pub const TIMESTAMP_HEADER: &str = "avro.timestamp";

    /// A message with this value, for its serializer's topic.
    pub fn new(value: Serialized) -> Self {
        let headers =
            value.header.into_iter().map(|(name, id)| (name.to_owned(), Some(id))).collect();
        Self { topic: value.topic, key: None, value: value.payload, headers }
    }

    /// A copy of a bad `message` for a dead-letter `topic`, with its error, its place and its
    /// timestamp as headers.
    pub fn dead_letter(topic: &str, message: &impl Message, error: &Error) -> Self {
        let own = |header: Header<'_, &[u8]>| (header.key.to_owned(), header.value.map(Vec::from));
        let (key, value) = (message.key().map(Vec::from), message.payload().map(Vec::from));
        let origin = format!("{}/{}/{}", message.topic(), message.partition(), message.offset());
        let letter = Self {
            topic: topic.into(),
            key,
            value,
            headers: headers_of(message).map(own).collect(),
        }
        .header(Self::ERROR_HEADER, error.to_string())
        .header(Self::ORIGIN_HEADER, origin);
        match message.timestamp().to_millis() {
            Some(millis) => letter.header(Self::TIMESTAMP_HEADER, millis.to_string()),
            None => letter,
        }
    }

    /// Sets a typed key.
    #[must_use]
    pub fn key(mut self, key: Serialized) -> Self {
        self.headers.extend(key.header.map(|(name, id)| (name.to_owned(), Some(id))));
        Self { key: key.payload, ..self }
    }

    /// Sets a key without a schema, such as plain text.
    #[must_use]
    pub fn raw_key(self, key: impl Into<Vec<u8>>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    /// Adds a header.
    #[must_use]
    pub fn header(mut self, name: &str, value: impl Into<Vec<u8>>) -> Self {
        self.headers.push((name.to_owned(), Some(value.into())));
        self
    }

    /// For a `BaseProducer` or a `ThreadedProducer`.
    pub fn base(&self) -> BaseRecord<'_, [u8], [u8]> {
        let mut record = BaseRecord::to(&self.topic);
        (record.key, record.payload, record.headers) =
            (self.key.as_deref(), self.value.as_deref(), self.owned_headers());
        record
    }

    /// For a `FutureProducer`.
    pub fn future(&self) -> FutureRecord<'_, [u8], [u8]> {
        let mut record = FutureRecord::to(&self.topic);
        (record.key, record.payload, record.headers) =
            (self.key.as_deref(), self.value.as_deref(), self.owned_headers());
        record
    }

    fn owned_headers(&self) -> Option<OwnedHeaders> {
        let add = |all: OwnedHeaders, (key, value): &(String, Option<Vec<u8>>)| {
            all.insert(Header { key, value: value.as_deref() })
        };
        (!self.headers.is_empty()).then(|| self.headers.iter().fold(OwnedHeaders::new(), add))
    }
}

fn headers_of(message: &impl Message) -> impl Iterator<Item = Header<'_, &[u8]>> {
    message
        .headers()
        .into_iter()
        .flat_map(|headers| (0..headers.count()).filter_map(|position| headers.try_get(position)))
}

fn last_header<'m>(message: &'m impl Message, name: &str) -> Option<&'m [u8]> {
    headers_of(message).filter(|header| header.key == name).last()?.value
}

/// A part's payload, and the last header with its id.
fn part_of(message: &impl Message, part: Part, framing: Framing) -> Result<[Option<&[u8]>; 2]> {
    let payload = if part == Part::Key { message.key() } else { message.payload() };
    let encoding =
        if part == Part::Key { "apicurio.key.encoding" } else { "apicurio.value.encoding" };
    if framing.apicurio_id().is_some() && last_header(message, encoding) == Some(b"JSON") {
        return Err(Error::new(
            ErrorKind::Unsupported,
            "the message is in Avro's JSON encoding, and not in the binary one",
        ));
    }
    Ok([payload, last_header(message, framing.header_name(part))])
}

/// Where Apicurio's header has the id, the datum's first bytes are none, and the message is not at fault.
#[cold]
fn blame_framing(error: Error, message: &impl Message, part: Part, framing: Framing) -> Error {
    let has_header = |kind: &ApicurioId| {
        last_header(message, Framing::Apicurio(*kind, IdPlace::Header).header_name(part)).is_some()
    };
    let shown = [ApicurioId::Global, ApicurioId::Content].into_iter().find(has_header);
    let is_unread = error.kind() == ErrorKind::UnknownId || error.is_bad_message();
    match shown.filter(|_| is_unread && last_header(message, framing.header_name(part)).is_none()) {
        None => error,
        Some(kind) => Error::new(
            ErrorKind::Unsupported,
            format!(
                "the message has its id in Apicurio's header: give the deserializer `framing(Framing::Apicurio(ApicurioId::{kind:?}, IdPlace::Header))`"
            ),
        ),
    }
}

impl<T: 'static, F: Reads<T> + 'static> Deserializer<T, F> {
    /// A received message's key or value; `None` if it has none.
    pub fn read(&self, message: &impl Message, part: Part) -> Result<Option<T>> {
        let framing = self.settings.reading.framing;
        self.counted(|| {
            let [payload, header] = part_of(message, part, framing)?;
            let read = self.read_from(&self.stream_of(message.topic(), part), payload, header);
            read.map_err(|error| blame_framing(error, message, part, framing))
        })
    }

    /// As [`Deserializer::read`], without blocking.
    pub async fn read_async(&self, message: &impl Message, part: Part) -> Result<Option<T>> {
        let framing = self.settings.reading.framing;
        let [payload, header] = self.counted(|| part_of(message, part, framing))?;
        let read =
            self.read_async_from(&self.stream_of(message.topic(), part), payload, header).await;
        self.counted(|| read.map_err(|error| blame_framing(error, message, part, framing)))
    }

    #[inline]
    fn stream_of(&self, topic: &str, part: Part) -> Cow<'_, Arc<Stream>> {
        if self.settings.topic.is_some() {
            return Cow::Borrowed(&self.stream);
        }
        let is_its_own = |stream: &&Arc<Stream>| matches!(&stream.settings.topic, Some((own, own_part)) if **own == *topic && *own_part == part);
        if let Some(first) = self.topics.first.get().filter(is_its_own) {
            return Cow::Borrowed(first);
        }
        let mut all = self.topics.all.lock().unwrap_or_else(PoisonError::into_inner);
        let number = all.len() as u32 + 1;
        let stream = all.entry((topic.to_owned(), part)).or_insert_with(|| {
            Stream::new(
                number,
                Settings { topic: Some((topic.into(), part)), ..self.settings.clone() },
            )
        });
        self.topics.first.get_or_init(|| Arc::clone(stream));
        Cow::Owned(Arc::clone(stream))
    }
}
