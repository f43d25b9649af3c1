//! The serializers on the registry that `STACK_REGISTRY_URL` names. They need no broker.

use avro_kafka::registry::{Level, Registry};
use avro_kafka::{Action, Deserializer, ErrorKind, JsonSchema, Serializer, Strategy};
use avro_wire::{AvroSchema, TimestampMicros, TimestampMillis};
use projects::LiveRegistry;
use stack::client;
use stack::json::tip::Tip;

#[derive(AvroSchema, Debug, PartialEq)]
#[avro(name = "Visit")]
struct Visit {
    at: TimestampMillis,
}

#[derive(AvroSchema, Debug, PartialEq)]
#[avro(name = "Visit")]
struct NotedVisit {
    at: TimestampMillis,
    note: Option<String>,
}

#[derive(AvroSchema)]
#[avro(name = "Visit")]
struct FinerVisit {
    at: TimestampMicros,
}

#[test]
#[ignore = "needs a registry: use tests/stack/run"]
fn versions_are_registered_found_again_and_resolved() {
    let live = LiveRegistry::from_env();
    let (registry, subject) = (client(&live.url), live.subject("visits"));
    macro_rules! serializer {
        () => {
            Serializer::<_>::for_values(registry.clone(), "visits")
                .strategy(Strategy::Subject(subject.clone()))
        };
    }
    let (old, new) =
        (Visit { at: TimestampMillis(-1) }, NotedVisit { at: TimestampMillis(-1), note: None });
    assert_eq!(serializer!().serialize(&old).unwrap_err().kind(), ErrorKind::Unregistered);
    let first = serializer!().auto_register().serialize(&old).unwrap();
    // rivven-schema finds any logical type incompatible with itself.
    registry.set_level(&subject, Level::None).unwrap();
    let second = serializer!().auto_register().serialize(&new).unwrap();
    registry.set_level(&subject, Level::Backward).unwrap();
    assert_eq!(serializer!().serialize(&old).unwrap(), first);
    assert_eq!(Deserializer::<NotedVisit>::new(registry.clone()).deserialize(&first).unwrap(), new);
    assert_eq!(Deserializer::<Visit>::new(registry.clone()).deserialize(&second).unwrap(), old);

    // Most servers would take another unit, so the refusal must be our own.
    let finer = serializer!().auto_register().serialize(&FinerVisit { at: TimestampMicros(1) });
    assert!(finer.unwrap_err().to_string().contains("its check failed"));
    assert_eq!(registry.versions(&subject).unwrap(), [1, 2]);
}

#[test]
#[ignore = "needs a registry: use tests/stack/run"]
fn an_unknown_id_or_guid_waits_and_is_set_aside_once_the_registry_has_shown_itself_right() {
    let live = LiveRegistry::from_env();
    let (registry, strategy) = (client(&live.url), Strategy::Subject(live.subject("visits")));
    let serializer =
        Serializer::<_>::for_values(registry.clone(), "visits").strategy(strategy.clone());
    let good = serializer.auto_register().serialize(&Visit { at: TimestampMillis(1) }).unwrap();
    for garbage in [&b"\0\x7f\xff\xff\xf0\x02"[..], b"\x010123456789abcdef\x02"] {
        let reader = Deserializer::<Visit>::new(registry.clone())
            .strategy(strategy.clone())
            .unknown_id_patience(std::time::Duration::from_secs(1));
        reader.deserialize(&good).unwrap();
        let error = reader.deserialize(garbage).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::UnknownId, "{error}");
        stack::wait_until("it is set aside", || {
            reader.deserialize(garbage).unwrap_err().action() == Action::SetAside
        });
    }
}

#[test]
#[ignore = "needs a registry: use tests/stack/run"]
fn a_json_schema_is_found_again_as_the_server_has_stored_it() {
    let live = LiveRegistry::from_env();
    let (registry, strategy) = (client(&live.url), Strategy::Subject(live.subject("tips")));
    let serializer = || {
        Serializer::<Tip, JsonSchema>::for_values(registry.clone(), "tips")
            .strategy(strategy.clone())
    };
    let tip = Tip { from: "Åse".into(), shares: vec![0.5] };
    let payload = serializer().auto_register().serialize(&tip).unwrap();
    assert_eq!(serializer().serialize(&tip).unwrap(), payload);
    assert_eq!(
        Deserializer::<Tip, JsonSchema>::new(registry)
            .validating()
            .deserialize(&payload)
            .unwrap()
            .from,
        tip.from
    );
}
