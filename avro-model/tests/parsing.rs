//! What schemas parse to, and what is said about wrong ones.

use avro_model::{Diagnostic, Schema, SchemaLimits, SchemaSet, Source};

fn set(files: &[&str]) -> Result<SchemaSet, Vec<Diagnostic>> {
    let sources =
        files.iter().zip('a'..).map(|(text, name)| Source::new(format!("{name}.avsc"), text));
    SchemaSet::parse(sources).map_err(|error| error.diagnostics().to_vec())
}

fn record(fields: &str) -> String {
    format!(r#"{{"type": "record", "name": "R", "fields": [{fields}]}}"#)
}

fn with_default(field_type: &str, default: &str) -> SchemaSet {
    set(&[&record(&format!(r#"{{"name": "f", "type": {field_type}, "default": {default}}}"#))])
        .unwrap()
}

fn encoded_default(set: &SchemaSet) -> Option<&[u8]> {
    set.graph()[set.roots()[0]].fields()[0].encoded_default()
}

#[track_caller]
fn assert_only(diagnostics: &[Diagnostic], code: &str, help: &str) {
    assert_eq!(
        Vec::from_iter(diagnostics.iter().map(|found| found.code)),
        [code],
        "{diagnostics:#?}"
    );
    assert!(diagnostics[0].help.as_ref().unwrap().contains(help), "{}", diagnostics[0]);
}

const DECIMAL: &str = r#"{"type": "bytes", "logicalType": "decimal", "precision": 8, "scale": 2}"#;

#[test]
fn canonical_form_follows_the_specification() {
    let schema = Schema::parse(
        r#"{"fields": [{"type": {"type": "int", "logicalType": "date"}, "doc": "d", "name": "\u0061", "default": 1},
            {"name": "b", "type": {"size": 2, "type": "fixed", "name": "F", "aliases": ["G"]}}, {"name": "c", "type": ["F", "E"]}],
            "type": "error", "namespace": "n", "name": "E"}"#,
    );
    let expected = concat!(
        r#"{"name":"n.E","type":"record","fields":[{"name":"a","type":"int"},"#,
        r#"{"name":"b","type":{"name":"n.F","type":"fixed","size":2}},{"name":"c","type":["n.F","n.E"]}]}"#
    );
    assert_eq!(schema.unwrap().canonical_form(), expected);
}

#[test]
fn a_file_as_people_save_it_equals_a_clean_one() {
    let clean = record(r#"{"name": "f", "type": ["null", "R"]}"#);
    let saved = "\u{feff}// a comment\r\n{\"type\": \"record\", \"name\": \"R\", \"doc\": null, \
                 \"namespace\": null, /* more */\r\n\"fields\": [{\"name\": \"f\", \"type\": \
                 [{\"type\": \"null\"}, {\"type\": \"R\"}]}]}\r\n";
    assert_eq!(Schema::parse(saved).unwrap().to_json(), Schema::parse(&clean).unwrap().to_json());
    assert_only(set(&[&format!("{clean}\n}}")]).unwrap().warnings(), "trailing-text", "remove it");
}

#[test]
fn references_cross_files_in_any_order_and_in_cycles() {
    let a = r#"{"type": "record", "name": "x.A", "fields": [{"name": "b", "type": ["null", "y.B"]}, {"name": "e", "type": "y.E"}]}"#;
    let b = r#"{"type": "record", "name": "y.B", "fields": [{"name": "a", "type": "x.A"},
        {"name": "e", "type": {"type": "enum", "name": "E", "symbols": ["S"]}}]}"#;
    let json = |files: &[&str]| set(files).unwrap().get("x.A").unwrap().to_json();
    assert_eq!(json(&[a, b]), json(&[b, a]));
    assert_eq!(Schema::parse(&json(&[a, b])).unwrap().graph().named_types().count(), 3);
}

#[test]
fn a_shadowed_type_of_the_null_namespace_survives_printing() {
    let schema = Schema::parse(
        r#"{"type": "record", "name": "n.R", "fields": [{"name": "a", "type": {"type": "fixed", "name": "F", "namespace": "", "size": 1}},
            {"name": "b", "type": {"type": "fixed", "name": "F", "size": 2}}, {"name": "c", "type": ".F"}, {"name": "d", "type": "F"}]}"#,
    );
    let schema = schema.unwrap();
    assert!(
        schema.canonical_form().ends_with(r#"{"name":"c","type":"F"},{"name":"d","type":"n.F"}]}"#)
    );
    assert_eq!(Schema::parse(&schema.to_json()).unwrap(), schema);
}

#[test]
fn repeated_definitions_may_differ_only_in_what_has_no_effect() {
    let first = record(r#"{"name": "f", "type": "double", "default": 1, "doc": "first"}"#);
    let same = record(r#"{"name": "f", "type": {"type": "double", "unit": "m"}, "default": 1.0}"#);
    assert!(set(&[&first, &same, &same]).unwrap().get("R").unwrap().to_json().contains("first"));

    let long = record(r#"{"name": "f", "type": "long"}"#);
    let time =
        record(r#"{"name": "f", "type": {"type": "long", "logicalType": "timestamp-millis"}}"#);
    let defaulted = record(r#"{"name": "f", "type": "long", "default": 1}"#);
    for other in [&first, &time, &defaulted, &record("")] {
        let errors = set(&[&long, other]).unwrap_err();
        assert_only(&errors, "conflicting-definition", "keep one");
        let rendered = errors[0].to_string();
        assert!(rendered.contains("a.avsc:1:") && rendered.contains("b.avsc:1:"), "{rendered}");
    }
}

#[test]
fn every_mistake_is_reported_at_once_with_its_place() {
    let order = "{\"type\": \"record\", \"name\": \"Order\", \"fields\": [\n  {\"name\": \"id\", \
                 \"type\": \"lnog\"},\n  {\"name\": \"id\", \"type\": [\"int\", \"int\"]}\n]}";
    let errors = set(&[order, r#"{"type": "enum", "name": "E"}"#, "{"]).unwrap_err();
    let places =
        errors.iter().map(|found| format!("{} {}", found.code, found.location.as_ref().unwrap()));
    let expected = [
        "unknown-type a.avsc:2:26",
        "duplicate-name a.avsc:3:12",
        "duplicate-branch a.avsc:3:34",
        "missing-attribute b.avsc:1:1",
    ];
    assert_eq!(Vec::from_iter(places.take(4)), expected);
    assert_eq!(errors[4].code, "invalid-json");
    let rendered = "error[unknown-type]: unknown type `lnog`\n --> a.avsc:2:26\n  |\n2 |   \
                    {\"name\": \"id\", \"type\": \"lnog\"},\n  |                          \
                    ^^^^^^\n  |\n  = help: did you mean `long`?";
    assert_eq!(errors[0].to_string(), rendered);
}

#[test]
fn wrong_schemas_get_a_remedy() {
    let field = |json: &str| record(&format!(r#"{{"name": "f", "type": {json}}}"#));
    let cases = [
        (field(r#""bool""#), "unknown-type", "`boolean`"),
        (field(r#""other.R""#), "unknown-type", "did you mean `R`"),
        (field(r#""array", "items": "int""#), "unknown-type", "an object of its own"),
        (field(r#"[null, "int"]"#), "invalid-type", "in quotes"),
        (field(r#"{"type": ["int"]}"#), "invalid-type", "remove"),
        (field(r#"[["int"]]"#), "nested-union", "outer union"),
        (field(r#"{"type": "map", "value": "int"}"#), "missing-attribute", "did you mean `values`"),
        (field(r#"{"type": "fixed", "name": "F", "size": -1}"#), "invalid-attribute", "16"),
        (
            field(r#"{"type": "enum", "name": "int", "symbols": []}"#),
            "invalid-name",
            "another name",
        ),
        (field(r#""int","#), "invalid-json", "one JSON value"),
        (record("").replace("record", "recrod"), "unknown-type", "`record`"),
        (record("null"), "invalid-attribute", r#""name""#),
        (r#"{"protocol": "P"}"#.into(), "invalid-type", ".avpr"),
        (" ".into(), "invalid-json", "write a schema"),
    ];
    for (schema, code, help) in cases {
        assert_only(&set(&[&schema]).unwrap_err(), code, help);
    }
}

#[test]
fn a_file_that_is_not_json_is_one_mistake() {
    let errors = set(&[
        r#"{"type": "enum", "name": "E" "symbols": []}"#,
        &record(r#"{"name": "f", "type": "E"}"#),
    ])
    .unwrap_err();
    assert_only(&errors, "invalid-json", "JSON");
}

#[test]
fn annotations_without_effect_get_a_warning() {
    let cases = [
        (
            r#""long", "logicalType": "timestamp-millis""#,
            "misplaced-logical-type",
            r#"{"type": "long", "logicalType": "timestamp-millis"}"#,
        ),
        (
            r#"{"type": "long", "logicalType": "timestamp_millis"}"#,
            "invalid-logical-type",
            "`timestamp-millis`",
        ),
        (r#"{"type": "long", "logicalType": "date"}"#, "invalid-logical-type", "`int`"),
        (r#"{"type": "long", "logical_type": "date"}"#, "misspelt-attribute", "`logicalType`"),
        (
            r#"{"type": "bytes", "logicalType": "decimal", "precision": 2, "scale": 3}"#,
            "invalid-logical-type",
            "scale <=",
        ),
        (
            r#"{"type": "fixed", "name": "F", "size": 4, "logicalType": "decimal", "precision": 10}"#,
            "invalid-logical-type",
            "size",
        ),
        (r#""int", "defualt": 1"#, "misspelt-attribute", "`default`"),
        (
            r#"{"type": "enum", "name": "E", "symbols": ["OPEN"], "default": "open"}"#,
            "invalid-default",
            "`OPEN`",
        ),
    ];
    for (json, code, help) in cases {
        let set = set(&[&record(&format!(r#"{{"name": "f", "type": {json}}}"#))]).unwrap();
        assert_only(set.warnings(), code, help);
        assert!(set.graph().nodes().iter().all(|node| node.logical.is_none()));
    }
    assert!(set(&[r#"{"type": "string", "logicalType": "iban"}"#]).unwrap().warnings().is_empty());
}

#[test]
fn a_default_that_fits_no_type_counts_as_none() {
    let cases = [
        (r#"{"type": "map", "values": "int"}"#, "[]", "{}"),
        (r#""int""#, "2147483648", "32 bits"),
        (r#""long""#, "1.5", "whole number"),
        (r#""float""#, "1e39", "range"),
        (r#""bytes""#, r#""\u0100""#, "per byte"),
        (r#"["null", "int"]"#, r#""null""#, "null without quotes"),
        (r#"{"type": "fixed", "name": "F", "size": 2}"#, r#""a""#, "2 characters"),
        (r#"{"type": "string", "logicalType": "uuid"}"#, r#""""#, "UUID"),
        (r#""R""#, "{}", "`f`"),
        (DECIMAL, r#""0.00""#, r#"for 0.00, write "\u0000""#),
        (DECIMAL, r#""-1.5""#, r#"write "\u00ff\u006a""#),
        (DECIMAL, r#""""#, r#"write "\u0000""#),
    ];
    for (field_type, default, help) in cases {
        let set = with_default(field_type, default);
        assert_only(set.warnings(), "invalid-default", help);
        assert_eq!(encoded_default(&set), None);
        assert!(set.get("R").unwrap().to_json().contains("default"));
    }
}

#[test]
fn a_decimals_default_that_could_be_digits_or_base64_counts_only_in_escapes() {
    let from_connect =
        |text: &str| DECIMAL.replace('}', &format!(r#", "connect.default": {text}}}"#));
    for (field_type, default, help) in [
        (
            DECIMAL.into(),
            r#""0""#,
            r#"write "\u0000"; for 0.48, which these bytes are, write "\u0030""#,
        ),
        (from_connect(r#""AA==""#), r#""AA==""#, r#"for 0.00, write "\u0000""#),
        (DECIMAL.into(), r#""AYag""#, r#"for 1000.00, write "\u0001\u0086\u00a0""#),
    ] {
        let set = with_default(&field_type, default);
        assert_only(set.warnings(), "invalid-default", help);
        assert_eq!(encoded_default(&set), None);
    }
    for set in
        [with_default(DECIMAL, r#""\u0030""#), with_default(&from_connect(r#""0""#), r#""0""#)]
    {
        let printed = avro_model::Json::lay_out(&set.get("R").unwrap().to_json());
        for set in [set, self::set(&[&printed]).unwrap()] {
            assert_eq!((encoded_default(&set), set.warnings().len()), (Some(&b"\x020"[..]), 0));
        }
    }
}

#[test]
fn a_chain_of_any_length_parses_again_once_it_is_inlined() {
    let link = |number: usize| {
        let next = if number == 3000 { "long".into() } else { format!("T{}", number + 1) };
        let fields =
            format!(r#"[{{"name": "next", "type": ["null", "{next}"], "default": null}}]"#);
        Source::new(
            "",
            &format!(r#"{{"type": "record", "name": "T{number}", "fields": {fields}}}"#),
        )
    };
    let schema = SchemaSet::parse((1..=3000).map(link)).unwrap().get("T1").unwrap();
    assert!(
        Schema::parse(&avro_model::Json::lay_out(&schema.to_json()))
            .unwrap()
            .resolves_like(&schema)
    );
    let arrays = r#"{"type":"array","items":"#.repeat(512) + r#""int""# + &"}".repeat(512);
    assert!(Schema::parse_with(&arrays, &SchemaLimits::STORED).is_ok());
}

#[test]
fn schema_text_is_limited_in_size_and_depth() {
    let nested = |depth| {
        format!(r#"{}"int"{}"#, r#"{"type":"array","items":"#.repeat(depth), "}".repeat(depth))
    };
    assert!(Schema::parse(&nested(256)).is_ok());
    for depth in [257, 100_000] {
        assert_only(
            Schema::parse(&nested(depth)).unwrap_err().diagnostics(),
            "schema-too-deep",
            "max_depth",
        );
    }
    assert!(
        Schema::parse_with(
            &nested(500),
            &SchemaLimits { max_depth: 500, ..SchemaLimits::default() }
        )
        .is_ok()
    );
    let long = format!("\"int\"{}", " ".repeat(16 << 20));
    assert_only(Schema::parse(&long).unwrap_err().diagnostics(), "schema-too-large", "max_bytes");
}

#[test]
fn defaults_that_expand_exponentially_are_refused() {
    let level = |n: usize| {
        let field =
            |name| format!(r#"{{"name": "{name}", "type": "L{}", "default": {{}}}}"#, n - 1);
        format!(
            r#"{{"type": "record", "name": "L{n}", "fields": [{}, {}]}}"#,
            field("a"),
            field("b")
        )
    };
    let first = r#"{"type": "record", "name": "L0", "fields": [{"name": "a", "type": "int", "default": 0}]}"#;
    let error =
        Schema::parse(&format!("[{first}, {}]", Vec::from_iter((1..60).map(level)).join(",")))
            .unwrap_err();
    assert_only(error.diagnostics(), "default-too-large", "MiB");
}

#[test]
fn long_chains_of_references_need_no_stack() {
    let link = |n: usize| {
        format!(
            r#"{{"type": "record", "name": "C{n}", "fields": [{{"name": "f", "type": ["null", "C{}"]}}]}}"#,
            (n + 1) % 20_000
        )
    };
    let schema =
        Schema::parse(&format!("[{}]", Vec::from_iter((0..20_000).map(link)).join(","))).unwrap();
    assert_eq!(schema.canonical_form().matches("record").count(), 20_000);
    assert!(avro_model::Level::Full.check(&schema, [(1, &schema)]).is_empty());
}

#[test]
fn schema_text_cannot_steer_a_terminal() {
    let error =
        Schema::parse("\"\\u001b[2J\\n::error::x\" /* \u{1b}[2J */").unwrap_err().to_string();
    assert!(!error.contains('\u{1b}') && !error.contains("\n::error"), "{error}");
}

#[test]
fn names_that_java_or_the_limit_rules_out_are_errors() {
    let code = |json: &str| Schema::parse(json).unwrap_err().diagnostics()[0].code;
    let map_twice =
        r#"[{"type": "record", "name": "map", "fields": []}, {"type": "map", "values": "int"}]"#;
    assert_eq!(code(map_twice), "duplicate-branch");
    assert_eq!(
        code(&format!(r#"{{"type": "fixed", "size": 1, "name": "{}.F"}}"#, "n".repeat(1024))),
        "invalid-name"
    );
}

#[test]
fn map_defaults_in_another_order_do_not_conflict() {
    let with = |default: &str| {
        let field = format!(
            r#"{{"name": "m", "type": {{"type": "map", "values": "int"}}, "default": {default}}}"#
        );
        Source::new("", &format!(r#"{{"type": "record", "name": "R", "fields": [{field}]}}"#))
    };
    assert!(SchemaSet::parse([with(r#"{"a": 1, "b": 2}"#), with(r#"{"b": 2, "a": 1}"#)]).is_ok());
    assert!(SchemaSet::parse([with(r#"{"a": 1, "b": 2}"#), with(r#"{"b": 1, "a": 2}"#)]).is_err());
}
