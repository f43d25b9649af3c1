//! Where the messages come from: real servers, or a recording and the lock.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use avro_kafka::registry::{BlockingClient, ClientConfig, Embedded, Lock, Registry};
use avro_wire::AvroSchema;
use avro_wire::container::Reader;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::KafkaError;
use rdkafka::{Message as _, Offset, TopicPartitionList};

use crate::Result;

const FOLDER: &str = env!("CARGO_MANIFEST_DIR");
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(AvroSchema)]
pub struct Message {
    pub topic: String,
    pub key: Option<Vec<u8>>,
    pub value: Option<Vec<u8>>,
}

pub struct Topics {
    brokers: Option<String>,
    registry: Arc<dyn Registry>,
}

impl Topics {
    pub fn from_env() -> Result<Self> {
        let brokers = std::env::var("KAFKA_BROKERS").ok();
        let registry: Arc<dyn Registry> = match brokers {
            Some(_) => Arc::new(BlockingClient::new(
                ClientConfig::from_env()?.ok_or("set SCHEMA_REGISTRY_URL too")?,
            )?),
            None => Arc::new(Embedded::from(
                Lock::load(&Path::new(FOLDER).join("avro.lock"))?.ok_or("no avro.lock")?,
            )),
        };
        Ok(Self { brokers, registry })
    }

    pub fn registry(&self) -> Arc<dyn Registry> {
        Arc::clone(&self.registry)
    }

    /// Hands over each of a topic's messages, from its start to its end.
    pub fn read(&self, topic: &str, mut take: impl FnMut(Message) -> Result<()>) -> Result<()> {
        let Some(brokers) = &self.brokers else {
            for message in
                Reader::<Message, _>::new(File::open(Path::new(FOLDER).join("recorded.avro"))?)?
            {
                Some(message?)
                    .filter(|message| message.topic == topic)
                    .map_or(Ok(()), &mut take)?;
            }
            return Ok(());
        };
        let consumer: BaseConsumer = rdkafka::ClientConfig::new()
            .set("bootstrap.servers", brokers)
            .set("group.id", "change-data")
            .set("enable.auto.commit", "false")
            .set("enable.partition.eof", "true")
            .create()?;
        let metadata = consumer.fetch_metadata(Some(topic), PATIENCE)?;
        // A truncate is in only one partition, so it has an order only where there is no other.
        if metadata.topics().iter().flat_map(|topic| topic.partitions()).count() != 1 {
            return Err(format!("{topic} must exist, and have one partition").into());
        }
        let mut start = TopicPartitionList::new();
        start.add_partition_offset(topic, 0, Offset::Beginning)?;
        consumer.assign(&start)?;
        loop {
            let message = match consumer.poll(PATIENCE).ok_or("the broker does not answer")? {
                Err(KafkaError::PartitionEOF(_)) => return Ok(()),
                polled => polled?,
            };
            let [key, value] = [message.key(), message.payload()].map(|part| part.map(Vec::from));
            take(Message { topic: topic.into(), key, value })?;
        }
    }
}
