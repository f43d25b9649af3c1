//! A waiver names one version's schema, in whichever registry.

use registry_double::{Double, Product};

use crate::history::commit;
use crate::*;

fn waiver(version: &str) -> String {
    format!(
        "[[waivers]]\nsubject = 'orders-value'\nrule = 'type-mismatch'\npath = 'Order.amount'\n{version}\nreason = 'Agreed.'"
    )
}

/// The lines for the version that an error spells out.
fn suggested(run: &Run) -> String {
    let from = run.output.find("version = ").unwrap();
    run.output[from..].split(" and a reason").next().unwrap().replace(", ", "\n")
}

fn registry_with(amounts: &[&str]) -> Double {
    let double = Double::start(Product::Confluent);
    amounts.iter().for_each(|amount| {
        _ = double.add("orders-value", &order(&[&AMOUNT.replace("int", amount)]))
    });
    double
}

#[test]
fn a_waiver_for_a_version_that_does_not_exist_is_an_error() {
    let shop = Shop::new("");
    shop.run("snapshot").expect(0, &[]);
    commit(&shop);
    shop.contract("", &waiver("version = 999")).run("check").expect(2, &["names version 999"]);
    for command in ["snapshot", "check --against HEAD"] {
        shop.order(&[AMOUNT_AS_TEXT])
            .run(command)
            .expect(2, &["type-mismatch", "whose latest is 1"]);
    }
}

#[test]
fn a_waiver_finds_its_schema_under_another_number_and_covers_no_other() {
    let (production, shop) = (registry_with(&["int"]), Shop::new(""));
    let (ahead, other) = (registry_with(&["float", "int"]), registry_with(&["boolean"]));
    let run = shop.order(&[AMOUNT_AS_TEXT]).online(&production.url, "check --registry");
    shop.contract("", &waiver(&suggested(run.expect(1, &["version = 1, schema = "]))));
    let check_all = || {
        for (registry, code) in [(&production, 0), (&ahead, 0), (&other, 1)] {
            shop.online(&registry.url, "check --registry").expect(code, &[]);
        }
    };
    check_all();

    // Without a fingerprint, the lock says which schema a number means.
    shop.contract("", &waiver("version = 1")).online(&production.url, "pull").expect(0, &[]);
    check_all();
}

#[test]
fn a_waivers_fingerprint_stays_the_same_from_release_to_release() {
    let shop = Shop::new("");
    shop.run("snapshot").expect(0, &[]);
    // fastavro's CRC-64-AVRO of the schema's compact JSON with sorted keys.
    shop.order(&[AMOUNT_AS_TEXT]).run("check").expect(1, &[r#"schema = "7c423940024fb93b""#]);
}
