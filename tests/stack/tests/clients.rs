//! Each value goes to one of Confluent's clients, which has its own copy, and comes back from it.

use std::fs;
use std::process::Command;
use std::sync::Arc;

use avro_kafka::registry::{BlockingClient, RawSchema, Reference, Registry};
use avro_kafka::{
    Avro, Deserializer, ErrorKind, Framing, JsonSchema, Part, Protobuf, Record, Serializer,
    Strategy,
};
use avro_wire::{Decimal, TimestampMicros, TimestampMillis};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use projects::Run;
use prost::Message as _;
use rdkafka::Message;
use rdkafka::message::OwnedMessage;
use registry_double::{Double, Product, Reply};
use stack::io::debezium::connector::postgresql::Source;
use stack::json::tip::Tip;
use stack::proto::shop::{self, Sale, basket::Line};
use stack::shop::public::orders::{Envelope, Value};
use stack::till::{Money, Payment};
use stack::{Topic, client, setting, tool};

const STRATEGIES: [(Strategy, &str); 4] = [
    (Strategy::Topic, "TOPIC"),
    (Strategy::Record, "RECORD"),
    (Strategy::TopicRecord, "TOPIC_RECORD"),
    (Strategy::Associated { cluster_id: None }, "ASSOCIATED"),
];

#[derive(Clone, Copy)]
enum Peer {
    Go,
    Python,
}

impl Peer {
    fn run(self, url: &str, cases: &[String]) {
        let descriptors = tempfile::NamedTempFile::new().unwrap();
        fs::write(
            &descriptors,
            protox::compile(["sale.proto"], ["formats"]).unwrap().encode_to_vec(),
        )
        .unwrap();
        let (brokers, variables) =
            (setting("STACK_BROKERS"), [("DESCRIPTORS", descriptors.path().to_str().unwrap())]);
        let arguments =
            Vec::from_iter([&*brokers, url].into_iter().chain(cases.iter().map(String::as_str)));
        match self {
            Self::Go => Run::of(Command::new(tool("bin/go-peer")).args(arguments), &variables),
            Self::Python => stack::python("peer.py", &arguments, &variables),
        }
        .expect(0, &[]);
    }
}

fn payment() -> Payment {
    Payment {
        card: "Åse".into(),
        total: Money { amount: Decimal::new(-128, 2) },
        at: TimestampMicros(-1),
    }
}

/// A serializer inlines every type, so a subject with a reference is registered ahead.
fn register_payment(registry: &BlockingClient, subject: &str) {
    let file = |name| RawSchema::avro(fs::read_to_string(format!("schemas/{name}.avsc")).unwrap());
    registry.register("till.Money", &file("money")).unwrap();
    let money =
        Reference { name: "till.Money".into(), subject: "till.Money".into(), version: Some(1) };
    registry.register(subject, &RawSchema { references: vec![money], ..file("payment") }).unwrap();
}

fn subject(strategy: &Strategy, topic: &str, record: &str) -> String {
    match strategy {
        Strategy::Record => record.into(),
        Strategy::TopicRecord => format!("{topic}-{record}"),
        _ => format!("{topic}-value"),
    }
}

type Verify = Box<dyn Fn()>;

/// Sends one value, and gives the peer's case and what checks its answer.
macro_rules! case {
    ($scenario:literal, $record:literal, $format:ty, $value:expr, $registry:expr, $strategy:expr, $framing:expr) => {{
        let (topic, registry, (strategy, name), value) = (Topic::new($scenario), Arc::clone($registry), $strategy.clone(), $value);
        if $scenario == "avro" {
            register_payment(&registry, &subject(&strategy, &topic.name, $record));
        }
        let serializer = |topic| Serializer::<_, $format>::for_values(Arc::clone(&registry), topic).strategy(strategy.clone());
        let ours = serializer(&topic.name).framing($framing).auto_register();
        topic.send([Record::new(ours.serialize_message(Some(&value)).unwrap())]);
        let (case, framing) = (format!("{} {} {name} {:?}", $scenario, topic.name, $framing), $framing);
        let verify = move || {
            let answer = &topic.answers(1)[0];
            assert_eq!(answer.headers().is_some(), framing == Framing::GuidInHeader, "{}", topic.name);
            let reader = Deserializer::<_, $format>::new(Arc::clone(&registry)).strategy(strategy.clone());
            let read = [reader.read(answer, Part::Value).unwrap().unwrap(), value.clone()];
            assert_eq!(format!("{:?}", read[0]), format!("{:?}", read[1]));
            assert!(!registry.versions(&subject(&strategy, &topic.back, $record)).unwrap().is_empty());
            // What the peer registered is our schema too. In JSON Schema, only its own has a reference.
            if $scenario != "json" {
                let ours = Serializer::<_, $format>::for_values(Arc::clone(&registry), &topic.back);
                ours.strategy(strategy.clone()).serialize(&value).unwrap();
            }
        };
        (case, Box::new(verify) as Verify)
    }};
}

