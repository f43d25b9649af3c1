//! Producers and consumers of two schema versions, under each kind of evolution.
//!
//! `cargo run -p kafka-orders` uses librdkafka's built-in cluster and an embedded registry. Set
//! `KAFKA_BROKERS` and `SCHEMA_REGISTRY_URL` to use real ones, on which it creates topics and subjects.

mod consumer;
mod setting;

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use avro_kafka::registry::{Level, Registry};
use avro_kafka::{Deserializer, Record, Serializer};
use avro_wire::{Avro, TimestampMillis};
use consumer::{Member, Progress, Result, deliver};
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::message::Headers;
use rdkafka::producer::{FutureProducer, FutureRecord};
use rdkafka::{ClientConfig, Message, Offset};
use setting::{Flaky, Kafka};

const ORDERS: i64 = 20;
const PATIENCE: Duration = Duration::from_secs(60);

/// What the scenario needs of each version.
trait Version: Avro {
    fn with_id(order_id: i64) -> Self;
    fn id(&self) -> i64;
}

macro_rules! version {
    ($module:ident, $file:literal $(, $field:ident: $text:literal)*) => {
        mod $module {
            avro_wire::include_avro!($file);
        }

        impl Version for $module::Order {
            fn with_id(order_id: i64) -> Self {
                Self { order_id, cents: 1990 $(, $field: $text.into())* }
            }

            fn id(&self) -> i64 {
                self.order_id
            }
        }
    };
}

version!(v1, "v1.rs", shop: "Oslo");
version!(v2_backward, "v2_backward.rs");
version!(v2_forward, "v2_forward.rs", shop: "Bern", currency: "CHF");
version!(v2_full, "v2_full.rs", shop: "Bern", currency: "CHF");

fn main() -> Result {
    let (kafka, registry, run) =
        (Kafka::connect()?, setting::connect_registry()?, TimestampMillis::now().0);
    let scenario = |level: Level| -> Result<_> {
        let topic = format!("orders-{}-{run}", level.name().to_lowercase());
        let dead_letters = format!("{topic}-dead");
        [&topic, &dead_letters].into_iter().try_for_each(|topic| kafka.create_topic(topic))?;
        Ok(Scenario {
            level,
            topic,
            dead_letters,
            config: kafka.config.clone(),
            registry: Arc::clone(&registry),
        })
    };
    let (backward, forward, full) =
        (scenario(Level::Backward)?, scenario(Level::Forward)?, scenario(Level::Full)?);
    std::thread::scope(|threads| {
        let runs = [
            threads.spawn(|| {
                backward.run::<v2_backward::Order, v2_backward::Order, v2_backward::Order>()
            }),
            threads.spawn(|| forward.run::<v2_forward::Order, v1::Order, v1::Order>()),
            threads.spawn(|| full.run::<v2_full::Order, v1::Order, v2_full::Order>()),
        ];
        runs.into_iter().try_for_each(|run| run.join().expect("no panic"))
    })
}

