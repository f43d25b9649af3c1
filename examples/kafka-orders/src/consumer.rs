//! The loop that a service runs: handle a message or set it aside, and only then let it be committed.
//! When the message is not at fault, it waits or stops. tests/stack soaks this very file.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use avro_kafka::{Action, Deserializer, Part, Record};
use avro_wire::Avro;
use rdkafka::ClientConfig;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::producer::{FutureProducer, FutureRecord};

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Joins a group. librdkafka commits in the background, and by default that would include the message
/// that is still being handled, or waited for.
pub fn join(config: &ClientConfig, topic: &str, group: &str) -> Result<BaseConsumer> {
    let mut config = config.clone();
    config
        .set("group.id", group)
        .set("enable.auto.offset.store", "false")
        .set("auto.offset.reset", "earliest")
        // These three only make a demonstration quick.
        .set("auto.commit.interval.ms", "200")
        .set("session.timeout.ms", "6000")
        .set("heartbeat.interval.ms", "500");
    let consumer: BaseConsumer = config.create()?;
    consumer.subscribe(&[topic])?;
    Ok(consumer)
}

/// Returns once the broker has the record.
pub fn deliver(producer: &FutureProducer, record: FutureRecord<'_, [u8], [u8]>) -> Result {
    let delivery = producer.send_result(record).map_err(|(error, _)| error)?;
    Ok(pollster::block_on(delivery)?.map(drop).map_err(|(error, _)| error)?)
}

/// What the members of a group have done.
#[derive(Default)]
pub struct Progress {
    pub dead_letters: AtomicUsize,
    pub retries: AtomicUsize,
    pub is_over: AtomicBool,
}

pub struct Member<'m> {
    pub consumer: &'m BaseConsumer,
    pub producer: &'m FutureProducer,
    pub dead_letters: &'m str,
    pub progress: &'m Progress,
}

impl Member<'_> {
    /// `handle` gets `None` for a tombstone.
    pub fn run<T: Avro>(
        &self,
        orders: &Deserializer<T>,
        mut handle: impl FnMut(Option<T>),
    ) -> Result {
        let is_over = || self.progress.is_over.load(Relaxed);
        'messages: while !is_over() {
            let message = match self.consumer.poll(Duration::from_millis(50)) {
                Some(Ok(message)) => message,
                Some(Err(error @ KafkaError::MessageConsumptionFatal(_))) => {
                    return Err(error.into());
                }
                // librdkafka reports a broker that is away, and connects again by itself.
                Some(Err(error)) => {
                    eprintln!("Kafka: {error}");
                    continue;
                }
                None => continue,
            };
            let mut last_cause = None;
            loop {
                match orders.read(&message, Part::Value) {
                    Ok(order) => handle(order),
                    Err(error) => match error.action() {
                        Action::SetAside => {
                            let letter = Record::dead_letter(self.dead_letters, &message, &error);
                            deliver(self.producer, letter.future())?;
                            self.progress.dead_letters.fetch_add(1, Relaxed);
                        }
                        Action::Retry if is_over() => break 'messages,
                        // The message may be fine, so it is neither skipped nor committed.
                        Action::Retry => {
                            if last_cause.replace(error.kind()) != Some(error.kind()) {
                                println!("Waiting: {error}");
                            }
                            self.progress.retries.fetch_add(1, Relaxed);
                            std::thread::sleep(Duration::from_millis(100));
                            continue;
                        }
                        // A newer version of this program will go on from this very message.
                        Action::Stop => return Err(error.into()),
                    },
                }
                break;
            }
            match self.consumer.store_offset_from_message(&message) {
                // The partition has gone to another member, which handles the message again.
                Err(KafkaError::StoreOffset(RDKafkaErrorCode::State)) => {}
                stored => stored?,
            }
        }
        Ok(())
    }
}
