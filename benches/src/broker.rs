//! The cdc workload through a real broker, beside schema_registry_converter on the same rdkafka.
//! `tests/stack/run bench` starts the servers.

use std::sync::Arc;
use std::time::{Duration, Instant};

use avro_kafka::registry::{BlockingClient, ClientConfig};
use avro_kafka::{Deserializer, Part, Record, Serializer};
use cpu_time::ProcessTime;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::message::BorrowedMessage;
use rdkafka::producer::{BaseProducer, BaseRecord, Producer};
use rdkafka::{Message, Offset, TopicPartitionList};
use schema_registry_converter::blocking::avro::{AvroDecoder, AvroEncoder};
use schema_registry_converter::blocking::schema_registry::SrSettings;
use schema_registry_converter::schema_registry_common::SubjectNameStrategy;
use serde_avro_fast::from_datum_slice;

use crate::codec::{Workload, checked};
use crate::written::Cdc;
use crate::{Envelope, table};

const MESSAGES: usize = 200_000;
const ROUNDS: usize = 5;
const PATIENCE: Duration = Duration::from_secs(60);

/// Seconds on the clock, and of processor time in all of this process's threads.
type Cost = [f64; 2];

fn cost(run: impl FnOnce()) -> Cost {
    let (clock, processor) = (Instant::now(), ProcessTime::now());
    run();
    [clock.elapsed(), processor.elapsed()].map(|time| time.as_secs_f64())
}

struct Broker(rdkafka::ClientConfig);

impl Broker {
    /// `send` is given each message's number. The time runs until the broker has them all.
    fn produce(&self, topic: &str, mut send: impl FnMut(&BaseProducer, usize)) -> Cost {
        let producer: BaseProducer = self
            .0
            .clone()
            .set("queue.buffering.max.messages", MESSAGES.to_string())
            .create()
            .unwrap();
        producer.client().fetch_metadata(Some(topic), PATIENCE).unwrap();
        cost(|| {
            for number in 0..MESSAGES {
                send(&producer, number);
                producer.poll(Duration::ZERO);
            }
            producer.flush(PATIENCE).unwrap();
        })
    }

    fn consume(&self, topic: &str, mut read: impl FnMut(&BorrowedMessage<'_>)) -> Cost {
        let mut config = self.0.clone();
        // By default a consumer that has fallen behind its prefetch rests for a second.
        config
            .set("group.id", "bench")
            .set("enable.auto.commit", "false")
            .set("fetch.queue.backoff.ms", "10");
        let (consumer, mut start): (BaseConsumer, _) =
            (config.create().unwrap(), TopicPartitionList::new());
        consumer.fetch_metadata(Some(topic), PATIENCE).unwrap();
        start.add_partition_offset(topic, 0, Offset::Offset(0)).unwrap();
        cost(|| {
            consumer.assign(&start).unwrap();
            (0..MESSAGES).for_each(|_| read(&consumer.poll(PATIENCE).unwrap().unwrap()));
        })
    }
}

pub fn run(Workload { records, messages, fast, .. }: &Workload<Cdc>) {
    let [brokers, url] = ["STACK_BROKERS", "STACK_RIVVEN"]
        .map(|name| std::env::var(name).expect("use tests/stack/run bench"));
    let broker = Broker(rdkafka::ClientConfig::new().set("bootstrap.servers", brokers).clone());
    let (registry, topic) =
        (Arc::new(BlockingClient::new(ClientConfig::new(&url).unwrap()).unwrap()), "cdc");
    let serializer = Serializer::<Cdc>::for_values(Arc::clone(&registry), topic).auto_register();
    let deserializer = Deserializer::<Cdc>::new(registry);
    let payloads: Vec<_> =
        records.iter().map(|record| serializer.serialize(record).unwrap()).collect();

    let (encoder, decoder) =
        (AvroEncoder::new(SrSettings::new(url.clone())), AvroDecoder::new(SrSettings::new(url)));
    let strategy = SubjectNameStrategy::TopicNameStrategy(topic.into(), false);
    let theirs: Vec<Envelope<String>> =
        messages.iter().map(|bytes| from_datum_slice(bytes, fast).unwrap()).collect();
    assert_eq!(encoder.encode_struct(&theirs[0], &strategy).unwrap(), payloads[0]);

    let send = |producer: &BaseProducer, payload: &[u8]| {
        assert!(producer.send(BaseRecord::<(), _>::to(topic).payload(payload)).is_ok())
    };
    let round = || {
        [
            broker.produce(topic, |producer, number| {
                let value = serializer.serialize_message(Some(&records[number % records.len()]));
                assert!(producer.send(Record::new(value.unwrap()).base()).is_ok());
            }),
            broker.produce(topic, |producer, number| {
                send(
                    producer,
                    &encoder.encode_struct(&theirs[number % theirs.len()], &strategy).unwrap(),
                )
            }),
            broker.produce(topic, |producer, number| {
                send(producer, &payloads[number % payloads.len()])
            }),
            broker.consume(topic, |message| checked(deserializer.read(message, Part::Value))),
            // It stops at the peer's generic value, which spares the peer the way to a struct.
            broker.consume(topic, |message| checked(decoder.decode(message.payload()))),
            broker.consume(topic, |_| {}),
        ]
    };
    // The first round warms the broker.
    let rounds: Vec<_> = std::iter::repeat_with(round).skip(1).take(ROUNDS).collect();
    let median = |contestant: usize, measure: usize| {
        let mut samples = Vec::from_iter(rounds.iter().map(|round| round[contestant][measure]));
        samples.sort_by(f64::total_cmp);
        samples[ROUNDS / 2] / MESSAGES as f64
    };
    table(
        "Direction | Ours, messages per s | The peer | Our CPU, µs per message | The peer | rdkafka alone | Ours over the peer",
    );
    for (direction, ours) in [("Produce", 0), ("Consume", 3)] {
        let [our_rate, their_rate] = [ours, ours + 1].map(|each| 1.0 / median(each, 0));
        let [our_cpu, their_cpu, floor] =
            [ours, ours + 1, ours + 2].map(|each| median(each, 1) * 1e6);
        println!(
            "| {direction} | {our_rate:.0} | {their_rate:.0} | {our_cpu:.2} | {their_cpu:.2} | {floor:.2} | {:.2} |",
            our_cpu / their_cpu
        );
    }
}
