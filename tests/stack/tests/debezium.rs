//! A table's changes, from PostgreSQL through Debezium and Kafka Connect. Expected values are those of
//! the SQL in the folder `debezium`, whose README says where Debezium departs from them.

use std::fs;
use std::path::Path;
use std::process::Command;

use avro_kafka::registry::{Embedded, Lock};
use avro_kafka::{Deserializer, Framing, Part};
use avro_wire::change::Change;
use avro_wire::{BigDecimal, Decimal, FromAvro};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use parcels::depot::public::parcels::{Envelope, Key, Value};
use projects::Run;
use rdkafka::Message;
use stack::{Topic, broker, client, create_topic, follow_database, psql, setting};

mod parcels {
    avro_wire::include_avro!("parcels.rs");
}

const TOPIC: &str = "depot.public.parcels";
const FIXTURES: &str = "debezium/fixtures";
const PULLED: [&str; 2] =
    ["schemas/depot.public.parcels-key.avsc", "schemas/depot.public.parcels-value.avsc"];
/// Each message's key and operation, or `-` for a tombstone.
const EVENTS: [&str; 11] = ["1r", "2c", "3c", "4c", "1u", "4d", "4-", "5c", "5d", "5-", "6c"];

fn parsed<T: std::str::FromStr<Err: std::fmt::Debug>>(text: &str) -> T {
    text.parse().unwrap()
}

