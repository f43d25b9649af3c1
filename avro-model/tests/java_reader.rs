//! Changes that Java's checker accepts and its reader does not survive. `java-reader`, in
//! tests/conformance, compares these rules with that reader itself.

use avro_model::{Class, Level, Rule, Schema};

/// Each is the fields of a record. Returns the messages.
fn findings(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|fields| Schema::parse(&record("Top", "", fields)).unwrap());
    let found = Level::Backward.check(&new, [(1, &old)]);
    assert!(
        found
            .iter()
            .all(|each| (each.class, each.rule) == (Class::MeaningChanged, Rule::JavaReader)),
        "{found:?}"
    );
    found.iter().map(ToString::to_string).collect()
}

fn record(name: &str, alias: &str, fields: &str) -> String {
    format!(r#"{{"type": "record", "name": "{name}", "aliases": [{alias}], "fields": [{fields}]}}"#)
}

fn state(name: &str, alias: &str) -> String {
    format!(r#"{{"type": "enum", "name": "{name}", "aliases": [{alias}], "symbols": ["A"]}}"#)
}

fn field(name: &str, json: &str) -> String {
    format!(r#"{{"name": "{name}", "type": {json}}}"#)
}

#[test]
fn a_default_must_not_follow_a_branch_that_java_takes_for_it() {
    let (state, address) = (state("S", ""), record("A", "", &field("zip", r#""int""#)));
    for (branches, default, outcome) in [
        (format!(r#"{state}, "null""#), "null", "and fails"),
        (format!(r#"{address}, "null""#), "null", "and fails"),
        (r#"{"type": "array", "items": "int"}, "null""#.into(), "null", "another value"),
        (r#""int", "double""#.into(), "1.5", "another value"),
        (r#""long", "null""#.into(), "null", ""),
        (format!(r#""null", {state}"#), "null", ""),
        (format!(r#"{state}, "null""#), r#""A""#, ""),
    ] {
        let found = findings("", &field("f", &format!(r#"[{branches}], "default": {default}"#)));
        assert!(
            found.ends_with(outcome) && found.is_empty() == outcome.is_empty(),
            "{branches}: {found}"
        );
    }
}

#[test]
fn a_fields_alias_in_a_moved_record_needs_an_alias_for_the_record() {
    let old = field("m", &record("a.Money", "", &field("amt", r#""int""#)));
    let new = |alias| {
        field(
            "m",
            &record(
                "b.Money",
                alias,
                &field("amount", r#""int", "aliases": ["amt"], "default": 0"#),
            ),
        )
    };
    assert!(
        findings(&old, &new("")).starts_with("Top.m.amount: Java's reader ignores the aliases")
    );
    assert_eq!(findings(&old, &new(r#""a.Money""#)), "");
}

#[test]
fn a_moved_enum_is_found_in_a_union_only_by_an_alias_or_by_its_position() {
    let optional = |json: &str| field("s", &format!(r#"["null", {json}]"#));
    let (old, moved) = (state("a.S", ""), state("b.S", ""));
    assert!(findings(&field("s", &old), &optional(&moved)).contains("a.S is not b.S"));
    assert_eq!(findings(&field("s", &old), &optional(&state("b.S", r#""a.S""#))), "");
    assert_eq!(findings(&optional(&old), &optional(&moved)), "");
    assert_eq!(findings(&field("s", &old), &field("s", &moved)), "");
}

#[test]
fn branches_that_look_alike_must_keep_their_order() {
    let (one, other) = (record("loans.Frozen", "", ""), record("cards.Frozen", "", ""));
    let [old, new] =
        [format!("[{one}, {other}]"), format!("[{other}, {one}]")].map(|union| field("e", &union));
    assert!(findings(&old, &new).contains("takes loans.Frozen for cards.Frozen"));
}

#[test]
fn an_alias_must_not_name_a_type_that_is_still_in_use() {
    let old = field("a", &state("Old", ""));
    let new = format!(
        "{old}, {}",
        field("b", &format!(r#"{}, "default": "A""#, state("New", r#""Old""#)))
    );
    assert!(findings(&old, &new).contains("takes every Old for New"));
    assert_eq!(findings(&new, &new), "");
}

#[test]
fn a_bad_default_in_an_earlier_branch_breaks_a_union_that_grows() {
    let trap =
        record("A", "", &field("s", &format!(r#"[{}, "null"], "default": null"#, state("S", ""))));
    let union = |more| field("e", &format!("[{trap}, {}{more}]", record("B", "", "")));
    assert!(findings(&union(""), &union(r#", "int""#)).contains("first tries B as A"));
}
