//! A unit or a scale is seen however it is spelled, and a mere spelling is no change.

use avro_model::{Level, Schema};

/// `field` is all of a field but its name.
fn findings(old: &str, new: &str) -> Vec<String> {
    let [old, new] = [old, new].map(|field| {
        let json =
            format!(r#"{{"type": "record", "name": "R", "fields": [{{"name": "f", {field}}}]}}"#);
        Schema::parse(&json).unwrap()
    });
    let found = Level::Backward.check(&new, [(1, &old)]);
    assert!(found.is_empty() || (old != new && !old.resolves_like(&new)), "{old:?} is {new:?}");
    found.iter().map(|each| format!("{} {}", each.class.name(), each.rule.name())).collect()
}

fn on_type(underlying: &str, attributes: &str) -> String {
    format!(r#""type": {{"type": "{underlying}", {attributes}}}"#)
}

fn logical(underlying: &str, name: &str) -> String {
    on_type(underlying, &format!(r#""logicalType": "{name}""#))
}

fn debezium(underlying: &str, name: &str) -> String {
    on_type(underlying, &format!(r#""connect.name": "io.debezium.time.{name}""#))
}

fn timestamps(unit: &str) -> Vec<String> {
    let name = format!("local-timestamp-{unit}");
    vec![
        logical("long", &name),
        logical("long", &name.replace('-', "_").to_uppercase()),
        format!(r#""type": "long", "logicalType": "{name}""#),
        on_type("long", &format!(r#""logical_type": "{name}""#)),
        logical("long", &name.replace("millis", "ms").replace("micros", "usec")),
        debezium("long", if unit == "millis" { "Timestamp" } else { "MicroTimestamp" }),
    ]
}

fn decimals(scale: u32) -> Vec<String> {
    let decimal = r#""logicalType": "decimal", "precision": 10"#;
    let in_connect = format!(r#""connect.parameters": {{"scale": "{scale}"}}"#);
    let connect = r#""connect.name": "org.apache.kafka.connect.data.Decimal""#;
    vec![
        on_type("bytes", &format!(r#"{decimal}, "scale": {scale}"#)),
        on_type("bytes", &format!(r#"{decimal}, "scale": "{scale}""#)),
        on_type("bytes", &format!("{connect}, {in_connect}")),
        format!("{}, {in_connect}", on_type("bytes", connect)),
        format!(r#""type": "bytes", {decimal}, "scale": {scale}"#),
    ]
}

#[test]
fn any_spelling_equals_any_other_and_differs_from_another_unit_or_scale() {
    for (fine, coarse, rule) in [
        (timestamps("micros"), timestamps("millis"), "time-unit"),
        (decimals(4), decimals(2), "decimal-scale"),
    ] {
        for old in &fine {
            for (same, other) in fine.iter().zip(&coarse) {
                assert_eq!(findings(old, same), [""; 0], "{old} to {same}");
                assert_eq!(
                    findings(old, other),
                    [format!("unreadable {rule}")],
                    "{old} to {other}"
                );
                let reverse = findings(other, old);
                assert!(
                    reverse[0].ends_with(rule) && !reverse[0].starts_with("warning"),
                    "{reverse:?}"
                );
            }
        }
    }
}

#[test]
fn a_fields_unit_reaches_into_its_union_and_its_array_and_its_scale_into_a_fixed() {
    for inner in [r#"["null", "long"]"#, r#"{"type": "array", "items": "long"}"#] {
        let [old, new] = ["micros", "millis"]
            .map(|unit| format!(r#""type": {inner}, "logicalType": "timestamp-{unit}""#));
        assert_eq!(findings(&old, &new), ["unreadable time-unit"]);
    }
    let second_use = |scale| {
        format!(
            r#""type": {{"type": "fixed", "name": "M", "size": 8}}}}, {{"name": "g", "type": "M", "connect.parameters": {{"scale": "{scale}"}}"#
        )
    };
    assert_eq!(findings(&second_use(2), &second_use(4)), ["unreadable decimal-scale"]);
}

#[test]
fn a_change_in_the_second_of_two_statements_is_seen() {
    let [old, new] = [2, 4].map(|scale| {
        on_type("bytes", &format!(r#""logicalType": "decimal", "precision": 9, "scale": 2, "connect.parameters": {{"scale": "{scale}"}}"#))
    });
    assert_eq!(findings(&old, &new), ["meaning-changed decimal-scale"]);
}

#[test]
fn unknown_names_may_change_unless_they_state_a_unit_or_a_notation() {
    for (old, new, expected) in [
        (logical("string", "UUID"), logical("string", "uuid"), None),
        (logical("long", "timestamp-milis"), logical("long", "timestamp-millis"), None),
        (
            logical("int", "SMALLINT"),
            logical("int", "INTEGER"),
            Some("warning logical-type-changed"),
        ),
        (
            logical("long", "timestamp-mins"),
            logical("long", "timestamp-millis"),
            Some("unreadable logical-type-changed"),
        ),
        (
            logical("long", "epochmillis"),
            logical("long", "epoch-usec"),
            Some("unreadable time-unit"),
        ),
        (
            logical("long", "timestamp-millis"),
            logical("double", "timestamp-micros"),
            Some("unreadable time-unit"),
        ),
        (logical("long", "epoch_secs"), logical("long", "epoch_ms"), Some("unreadable time-unit")),
        (
            debezium("long", "MicroDuration"),
            debezium("long", "NanoDuration"),
            Some("unreadable time-unit"),
        ),
        (
            debezium("string", "ZonedTimestamp"),
            debezium("string", "IsoTimestamp"),
            Some("meaning-changed logical-type-changed"),
        ),
        (
            debezium("long", "MicroTimestamp"),
            r#""type": "long""#.into(),
            Some("warning logical-type-dropped"),
        ),
    ] {
        assert_eq!(findings(&old, &new), Vec::from_iter(expected), "{old} to {new}");
    }
}
