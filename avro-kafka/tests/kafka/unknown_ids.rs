//! An id that the registry does not know: garbage, or a registry that is wrong or not ready.

use std::time::Instant;

use crate::*;

const PATIENCE: Duration = Duration::from_millis(150);

fn reader(registry: Arc<BlockingClient>) -> Deserializer<Opened> {
    Deserializer::for_values(registry, "t").unknown_id_patience(PATIENCE)
}

/// Tries a message again as the manual's loop does, and returns the last error.
fn persist(reader: &Deserializer<Opened>, payload: &[u8], longest: Duration) -> avro_kafka::Error {
    let start = Instant::now();
    loop {
        let error = reader.deserialize(payload).unwrap_err();
        if error.action() != Action::Retry || start.elapsed() > longest {
            return error;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
fn assert_waits(reader: &Deserializer<Opened>, id: u32, reason: &str) {
    let error = persist(reader, &framed(id, b"\x02a"), PATIENCE * 8);
    assert!(error.action() == Action::Retry && error.to_string().contains(reason), "{error:?}");
}

#[track_caller]
fn assert_is_set_aside(reader: &Deserializer<Opened>, payload: &[u8]) {
    assert_eq!(persist(reader, payload, Duration::from_secs(60)).action(), Action::SetAside);
}

#[test]
fn a_registry_that_knows_nothing_of_the_stream_drains_no_topic() {
    let (double, registry) = start(Product::Confluent);
    double.add("tips-value", r#""long""#);
    assert_waits(&reader(registry.clone()), 7, "wrong registry");
    assert_waits(&Deserializer::new(registry).unknown_id_patience(PATIENCE), 7, "wrong registry");
}

#[test]
fn another_environments_registry_costs_one_dead_letter_and_no_more() {
    let (double, registry) = start(Product::Confluent);
    double.add("t-value", JAVAS_OPENED);
    let reader = reader(registry);
    assert_is_set_aside(&reader, &framed(7, b"\x02a"));
    assert_waits(&reader, 7, "wrong registry");
}

#[test]
fn a_registry_that_is_starting_or_has_lost_its_ids_makes_the_consumer_wait() {
    let (double, registry) = start(Product::Karapace);
    let (reader, known) = (reader(registry), double.add("t-value", JAVAS_OPENED));
    reader.deserialize(&framed(known, b"\x02a")).unwrap();
    double.intercept(|request| {
        let health = json!({"healthy": true, "status": {"schema_registry_ready": false}});
        (request.target == "/_health").then(|| Reply::new(200, health))
    });
    assert_waits(&reader, 2, "still starting");
    double.intercept(|_| Some(Reply::error(40403, "Schema not found")));
    assert_waits(&reader, 3, "no longer has");

    double.intercept(|_| None);
    let late = double.add("t-value", &Opened::schema().to_json());
    while let Err(error) = reader.deserialize(&framed(late, b"\x02a")) {
        assert_eq!(error.action(), Action::Retry);
    }
}

#[test]
fn a_schema_that_is_hidden_from_this_user_is_not_drained() {
    let (double, registry) = start(Product::Redpanda);
    let reader = reader(registry);
    reader.deserialize(&framed(double.add("t-value", JAVAS_OPENED), b"\x02a")).unwrap();
    double.intercept(|request| {
        request.target.starts_with("/schemas/ids/2").then(|| Reply::error(403, "no"))
    });
    assert_is_set_aside(&reader, &framed(2, b"\x02a"));
    assert_waits(&reader, 2, "missing rights");
}

#[test]
fn garbage_is_set_aside_after_one_wait_however_much_there_is_and_even_as_the_first_message() {
    for (is_first, knows_topic) in [(false, true), (true, true), (true, false)] {
        let (double, registry) = start(Product::Karapace);
        let good = framed(double.add("t-value", JAVAS_OPENED), b"\x02a");
        let reader = match knows_topic {
            true => Deserializer::<Opened>::for_values(registry, "t"),
            false => Deserializer::new(registry),
        };
        let reader = reader.unknown_id_patience(Duration::from_millis(500));
        if !is_first {
            reader.deserialize(&good).unwrap();
        }
        let start = Instant::now();
        assert_is_set_aside(&reader, &framed(900_000, b""));
        assert!(start.elapsed() >= Duration::from_millis(500));
        assert!(
            (900_001..900_050)
                .all(|id| reader.deserialize(&framed(id, b"")).unwrap_err().is_bad_message())
        );

        reader.deserialize(&good).unwrap();
        // Karapace has no path for GUIDs at all.
        assert_is_set_aside(&reader, &[1; 20]);
        (0..3).for_each(|_| assert_is_set_aside(&reader, &framed(800_000, b"")));
        if !is_first {
            // The next version's id has its own wait, whatever garbage came before it.
            assert!(reader.deserialize(&framed(2, b"\x02a")).unwrap_err().is_retriable());
        }
    }
}
