//! Classes from avro-compiler, with kafka-clients and Apicurio's serdes, on Apicurio's server.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::process::Command;

use avro_kafka::registry::ApicurioId::{Content, Global};
use avro_kafka::{
    Action, Deserializer, ErrorKind, Framing, IdPlace, Part, Record, Serializer, Strategy,
};
use avro_wire::{Avro, AvroSchema, Duration};
use projects::Run;
use rdkafka::message::OwnedMessage;
use stack::depot::{Keeps, Loaded, Mode, Pallet, Rate, Shipment, ShipmentParts, Unloaded};
use stack::{Topic, client, setting, tool};

mod one {
    avro_wire::include_avro!("account_1.rs");
}
mod two {
    avro_wire::include_avro!("account_2.rs");
}
mod three {
    avro_wire::include_avro!("account_3.rs");
}

/// One generation of the serdes, and the server that goes with it.
struct Java {
    generation: u8,
    url: String,
}

const CONFLUENT_2: &str = "headers.enabled=false as-confluent=true use-id=contentId";

impl Java {
    fn of(generation: u8) -> Self {
        Self { generation, url: setting(&format!("STACK_APICURIO_{generation}")) }
    }

    /// A case is a scenario, a topic, a count of messages, and the serdes' settings.
    fn run(&self, classes: &str, cases: &[(&str, &Topic, usize, &str)]) {
        let api = self.url.replace("ccompat/v7", &format!("registry/v{}", self.generation));
        let class_path = [
            &format!("serdes-{}/*", self.generation),
            "java-peer/shipment",
            &format!("java-peer/{classes}"),
        ];
        let mut java = Command::new("java");
        java.args([
            "-XX:TieredStopAtLevel=1",
            "-Dorg.apache.avro.SERIALIZABLE_PACKAGES=bank,depot",
            "-cp",
        ]);
        java.arg(std::env::join_paths(class_path.map(tool)).unwrap())
            .args(["Peer", &setting("STACK_BROKERS")]);
        for (scenario, topic, count, settings) in cases {
            java.arg(format!("{scenario} {} {count} url={api} {settings}", topic.name));
        }
        Run::of(&mut java, &[]).expect(0, &[]);
    }

    fn values<T: Avro>(&self, topic: &Topic) -> Serializer<T> {
        Serializer::for_values(client(&self.url), &topic.name).auto_register()
    }

    fn reader<T: Avro>(&self, framing: Framing) -> Deserializer<T> {
        Deserializer::new(client(&self.url)).framing(framing)
    }

    fn exchange_shipments(&self, framings: &[(Framing, &str)]) {
        let sent = [
            (1, Some(shipment("2024-02-29T12:34:56", "", Some("fragile"), Some("12.8")))),
            (-1, Some(shipment("1969-12-31T23:59:59", "-", None, None))),
            (1, None),
        ];
        let topics = Vec::from_iter(framings.iter().map(|&(framing, _)| {
            let topic = Topic::new("shipments");
            let keys = Serializer::<Loaded>::for_keys(client(&self.url), &topic.name)
                .auto_register()
                .framing(framing);
            let values = self.values::<Shipment>(&topic).framing(framing);
            topic.send(sent.iter().map(|(dock, value)| {
                Record::new(values.serialize_message(value.as_ref()).unwrap())
                    .key(keys.serialize_message(Some(&Loaded { dock: *dock })).unwrap())
            }));
            topic
        }));
        let cases = topics
            .iter()
            .zip(framings)
            .map(|(topic, (_, settings))| ("shipments", topic, sent.len(), *settings));
        self.run("shipment", &Vec::from_iter(cases));
        for (topic, &(framing, _)) in topics.iter().zip(framings) {
            let (keys, values) = (self.reader::<Loaded>(framing), self.reader::<Shipment>(framing));
            for (answer, (dock, value)) in topic.answers(sent.len()).iter().zip(&sent) {
                assert_eq!(
                    keys.read(answer, Part::Key).unwrap(),
                    Some(Loaded { dock: *dock }),
                    "{framing:?}"
                );
                assert_eq!(&values.read(answer, Part::Value).unwrap(), value, "{framing:?}");
            }
            // Java has registered the nested types as references, and its schema is still ours.
            let theirs =
                Serializer::<Shipment>::for_values(client(&self.url), &topic.back).framing(framing);
            theirs.serialize_message(sent[0].1.as_ref()).unwrap();
        }
    }
}

