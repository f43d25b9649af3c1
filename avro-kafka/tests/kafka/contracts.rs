//! Rules and tags. We run no rule, so one that applies is a refusal.

use avro_kafka::registry::{Embedded, RawSchema, Registry};
use serde_json::Value;

use crate::*;

fn encrypt() -> Value {
    json!({"name": "pii", "type": "ENCRYPT", "tags": ["PII"], "onFailure": "ERROR,NONE"})
}

/// Whether writing is refused, and whether reading is.
fn refusals(registry: impl Registry + Clone + 'static, id: u32, ignored: &str) -> [bool; 2] {
    let written = Serializer::<Opened>::for_values(registry.clone(), "t")
        .ignore_rule(ignored)
        .serialize(&opened());
    let read = Deserializer::<Opened>::new(registry)
        .ignore_rule(ignored)
        .deserialize(&framed(id, b"\x02a"));
    [written.err(), read.err()].map(|error| {
        error
            .inspect(|error| {
                assert_eq!(
                    (error.kind(), error.action()),
                    (ErrorKind::UnsupportedRule, Action::Stop)
                )
            })
            .is_some()
    })
}

#[test]
fn a_rule_that_applies_is_refused_by_a_server_and_by_its_lock_unless_it_is_ignored() {
    let with = |key: &str, value: Value| {
        let mut rule = encrypt();
        rule[key] = value;
        json!({"domainRules": [rule]})
    };
    for (rule_set, expected) in [
        (json!({"domainRules": [encrypt()]}), [true, true]),
        (json!({"encodingRules": [encrypt()], "enableAt": "CLIENT"}), [true, true]),
        (json!({"futureRules": [encrypt()]}), [true, true]),
        (with("mode", json!("WRITE")), [true, false]),
        (with("mode", json!("READ")), [false, true]),
        (with("kind", json!("CONDITION")), [true, false]),
        (with("disabled", json!(true)), [false, false]),
        (json!({"domainRules": [encrypt()], "enableAt": "GATEWAY"}), [false, false]),
        (json!({"migrationRules": [{"name": "pii", "mode": "UPGRADE"}]}), [false, false]),
    ] {
        let (double, registry) = start(Product::Confluent);
        let metadata = json!({"properties": {"owner": "billing"}});
        let id = double.add_request(
            "t-value",
            &json!({"schema": JAVAS_OPENED, "ruleSet": rule_set, "metadata": metadata}),
        );
        let saved = registry.fetch(&["t-value"]).unwrap().to_string();
        assert!(saved.contains("billing"));
        let lock =
            avro_kafka::registry::Lock::from_source(avro_model::Source::new("avro.lock", &saved));
        let embedded = Arc::new(Embedded::from(lock.unwrap()));
        assert_eq!(refusals(registry.clone(), id, "other"), expected, "{rule_set}");
        assert_eq!(refusals(embedded, id, "other"), expected, "{rule_set}");
        assert_eq!(refusals(registry, id, "pii"), [false, false]);
    }
}

#[test]
fn no_way_to_an_id_gets_round_a_subjects_rule() {
    let (double, registry) = start(Product::Confluent);
    let plain = double.add("t-value", &Opened::schema().to_json());
    let ruled = double.add_request(
        "t-value",
        &json!({"schema": JAVAS_OPENED, "ruleSet": {"domainRules": [encrypt()]}}),
    );
    let serializer = || Serializer::<Opened>::for_values(registry.clone(), "t");
    for serializer in [serializer(), serializer().auto_register(), serializer().pinned_id(ruled)] {
        assert_eq!(serializer.serialize(&opened()).unwrap_err().kind(), ErrorKind::UnsupportedRule);
    }
    let newer = Serializer::<Event>::for_values(registry.clone(), "t").auto_register();
    assert!(newer.serialize(&Event::Closed { code: 1 }).is_err() && registered(&double).is_empty());
    assert_eq!(
        Deserializer::<Opened>::new(registry.clone())
            .deserialize(&framed(plain, b"\x02a"))
            .unwrap(),
        opened()
    );

    let embedded = Embedded::default();
    let latest = registry.fetch(&["t-value"]).unwrap().versions("t-value")[1].schema.clone();
    embedded.register_version("t-value", &latest).unwrap();
    let next =
        embedded.register_version("t-value", &RawSchema::avro(Event::schema().to_json())).unwrap();
    assert!(next.schema.rule_set.is_some());
}