fn wait_until(what: &str, mut is_so: impl FnMut() -> Result<bool>) -> Result {
    let start = Instant::now();
    while !is_so()? {
        if start.elapsed() > PATIENCE {
            return Err(format!("gave up waiting until {what}").into());
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}

/// Each a member, and the id of an order that it read.
type Handled = Mutex<Vec<(usize, i64)>>;

struct Scenario {
    level: Level,
    topic: String,
    dead_letters: String,
    config: ClientConfig,
    registry: Arc<dyn Registry>,
}

impl Scenario {
    /// Producers of version 1 and of `New` write, and a group reads as `First` and as `Second`.
    fn run<New: Version, First: Version, Second: Version>(&self) -> Result {
        let (producer, consumers) = (
            self.config.create()?,
            [self.join(&self.topic, "main")?, self.join(&self.topic, "main")?],
        );
        let (flaky, progress) =
            (Arc::new(Flaky::new(Arc::clone(&self.registry))?), Progress::default());
        let handled = Handled::default();
        let note = |member, id: Option<i64>| {
            handled.lock().expect("no panic").extend(id.map(|id| (member, id)))
        };
        let member = |number: usize| Member {
            consumer: &consumers[number],
            producer: &producer,
            dead_letters: &self.dead_letters,
            progress: &progress,
        };
        std::thread::scope(|threads| {
            let members = [
                threads.spawn(|| {
                    member(0).run(&Deserializer::new(Arc::clone(&flaky)), |order| {
                        note(0, order.as_ref().map(First::id))
                    })
                }),
                threads.spawn(|| {
                    member(1).run(&Deserializer::new(Arc::clone(&flaky)), |order| {
                        note(1, order.as_ref().map(Second::id))
                    })
                }),
            ];
            let directed = self.direct::<New>(&producer, &consumers, &flaky, &progress, &handled);
            progress.is_over.store(true, Relaxed);
            members
                .into_iter()
                .try_for_each(|member| member.join().expect("no panic"))
                .and(directed)
        })?;
        if self.level != Level::Backward {
            return Ok(());
        }
        // BACKWARD has consumers upgrade first, and this is why.
        let consumer = self.join(&self.topic, "late")?;
        let progress = Progress::default();
        let late = Member {
            consumer: &consumer,
            dead_letters: &self.dead_letters,
            progress: &progress,
            ..member(0)
        };
        let stopped = late.run(&Deserializer::<v1::Order>::new(Arc::clone(&self.registry)), drop);
        let error = stopped.err().ok_or("a consumer of version 1 read version 2")?;
        println!("{}: a consumer of version 1 stopped without committing: {error}", self.level);
        Ok(())
    }

    fn join(&self, topic: &str, group: &str) -> Result<BaseConsumer> {
        consumer::join(&self.config, topic, &format!("{topic}-{group}"))
    }

    fn direct<New: Version>(
        &self,
        producer: &FutureProducer,
        consumers: &[BaseConsumer; 2],
        flaky: &Flaky,
        progress: &Progress,
        handled: &Handled,
    ) -> Result {
        let level = self.level;
        wait_until("both members have partitions", || {
            Ok(consumers[0].assignment()?.count() > 0 && consumers[1].assignment()?.count() > 0)
        })?;
        self.produce::<v1::Order>(producer, 0..ORDERS / 2)?;
        self.registry.set_level(&format!("{}-value", self.topic), level)?;
        deliver(producer, FutureRecord::to(&self.topic).payload(br#"{"order_id": 1}"#.as_slice()))?;
        self.produce::<New>(producer, ORDERS / 2..ORDERS)?;

        let committed = || -> Result<i64> {
            let offsets = [consumers[0].committed(PATIENCE)?, consumers[1].committed(PATIENCE)?];
            Ok(offsets
                .iter()
                .flat_map(|list| list.elements())
                .map(
                    |partition| {
                        if let Offset::Offset(next) = partition.offset() { next } else { 0 }
                    },
                )
                .sum())
        };
        wait_until("the members have met the outage", || Ok(progress.retries.load(Relaxed) >= 12))?;
        assert_eq!((committed()?, progress.dead_letters.load(Relaxed)), (0, 0));
        println!("{level}: while the registry was down, the group committed nothing");
        flaky.is_down.store(false, Relaxed);

        wait_until("everything is committed", || Ok(committed()? == ORDERS + 1))?;
        let (members, orders): (BTreeSet<_>, BTreeSet<_>) =
            handled.lock().expect("no panic").iter().copied().unzip();
        assert_eq!((members.len(), orders), (2, (0..ORDERS).collect()));
        println!("{level}: two members read all {ORDERS} orders of both versions");

        let reader = self.join(&self.dead_letters, "main")?;
        let mut letter = None;
        // A poll also returns, with nothing, when the consumer joins its group.
        wait_until("the dead letter arrives", || {
            letter = reader.poll(Duration::from_secs(1)).transpose()?;
            Ok(letter.is_some())
        })?;
        let error = letter
            .as_ref()
            .and_then(|letter| {
                letter.headers()?.iter().find(|header| header.key == Record::ERROR_HEADER)?.value
            })
            .ok_or("it has no error")?;
        println!("{level}: one dead letter: {}", String::from_utf8_lossy(error));
        Ok(())
    }

    fn produce<T: Version>(&self, producer: &FutureProducer, ids: std::ops::Range<i64>) -> Result {
        let keys =
            Serializer::<i64>::for_keys(Arc::clone(&self.registry), &self.topic).auto_register();
        let values =
            Serializer::<T>::for_values(Arc::clone(&self.registry), &self.topic).auto_register();
        for id in ids {
            let record = Record::new(values.serialize_message(Some(&T::with_id(id)))?)
                .key(keys.serialize_message(Some(&id))?);
            // Taking the partitions in turn gives each member both versions.
            deliver(producer, record.future().partition(id as i32 % setting::PARTITIONS))?;
        }
        Ok(())
    }
}