/// Java has its own copy in Scenarios.java.
fn shipment(second: &str, sign: &str, note: Option<&str>, fee: Option<&str>) -> Shipment {
    fn parsed<T: std::str::FromStr<Err: Debug>>(start: &str, end: &str) -> T {
        format!("{start}{end}").parse().unwrap()
    }
    let parts = [
        i64::MIN.into(),
        String::from("чай 🍵").into(),
        Mode::Sea.into(),
        Unloaded { dock: 2 }.into(),
        Loaded { dock: 2 }.into(),
    ];
    Shipment {
        price: parsed(sign, "9999999999.99"),
        rate: Rate(parsed(sign, "12345678901234567890123456789.000000001")),
        mass: parsed(sign, "1.500"),
        id: parsed("123e4567-e89b-12d3-a456-426614174000", ""),
        pallet: Pallet(parsed("ffeeddcc-bbaa-4988-8766-554433221100", "")),
        day: parsed(&second[..10], ""),
        opens: parsed("00:00:00.001", ""),
        closes: parsed("23:59:59.999999", ""),
        ordered: parsed(second, ".123Z"),
        packed: parsed(second, ".123456Z"),
        scanned: parsed(second, ".123456789Z"),
        due: parsed(second, ".123"),
        left: parsed(second, ".123456"),
        arrived: parsed(second, ".123456789"),
        keeps: Keeps(Duration { months: 14, days: 3, millis: 4_000_000_000 }),
        note: note.map(Into::into),
        fee: fee.map(|fee| parsed(fee, "")),
        parts: [ShipmentParts::Null].into_iter().chain(parts).collect(),
        weights: BTreeMap::from([("net".into(), -0.25)]),
    }
}

#[test]
#[ignore = "needs servers: use tests/stack/run"]
fn every_logical_type_goes_both_ways_in_each_framing_of_the_serdes_2() {
    Java::of(2).exchange_shipments(&[
        (Framing::Prefix, CONFLUENT_2),
        (Framing::APICURIO_2, ""),
        (Framing::Apicurio(Content, IdPlace::Header), "use-id=contentId"),
        (Framing::Apicurio(Global, IdPlace::EightBytes), "headers.enabled=false"),
        (Framing::Apicurio(Global, IdPlace::FourBytes), "headers.enabled=false as-confluent=true"),
    ]);
}

#[test]
#[ignore = "needs servers: use tests/stack/run"]
fn every_logical_type_goes_both_ways_in_each_framing_of_the_serdes_3() {
    Java::of(3).exchange_shipments(&[
        (Framing::Prefix, ""),
        (Framing::APICURIO_3, ""),
        (Framing::APICURIO_2, "headers.enabled=true use-id=globalId"),
        (
            Framing::Apicurio(Content, IdPlace::EightBytes),
            "id-handler=io.apicurio.registry.serde.Legacy8ByteIdHandler",
        ),
    ]);
}

#[derive(AvroSchema, Debug, PartialEq)]
enum Event {
    Loaded(Loaded),
    Unloaded(Unloaded),
}

/// Apicurio's strategy puts each record into the group of its namespace.
#[test]
#[ignore = "needs servers: use tests/stack/run"]
fn several_events_share_a_topic() {
    let (java, topic) = (Java::of(2), Topic::new("events"));
    let events = [Event::Unloaded(Unloaded { dock: 3 }), Event::Loaded(Loaded { dock: 3 })];
    let values = java.values::<Event>(&topic).strategy(Strategy::TopicRecord);
    topic.send(
        events.iter().map(|event| Record::new(values.serialize_message(Some(event)).unwrap())),
    );
    let strategy =
        "artifact-resolver-strategy=io.apicurio.registry.serde.avro.strategy.TopicRecordIdStrategy";
    java.run("shipment", &[("events", &topic, 2, &format!("{CONFLUENT_2} {strategy}"))]);
    for framing in [Framing::Prefix, Framing::APICURIO_3] {
        let reader = java.reader::<Event>(framing);
        let read = topic
            .answers(2)
            .iter()
            .map(|answer| reader.read(answer, Part::Value).unwrap().unwrap())
            .collect::<Vec<_>>();
        assert_eq!(read, events);
    }
}

