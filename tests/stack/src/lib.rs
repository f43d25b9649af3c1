//! Both ends of a topic: ours, and `peer.py`.

use std::process::Command;
use std::time::Duration;

use avro_kafka::Record;
use avro_kafka::registry::{BlockingClient, ClientConfig};
use projects::Run;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::message::OwnedMessage;
use rdkafka::mocking::MockCluster;
use rdkafka::producer::{BaseProducer, DefaultProducerContext, Producer};
use rdkafka::{Offset, TopicPartitionList};

avro_wire::include_avro!();

const PATIENCE: Duration = Duration::from_secs(30);

/// Runs a script of this folder with the Python that has `requirements.txt`.
pub fn python(arguments: &[&str]) -> Run {
    Run::of(Command::new(std::env::var("PYTHON").unwrap_or("python3".into())).args(arguments), &[])
}

/// A client of rivven-schema.
pub fn registry() -> BlockingClient {
    BlockingClient::new(ClientConfig::new(&projects::rivven_url()).expect("a URL"))
        .expect("a client")
}

/// A broker with a topic for each direction.
pub struct Topics {
    cluster: MockCluster<'static, DefaultProducerContext>,
    /// The topic that we write.
    pub ours: String,
    /// The topic that the peer writes.
    pub theirs: String,
}

impl Topics {
    /// Starts librdkafka's built-in cluster.
    pub fn new(name: &str) -> Self {
        let [ours, theirs] =
            ["rust", "python"].map(|side| format!("{name}-{side}-{}", std::process::id()));
        let cluster = MockCluster::new(1).expect("a cluster");
        [&ours, &theirs]
            .into_iter()
            .for_each(|topic| cluster.create_topic(topic, 1, 1).expect("a topic"));
        Self { cluster, ours, theirs }
    }

    /// Sends `records`, has the peer's `scenario` check them and answer, and returns as many answers.
    pub fn exchange(
        &self,
        scenario: &str,
        registry_url: &str,
        records: &[Record],
    ) -> Vec<OwnedMessage> {
        let (brokers, mut config) =
            (self.cluster.bootstrap_servers(), rdkafka::ClientConfig::new());
        let producer: BaseProducer =
            config.set("bootstrap.servers", &brokers).create().expect("a producer");
        records.iter().for_each(|record| assert!(producer.send(record.base()).is_ok()));
        producer.flush(PATIENCE).expect("delivery");

        python(&["peer.py", scenario, &brokers, registry_url, &self.ours, &self.theirs])
            .expect(0, &[]);

        let consumer: BaseConsumer = config.set("group.id", "rust").create().expect("a consumer");
        let mut start = TopicPartitionList::new();
        start
            .add_partition_offset(&self.theirs, 0, Offset::Beginning)
            .and_then(|()| consumer.assign(&start))
            .expect("a partition");
        records
            .iter()
            .map(|_| consumer.poll(PATIENCE).expect("an answer").expect("a message").detach())
            .collect()
    }
}