#[test]
fn auto_register_refuses_to_drop_a_tag_at_any_level() {
    let (double, registry) = start(Product::Confluent);
    let fields = r#"{"name": "name", "type": "string", "confluent:tags": ["PII"]}, {"name": "n", "type": "int"}"#;
    double.add(
        "t-value",
        &format!(r#"{{"type": "record", "name": "shop.Opened", "fields": [{fields}]}}"#),
    );
    double.set_level("t-value", "NONE");
    let error = Serializer::<Opened>::for_values(registry, "t")
        .auto_register()
        .serialize(&opened())
        .unwrap_err();
    assert!(
        error.kind() == ErrorKind::Unregistered && error.to_string().contains("Opened.name"),
        "{error}"
    );
    assert!(registered(&double).is_empty());
}

#[test]
fn auto_register_refuses_when_its_check_cannot_be_finished() {
    let (unparsable, forbidden) = (start(Product::Confluent), start(Product::Confluent));
    unparsable.0.add("t-value", r#"{"type": "record", "name": "shop.Opened", "fields": [{}]}"#);
    forbidden.0.add("t-value", r#"{"type": "record", "name": "shop.Opened", "fields": []}"#);
    forbidden.0.intercept(|request| {
        request.target.starts_with("/config").then(|| Reply::error(40301, "denied"))
    });
    for ((double, registry), cause) in
        [(unparsable, "has no `name`"), (forbidden, "read the level")]
    {
        let error = Serializer::<Opened>::for_values(registry, "t")
            .auto_register()
            .serialize(&opened())
            .unwrap_err();
        assert!(
            error.kind() == ErrorKind::Unregistered && error.to_string().contains(cause),
            "{error}"
        );
        assert_eq!(registered(&double), [""; 0]);
    }
}

#[test]
fn a_pulled_lock_puts_no_made_up_id_on_a_message() {
    let (double, registry) = start(Product::Confluent);
    let id = double.add("t-value", JAVAS_OPENED);
    let mut lock = registry.fetch(&["t-value"]).unwrap();
    lock.append("snapshot-value", &RawSchema::avro(JAVAS_OPENED), avro_model::Level::None);
    let embedded = Arc::new(Embedded::from(lock));
    let write = |topic| {
        Serializer::<Opened>::for_values(Arc::clone(&embedded), topic)
            .auto_register()
            .serialize(&opened())
    };
    assert_eq!(write("t").unwrap(), framed(id, b"\x02a"));
    for topic in ["snapshot", "unknown"] {
        assert!(write(topic).unwrap_err().to_string().contains("has none there"), "{topic}");
    }
}

#[test]
fn auto_register_keeps_to_the_level_that_an_embedded_registry_was_given() {
    use avro_kafka::registry::Level;
    // `Opened` adds a field without a default to this.
    let first = RawSchema::avro(r#"{"type": "record", "name": "shop.Opened", "fields": []}"#);
    for (level, is_accepted) in [(Level::Forward, true), (Level::Backward, false)] {
        let registry = Arc::new(Embedded::default());
        registry.register("t-value", &first).unwrap();
        registry.set_level("t-value", level).unwrap();
        let serializer = Serializer::<Opened>::for_values(registry, "t").auto_register();
        assert_eq!(serializer.serialize(&opened()).is_ok(), is_accepted, "{level}");
    }
}
