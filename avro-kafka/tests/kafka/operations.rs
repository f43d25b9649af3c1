//! What a running service can tell of itself.

use std::collections::HashMap;
use std::sync::Barrier;
use std::thread;

use avro_kafka::{Id, WithWriter};

use crate::*;

#[test]
fn a_read_can_return_the_writers_id_and_schema() {
    let (double, registry) = start(Product::Confluent);
    let (id, reader) =
        (double.add("t-value", JAVAS_OPENED), Deserializer::<WithWriter<Opened>>::new(registry));
    let in_header = reader.deserialize_message(Some(b"\x02a"), Some(&framed(id, &[])));
    let in_prefix = pollster::block_on(reader.deserialize_async(&framed(id, b"\x02a")));
    for WithWriter { value, writer } in [in_header.unwrap().unwrap(), in_prefix.unwrap()] {
        assert_eq!(
            (value, writer.id(), &*writer.raw().text),
            (opened(), Id::Number(id), JAVAS_OPENED)
        );
        assert_eq!(writer.schema(), Some(Opened::schema()));
    }
}

#[test]
fn counters_tell_the_versions_in_use_and_the_errors_although_the_cache_forgets() {
    let (double, registry) = start(Product::Confluent);
    let [old, new] =
        [("a", r#""int""#), ("b", r#""long""#)].map(|(subject, json)| double.add(subject, json));
    let reader = Deserializer::<i64>::new(registry).cache_capacity(1);
    for id in [old, new, new, old] {
        reader.clone().deserialize(&framed(id, &[2])).unwrap();
    }
    assert!(reader.deserialize_in_place(&mut 0, &framed(old, &[])).is_err());
    assert!(reader.deserialize_message(Some(b"{}"), None).is_err());
    assert!(pollster::block_on(reader.deserialize_async(b"{}")).is_err());

    let counters = reader.counters();
    assert_eq!(counters.messages, HashMap::from([(Id::Number(old), 3), (Id::Number(new), 2)]));
    assert_eq!(
        counters.errors,
        HashMap::from([(ErrorKind::BadMessage, 1), (ErrorKind::Unframed, 2)])
    );
    assert_eq!(counters.cache_misses, 3);
}

#[test]
fn no_message_of_any_thread_goes_uncounted() {
    const THREADS: u64 = 100;
    let (double, registry) = start(Product::Confluent);
    let id = double.add("t-value", r#""long""#);
    let (writer, barrier) =
        (Serializer::<i64>::for_values(registry, "t"), Barrier::new(THREADS as usize));
    let write = || (0..500).for_each(|number| drop(writer.serialize(&number).unwrap()));
    for _ in 0..2 {
        thread::scope(|threads| {
            (0..THREADS).for_each(|_| _ = threads.spawn(|| (write(), barrier.wait(), write())))
        });
    }
    let counters = writer.counters();
    assert_eq!(counters.messages, HashMap::from([(Id::Number(id), THREADS * 2000)]));
    assert_eq!(counters.cache_misses, 1);
}