/// Java resolves each version into its own, and writes that back. We must make the same of the originals.
#[test]
#[ignore = "needs servers: use tests/stack/run"]
fn each_kind_of_evolution_gives_what_java_makes_of_it() {
    fn agree<T: Avro + Debug + PartialEq + 'static>(
        java: &Java,
        classes: &str,
        topic: &Topic,
    ) -> Vec<OwnedMessage> {
        java.run(classes, &[("echo", topic, 2, CONFLUENT_2)]);
        let (reader, answers) = (java.reader::<T>(Framing::Prefix), topic.answers(2));
        for (original, resolved) in
            Topic::read(&stack::broker(), &topic.name, 2).iter().zip(&answers)
        {
            assert_eq!(
                reader.read(original, Part::Value).unwrap(),
                reader.read(resolved, Part::Value).unwrap(),
                "{classes}"
            );
        }
        answers
    }
    let java = Java::of(2);
    let first = one::bank::Account {
        number: i32::MIN,
        owner: "Åse".into(),
        branch: "north".into(),
        state: one::bank::State::Open,
        limit: 0.1,
    };
    let second = two::bank::Account {
        owner: "чай".into(),
        number: 7,
        state: two::bank::State::Frozen,
        limit: -2.5,
        fee: "-0.01".parse().unwrap(),
    };
    let both = || {
        let topic = Topic::new("accounts");
        let messages = [
            java.values(&topic).serialize_message(Some(&first)),
            java.values(&topic).serialize_message(Some(&second)),
        ];
        topic.send(messages.map(|message| Record::new(message.unwrap())));
        topic
    };
    let as_first = agree::<one::bank::Account>(&java, "account_1", &both());
    let as_second = agree::<two::bank::Account>(&java, "account_2", &both());
    let as_third = agree::<three::bank::Account>(&java, "account_3", &both());

    let (old, new) = (
        java.reader::<one::bank::Account>(Framing::Prefix),
        java.reader::<three::bank::Account>(Framing::Prefix),
    );
    for (javas, resolved) in as_first.iter().chain(&as_second).zip(as_third.iter().cycle()) {
        assert_eq!(new.read(javas, Part::Value).unwrap(), new.read(resolved, Part::Value).unwrap());
    }
    assert_eq!(
        old.read(&as_second[1], Part::Value).unwrap(),
        old.read(&as_first[1], Part::Value).unwrap()
    );
    assert_eq!(old.read(&as_third[0], Part::Value).unwrap_err().action(), Action::Stop);
}

#[test]
#[ignore = "needs servers: use tests/stack/run"]
fn top_level_bytes_keep_their_length_in_apicurios_framing() {
    let (java, topic, bytes) = (Java::of(2), Topic::new("bytes"), b"\0raw\xff".to_vec());
    topic.send([Record::new(
        java.values(&topic).framing(Framing::APICURIO_2).serialize_message(Some(&bytes)).unwrap(),
    )]);
    java.run("shipment", &[("echo", &topic, 1, "use-specific-avro-reader=false")]);
    assert_eq!(
        java.reader(Framing::APICURIO_2).read(&topic.answers(1)[0], Part::Value).unwrap(),
        Some(bytes)
    );
}

#[test]
#[ignore = "needs servers: use tests/stack/run"]
fn a_wrong_framing_stops_the_consumer_and_sets_nothing_aside() {
    let (java, topic, value) = (Java::of(2), Topic::new("framings"), Loaded { dock: 0 });
    let record = Record::new(
        java.values(&topic).framing(Framing::APICURIO_2).serialize_message(Some(&value)).unwrap(),
    );
    topic.send([record.clone(), record.header("apicurio.value.encoding", "JSON")]);
    let [in_header, as_json] = &Topic::read(&stack::broker(), &topic.name, 2)[..] else { panic!() };
    let four_bytes = java.values(&topic).serialize(&value).unwrap();
    let by_content = Framing::Apicurio(Content, IdPlace::Header);
    for (error, cause) in [
        (
            java.reader::<Loaded>(Framing::Prefix).read(in_header, Part::Value).unwrap_err(),
            "ApicurioId::Global",
        ),
        (
            java.reader::<Loaded>(by_content).read(in_header, Part::Value).unwrap_err(),
            "ApicurioId::Global",
        ),
        (java.reader::<Loaded>(by_content).deserialize(&four_bytes).unwrap_err(), "four bytes"),
        (
            java.reader::<Loaded>(Framing::APICURIO_2).read(as_json, Part::Value).unwrap_err(),
            "JSON encoding",
        ),
    ] {
        assert!(error.action() == Action::Stop && error.to_string().contains(cause), "{error}");
    }
}

#[test]
#[ignore = "needs servers: use tests/stack/run"]
fn an_id_that_apicurio_lacks_waits_and_a_pinned_one_is_of_the_framings_kind() {
    let (java, topic, value) = (Java::of(2), Topic::new("ids"), Loaded { dock: 1 });
    for kind in [Global, Content] {
        let framing = Framing::Apicurio(kind, IdPlace::EightBytes);
        let unknown =
            java.reader::<Loaded>(framing).deserialize(b"\0\0\0\0\0\x7f\0\0\0\x02").unwrap_err();
        assert_eq!(unknown.kind(), ErrorKind::UnknownId, "{unknown}");

        let payload = java.values(&topic).framing(framing).serialize(&value).unwrap();
        let id = u64::from_be_bytes(payload[1..9].try_into().unwrap()) as u32;
        assert_eq!(
            java.values(&topic).framing(framing).pinned_id(id).serialize(&value).unwrap(),
            payload
        );
        let other =
            java.values(&topic).framing(framing).pinned_id(id).serialize(&Unloaded { dock: 1 });
        assert_eq!(other.unwrap_err().kind(), ErrorKind::Unregistered);
    }
}
