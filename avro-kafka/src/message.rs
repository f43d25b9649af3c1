//! The subject that a key or a value belongs to, and the key or the value once it is written.

use std::sync::Arc;

use avro_registry::AsyncSchemaSource;

use crate::error::Result;
use crate::{Error, ErrorKind, Part};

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
    pub(crate) async fn subject(
        &self,
        (topic, part): (&str, Part),
        record: Option<&str>,
        source: &dyn AsyncSchemaSource,
    ) -> Result<Option<String>> {
        let of_topic = || format!("{topic}-{}", part.name());
        Ok(match self {
            Self::Topic => Some(of_topic()),
            Self::Record => record.map(str::to_owned),
            Self::TopicRecord => record.map(|record| format!("{topic}-{record}")),
            Self::Subject(subject) => Some(subject.clone()),
            Self::Associated { cluster_id } => {
                let mut subjects =
                    source.subjects_of_topic(cluster_id.as_deref(), topic, part.name()).await?;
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
