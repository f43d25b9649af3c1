//! avro-codegen as cargo runs it.

use projects::Project;

const BUILD: &str = r#"fn main() -> Result<(), avro_codegen::Error> { avro_codegen::compile(["schemas"])?; Ok(()) }"#;

fn record(name: &str, field: &str) -> String {
    format!("{{\"type\": \"record\", \"name\": \"{name}\", \"fields\": [\n  {field}\n]}}")
}

fn program(body: &str) -> String {
    format!(
        "#![deny(warnings)]\nmod a {{ pub mod b {{ avro_wire::include_avro!(); }} }}\nuse avro_wire::prelude::*;\nfn main() {{ {body} }}"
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
