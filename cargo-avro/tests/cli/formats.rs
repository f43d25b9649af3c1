//! Protobuf and JSON Schema subjects.

use registry_double::{Double, Product, Reply};
use serde_json::json;

use crate::*;

const PROTO: &str =
    "syntax = \"proto3\";\nimport \"lib/money.proto\";\nmessage Order { Money amount = 1; }\n";
const MONEY: &str = "syntax = \"proto3\";\nmessage Money { int64 cents = 1; }\n";
const JSON: &str = r#"{"type": "object", "properties": {"amount": {"type": "integer"}}}"#;

fn shop() -> Shop {
    let shop = Shop::new("");
    shop.remove("schemas/order.avsc")
        .write("schemas/order.proto", PROTO)
        .write("schemas/lib/money.proto", MONEY)
        .write("schemas/order.schema.json", JSON);
    shop.write(
        "avro.toml",
        "[subjects]\np = { type = 'order.proto', new = true }\nj = { type = 'order.schema.json', \
         new = true }",
    );
    shop
}

#[test]
fn offline_an_unchanged_schema_passes_however_it_is_laid_out_and_a_changed_one_is_unchecked() {
    let shop = shop();
    shop.run("snapshot").expect(0, &["Recorded p, version 1", "Recorded j, version 1"]);
    crate::history::commit(&shop);
    shop.run("check --against HEAD").expect(0, &[]);
    shop.write(
        "schemas/order.proto",
        &format!("\u{feff}// An order.\r\n{}", PROTO.replace("{ Money", "{\r\n  .Money")),
    );
    shop.write(
        "schemas/order.schema.json",
        r#"{"properties": {"amount": {"type": "integer"}}, "type": "object"}"#,
    )
    .run("check")
    .expect(0, &["Unchanged p", "Unchanged j"]);
    shop.write("schemas/lib/money.proto", &MONEY.replace("int64", "string"));
    for command in ["check", "check --against HEAD", "snapshot"] {
        shop.run(command).expect(2, &["p has changed"]);
    }
}

#[test]
fn the_registry_judges_each_version_that_its_level_covers() {
    let (double, shop) = (Double::start(Product::Confluent), shop());
    shop.online(&double.url, "register").expect(
        0,
        &["Registered lib/money.proto, version 1", "Registered p, version 1", "Registered j"],
    );
    shop.write("schemas/order.proto", &PROTO.replace("1; }", "1; string note = 2; }"))
        .online(&double.url, "register")
        .expect(0, &["Registered p, version 2", "Unchanged j"]);
    double.intercept(|request| {
        request.target.starts_with("/compatibility/subjects/p/versions/1").then(|| {
            Reply::new(200, json!({"is_compatible": false, "messages": ["FIELD_KIND_CHANGED"]}))
        })
    });
    shop.write("schemas/order.proto", &PROTO.replace("Money amount", "int32 amount"))
        .online(&double.url, "check --registry")
        .expect(0, &["Compatible p"]);
    double.set_level("p", "BACKWARD_TRANSITIVE");
    for command in ["check --registry", "register"] {
        shop.online(&double.url, command).expect(1, &["version 1; FIELD_KIND_CHANGED"]);
    }

    shop.remove("schemas/order.proto")
        .remove("schemas/lib/money.proto")
        .remove("schemas/order.schema.json");
    shop.online(&double.url, "pull").expect(
        0,
        &["schemas/order.proto", "schemas/lib/money.proto", "schemas/order.schema.json"],
    );
    shop.run("check").expect(0, &["Unchanged p, version 2"]);
    shop.run("generate schemas").expect(0, &["pub mod proto", "pub note:", "pub mod json"]);
}

#[test]
fn a_wrong_file_gives_its_position() {
    for (file, text, cause) in [
        (
            "schemas/lib/money.proto",
            "syntax = \"proto3\";\nmessage Money { Cents cents = 1; }",
            "schemas/lib/money.proto:2:17",
        ),
        ("schemas/order.proto", "syntax = \"proto3\";\nimport \"absent.proto\";", "absent.proto"),
        ("schemas/order.schema.json", "{\n\"type\": }", "schemas/order.schema.json:2:9"),
        (
            "schemas/order.schema.json",
            r#"{"properties": {"a": {"type": "text"}}}"#,
            "order.schema.json#/properties/a/type",
        ),
        (
            "schemas/order.schema.json",
            r#"{"$ref": "http://127.0.0.1:1/other.json"}"#,
            "stay inside the file",
        ),
    ] {
        shop().write(file, text).run("generate schemas").expect(2, &[cause]);
    }
}

#[test]
fn a_proto_file_is_unchanged_when_a_registry_prints_its_members_in_another_order() {
    let (shop, proto) =
        (shop(), |members: &str| format!("syntax = 'proto3'; message Order {{ {members} }}"));
    let (first, second) =
        ("oneof z { int32 x = 1; } message A {}", "map<string, A> m = 3; oneof b { bool y = 2; }");
    shop.write("schemas/order.proto", &proto(&format!("{first} {second} message B {{}}")))
        .run("snapshot")
        .expect(0, &[]);
    shop.write("schemas/order.proto", &proto(&format!("{second} {first} message B {{}}")))
        .run("check")
        .expect(0, &["Unchanged p"]);
    shop.write("schemas/order.proto", &proto(&format!("message B {{}} {first} {second}")))
        .run("check")
        .expect(2, &["p has changed"]);
}

#[test]
fn a_json_schema_may_be_a_reference_to_its_own_definition() {
    let definitions = r#""definitions": {"Order": {"properties": {"a": {"type": "string"}}}}"#;
    let shop = shop();
    shop.remove("schemas/order.proto").write(
        "schemas/order.schema.json",
        &format!(r##"{{"$ref": "#/definitions/Order", {definitions}}}"##),
    );
    let run = shop.run("generate schemas");
    assert_eq!(
        run.expect(0, &["JsonSchemaType for Order"]).output.matches("pub struct Order").count(),
        1
    );
    shop.write("schemas/order.schema.json", &format!("{{{definitions}}}"))
        .run("generate schemas")
        .expect(2, &["another `title`"]);
}
