//! `check --registry`, `pull` and `register`, against the loopback double.

use registry_double::{Double, Product, Reply};
use serde_json::{Value, json};

use crate::*;

const MONEY: &str =
    r#"{"type": "record", "name": "shop.Money", "fields": [{"name": "cents", "type": "long"}]}"#;
const TOTAL: &str = r#"{"name": "total", "type": "Money"}"#;

pub fn with_order(product: Product) -> Double {
    let double = Double::start(product);
    double.add("orders-value", &order(&[AMOUNT]));
    double
}

fn writes(double: &Double) -> Vec<(String, Value)> {
    let requests = double.take_requests().into_iter().filter(|request| request.method != "GET");
    requests.map(|request| (request.target, serde_json::from_str(&request.body).unwrap())).collect()
}

#[test]
fn every_product_gives_the_same_verdicts_live_and_through_the_lock() {
    for product in Product::ALL {
        let (double, shop) = (with_order(product), Shop::new(""));
        double.add("orders-value", &order(&[AMOUNT, NOTE]));
        double.set_level("", "BACKWARD_TRANSITIVE");
        shop.online(&double.url, "pull").expect(0, &["Wrote avro.lock"]);
        shop.online(&double.url, "pull").expect(0, &["Unchanged avro.lock"]);
        for check in ["check", &format!("check --registry {}", double.url)] {
            shop.order(&[AMOUNT]).run(check).expect(0, &["version 1"]);
            shop.order(&[NOTE]).run(check).expect(0, &["Compatible"]);
            shop.order(&[AMOUNT, REQUIRED_NOTE])
                .run(check)
                .expect(1, &["missing-default", "version 1"]);
        }
        shop.write("avro.toml", "subjects.order-value = 'shop.Order'")
            .online(&double.url, "check --registry")
            .expect(2, &["did you mean `orders-value`?"]);
        shop.write("avro.toml", "subjects.tips = { type = 'shop.Order', new = true }")
            .online(&double.url, "check --registry")
            .expect(0, &["New tips"]);
    }
}

#[test]
fn a_failing_registry_is_no_pass_and_leaves_the_lock() {
    let (double, shop) = (with_order(Product::Confluent), Shop::new(", new = true"));
    let url = double.url.replace("//", "//ann:hunter2@");
    shop.online(&url, "pull").expect(0, &[]);
    let lock = shop.read("avro.lock").unwrap();
    assert!(!lock.contains("hunter2") && !lock.contains("ann") && lock.contains(&double.url));
    double.add("orders-value", &order(&[AMOUNT, NOTE]));
    for (reply, cause) in [
        (Reply::error(401, "no"), "401"),
        (Reply::new(200, "<html>"), "not JSON"),
        (Reply::new(503, ""), "unavailable"),
    ] {
        double.intercept(move |request| request.target.ends_with("/1").then(|| reply.clone()));
        for command in ["check --registry", "pull", "register"] {
            shop.online(&url, command).expect(2, &[cause]).lacks(&["hunter2"]);
        }
    }
    assert_eq!(shop.read("avro.lock").unwrap(), lock);
}

#[test]
fn variables_give_credentials_and_certificates() {
    let ((double, pem), shop) = (Double::start_tls(Product::Confluent), Shop::new(", new = true"));
    shop.write("ca.pem", &pem.authority)
        .write("me.pem", &pem.client)
        .write("me.key", &pem.client_key);
    let variables = [
        ("SCHEMA_REGISTRY_URL", &*double.url),
        ("SCHEMA_REGISTRY_CA_FILE", "ca.pem"),
        ("SCHEMA_REGISTRY_CERT_FILE", "me.pem"),
        ("SCHEMA_REGISTRY_KEY_FILE", "me.key"),
        ("SCHEMA_REGISTRY_TOKEN", ""),
        ("SCHEMA_REGISTRY_USERNAME", "ann"),
        ("SCHEMA_REGISTRY_PASSWORD", "hunter2\n"),
    ];
    shop.run_in("", "check --registry", &variables).expect(0, &[]);
    assert_eq!(double.take_requests()[0].header("authorization"), "Basic YW5uOmh1bnRlcjI=");
    shop.run_in("", "check --registry", &variables[..6])
        .expect(2, &["SCHEMA_REGISTRY_PASSWORD is not"]);
}