/// Python reads Protobuf only from a registry that `has_descriptors`, and does not give it the text.
fn exchange_each_format(
    peer: Peer,
    url: &str,
    has_descriptors: bool,
    strategies: &[(Strategy, &'static str)],
    framings: &[Framing],
) {
    let (registry, mut cases) = (&client(url), Vec::new());
    let at = Some(prost_types::Timestamp { seconds: 1, nanos: 0 });
    let sale = Sale { id: 7, total: Some(shop::money::Money { cents: -1 }), at };
    for strategy in strategies {
        for &framing in framings {
            let (tip, line) =
                (Tip { from: "Åse".into(), shares: vec![0.5, 1.0] }, Line { sku: "чай".into() });
            cases.push(case!("avro", "till.Payment", Avro, payment(), registry, strategy, framing));
            cases.push(case!("json", "Tip", JsonSchema, tip, registry, strategy, framing));
            if matches!(peer, Peer::Python) && !has_descriptors {
                continue;
            }
            cases.push(case!(
                "shop.Sale",
                "shop.Sale",
                Protobuf,
                sale,
                registry,
                strategy,
                framing
            ));
            // Go names a subject after its file's first message.
            let is_by_record = matches!(strategy.0, Strategy::Record | Strategy::TopicRecord);
            if !is_by_record || matches!(peer, Peer::Python) {
                cases.push(case!(
                    "shop.Basket.Line",
                    "shop.Basket.Line",
                    Protobuf,
                    line,
                    registry,
                    strategy,
                    framing
                ));
            }
        }
    }
    let (cases, checks): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    peer.run(url, &cases);
    checks.iter().for_each(|verify| verify());
}

#[test]
#[ignore = "needs servers: use tests/stack/run"]
fn go_exchanges_each_format_under_each_strategy() {
    exchange_each_format(
        Peer::Go,
        &setting("STACK_APICURIO_2"),
        false,
        &STRATEGIES[..3],
        &[Framing::Prefix],
    );
}

#[test]
#[ignore = "needs servers: use tests/stack/run"]
fn python_exchanges_avro_and_json_under_each_strategy() {
    exchange_each_format(
        Peer::Python,
        &setting("STACK_APICURIO_2"),
        false,
        &STRATEGIES[..3],
        &[Framing::Prefix],
    );
}

/// No registry that we can run has GUIDs or associations. Python asks for descriptors, so the double converts.
#[test]
#[ignore = "needs servers: use tests/stack/run"]
fn both_exchange_ids_and_guids_in_headers_and_python_exchanges_protobuf() {
    for peer in [Peer::Go, Peer::Python] {
        let (double, descriptors) = (
            Double::start(Product::Confluent),
            protox::compile(["sale.proto"], ["formats"]).unwrap(),
        );
        double.intercept(move |request| {
            let (name, references) = match request.target.contains("money") {
                true => ("shop/money.proto", "[]"),
                false => ("sale.proto", r#"[{"name": "shop/money.proto", "subject": "shop/money.proto", "version": 1}]"#),
            };
            let text = BASE64.encode(descriptors.file.iter().find(|file| file.name() == name)?.encode_to_vec());
            let reply = format!(r#"{{"schemaType": "PROTOBUF", "schema": "{text}", "references": {references}, "subject": "{name}", "version": 1, "id": 1}}"#);
            request.target.contains("format=serialized").then(|| Reply::new(200, reply))
        });
        let in_header = [Framing::IdInHeader, Framing::GuidInHeader];
        exchange_each_format(peer, &double.url, true, &STRATEGIES[3..], &in_header);
        if let Peer::Python = peer {
            exchange_each_format(peer, &double.url, true, &STRATEGIES[1..3], &[Framing::Prefix]);
        }
    }
}

fn ask_python(scenario: &str, url: &str, topic: &Topic, records: &[Record]) -> Vec<OwnedMessage> {
    topic.send(records.to_vec());
    Peer::Python.run(url, &[format!("{scenario} {} TOPIC Prefix", topic.name)]);
    topic.answers(records.len())
}

#[test]
#[ignore = "needs servers: use tests/stack/run"]
fn python_exchanges_primitive_keys_tombstones_and_an_envelope() {
    let before = Value {
        id: 7,
        total: Decimal::new(-1234567890, 2),
        placed_at: TimestampMillis(-1),
        updated_at: avro_wire::LocalTimestampMicros(1 << 60),
        reference: 5.into(),
    };
    let after = Value {
        total: Decimal::new(128, 2),
        reference: String::from("заказ").into(),
        ..before.clone()
    };
    let update = Envelope {
        before: Some(before),
        after: Some(after),
        source: Source { db: "shop".into(), snapshot: None },
        op: "u".into(),
        ts_ms: Some(1),
    };
    let (topic, url) = (Topic::new("envelope"), setting("STACK_RIVVEN"));
    let keys = Serializer::<i64>::for_keys(client(&url), &topic.name).auto_register();
    let values = Serializer::<Envelope>::for_values(client(&url), &topic.name).auto_register();
    let sent = [
        (7, Some(update.clone()), Framing::Prefix),
        (8, Some(update), Framing::IdInHeader),
        (-1, None, Framing::Prefix),
    ];
    let records = sent.each_ref().map(|(key, value, framing)| {
        let value = pollster::block_on(
            values.clone().framing(*framing).serialize_message_async(value.as_ref()),
        );
        Record::new(value.unwrap()).key(keys.serialize_message(Some(key)).unwrap())
    });
    let (keys, values) =
        (Deserializer::<i64>::new(client(&url)), Deserializer::<Envelope>::new(client(&url)));
    for (answer, (key, value, _)) in ask_python("debezium", &url, &topic, &records).iter().zip(sent)
    {
        assert_eq!(keys.read(answer, Part::Key).unwrap(), Some(key));
        assert_eq!(pollster::block_on(values.read_async(answer, Part::Value)).unwrap(), value);
    }
}

#[test]
#[ignore = "needs servers: use tests/stack/run"]
fn python_exchanges_top_level_bytes_and_a_string_key() {
    let (topic, url, bytes) = (Topic::new("bytes"), setting("STACK_RIVVEN"), b"\0raw\xff".to_vec());
    let key = Serializer::<&str>::for_keys(client(&url), &topic.name)
        .auto_register()
        .serialize_message(Some(&"key"));
    let value = Serializer::<Vec<u8>>::for_values(client(&url), &topic.name)
        .auto_register()
        .serialize_message(Some(&bytes));
    let answer = &ask_python(
        "top_level_bytes",
        &url,
        &topic,
        &[Record::new(value.unwrap()).key(key.unwrap())],
    )[0];
    assert_eq!(
        Deserializer::<String>::new(client(&url)).read(answer, Part::Key).unwrap().as_deref(),
        Some("key")
    );
    assert_eq!(
        Deserializer::<Vec<u8>>::new(client(&url)).read(answer, Part::Value).unwrap(),
        Some(bytes)
    );
}

/// No registry that we can run keeps rules or keys. The client remembers the keys that it makes.
#[test]
#[ignore = "needs servers: use tests/stack/run"]
fn a_field_that_python_encrypts_is_neither_read_as_a_value_nor_written_in_the_clear() {
    let (topic, double) = (Topic::new("encrypted"), Double::start(Product::Confluent));
    double.intercept(|request| {
        let reply = if request.method == "GET" {
            Reply::error(40470, "no such key")
        } else {
            Reply::new(200, &request.body)
        };
        request.target.starts_with("/dek-registry").then_some(reply)
    });
    let registry = client(&double.url);
    let serializer =
        |topic| Serializer::<Payment>::for_values(Arc::clone(&registry), topic).auto_register();
    let plain = Record::new(serializer(&topic.name).serialize_message(Some(&payment())).unwrap());
    let answer = &ask_python("encrypted", &double.url, &topic, &[plain])[0];
    assert!(!String::from_utf8_lossy(answer.payload().unwrap()).contains("Åse"));

    let reader = Deserializer::<Payment>::new(Arc::clone(&registry));
    assert_eq!(reader.read(answer, Part::Value).unwrap_err().kind(), ErrorKind::UnsupportedRule);
    assert_eq!(
        serializer(&topic.back).serialize(&payment()).unwrap_err().kind(),
        ErrorKind::UnsupportedRule
    );
    let read = reader.ignore_rule("encrypt-cards").read(answer, Part::Value).unwrap().unwrap();
    assert!(
        BASE64.decode(&read.card).is_ok_and(|ciphertext| ciphertext.len() > 16)
            && read.total == payment().total
    );
}
