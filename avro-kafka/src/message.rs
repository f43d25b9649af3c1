//! The parts of a Kafka message, and the subjects that they belong to.

use std::sync::Arc;

use avro_registry::Registry;

use crate::error::Result;
use crate::{Error, ErrorKind, Framing};

/// A message's key or its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// The key.
    Key,
    /// The value.
    Value,
}

impl Part {
    fn name(self) -> &'static str {
        if self == Self::Key { "key" } else { "value" }
    }

    /// The name of the header that can carry this part's schema id in Confluent's format.
    pub fn header_name(self) -> &'static str {
        Framing::IdInHeader.header_name(self)
    }
}

/// How a subject is named.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// `orders-key` and `orders-value`.
    #[default]
    Topic,
    /// The type's full name. Each variant of an enum is written as its own type.
    Record,
    /// `orders-` and the type's full name. Each variant of an enum is written as its own type.
    TopicRecord,
    /// This very subject.
    Subject(String),
    /// The subject that the registry associates with the topic, or else as [`Strategy::Topic`]. It is
    /// the default of Confluent's Java client.
    Associated {
        /// The id of the topic's Kafka cluster, where several share the registry.
        cluster_id: Option<String>,
    },
}

impl Strategy {
    /// The subject for a topic's `part`. `None` if the strategy needs a `record` name that is not there.
    pub(crate) fn subject(
        &self,
        (topic, part): (&str, Part),
        record: Option<&str>,
        registry: &dyn Registry,
    ) -> Result<Option<String>> {
        let of_topic = || format!("{topic}-{}", part.name());
        Ok(match self {
            Self::Topic => Some(of_topic()),
            Self::Record => record.map(str::to_owned),
            Self::TopicRecord => record.map(|record| format!("{topic}-{record}")),
            Self::Subject(subject) => Some(subject.clone()),
            Self::Associated { cluster_id } => {
                let mut subjects =
                    registry.associated_subjects(cluster_id.as_deref(), topic, part.name())?;
                if subjects.len() > 1 {
                    let message = format!(
                        "{topic} is associated with several subjects, {}: choose one with \
                         `Strategy::Subject`",
                        subjects.join(", ")
                    );
                    return Err(Error::new(ErrorKind::Unsupported, message));
                }
                subjects.pop().or_else(|| Some(of_topic()))
            }
        })
    }
}

/// A key or a value, ready for any Kafka client.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Serialized {
    /// The serializer's topic.
    pub topic: Arc<str>,
    /// The bytes; `None` for a tombstone.
    pub payload: Option<Vec<u8>>,
    /// A header's name and value, which must be sent too.
    pub header: Option<(&'static str, Vec<u8>)>,
}
