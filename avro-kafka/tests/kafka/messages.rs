//! Subjects, ids and framings.

use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering};

use avro_kafka::Framing;
use avro_wire::{TimestampMicros, TimestampMillis};

use crate::*;

#[test]
fn by_default_the_newest_equal_version_is_used_and_nothing_is_registered() {
    for product in Product::ALL {
        let (double, registry) = start(product);
        let serializer = Serializer::<Opened>::for_values(registry.clone(), "t");
        let error = serializer.serialize(&opened()).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Unregistered && error.to_string().contains("t-value"),
            "{error}"
        );

        let strings = ["Utf8", "String", "CharSequence", "Other"]
            .map(|name| JAVAS_OPENED.replace(r#":"String""#, &format!(":{name:?}")));
        strings.iter().for_each(|schema| _ = double.add("t-value", schema));
        double.add(
            "t-value",
            &JAVAS_OPENED.replace("avro.java.string", "logicalType").replace("String", "uuid"),
        );
        assert_eq!(serializer.serialize(&opened()).unwrap(), b"\0\0\0\0\x04\x02a", "{product:?}");
        assert!(registered(&double).is_empty());
        assert_eq!(
            Deserializer::<Opened>::new(registry).deserialize(b"\0\0\0\0\x04\x02a").unwrap(),
            opened()
        );
    }
}

#[test]
fn each_strategy_names_its_subjects_and_an_enum_carries_several_types() {
    let (double, registry) = start(Product::Confluent);
    let (events, reader) = (
        [Event::Opened(opened()), Event::Closed { code: -1 }],
        Deserializer::<Event>::new(registry.clone()),
    );
    for (strategy, subjects, data) in [
        (Strategy::Topic, &["t-value"][..], [&b"\0\x02a"[..], b"\x02\x01"]),
        (Strategy::Record, &["shop.Opened", "shop.Closed"], [b"\x02a", b"\x01"]),
        (Strategy::TopicRecord, &["t-shop.Opened", "t-shop.Closed"], [b"\x02a", b"\x01"]),
    ] {
        let serializer = Serializer::<Event>::for_values(registry.clone(), "t")
            .strategy(strategy)
            .auto_register();
        for (event, datum) in events.iter().zip(data) {
            let payload = serializer.serialize(event).unwrap();
            assert_eq!((&payload[5..], &reader.deserialize(&payload).unwrap()), (datum, event));
        }
        assert_eq!(registered(&double), subjects);
    }
    let keys = Serializer::<i64>::for_keys(registry, "t").auto_register();
    assert_eq!(
        (&keys.serialize(&-2).unwrap()[5..], registered(&double)),
        (&[3][..], vec!["t-key".to_owned()])
    );
    assert_eq!(
        keys.strategy(Strategy::Record).serialize(&1).unwrap_err().kind(),
        ErrorKind::Unregistered
    );
}

#[test]
fn bytes_never_carry_the_id_of_another_schema() {
    let (double, registry) = start(Product::Confluent);
    let id = double.add("t-value", &TimestampMillis::schema().to_json());
    let micros = || Serializer::<TimestampMicros>::for_values(registry.clone(), "t");
    let mut buffer = vec![9];
    for serializer in
        [micros(), micros().pinned_id(id), micros().pinned_id(99), micros().auto_register()]
    {
        assert_eq!(
            serializer.serialize_into(&TimestampMicros(1), &mut buffer).unwrap_err().kind(),
            ErrorKind::Unregistered
        );
    }
    assert_eq!((buffer, registered(&double)), (vec![9], vec![]));

    // A server that takes the two for the same.
    double.set_level("t-value", "NONE");
    double.intercept(move |request| {
        (request.method == "POST" && request.target.ends_with("/versions"))
            .then(|| Reply::new(200, json!({"id": id})))
    });
    assert_eq!(
        micros().auto_register().serialize(&TimestampMicros(1)).unwrap_err().kind(),
        ErrorKind::Unregistered
    );
    let pinned = Serializer::<TimestampMillis>::for_values(registry, "other").pinned_id(id);
    assert_eq!(pinned.serialize(&TimestampMillis(1)).unwrap(), [0, 0, 0, 0, 1, 2]);
}

#[test]
fn ids_and_guids_travel_in_headers_and_a_tombstone_has_no_framing() {
    let (_double, registry) = start(Product::Confluent);
    let reader = Deserializer::<Opened>::new(registry.clone());
    let guid = [&[1, 0, 0, 0, 0, 0, 0, 0x40, 0, 0x80][..], &[0; 6], &[1]].concat();
    for (framing, header) in
        [(Framing::IdInHeader, vec![0, 0, 0, 0, 1]), (Framing::GuidInHeader, guid)]
    {
        let serializer =
            Serializer::<Opened>::for_keys(registry.clone(), "t").auto_register().framing(framing);
        let message = serializer.serialize_message(Some(&opened())).unwrap();
        assert_eq!(
            (message.payload, message.header),
            (Some(b"\x02a".to_vec()), Some(("__key_schema_id", header.clone())))
        );
        assert_eq!(
            reader.deserialize_message(Some(b"\x02a"), Some(&header)).unwrap(),
            Some(opened())
        );
        assert_eq!(reader.deserialize(&[&header[..], b"\x02a"].concat()).unwrap(), opened());
        let tombstone = serializer.serialize_message(None).unwrap();
        assert_eq!(
            (
                tombstone.payload,
                tombstone.header,
                reader.deserialize_message(None, Some(&header)).unwrap()
            ),
            (None, None, None)
        );
    }
    assert!(reader.deserialize_message(Some(b"\x02a"), Some(b"1")).unwrap_err().is_bad_message());
}

#[test]
fn top_level_bytes_have_no_length() {
    let (_double, registry) = start(Product::Karapace);
    let (serializer, reader) = (
        Serializer::<Vec<u8>>::for_values(registry.clone(), "t").auto_register(),
        Deserializer::<Vec<u8>>::new(registry),
    );
    for bytes in [vec![], vec![7; 300]] {
        let (payload, mut framed) = (serializer.serialize(&bytes).unwrap(), Vec::new());
        avro_wire::confluent::encode(avro_kafka::SchemaId::Id(1), &bytes, &mut framed).unwrap();
        assert_eq!(
            (&payload[5..], &reader.deserialize(&payload).unwrap(), &framed),
            (&bytes[..], &bytes, &payload)
        );
    }
}

#[test]
fn bad_messages_are_told_from_an_unavailable_registry() {
    let (double, registry) = start(Product::Confluent);
    double.add("a", JAVAS_OPENED);
    let reader = Deserializer::<Opened>::new(registry);
    for (payload, cause) in [
        (&br#" {"name": "a"}"#[..], "plain JSON"),
        (b"", "empty"),
        (b"\0\0", "inside the id"),
        (b"\0\0\0\0\x01\x04a", "Opened.name"),
        (b"\0\0\0\0\x01\x02a\0\x01", "left over"),
        (b"\0\xff\0\0\0\0", "no schema can have"),
    ] {
        let error = reader.deserialize(payload).unwrap_err();
        assert!(
            error.is_bad_message() && !error.is_retriable() && error.to_string().contains(cause),
            "{error:?}"
        );
    }

    let id = double.add("e", &Opened::schema().to_json());
    let payload = [0, 0, 0, 0, id as u8, 2, b'a'];
    for reply in [
        Reply::new(503, ""),
        Reply::error(401, "no"),
        Reply::new(404, "<html>"),
        Reply::new(200, "<html>"),
    ] {
        double.intercept(move |_| Some(reply.clone()));
        assert!(reader.deserialize(&payload).unwrap_err().is_retriable());
        assert!(pollster::block_on(reader.deserialize_async(&payload)).unwrap_err().is_retriable());
    }
    double.intercept(|_| None);
    assert_eq!(reader.deserialize(&payload).unwrap(), opened());
}

#[test]
fn an_id_that_is_newer_than_the_lock_is_no_bad_message() {
    let reader = Deserializer::<i32>::new(Arc::new(avro_kafka::registry::Embedded::default()));
    assert!(reader.deserialize(&[0, 0, 0, 0, 9, 2]).unwrap_err().is_retriable());
}

#[test]
fn threads_and_tasks_share_one_fetch_per_id() {
    let (double, registry) = start(Product::Confluent);
    double.add("t-value", JAVAS_OPENED);
    double.intercept(|_| {
        std::thread::sleep(Duration::from_millis(50));
        None
    });
    let (reader, barrier) = (Deserializer::<Opened>::new(registry), Barrier::new(8));
    std::thread::scope(|threads| {
        for index in 0..8 {
            let (reader, barrier, payload) = (&reader, &barrier, b"\0\0\0\0\x01\x02a");
            let task = reader.deserialize_async(payload);
            threads.spawn(move || {
                barrier.wait();
                assert_eq!(
                    if index % 2 == 0 {
                        reader.deserialize(payload)
                    } else {
                        pollster::block_on(task)
                    }
                    .unwrap(),
                    opened()
                );
            });
        }
    });
    assert_eq!(double.take_requests().len(), 1);
}

#[test]
fn an_async_call_does_not_block_and_may_be_dropped() {
    let (double, registry) = start(Product::Confluent);
    let is_open = Arc::new(AtomicBool::new(false));
    let gate = Arc::clone(&is_open);
    double.intercept(move |_| {
        while !gate.load(Ordering::Relaxed) {
            std::thread::sleep(Duration::from_millis(1));
        }
        None
    });
    let serializer = Serializer::<i32>::for_values(registry, "t").auto_register();
    assert!(
        Box::pin(serializer.serialize_async(&1))
            .as_mut()
            .poll(&mut std::task::Context::from_waker(std::task::Waker::noop()))
            .is_pending()
    );
    is_open.store(true, Ordering::Relaxed);
    assert_eq!(pollster::block_on(serializer.serialize_async(&1)).unwrap(), [0, 0, 0, 0, 1, 2]);
    assert_eq!(registered(&double), ["t-value"]);
}

#[test]
fn the_cache_keeps_as_many_writers_as_it_is_told() {
    let (double, registry) = start(Product::Confluent);
    let ids: Vec<_> = (0..200)
        .map(|index| double.add("t", &format!(r#"{{"type": "int", "n": {index}}}"#)))
        .collect();
    for (capacity, fetches) in [(200, 200), (4, 398)] {
        let reader = Deserializer::<i32>::new(registry.clone()).cache_capacity(capacity);
        ids.iter()
            .chain(&ids)
            .for_each(|id| assert_eq!(reader.deserialize(&[0, 0, 0, 0, *id as u8, 2]).unwrap(), 1));
        assert_eq!(double.take_requests().len(), fetches);
    }
}

#[test]
fn warm_calls_allocate_nothing() {
    let (_double, registry) = start(Product::Confluent);
    let (serializer, reader) = (
        Serializer::<Opened>::for_values(registry.clone(), "t").auto_register(),
        Deserializer::<Opened>::new(registry),
    );
    let (mut value, mut buffer) = (opened(), Vec::with_capacity(64));
    let mut round_trip = || {
        buffer.clear();
        serializer.serialize_into(&value, &mut buffer).unwrap();
        reader.deserialize_in_place(&mut value, &buffer).unwrap();
        assert_eq!(reader.deserialize_ref(&buffer).unwrap().name, "a");
    };
    round_trip();
    assert_eq!(allocation_counter::measure(round_trip).count_total, 0);
}

#[test]
fn the_associated_strategy_asks_the_registry_and_falls_back_to_the_topic() {
    let (double, registry) = start(Product::Confluent);
    let strategy = Strategy::Associated { cluster_id: None };
    let write = || {
        Serializer::<i32>::for_values(registry.clone(), "t")
            .strategy(strategy.clone())
            .auto_register()
            .serialize(&1)
    };
    for (reply, subjects) in [
        (Reply::new(200, json!([{"subject": "ledger"}])), &["ledger"][..]),
        (Reply::error(404, "HTTP 404 Not Found"), &["t-value"]),
        (Reply::new(200, json!([{"subject": "a"}, {"subject": "b"}])), &[]),
        (Reply::error(40301, "forbidden"), &[]),
    ] {
        double.intercept(move |request| {
            (request.target
                == "/associations/resources/-/t?resourceType=topic&associationType=value")
                .then(|| reply.clone())
        });
        assert_eq!(write().is_ok(), !subjects.is_empty());
        assert_eq!(registered(&double), subjects);
    }
}

#[test]
fn a_deserializer_that_knows_its_topic_finds_the_id_in_that_subjects_context() {
    let (double, registry) = start(Product::Confluent);
    double.add("other", r#""long""#);
    double.add(":.eu:opened", JAVAS_OPENED);
    double.intercept(|request| {
        let reference = json!({"name": "shop.Opened", "subject": "opened", "version": 1});
        let found = json!({"subject": ":.eu:t-value", "schema": r#"["shop.Opened"]"#, "references": [reference]});
        (request.target == "/schemas/ids/1?subject=t-value").then(|| Reply::new(200, found))
    });
    for reader in [
        Deserializer::<Opened>::for_values(registry.clone(), "t"),
        Deserializer::new(registry.clone()).strategy(Strategy::Subject("t-value".into())),
    ] {
        assert_eq!(reader.deserialize(&framed(1, b"\0\x02a")).unwrap(), opened());
    }
    assert_eq!(double.take_requests()[0].header("confluent-accept-unknown-properties"), "true");
}
