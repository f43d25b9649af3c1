//! Each value goes to Confluent's Python client, which has its own copy, and comes back from it.

use avro_kafka::{Deserializer, Framing, Part, Record, Serializer};
use avro_wire::{Decimal, TimestampMillis};
use pollster::block_on;
use rdkafka::message::{OwnedMessage, Timestamp};
use stack::io::debezium::connector::postgresql::Source;
use stack::shop::public::orders::{Envelope, Value};
use stack::{Topics, registry};

#[test]
#[ignore = "needs rivven-schema and Python's packages, which .ci/run provides"]
fn a_debezium_envelope_with_money_times_and_unions() {
    let before = Value {
        id: 7,
        total: Decimal::new(-1234567890, 2),
        placed_at: TimestampMillis(-1),
        updated_at: 1 << 60,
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

    let topics = Topics::new("debezium");
    let keys = Serializer::<i64>::for_keys(registry(), &topics.ours).auto_register();
    let values = Serializer::<Envelope>::for_values(registry(), &topics.ours).auto_register();
    let sent = [
        (7, Some(update.clone()), Framing::Prefix),
        (8, Some(update), Framing::IdInHeader),
        (-1, None, Framing::Prefix),
    ];
    let records = sent.each_ref().map(|(key, value, framing)| {
        Record::new(values.clone().framing(*framing).serialize_message(value.as_ref()).unwrap())
            .key(keys.serialize_message(Some(key)).unwrap())
    });
    let (keys, values) =
        (Deserializer::<i64>::new(registry()), Deserializer::<Envelope>::new(registry()));
    for (answer, (key, value, _)) in
        topics.exchange("debezium", &projects::rivven_url(), &records).iter().zip(sent)
    {
        assert_eq!(
            (keys.read(answer, Part::Key).unwrap(), values.read(answer, Part::Value).unwrap()),
            (Some(key), value)
        );
    }
}

#[test]
#[ignore = "needs rivven-schema and Python's packages, which .ci/run provides"]
fn top_level_bytes_and_a_string_key() {
    let (topics, bytes) = (Topics::new("bytes"), b"\0raw\xff".to_vec());
    let key = Serializer::<&str>::for_keys(registry(), &topics.ours)
        .auto_register()
        .serialize_message(Some(&"key"));
    let value = Serializer::<Vec<u8>>::for_values(registry(), &topics.ours)
        .auto_register()
        .serialize_message(Some(&bytes));
    let answer = &topics.exchange(
        "top_level_bytes",
        &projects::rivven_url(),
        &[Record::new(value.unwrap()).key(key.unwrap())],
    )[0];
    assert_eq!(
        Deserializer::<String>::new(registry()).read(answer, Part::Key).unwrap().as_deref(),
        Some("key")
    );
    assert_eq!(
        Deserializer::<Vec<u8>>::new(registry()).read(answer, Part::Value).unwrap(),
        Some(bytes)
    );
}

#[test]
#[ignore = "needs rivven-schema, which .ci/run provides"]
fn async_calls_carry_an_id_in_a_header_beside_a_raw_key() {
    let values = Serializer::<i64>::for_values(registry(), "async")
        .auto_register()
        .framing(Framing::IdInHeader);
    let record =
        Record::new(block_on(values.serialize_message_async(Some(&-2))).unwrap()).raw_key("till 7");
    let sent = record.base();
    assert_eq!((sent.key, sent.payload), (Some(&b"till 7"[..]), Some(&[3][..])));
    let received = OwnedMessage::new(
        Some(vec![3]),
        None,
        "async".into(),
        Timestamp::NotAvailable,
        0,
        0,
        sent.headers,
    );
    let reader = Deserializer::<i64>::new(registry());
    assert_eq!(block_on(reader.read_async(&received, Part::Value)).unwrap(), Some(-2));
}
