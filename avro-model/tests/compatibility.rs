//! Verdicts and findings for pairs and histories of schemas.

use avro_model::{Class, Direction, Finding, Level, Schema};

fn order(fields: &[&str]) -> Schema {
    let fields = [&[r#"{"name": "id", "type": "long"}"#], fields].concat().join(",\n");
    Schema::parse(&format!(
        "{{\"type\": \"record\", \"name\": \"Order\", \"fields\": [\n{fields}]}}"
    ))
    .unwrap()
}

fn typed(json: &str) -> Schema {
    order(&[&format!(r#"{{"name": "f", "type": {json}}}"#)])
}

fn passes(level: Level, old: &Schema, new: &Schema) -> bool {
    level.check(new, [(1, old)]).iter().all(|finding| finding.class == Class::Warning)
}

fn summary(findings: &[Finding]) -> Vec<String> {
    findings
        .iter()
        .map(|found| format!("{} {} {}", found.class.name(), found.rule.name(), found.path))
        .collect()
}

const OPTIONAL: &str = r#"{"name": "note", "type": ["null", "string"], "default": null}"#;
const NULLABLE: &str = r#"{"name": "note", "type": ["null", "string"]}"#;

#[test]
fn known_answers_hold_in_each_direction() {
    let cases = [
        (order(&[]), order(&[OPTIONAL]), true, true),
        (order(&[]), order(&[NULLABLE]), false, true),
        (order(&[NULLABLE]), order(&[]), true, false),
        (order(&[OPTIONAL]), order(&[]), true, true),
        (typed(r#""int""#), typed(r#""string""#), false, false),
        (typed(r#""int""#), typed(r#""long""#), true, false),
        (typed(r#"["null", "int"]"#), typed(r#""int""#), false, true),
    ];
    for (old, new, backward, forward) in cases {
        let verdicts = Level::ALL.map(|level| passes(level, &old, &new));
        let full = backward && forward;
        assert_eq!(
            verdicts,
            [true, backward, backward, forward, forward, full, full],
            "{old:?} to {new:?}"
        );
    }
}

#[test]
fn only_transitive_levels_look_past_the_latest_version() {
    let (first, second, new) = (order(&[]), order(&[OPTIONAL]), order(&[NULLABLE]));
    let history = [(7, &second), (3, &first)];
    assert!(Level::Full.check(&new, history).is_empty());
    let findings = Level::FullTransitive.check(&new, history);
    assert_eq!(summary(&findings), ["unreadable missing-default Order.note"]);
    let found = &findings[0];
    assert_eq!(
        (found.version, found.direction, found.location.line()),
        (Some(3), Direction::Backward, 3)
    );
    assert!(
        found.remedy.contains("default")
            && found.to_diagnostic().to_string().contains("version 3 is the writer")
    );
    assert!(Level::FullTransitive.check(&new, []).is_empty());
}

#[test]
fn changes_of_meaning_are_found_although_java_accepts_them() {
    let logical =
        |underlying, name| format!(r#"{{"type": "{underlying}", "logicalType": "{name}"}}"#);
    let decimal = |precision, scale| {
        format!(
            r#"{{"type": "bytes", "logicalType": "decimal", "precision": {precision}, "scale": {scale}}}"#
        )
    };
    let (millis, micros) =
        (logical("long", "timestamp-millis"), logical("long", "timestamp-micros"));
    let cases: [(&str, &str, &str); 12] = [
        (&millis, &micros, "meaning-changed time-unit"),
        (&micros, &millis, "unreadable time-unit"),
        (
            &logical("int", "date"),
            &logical("int", "time-millis"),
            "unreadable logical-type-changed",
        ),
        (&millis, &logical("long", "epoch-seconds"), "meaning-changed logical-type-changed"),
        (&decimal(8, 2), &decimal(10, 4), "meaning-changed decimal-scale"),
        (&decimal(10, 4), &decimal(8, 2), "unreadable decimal-scale"),
        (&decimal(10, 2), &decimal(8, 2), "meaning-changed decimal-precision"),
        (r#""bytes""#, &decimal(8, 2), "meaning-changed logical-type-added"),
        (r#""string""#, &decimal(8, 2), "unreadable logical-type-changed"),
        (r#""string""#, &logical("string", "uuid"), "meaning-changed logical-type-added"),
        (r#""long""#, &millis, "warning logical-type-added"),
        (&millis, r#""long""#, "warning logical-type-dropped"),
    ];
    for (old, new, expected) in cases {
        assert_eq!(
            summary(&Level::Backward.check(&typed(new), [(1, &typed(old))])),
            [format!("{expected} Order.f")]
        );
    }
    assert!(
        Level::Backward.check(&typed(&decimal(10, 2)), [(1, &typed(&decimal(8, 2)))]).is_empty()
    );
}

#[test]
fn every_finding_is_returned_with_its_path() {
    let version = |price, symbols, size| {
        typed(&format!(
            r#"{{"type": "array", "items": [{{"type": "record", "name": "Line", "fields": [{{"name": "price", "type": "{price}"}}]}},
                {{"type": "enum", "name": "Gap", "symbols": {symbols}}}, {{"type": "fixed", "name": "Code", "size": {size}}}]}}"#
        ))
    };
    let findings = Level::Backward
        .check(&version("int", r#"["A"]"#, 2), [(1, &version("double", r#"["A", "B"]"#, 1))]);
    let expected = [
        "unreadable missing-symbol Order.f[]<Gap>",
        "unreadable fixed-size Order.f[]<Code>",
        "unreadable type-mismatch Order.f[]<Line>.price",
    ];
    assert_eq!(summary(&findings), expected);
}

#[test]
fn a_rename_without_an_alias_is_pointed_out() {
    let old = order(&[r#"{"name": "amount", "type": "long"}"#]);
    let check = |field| Level::Backward.check(&order(&[field]), [(1, &old)]);
    let findings = check(r#"{"name": "total", "type": "long", "default": 0}"#);
    assert_eq!(summary(&findings), ["warning likely-rename Order.total"]);
    assert!(findings[0].remedy.contains(r#""aliases": ["amount"]"#));
    assert!(check(r#"{"name": "total", "type": "long"}"#)[0].remedy.contains("aliases"));
    assert!(
        check(r#"{"name": "total", "type": "long", "default": 0, "aliases": ["amount"]}"#)
            .is_empty()
    );
    assert!(check(OPTIONAL).is_empty());
}

#[test]
fn levels_parse_in_any_case_and_suggest_the_near_one() {
    assert_eq!("full-transitive".parse(), Ok(Level::FullTransitive));
    assert!(
        "BACKWARDS".parse::<Level>().unwrap_err().to_string().ends_with("did you mean BACKWARD?")
    );
}

#[test]
fn a_field_that_matches_two_of_the_writers_is_refused_as_in_java() {
    let writer =
        order(&[r#"{"name": "amount", "type": "long"}"#, r#"{"name": "total", "type": "long"}"#]);
    let reader = order(&[r#"{"name": "total", "type": "long", "aliases": ["amount"]}"#]);
    assert_eq!(
        summary(&Level::Backward.check(&reader, [(1, &writer)])),
        ["unreadable ambiguous-field Order.total"]
    );
}

#[test]
fn a_custom_or_invalid_annotation_is_not_read_as_another_time_or_scale() {
    let millis = r#"{"type": "long", "logicalType": "timestamp-millis"}"#;
    let cents = r#"{"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}"#;
    for (writer, reader, class) in [
        (r#"{"type": "long", "logicalType": "timestamp-seconds"}"#, millis, Class::Unreadable),
        (r#"{"type": "int", "logicalType": "time-micros"}"#, millis, Class::Unreadable),
        (r#"{"type": "bytes", "logicalType": "decimal", "scale": 4}"#, cents, Class::Unreadable),
        (
            r#"{"type": "bytes", "logicalType": "decimal", "precision": "9", "scale": "1"}"#,
            cents,
            Class::MeaningChanged,
        ),
    ] {
        assert_eq!(
            Level::Backward.check(&typed(reader), [(1, &typed(writer))])[0].class,
            class,
            "{writer}"
        );
    }
}

#[test]
fn namesakes_that_pair_up_quadratically_are_given_up_on() {
    // Rings of coprime lengths meet in every pair of positions.
    let ring = |length: usize| {
        let node = |at: usize| {
            format!(
                r#"{{"type": "record", "name": "n{at}.Node", "fields": [{{"name": "next", "type": ["null", "n{}.Node"]}}]}}"#,
                (at + 1) % length
            )
        };
        let sources = (0..length).map(|at| avro_model::Source::new("", &node(at)));
        avro_model::SchemaSet::parse(sources).unwrap().get("n0.Node").unwrap()
    };
    assert!(passes(Level::Backward, &ring(30), &ring(31)));
    let (old, new) = (ring(3001), ring(3000));
    assert_eq!(summary(&Level::Backward.check(&new, [(1, &old)])), ["unreadable too-complex Node"]);
    let null =
        |ring: &Schema| ring.graph()[ring.graph()[ring.root()].fields()[0].node].kind.children()[0];
    let pairs = [(old.root(), new.root()), (null(&old), null(&new))];
    let compared = Level::Backward.check_pairs(old.graph(), new.graph(), &pairs);
    assert_eq!(summary(&compared[0].findings), ["unreadable too-complex Node"]);
    assert!(!compared[0].is_compatible && compared[1].is_compatible);
}
