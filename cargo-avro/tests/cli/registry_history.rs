//! A registry's history is read whole, or the check says that it could not be.

use registry_double::{Double, Product, Reply};
use serde_json::json;

use crate::registry::with_order;
use crate::*;

/// Gives this exit code live, and also through a lock that was just pulled.
#[track_caller]
fn expect_both(shop: &Shop, double: &Double, code: i32, parts: &[&str]) {
    shop.online(&double.url, "check --registry").expect(code, parts);
    shop.online(&double.url, "pull").expect(0, &[]);
    shop.run("check").expect(code, parts);
}

#[test]
fn a_near_name_is_found_on_a_later_page_of_subjects() {
    let (double, shop) = (with_order(Product::Confluent), Shop::new(""));
    ('a'..='h').for_each(|name| _ = double.add(&name.to_string(), r#""int""#));
    shop.write("avro.toml", "subjects.order-value = 'shop.Order'");
    shop.online(&double.url, "check --registry").expect(2, &["did you mean `orders-value`?"]);
}

#[test]
fn an_alias_has_the_level_of_its_target() {
    let (double, shop) = (Double::start(Product::Confluent), Shop::new(""));
    double.add("sales", &order(&[AMOUNT]));
    double.set_level("sales", "FULL");
    double.configure("orders-value", json!({"alias": "sales"}));
    expect_both(shop.order(&[NOTE]), &double, 1, &["checked at FULL"]);
    shop.online(&double.url, "register --set-level NONE").expect(0, &[]);
    let requests = double.take_requests();
    assert!(requests.iter().any(|each| each.method == "PUT" && each.target == "/config/sales"));
}

#[test]
fn a_level_covers_only_the_group_that_the_next_version_joins() {
    let (double, shop) = (Double::start(Product::Confluent), Shop::new(""));
    for (major, amount) in [("1", AMOUNT), ("2", AMOUNT_AS_TEXT)] {
        let metadata = json!({"properties": {"major": major}});
        double.add_request(
            "orders-value",
            &json!({"schema": order(&[amount]), "metadata": metadata}),
        );
    }
    double.set_level("orders-value", "BACKWARD_TRANSITIVE");
    expect_both(shop.order(&[AMOUNT_AS_TEXT, NOTE]), &double, 1, &["version 1"]);
    double.configure("orders-value", json!({"compatibilityGroup": "major"}));
    expect_both(&shop, &double, 0, &[]);
    expect_both(shop.order(&[AMOUNT, NOTE]), &double, 1, &["version 2"]);
    let forced =
        json!({"compatibilityGroup": "major", "overrideMetadata": {"properties": {"major": "1"}}});
    double.configure("orders-value", forced);
    expect_both(&shop, &double, 0, &[]);
}

#[test]
fn a_consumer_must_read_soft_deleted_versions_and_a_producer_need_not() {
    let (double, shop) =
        (Double::start(Product::Confluent), Shop::new(", level = 'FULL_TRANSITIVE'"));
    for name in ["a", "b", "c", "d"] {
        double.add("orders-value", &order(&[AMOUNT, &NOTE.replace("note", name)]));
    }
    double.add("orders-value", &order(&[AMOUNT_AS_TEXT]));
    double.delete("orders-value", 5);
    expect_both(&shop, &double, 0, &[]);
    expect_both(shop.contract(", role = 'consumer'", ""), &double, 1, &["version 5"]);
    (1..5).for_each(|number| double.delete("orders-value", number));
    shop.contract(", role = 'consumer', new = true", "")
        .online(&double.url, "check --registry")
        .expect(1, &["version 5"]);
}

#[test]
fn a_level_that_may_not_be_read_comes_from_the_contract() {
    for (product, forbidden) in [(Product::Confluent, "/config/"), (Product::Karapace, "/config")] {
        let (double, shop) = (with_order(product), Shop::new(""));
        double.intercept(move |request| {
            let is_forbidden = request.target == forbidden
                || (forbidden.ends_with('/') && request.target.starts_with(forbidden));
            is_forbidden.then(|| Reply::new(403, json!({"message": "Forbidden"})))
        });
        expect_both(shop.order(&[NOTE]), &double, 2, &["unknown-level", "level = "]);
        expect_both(shop.contract(", level = 'BACKWARD'", ""), &double, 0, &[]);
        expect_both(shop.contract(", level = 'FULL'", ""), &double, 1, &["missing-default"]);
        expect_both(shop.contract(", role = 'consumer'", ""), &double, 0, &[]);
    }
}

#[test]
fn a_subject_that_was_pulled_does_not_pass_as_new_when_the_registry_hides_it() {
    let (double, shop) = (with_order(Product::Karapace), Shop::new(", new = true"));
    shop.online(&double.url, "pull").expect(0, &[]);
    double.intercept(|_| Some(Reply::error(40401, "Subject 'orders-value' not found.")));
    for command in ["check --registry", "register", "pull"] {
        shop.online(&double.url, command).expect(2, &["vanished-subject"]);
    }
    shop.online(&double.url, "pull --force").expect(0, &[]);
    shop.online(&double.url, "check --registry").expect(0, &["New orders-value"]);
}

#[test]
fn after_a_producer_goes_back_the_next_change_is_judged_against_that_version() {
    let (double, shop) = (Double::start(Product::Confluent), Shop::new(""));
    double.add("orders-value", &order(&[AMOUNT, NOTE]));
    double.add("orders-value", &order(&[AMOUNT]));
    shop.online(&double.url, "pull").expect(0, &[]);
    shop.order(&[AMOUNT, NOTE]).run("check").expect(0, &["older-version", "version 1"]);
    shop.online(&double.url, "pull").expect(0, &["Wrote avro.lock"]);
    shop.run("check").expect(0, &[]).lacks(&["warning"]);
    shop.order(&[AMOUNT, r#"{"name": "note", "type": "long", "default": 0}"#]);
    expect_both(&shop, &double, 1, &["type-mismatch", "version 1"]);
}

#[test]
fn a_lock_learns_its_registry_and_takes_another_only_by_force() {
    let (staging, production, shop) =
        (with_order(Product::Confluent), with_order(Product::Confluent), Shop::new(""));
    shop.online(&format!("{}/?token=hunter2", staging.url), "pull").expect(0, &[]);
    let (lock, line) = (shop.read("avro.lock").unwrap(), format!("registry = {:?}\n", staging.url));
    shop.write("avro.lock", &lock.replace(&line, "").replace("lock-format = 2", "lock-format = 1"));
    shop.run("check").expect(0, &[]);
    shop.online(&staging.url, "pull").expect(0, &["Wrote avro.lock"]);
    assert_eq!(shop.read("avro.lock").unwrap(), lock);

    shop.online(&production.url, "pull").expect(2, &[&staging.url, &production.url]);
    let in_context = [("SCHEMA_REGISTRY_URL", &*staging.url), ("SCHEMA_REGISTRY_CONTEXT", "test")];
    shop.run_in("", "pull", &in_context).expect(2, &["in the context test"]);
    shop.online(&production.url, "check --registry").expect(0, &[]);
    shop.online(&production.url, "pull --force").expect(0, &[]);
    shop.online(&format!("{},{}", production.url, staging.url), "pull").expect(0, &[]);
}
