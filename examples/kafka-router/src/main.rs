//! Routes a topic by one field, and knows none of its types.
//!
//! ```sh
//! export KAFKA_BROKERS=localhost:9092 SCHEMA_REGISTRY_URL=http://localhost:8081
//! cargo run -p kafka-router -- events address.country DE US
//! ```
//!
//! An event whose `address.country` is `DE` or `US` goes to `events.DE` or `events.US`, any other to
//! `events.other`, and a bad message to `events.dead`. The routes are listed so that data cannot make up
//! a topic's name. Each event's schema is registered for its new topic.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use avro_kafka::registry::{BlockingClient, ClientConfig};
use avro_kafka::{Action, Datum, Deserializer, Part, Record, Serializer, Strategy};
use avro_wire::generic::Value;
use rdkafka::Message;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::message::{BorrowedMessage, Headers};
use rdkafka::producer::FutureProducer;

const USAGE: &str =
    "usage: kafka-router TOPIC FIELD ROUTE..., with KAFKA_BROKERS and SCHEMA_REGISTRY_URL set";
const OTHER: &str = "other";

struct Router {
    field: String,
    events: Deserializer<Datum>,
    routes: HashMap<String, Route>,
}

/// Each named type has a subject of its own. A union of events has no name, and takes the topic's.
struct Route {
    named: Serializer<Datum>,
    unnamed: Serializer<Datum>,
}

impl Router {
    /// The message for the next topic.
    fn route(&self, message: &BorrowedMessage<'_>) -> Result<Record, avro_kafka::Error> {
        let event = self.events.read(message, Part::Value)?;
        let found = event
            .as_ref()
            .and_then(|event| self.field.split('.').try_fold(&event.value, Value::get));
        let route = found.and_then(Value::as_str).and_then(|name| self.routes.get(name));
        let Route { named, unnamed } = route.unwrap_or(&self.routes[OTHER]);
        let has_name = event.as_ref().is_some_and(|event| event.schema.name().is_some());
        let serializer = if has_name { named } else { unnamed };
        let mut record = Record::new(serializer.serialize_message(event.as_ref())?);
        if let Some(key) = message.key() {
            record = record.raw_key(key);
        }
        // The value now has its id in its prefix.
        let headers = message.headers().into_iter().flat_map(Headers::iter);
        let kept = headers.filter(|header| header.key != Part::Value.header_name());
        Ok(kept.fold(record, |record, header| {
            record.header(header.key, header.value.unwrap_or_default())
        }))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, topic, field, routes @ ..] = &Vec::from_iter(std::env::args())[..] else {
        return Err(USAGE.into());
    };
    let registry = Arc::new(BlockingClient::new(ClientConfig::from_env()?.ok_or(USAGE)?)?);
    let routes = routes.iter().map(String::as_str).chain([OTHER]).map(|route| {
        let serializer = || {
            Serializer::for_values(Arc::clone(&registry), &format!("{topic}.{route}"))
                .auto_register()
        };
        (
            route.to_owned(),
            Route { named: serializer().strategy(Strategy::TopicRecord), unnamed: serializer() },
        )
    });
    let router = Router {
        field: field.clone(),
        routes: routes.collect(),
        events: Deserializer::new(registry),
    };

    let mut kafka = rdkafka::ClientConfig::new();
    kafka.set("bootstrap.servers", std::env::var("KAFKA_BROKERS").map_err(|_| USAGE)?);
    let producer: FutureProducer = kafka.create()?;
    let consumer: BaseConsumer = kafka
        .set("group.id", format!("{topic}.router"))
        .set("enable.auto.offset.store", "false")
        .set("auto.offset.reset", "earliest")
        .create()?;
    consumer.subscribe(&[topic])?;
    for polled in &consumer {
        let message = match polled {
            Ok(message) => message,
            Err(error @ KafkaError::MessageConsumptionFatal(_)) => return Err(error.into()),
            Err(error) => {
                eprintln!("Kafka: {error}");
                continue;
            }
        };
        let record = loop {
            match router.route(&message) {
                Ok(record) => break record,
                Err(error) => match error.action() {
                    Action::SetAside => {
                        break Record::dead_letter(&format!("{topic}.dead"), &message, &error);
                    }
                    Action::Retry => {
                        eprintln!("Waiting: {error}");
                        std::thread::sleep(Duration::from_secs(1));
                    }
                    Action::Stop => return Err(error.into()),
                },
            }
        };
        let delivery = producer.send_result(record.future()).map_err(|(error, _)| error)?;
        pollster::block_on(delivery)?.map_err(|(error, _)| error)?;
        match consumer.store_offset_from_message(&message) {
            // The partition has gone to another member, which routes the message again.
            Err(KafkaError::StoreOffset(RDKafkaErrorCode::State)) => {}
            stored => stored?,
        }
    }
    Ok(())
}
