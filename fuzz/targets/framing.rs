//! Any bytes as a Kafka payload, as a header and as a single object.
#![no_main]

use std::sync::{Arc, LazyLock};

use avro_kafka::registry::{Embedded, RawSchema, Registry};
use avro_kafka::{Deserializer, SchemaId};
use avro_wire::prelude::*;
use avro_wire::single_object::Store;
use fuzz::bytes;
use generated::shop::{Line, Order};

static READERS: LazyLock<(Vec<u32>, Deserializer<Order>, Store<Order>)> = LazyLock::new(|| {
    let registry = Embedded::default();
    let register = |(subject, json): (&str, String)| {
        registry.register(subject, &RawSchema::avro(json)).unwrap()
    };
    let ids = [
        ("a", Order::schema().to_json()),
        ("b", Line::schema().to_json()),
        ("c", r#""bytes""#.into()),
    ]
    .map(register);
    (ids.into(), Deserializer::new(Arc::new(registry)), Store::new().unwrap())
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (ids, deserializer, store) = &*READERS;
    let (header, payload) = input.split_at(input.len().min(5));
    let _ = (
        deserializer.deserialize(input),
        deserializer.deserialize_message(Some(payload), Some(header)),
        store.decode(input),
    );

    let bare = bytes(Order::from_avro(input));
    let single = [&avro_wire::single_object::prefix(Order::schema()), input].concat();
    assert_eq!(bytes(store.decode(&single)), bare);
    for id in ids {
        let mut framed = Vec::new();
        SchemaId::Id(*id).write(&mut framed);
        framed.extend(input);
        let read = deserializer.deserialize(&framed).ok().and_then(|order| bytes(Ok(order)));
        assert_eq!(read, bare.clone().filter(|_| *id == ids[0]));
    }
});