#[test]
fn pull_saves_schemas_to_generate_from_and_overwrites_no_edit() {
    let (double, shop) = (Double::start(Product::Karapace), Shop::new(r#", role = "consumer""#));
    double.add("../money", MONEY);
    double.add_request("orders-value", &json!({"schema": order(&[TOTAL]), "references": [{"name": "shop.Money", "subject": "../money", "version": 1}]}));
    shop.remove("schemas/order.avsc")
        .online(&double.url, "pull")
        .expect(0, &["Wrote schemas/orders-value.avsc"]);
    shop.online(&double.url, "pull ../money").expect(0, &["Wrote schemas/_money.avsc"]);
    shop.run("generate schemas").expect(0, &["pub total: Money", "pub cents: i64"]);
    shop.run("check").expect(0, &[]);

    shop.write("schemas/orders-value.avsc", &order(&[]))
        .online(&double.url, "pull orders-value")
        .expect(2, &["--force"]);
    assert_eq!(shop.read("schemas/orders-value.avsc"), Some(order(&[])));
    shop.online(&double.url, "pull orders-value --force").expect(0, &[]);
    shop.remove("avro.toml")
        .online(&double.url, "pull orders-value --out vendor")
        .expect(0, &["Wrote vendor/orders-value.avsc"]);
}

#[test]
fn pull_keeps_a_history_that_only_the_lock_has() {
    let (double, shop) = (with_order(Product::Confluent), Shop::new(""));
    shop.contract("", "tips-value = 'long'").run("snapshot").expect(0, &[]);
    shop.online(&double.url, "pull").expect(0, &[]);
    shop.online(&double.url, "check --registry").expect(0, &["New tips-value"]);
    shop.contract("", "tips-value = 'int'")
        .online(&double.url, "check --registry")
        .expect(1, &["type-mismatch"]);
}

#[test]
fn register_checks_first_and_a_dry_run_changes_nothing() {
    let (double, shop) = (with_order(Product::Confluent), Shop::new(r#", level = "FULL""#));
    shop.order(&[AMOUNT_AS_TEXT]).online(&double.url, "register").expect(1, &["type-mismatch"]);
    shop.order(&[AMOUNT, NOTE])
        .online(&double.url, "register --dry-run --set-level")
        .expect(0, &["Would register orders-value", "Would set orders-value to FULL"]);
    assert!(writes(&double).is_empty());

    shop.online(&double.url, "register --set-level")
        .expect(0, &["Registered orders-value, version 2, id 2"]);
    assert_eq!(
        writes(&double)[0],
        ("/config/orders-value".into(), json!({"compatibility": "FULL"}))
    );
    shop.online(&double.url, "register --set-level")
        .expect(0, &["Unchanged orders-value, version 2"]);
    assert!(writes(&double).is_empty());

    double.intercept(|request| {
        (request.method == "POST").then(|| Reply::error(409, "a rule of the server's"))
    });
    shop.order(&[AMOUNT, &NOTE.replace("note", "memo")])
        .online(&double.url, "register")
        .expect(1, &["a rule of the server's"]);
}

#[test]
fn register_sends_referenced_subjects_first() {
    let (double, shop) = (Double::start(Product::Confluent), Shop::new(""));
    shop.order(&[TOTAL]).write("schemas/money.avsc", MONEY);
    shop.contract(
        ", new = true, references = ['shared-money']",
        "shared-money = { type = 'shop.Money', new = true }",
    );
    shop.online(&double.url, "register").expect(0, &[]);
    let [(first, _), (_, second)] = &writes(&double)[..] else { panic!("two registrations") };
    assert_eq!(first, "/subjects/shared-money/versions");
    assert_eq!(
        second["references"],
        json!([{"name": "shop.Money", "subject": "shared-money", "version": 1}])
    );
    assert!(!second["schema"].as_str().unwrap().contains("cents"));
    shop.online(&double.url, "check --registry").expect(0, &["Unchanged orders-value, version 1"]);
}

#[test]
fn no_history_is_lost_or_invented_between_snapshots_and_a_registry() {
    let (double, shop) = (Double::start(Product::Confluent), Shop::new(", new = true"));
    shop.run("snapshot").expect(0, &[]);
    shop.order(&[AMOUNT, NOTE]).run("snapshot").expect(0, &[]);
    shop.online(&double.url, "register").expect(0, &[]);
    shop.online(&double.url, "pull").expect(2, &["lacks version 1"]);
    shop.online(&double.url, "pull --force").expect(0, &[]);
    shop.order(&[NOTE]).run("snapshot").expect(0, &["not-recorded", "Unchanged avro.lock"]);

    let empty = Double::start(Product::Confluent);
    shop.order(&[AMOUNT_AS_TEXT]).online(&empty.url, "pull").expect(2, &["other-registry"]);
    shop.online(&empty.url, "check --registry").expect(1, &["type-mismatch"]);
}

#[test]
fn pull_writes_no_second_definition_of_a_type() {
    let (double, shop) = (with_order(Product::Confluent), Shop::new(""));
    shop.write("avro.toml", "subjects.orders-value = 'shop.Ordr'")
        .online(&double.url, "pull")
        .expect(2, &["did you mean `shop.Order`?"]);
    shop.contract("", "")
        .order(&[NOTE])
        .online(&double.url, "pull orders-value --force")
        .expect(0, &["Wrote schemas/order.avsc"]);
    assert_eq!(shop.read("schemas/orders-value.avsc"), None);
}

#[test]
fn a_version_beyond_the_level_need_not_be_avro_and_a_dry_run_asks_the_server() {
    let (double, shop) = (Double::start(Product::Confluent), Shop::new(""));
    double.add_request("orders-value", &json!({"schema": "{}", "schemaType": "JSON"}));
    double.add("orders-value", &order(&[AMOUNT]));
    shop.order(&[AMOUNT, NOTE]).online(&double.url, "check --registry").expect(0, &[]);
    double.intercept(|request| {
        (request.method == "POST").then(|| Reply::new(200, json!({"is_compatible": false})))
    });
    shop.online(&double.url, "register --dry-run").expect(1, &["would refuse orders-value"]);
}

#[test]
fn dropping_a_tag_needs_a_waiver_at_any_level_and_in_every_format() {
    let tagged = r#"{"name": "amount", "type": "int", "confluent:tags": ["PII"]}"#;
    let proto = |field: &str| {
        format!("syntax = 'proto3'; import 'confluent/meta.proto'; message Order {{ {field}; }}")
    };
    for (file, old, new, path) in [
        ("order.avsc", order(&[tagged]), order(&[AMOUNT]), "Order.amount"),
        (
            "order.proto",
            proto("string ssn = 1 [(confluent.field_meta).tags = 'PII']"),
            proto("string social = 1"),
            "Order.1",
        ),
        (
            "order.schema.json",
            json!({"properties": {"ssn": {"confluent:tags": ["PII"]}}}).to_string(),
            json!({"properties": {"ssn": {}}}).to_string(),
            "#/properties/ssn",
        ),
    ] {
        let (double, shop) = (Double::start(Product::Confluent), Shop::new(""));
        let contract = format!("subjects.s = {{ type = '{file}', new = true, level = 'NONE' }}\n");
        shop.write("avro.toml", &contract).write(&format!("schemas/{file}"), &old);
        shop.online(&double.url, "register").expect(0, &["version 1"]);
        shop.write(&format!("schemas/{file}"), &new);
        for command in ["check --registry", "register"] {
            shop.online(&double.url, command).expect(1, &["tags-dropped", path, "PII"]);
        }
        let waiver = format!(
            "[[waivers]]\nsubject = 's'\nrule = 'tags-dropped'\npath = '{path}'\nversion = 1\nreason = 'Public.'"
        );
        shop.write("avro.toml", &(contract + &waiver))
            .online(&double.url, "register")
            .expect(0, &["version 2"]);
    }
}
