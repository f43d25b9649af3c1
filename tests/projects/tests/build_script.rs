//! avro-codegen as cargo runs it.

use projects::Project;

const BUILD: &str = r#"fn main() -> Result<(), avro_codegen::Error> { avro_codegen::compile(["schemas"])?; Ok(()) }"#;

fn record(name: &str, field: &str) -> String {
    format!("{{\"type\": \"record\", \"name\": \"{name}\", \"fields\": [\n  {field}\n]}}")
}

fn program(body: &str) -> String {
    format!(
        "#![deny(warnings)]\nmod a {{ pub mod b {{ avro_wire::include_avro!(); }} }}\nuse \
         avro_wire::prelude::*;\nfn main() {{ {body} }}"
    )
}

#[test]
fn cargo_rebuilds_when_schemas_change_and_shows_their_mistakes() {
    let project = Project::new(env!("CARGO_TARGET_TMPDIR"), "watching", "2021", &[]);
    project.write("build.rs", BUILD);
    project.write("schemas/a.avsc", &record("A", r#"{"name": "n", "type": "int"}"#));
    project.write("src/main.rs", &program(r#"println!("{:?}", a::b::A { n: 1 }.to_avro());"#));
    project.cargo(&["run"], &[]).expect(0, &["Ok([2])"]);

    project.write("notes.txt", "not a schema");
    project.cargo(&["build", "--verbose"], &[]).expect(0, &["Fresh watching"]);

    project.write(
        "schemas/more/b.avsc",
        &record("B", r#"{"name": "n", "type": "int", "default": "x"}"#),
    );
    project.cargo(&["build"], &[]).expect(
        0,
        &["Compiling watching", "warning[invalid-default]", "--> schemas/more/b.avsc:2:43"],
    );

    project.write("schemas/a.avsc", &record("A", r#"{"name": "n", "type": "Int"}"#));
    let expected = [
        "avro-codegen found 1 error",
        "\n  error[unknown-type]",
        "--> schemas/a.avsc:2:25",
        "help: did you mean `int`?",
    ];
    project.cargo(&["build"], &[]).expect(101, &expected);
}

#[test]
fn a_missing_feature_is_one_error_and_a_wrong_type_names_its_field() {
    let project = Project::new(env!("CARGO_TARGET_TMPDIR"), "options", "2024", &[]);
    let build = |options: &str| {
        project.write(
            "build.rs",
            &BUILD.replace("compile", &format!("Config::new().{options}.compile")),
        )
    };
    project.write(
        "schemas/a.avsc",
        &record("A", r#"{"name": "day", "type": {"type": "int", "logicalType": "date"}}"#),
    );
    project.write("src/main.rs", &program("a::b::A::schema(); 1.to_avro().unwrap();"));
    build("time_library(avro_codegen::TimeLibrary::Chrono)");
    project
        .cargo(&["build"], &[])
        .expect(101, &["need the feature `chrono`", "due to 1 previous error"]);
    build(r#"field_type("A.day", "i32")"#);
    project
        .cargo(&["build"], &[])
        .expect(101, &["gives A.day does not fit: the schema says int (date)"]);
}

#[test]
fn editing_a_bound_file_recompiles_and_a_nested_type_must_match_at_any_depth() {
    let project = Project::new(env!("CARGO_TARGET_TMPDIR"), "bound", "2021", &[]);
    let inner = |ty: &str| {
        record(
            "B",
            &format!(
                r#"{{"name": "c", "type": {}}}"#,
                record("C", &format!(r#"{{"name": "n", "type": "{ty}"}}"#))
            ),
        )
    };
    let outer = |ty: &str| record("A", &format!(r#"{{"name": "b", "type": {}}}"#, inner(ty)));
    let bound = |file: &str, declaration: &str| {
        format!(
            "#[derive(avro_wire::AvroSchema)] #[avro(schema = {file:?})] pub struct \
             {declaration}\n"
        )
    };
    project.write(
        "src/main.rs",
        &[
            bound("a.avsc", "A { b: B }"),
            bound("b.avsc", "B { c: C }"),
            bound("b.avsc", "C { n: i32 }"),
            "fn main() {}".into(),
        ]
        .concat(),
    );
    project.write("a.avsc", &outer("int"));
    project.write("b.avsc", &inner("int"));
    project.cargo(&["build"], &[]).expect(0, &[]);
    project.write("a.avsc", &outer("long"));
    project
        .cargo(&["build"], &[])
        .expect(101, &["the schema says that `b` is record B", "src/main.rs:1:"]);
    project.write("a.avsc", &outer("lnog"));
    project.cargo(&["build"], &[]).expect(101, &["--> a.avsc:4", "did you mean `long`?"]);
}

#[test]
fn what_would_panic_in_a_default_or_a_generic_schema_is_a_compile_error_or_works() {
    let project = Project::new(env!("CARGO_TARGET_TMPDIR"), "narrow", "2024", &[]);
    let build = |options: &str, field: &str, body: &str| {
        project.write(
            "build.rs",
            &BUILD.replace("compile", &format!("Config::new(){options}.compile")),
        );
        let fields = format!(r#"{field}, {{"name": "last", "type": "int", "default": 7}}"#);
        project.write("schemas/a.avsc", &record("A", &fields));
        project.write("src/main.rs", &format!("mod s {{ avro_wire::include_avro!(); }}\n{body}"));
        project.cargo(&["run"], &[])
    };
    let (number, print) = (
        |default| format!(r#"{{"name": "n", "type": ["int", "null"], "default": {default}}}"#),
        r#"fn main() { println!("{:?}", s::A::default()); }"#,
    );
    let narrow = r#".field_type("A.n", "Option<u16>")"#;
    build(narrow, &number(65_535), print).expect(0, &["n: Some(65535)"]);
    build(narrow, &number(-1), print).expect(101, &["A.n cannot hold the field's default, -1"]);

    let adapter =
        "pub struct Text; impl avro_wire::Adapter for Text { type Value = char; type Wire = String;
        fn to_wire(c: &char) -> Result<String, avro_wire::AdapterError> { Ok(c.to_string()) }
        fn from_wire(s: String) -> Result<char, avro_wire::AdapterError> { Ok(s.parse()?) }
        fn placeholder() -> char { '?' } }";
    build(
        r##".field_type("A.c", "char").field_attribute("A.c", "#[avro(with = crate::Text)]")"##,
        r#"{"name": "c", "type": "string", "default": ""}"#,
        &format!("{adapter} {print}"),
    )
    .expect(0, &["c: '?', last: 7"]);

    let generic = "#[derive(avro_wire::AvroSchema)] struct P<T> {\nv: Option<T> }
        fn main() { <P<Option<i32>> as avro_wire::AvroSchema>::schema(); }";
    build("", &number(1), generic).expect(101, &["cannot hold null twice", "src/main.rs:3:"]);
}
