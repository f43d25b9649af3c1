//! Only a message that is itself at fault is a bad message.

use avro_wire::Uuid;

use crate::*;

fn record(name: &str, field: &str) -> String {
    format!(r#"{{"type": "record", "name": "{name}", "fields": [{field}]}}"#)
}

#[test]
fn a_writer_that_the_type_cannot_read_stops_the_consumer() {
    let (double, registry) = start(Product::Confluent);
    let reader = Deserializer::<Opened>::new(registry);
    let protobuf = json!({"schema": "syntax = \"proto3\";", "schemaType": "PROTOBUF"});
    let nullable = record("shop.Opened", r#"{"name": "name", "type": ["null", "string"]}"#);
    for (id, kind, cause) in [
        (double.add("a", r#""int""#), ErrorKind::ReaderBehind, "type-mismatch"),
        (double.add("b", &record("shop.Opened", "")), ErrorKind::ReaderBehind, "missing-default"),
        (double.add("c", &nullable), ErrorKind::ReaderBehind, "Opened.name"),
        (
            double.add("d", &record("shop.Moved", "")),
            ErrorKind::OtherEvent,
            r#""aliases": ["shop.Moved"]"#,
        ),
        (double.add("e", "{not a schema"), ErrorKind::Unsupported, "cannot be parsed"),
        (double.add_request("f", &protobuf), ErrorKind::ReaderBehind, "format PROTOBUF"),
    ] {
        let error = reader.deserialize(&framed(id, &[0])).unwrap_err();
        assert_eq!((error.kind(), error.action()), (kind, Action::Stop), "{error}");
        assert!(
            error.to_string().contains(cause) && !error.is_bad_message() && !error.is_retriable(),
            "{error}"
        );
    }
}

#[test]
fn a_new_symbol_stops_the_consumer_and_an_index_beyond_the_writers_is_a_bad_message() {
    #[derive(AvroSchema, Debug)]
    enum State {
        Open,
    }
    let (double, registry) = start(Product::Confluent);
    let id = double.add("t", r#"{"type": "enum", "name": "State", "symbols": ["Open", "Held"]}"#);
    let reader = Deserializer::<State>::new(registry);
    let actions = [0, 2, 4]
        .map(|index| reader.deserialize(&framed(id, &[index])).err().map(|error| error.action()));
    assert_eq!(actions, [None, Some(Action::Stop), Some(Action::SetAside)]);
}

#[test]
fn a_value_that_only_the_readers_schema_refuses_is_no_bad_message() {
    let (double, registry) = start(Product::Confluent);
    let (text, uuid) = (double.add("a", r#""string""#), double.add("b", &Uuid::schema().to_json()));
    let reader = Deserializer::<Uuid>::new(registry);
    for (id, datum, kind) in [
        (text, &b"\x0ehunter2"[..], ErrorKind::ReaderBehind),
        (text, b"\x02\xff", ErrorKind::BadMessage),
        (uuid, b"\x0ehunter2", ErrorKind::BadMessage),
    ] {
        let error = reader.deserialize(&framed(id, datum)).unwrap_err();
        assert!(error.kind() == kind && !format!("{error:?}").contains("hunter"), "{error:?}");
    }
}

#[test]
fn among_events_only_a_full_name_or_an_alias_matches_and_the_others_can_be_skipped() {
    #[derive(AvroSchema, Debug, PartialEq)]
    #[avro(namespace = "cards", alias = "old.Blocked")]
    struct Frozen {}
    #[derive(AvroSchema, Debug, PartialEq)]
    enum Card {
        Frozen(Frozen),
        Opened(Opened),
    }
    let (double, registry) = start(Product::Confluent);
    let [cards, loans, old] =
        ["cards.Frozen", "loans.Frozen", "old.Blocked"].map(|name| record(name, ""));
    let [own, other, renamed, both] = [&cards, &loans, &old, &format!("[{loans}, {cards}]")]
        .map(|schema| double.add("t", schema));
    let (events, single) =
        (Deserializer::<Card>::new(registry.clone()), Deserializer::<Frozen>::new(registry));
    let skipped = Some(ErrorKind::OtherEvent);
    for (payload, as_event, as_single) in [
        (framed(own, &[]), None, None),
        (framed(renamed, &[]), None, None),
        (framed(other, &[]), skipped, None),
        (framed(both, &[0]), skipped, skipped),
        (framed(both, &[2]), None, None),
    ] {
        let kinds = (events.deserialize(&payload).err(), single.deserialize(&payload).err());
        assert_eq!(
            (kinds.0.map(|error| error.kind()), kinds.1.map(|error| error.kind())),
            (as_event, as_single)
        );
    }
}

#[test]
fn zeros_after_a_value_are_padding() {
    let (double, registry) = start(Product::Confluent);
    let (reader, mut value) =
        (Deserializer::<Opened>::new(registry), Opened { name: String::new() });
    let payload = framed(double.add("t", JAVAS_OPENED), b"\x02a\0\0\0");
    reader.deserialize_in_place(&mut value, &payload).unwrap();
    let view = reader.deserialize_ref(&payload).unwrap();
    assert_eq!(
        [value, view.into_owned(), reader.deserialize(&payload).unwrap()],
        [opened(), opened(), opened()]
    );
}
