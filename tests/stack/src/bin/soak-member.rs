//! soak-member BROKERS REGISTRY TOPIC DEAD_LETTERS: the manual's loop in a process that can be killed.
//! It prints each order's id and amount.

#[path = "../../../../examples/kafka-orders/src/consumer.rs"]
mod consumer;

use std::time::Duration;

use avro_kafka::Deserializer;
use avro_kafka::registry::{BlockingClient, ClientConfig};
use consumer::{Member, Progress};
use stack::orders::v2_backward::com::example::Order;

fn main() -> consumer::Result {
    let [_, brokers, url, topic, dead_letters] = &Vec::from_iter(std::env::args())[..] else {
        return Err("see the top of soak-member.rs".into());
    };
    // The defaults are 10 s and a minute, and the soak outlasts both.
    let registry = BlockingClient::new(ClientConfig::new(url)?.timeout(Duration::from_secs(1)))?;
    let orders = Deserializer::<Order>::new(registry).unknown_id_patience(Duration::from_secs(10));
    let mut config = rdkafka::ClientConfig::new();
    let producer = config.set("bootstrap.servers", brokers).set("linger.ms", "0").create()?;
    // librdkafka would fetch up to 100,000 messages ahead, which would hide a leak.
    config
        .remove("linger.ms")
        .set("queued.min.messages", "2000")
        .set("fetch.queue.backoff.ms", "10")
        .set("max.partition.fetch.bytes", "65536");
    let consumer = consumer::join(&config, topic, "soak")?;
    let member = Member {
        consumer: &consumer,
        producer: &producer,
        dead_letters,
        progress: &Progress::default(),
    };
    member.run(&orders, |order| {
        order.iter().for_each(|order| println!("{} {}", order.order_id, order.cents))
    })
}
