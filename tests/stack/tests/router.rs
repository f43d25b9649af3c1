//! The router example on the real broker, with types that it has never seen.

use std::process::Command;
use std::sync::Arc;

use avro_kafka::{Datum, Deserializer, Part, Record, Serializer, Strategy};
use avro_wire::Schema;
use avro_wire::generic::{Sampler, Value};
use rdkafka::Message;
use rdkafka::message::{Headers, OwnedMessage};
use stack::{Process, Topic, broker, client, create_topic, setting};

const ADDRESS: &str =
    r#"{"type": "record", "name": "Address", "fields": [{"name": "country", "type": COUNTRY}]}"#;

/// Two types that have the field, each in its own way, and one that lacks it.
fn schemas() -> [Schema; 3] {
    let address = |country: &str| ADDRESS.replace("COUNTRY", country);
    let symbols = r#"{"type": "enum", "name": "Country", "symbols": ["DE", "FR", "US"]}"#;
    [
        ("shop.Sale", format!(r#"{{"name": "total", "type": {{"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}}}}, {{"name": "address", "type": {}}}"#, address(r#""string""#))),
        ("crm.Move", format!(r#"{{"name": "address", "type": ["null", {}]}}, {{"name": "at", "type": {{"type": "long", "logicalType": "timestamp-micros"}}}}"#, address(symbols))),
        ("ops.Ping", r#"{"name": "load", "type": {"type": "map", "values": "double"}}"#.into()),
    ]
    .map(|(name, fields)| Schema::parse(&format!(r#"{{"type": "record", "name": "{name}", "fields": [{fields}]}}"#)).unwrap())
}

fn header(message: &OwnedMessage, name: &str) -> Option<String> {
    let found = message.headers()?.iter().find(|header| header.key == name)?;
    Some(String::from_utf8_lossy(found.value?).into())
}

#[test]
#[ignore = "tests/stack/run"]
fn every_event_reaches_the_topic_of_its_field_unchanged() {
    let (url, topic) = (setting("STACK_APICURIO_2"), Topic::new("router"));
    let (registry, next) = (client(&url), |route: &str| format!("{}.{route}", topic.name));
    ["DE", "US", "other", "dead"].iter().for_each(|route| create_topic(&broker(), &next(route), 1));
    let mut samplers = schemas().map(|schema| Sampler::new(&schema, 1));
    let events = Vec::from_iter((0..300).map(|number| {
        let sampler = &mut samplers[number % 3];
        Datum { schema: sampler.schema().clone(), value: sampler.value().unwrap() }
    }));
    let writer = Serializer::<Datum>::for_values(Arc::clone(&registry), &topic.name)
        .strategy(Strategy::TopicRecord)
        .auto_register();
    let mut bad = writer.serialize_message(Some(&events[0])).unwrap();
    bad.payload.as_mut().unwrap().truncate(6);
    topic.send([Record::new(bad)]);
    topic.send(events.iter().map(|event| {
        Record::new(writer.serialize_message(Some(event)).unwrap())
            .raw_key("k")
            .header("trace", "t")
    }));

    let sampler = &mut samplers[0];
    let union = Schema::parse(&format!(r#"["string", {}]"#, sampler.schema().to_json())).unwrap();
    let events = [events, vec![Datum { schema: union, value: sampler.value().unwrap() }]].concat();
    let writer =
        Serializer::<Datum>::for_values(Arc::clone(&registry), &topic.name).auto_register();
    topic.send([Record::new(writer.serialize_message(events.last()).unwrap())
        .raw_key("k")
        .header("trace", "t")]);

    let mut router = Command::new(setting("STACK_ROUTER"));
    router.args([&topic.name, "address.country", "DE", "US"]);
    router.env("KAFKA_BROKERS", setting("STACK_BROKERS")).env("SCHEMA_REGISTRY_URL", &url);
    let _router = Process(router.spawn().unwrap());

    let reader = Deserializer::<Datum>::new(registry);
    for route in ["DE", "US", "other"] {
        let is_its = |event: &&Datum| {
            let country =
                event.value.get("address").and_then(|it| it.get("country")).and_then(Value::as_str);
            country.filter(|country| ["DE", "US"].contains(country)).unwrap_or("other") == route
        };
        let expected = Vec::from_iter(events.iter().filter(is_its));
        assert!(expected.len() > 20);
        for (message, event) in
            Topic::read(&broker(), &next(route), expected.len()).iter().zip(expected)
        {
            assert_eq!(reader.read(message, Part::Value).unwrap().as_ref(), Some(event));
            assert_eq!(
                (message.key(), header(message, "trace")),
                (Some(&b"k"[..]), Some("t".into()))
            );
        }
    }
    let [original, letter] =
        [topic.name.clone(), next("dead")].map(|name| Topic::read(&broker(), &name, 1).remove(0));
    assert_eq!(letter.payload(), original.payload());
    assert_eq!(header(&letter, Record::ORIGIN_HEADER), Some(format!("{}/0/0", topic.name)));
    let written_at = original.timestamp().to_millis().unwrap().to_string();
    assert_eq!(header(&letter, Record::TIMESTAMP_HEADER), Some(written_at));
}
