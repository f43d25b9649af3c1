//! Topics of one partition on the broker that `run` starts.

use std::time::Duration;

use avro_kafka::Record;
use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, TopicReplication};
use rdkafka::client::DefaultClientContext;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::message::OwnedMessage;
use rdkafka::producer::FutureProducer;
use rdkafka::{ClientConfig, Offset, TopicPartitionList};

use crate::{setting, wait_until};

/// The settings of a client of that broker.
pub fn broker() -> ClientConfig {
    ClientConfig::new().set("bootstrap.servers", setting("STACK_BROKERS")).clone()
}

/// Waits for the broker, if that is still starting.
pub fn create_topic(broker: &ClientConfig, name: &str, partitions: i32) {
    let admin: AdminClient<DefaultClientContext> = broker.create().expect("a client");
    let options = AdminOptions::new().request_timeout(Some(Duration::from_secs(120)));
    let wanted = NewTopic::new(name, partitions, TopicReplication::Fixed(1));
    let created = pollster::block_on(admin.create_topics([&wanted], &options));
    assert!(matches!(created.as_deref(), Ok([Ok(_)])), "{created:?}");
}

/// A topic that we write, and the one on which a peer answers.
pub struct Topic {
    /// Ours.
    pub name: String,
    /// The peer's.
    pub back: String,
}

impl Topic {
    /// Creates both, under names that no other test or run has.
    pub fn new(purpose: &str) -> Self {
        let name = projects::unique_name(purpose);
        let topic = Self { back: format!("{name}.back"), name };
        [&topic.name, &topic.back].into_iter().for_each(|name| create_topic(&broker(), name, 1));
        topic
    }

    /// Returns once the broker has them all, in order.
    pub fn send(&self, records: impl IntoIterator<Item = Record>) {
        let producer: FutureProducer = broker().create().expect("a producer");
        for record in records {
            let delivery = producer.send_result(record.future()).expect("room in the queue");
            pollster::block_on(delivery).expect("an answer").expect("delivery");
        }
    }

    /// The first `count` answers.
    pub fn answers(&self, count: usize) -> Vec<OwnedMessage> {
        Self::read(&broker(), &self.back, count)
    }

    /// The first `count` messages of any topic's first partition.
    pub fn read(broker: &ClientConfig, name: &str, count: usize) -> Vec<OwnedMessage> {
        let mut config = broker.clone();
        let consumer: BaseConsumer = config
            .set("group.id", "reader")
            .set("enable.auto.commit", "false")
            .create()
            .expect("a consumer");
        let (mut start, mut messages) = (TopicPartitionList::new(), Vec::new());
        start
            .add_partition_offset(name, 0, Offset::Beginning)
            .and_then(|()| consumer.assign(&start))
            .expect("a partition");
        wait_until(&format!("{name} has {count} messages"), || {
            while messages.len() < count
                && let Some(polled) = consumer.poll(Duration::from_millis(200))
            {
                messages.extend(polled.map(|message| message.detach()));
            }
            messages.len() == count
        });
        messages
    }
}