fn check_ordinary(row: &Value) {
    assert_eq!((row.flag, row.small, row.whole, row.big), (Some(true), Some(1), Some(2), Some(3)));
    assert_eq!((row.single, row.twice, row.price), (Some(0.5), Some(0.1), Some(parsed("19.90"))));
    assert_eq!((&row.huge, &row.cash), (&Some(parsed("1.5")), &Some(parsed("12.34"))));
    assert_eq!(row.free, Some(parsed("3.14159")));
    assert_eq!(row.story, Some("long ".repeat(600)));
    assert_eq!((row.raw.as_deref(), row.bits.as_deref()), (Some(&[0, 255][..]), Some(&[1, 8][..])));
    assert_eq!(row.day, Some(parsed("2024-02-29")));
    assert_eq!(row.clock_ms, Some(parsed("12:34:56.789")));
    assert_eq!(row.clock, Some(parsed("12:34:56.789012")));
    assert_eq!(row.seen_ms, Some(parsed("2024-02-29T12:34:56.789")));
    assert_eq!(row.seen, Some(parsed("2024-02-29T12:34:56.789012")));
    assert_eq!(row.tracking, Some(parsed("123e4567-e89b-12d3-a456-426614174000")));
    // A month is a twelfth of 365.25 days.
    assert_eq!(row.span, Some((2_629_800 + 2 * 86_400 + 3) * 1_000_000));
    for (column, text) in [
        (&row.code, "ab "),
        (&row.label, "чай 🍵"),
        (&row.clock_zoned, "10:34:56Z"),
        (&row.seen_zoned, "2024-02-29T10:34:56.789012Z"),
        (&row.extra, r#"{"a": [1]}"#),
        (&row.state, "busy"),
        (&row.address, "192.0.2.1"),
        (&row.tags, r#"{"a":"1"}"#),
        (&row.sizes, "[1,5)"),
    ] {
        assert_eq!(column.as_deref(), Some(text));
    }
    assert_eq!(row.place.as_ref().map(|place| (place.x, place.y)), Some((1.5, -2.0)));
    assert_eq!(
        (&row.counts, &row.names),
        (&Some(vec![Some(1), None]), &Some(vec![Some("a b".into()), Some("".into())]))
    );
    assert_eq!(row.prices, Some(vec![Some(parsed("1.50")), Some(parsed("-0.01"))]));
    // The row is older than its column `weight`.
    assert_eq!((row.priority, row.fee, row.weight), (Some(1), parsed("2.25"), Some(parsed("0.5"))));
}

fn check_ends(high: &Value, low: &Value) {
    fn both<'v, T>(rows: [&'v Value; 2], column: impl Fn(&'v Value) -> Option<T>) -> [T; 2] {
        rows.map(|row| column(row).unwrap())
    }
    let rows = [high, low];
    assert_eq!(both(rows, |row| row.small), [32767, -32768]);
    assert_eq!(both(rows, |row| row.whole), [i32::MAX, i32::MIN].map(i64::from));
    assert_eq!(both(rows, |row| row.big), [i64::MAX, i64::MIN]);
    assert_eq!(both(rows, |row| row.single), [f32::INFINITY, f32::NEG_INFINITY]);
    assert!(high.twice.unwrap().is_nan() && low.twice == Some(f64::MIN));
    assert_eq!(
        both(rows, |row| row.price),
        ["9999999999.99", "-9999999999.99"].map(parsed::<Decimal>)
    );
    assert_eq!(
        both(rows, |row| row.huge.clone()),
        [&("9".repeat(50) + ".9999999999"), "-1e-10"].map(parsed::<BigDecimal>)
    );
    assert_eq!(
        both(rows, |row| row.cash.clone()),
        ["92233720368547758.07", "-92233720368547758.07"].map(parsed::<BigDecimal>)
    );
    assert_eq!(both(rows, |row| row.free.clone()), ["1e-40", "-1e40"].map(parsed::<BigDecimal>));
    assert_eq!(
        (both(rows, |row| Some(row.clock_ms?.0)), both(rows, |row| Some(row.clock?.0))),
        ([86_400_000, 0], [86_400_000_000, 0])
    );
    assert_eq!(both(rows, |row| row.span), [178_000 * 12 * 2_629_800 * 1_000_000, -1]);
    assert_eq!(both(rows, |row| Some(row.day?.0)), [2146033979, -2147472691]);
    assert_eq!(both(rows, |row| Some(row.seen_ms?.0)), [9223372036825200000, -9223372036832400000]);
    assert_eq!(both(rows, |row| Some(row.seen?.0)), [i64::MAX, i64::MIN]);
    assert_eq!(both(rows, |row| row.seen_zoned.as_deref()), ["infinity", "-infinity"]);
}

fn check(events: &[(Key, Option<Envelope>)]) {
    let summary = |(key, event): &(Key, Option<Envelope>)| {
        format!("{}{}", key.id, event.as_ref().map_or("-", |event| &event.op))
    };
    assert_eq!(Vec::from_iter(events.iter().map(summary)), EVENTS);
    let event = |position: usize| events[position].1.as_ref().unwrap();
    let after = |position| event(position).after.as_ref().unwrap();
    check_ordinary(after(0));
    check_ends(after(1), after(2));
    assert_eq!((after(3).flag, &after(3).story, after(3).priority), (None, &None, Some(5)));

    let updated = after(4);
    assert_eq!((updated.price, updated.day), (Some(parsed("0.01")), Some(parsed("0001-01-01"))));
    assert_eq!(updated.seen, Some(parsed("9999-12-31T23:59:59.999999")));
    assert_eq!(
        (updated.story.as_deref(), &event(4).before),
        (Some("__debezium_unavailable_value"), &None)
    );
    let Change::Update { unchanged, .. } = Change::of(Some(event(4).clone())) else { panic!() };
    assert_eq!(unchanged.columns(), ["story"]);
    assert_eq!((event(5).before.as_ref(), &event(5).after), (Some(after(3)), &None));

    assert_eq!(
        (after(7).whole, after(7).weight, after(7).price),
        (Some(5_000_000_000), Some(parsed("12.345")), None)
    );
    assert_eq!(after(10), &Value { id: 6, ..after(7).clone() });
    assert_eq!(
        [0, 1].map(|position| event(position).source.snapshot.as_deref()),
        [Some("last"), Some("false")]
    );
}

#[test]
fn the_saved_events_are_read_through_their_lock() {
    let lock = Lock::load(&Path::new(FIXTURES).join("avro.lock")).unwrap().unwrap();
    let (values, text) = (
        Deserializer::<Envelope>::new(Embedded::from(lock)),
        fs::read_to_string(format!("{FIXTURES}/messages.jsonl")).unwrap(),
    );
    let event = |line| {
        let message: serde_json::Value = serde_json::from_str(line).unwrap();
        let [key, value] = ["key", "value"]
            .map(|part| message[part].as_str().map(|text| BASE64.decode(text).unwrap()));
        (
            Key::from_avro(&key.unwrap()).unwrap(),
            values.deserialize_message(value.as_deref(), None).unwrap(),
        )
    };
    check(&Vec::from_iter(text.lines().map(event)));
}

#[test]
#[ignore = "needs servers: use tests/stack/run"]
fn every_event_of_a_table_is_read_into_the_types_that_were_pulled() {
    let (url, folder) = (setting("STACK_APICURIO_2"), tempfile::tempdir().unwrap());
    psql("postgres", &["-f", "debezium/table.sql"]).expect(0, &[]);
    create_topic(&broker(), TOPIC, 1);
    let _connect = follow_database("postgres", "debezium/connector.properties", folder.path());
    psql("postgres", &["-f", "debezium/changes.sql"]).expect(0, &[]);
    let messages = Topic::read(&broker(), TOPIC, EVENTS.len());

    fs::copy(format!("{FIXTURES}/avro.toml"), folder.path().join("avro.toml")).unwrap();
    for command in ["pull", "check"] {
        Run::of(
            Command::new(setting("CARGO_AVRO")).arg(command).current_dir(&folder),
            &[("SCHEMA_REGISTRY_URL", &url)],
        )
        .expect(0, &[])
        .lacks(&["warning"]);
    }
    let pulled = |file: &str| fs::read_to_string(folder.path().join(file)).unwrap();
    if std::env::var_os("STACK_WRITE_FIXTURES").is_some() {
        let line = |message: &rdkafka::message::OwnedMessage| {
            let [key, value] = [message.key(), message.payload()]
                .map(|part| part.map(|bytes| BASE64.encode(bytes)));
            format!("{}\n", serde_json::json!({"key": key, "value": value}))
        };
        fs::write(
            format!("{FIXTURES}/messages.jsonl"),
            String::from_iter(messages.iter().map(line)),
        )
        .unwrap();
        PULLED
            .iter()
            .for_each(|file| fs::write(format!("{FIXTURES}/{file}"), pulled(file)).unwrap());
        // The registry's address is that of one run.
        let lock = String::from_iter(
            pulled("avro.lock")
                .split_inclusive('\n')
                .filter(|line| !line.starts_with("registry =")),
        );
        fs::write(format!("{FIXTURES}/avro.lock"), lock).unwrap();
    }
    // The types were generated from the fixtures.
    for file in PULLED {
        assert_eq!(pulled(file), fs::read_to_string(format!("{FIXTURES}/{file}")).unwrap());
    }

    let keys = Deserializer::<Key>::new(client(&url)).framing(Framing::APICURIO_2);
    let values = Deserializer::<Envelope>::new(client(&url));
    let event = |message| {
        (
            keys.read(message, Part::Key).unwrap().unwrap(),
            values.read(message, Part::Value).unwrap(),
        )
    };
    check(&Vec::from_iter(messages.iter().map(event)));
}
