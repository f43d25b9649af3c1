//! Topics whose types are not known at build time.

use avro_kafka::{Datum, Id, WithWriter};
use avro_wire::generic::Value;
use avro_wire::{Limits, Schema};

use crate::*;

fn datum(json: &str, value: impl Into<Value<'static>>) -> Datum {
    Datum { schema: Schema::parse(json).unwrap(), value: value.into() }
}

#[test]
fn each_message_is_read_as_it_was_written_and_tells_its_schema() {
    let (double, registry) = start(Product::Confluent);
    let ids = [JAVAS_OPENED, r#""long""#, r#""bytes""#]
        .map(|json| double.add(&format!("s{}", json.len()), json));
    let reader = Deserializer::<Datum>::new(registry);
    let read = reader.deserialize(&framed(ids[0], b"\x02a\0\0")).unwrap();
    assert_eq!(
        (read.schema.to_json(), read.value.get("name")),
        (JAVAS_OPENED.into(), Some(&"a".into()))
    );
    assert_eq!(reader.deserialize(&framed(ids[1], &[14])).unwrap(), datum(r#""long""#, 7_i64));
    assert_eq!(
        reader.deserialize(&framed(ids[2], &[14])).unwrap(),
        datum(r#""bytes""#, vec![14_u8])
    );
    assert_eq!(
        reader.deserialize(&framed(ids[0], b"\x02\xff")).unwrap_err().action(),
        Action::SetAside
    );
    let strict = reader.limits(Limits::new().max_memory(0));
    assert!(
        strict
            .deserialize(&framed(ids[0], b"\x02a"))
            .unwrap_err()
            .to_string()
            .contains("max_memory")
    );
}

#[test]
fn messages_are_resolved_into_a_schema_of_the_run_time() {
    let (double, registry) = start(Product::Confluent);
    let [int, text] =
        [("a", r#""int""#), ("b", r#""string""#)].map(|(subject, json)| double.add(subject, json));
    let reader = Deserializer::<WithWriter<Datum>>::new(registry).resolving(f64::schema());
    let WithWriter { value, writer } = reader.deserialize(&framed(int, &[14])).unwrap();
    assert_eq!(value, datum(r#""double""#, 7.0));
    assert_eq!((writer.id(), writer.schema()), (Id::Number(int), Some(i32::schema())));
    assert_eq!(
        reader.deserialize(&framed(text, &[0])).unwrap_err().kind(),
        ErrorKind::ReaderBehind
    );
}

#[test]
fn each_datum_is_written_under_the_id_of_its_own_schema() {
    let (double, registry) = start(Product::Confluent);
    let writer = Serializer::<Datum>::for_values(Arc::clone(&registry), "t")
        .strategy(Strategy::Record)
        .auto_register();
    let (events, reader) = (
        [Event::Opened(opened()), Event::Closed { code: 3 }],
        Deserializer::<Event>::new(registry),
    );
    for event in events.iter().cycle().take(6) {
        // The schema is parsed anew each time, and must still cost no more requests.
        let payload =
            writer.serialize(&datum(&Event::schema().to_json(), Value::from_typed(event).unwrap()));
        assert_eq!(reader.deserialize(&payload.unwrap()).unwrap(), *event);
    }
    assert_eq!(registered(&double), ["shop.Opened", "shop.Closed"]);
    assert_eq!(writer.counters().cache_misses, 2);

    let unfit =
        writer.serialize(&datum(JAVAS_OPENED, Value::record([("name", 7.into())]))).unwrap_err();
    assert!(unfit.is_bad_message() && unfit.to_string().starts_with("Opened.name"), "{unfit}");
}

#[test]
fn a_registry_with_only_other_topics_subjects_makes_no_message_a_bad_one() {
    let (double, registry) = start(Product::Confluent);
    double.add("other-value", JAVAS_OPENED);
    let reader = Deserializer::<Datum>::new(registry).unknown_id_patience(Duration::ZERO);
    for _ in 0..3 {
        assert_eq!(reader.deserialize(&framed(900_000, &[0])).unwrap_err().action(), Action::Retry);
    }
}
