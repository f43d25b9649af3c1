//! What avro.toml says, checked against the lock.

use crate::*;

fn recorded(settings: &str) -> Shop {
    let shop = Shop::new(settings);
    shop.run("snapshot").expect(0, &["Recorded orders-value, version 1"]);
    shop
}

#[test]
fn a_break_says_where_why_and_how_to_mend_it() {
    let shop = recorded("");
    shop.run("check").expect(0, &["Unchanged orders-value, version 1 (BACKWARD)"]);
    let lock = shop.read("avro.lock");
    let parts = [
        "error[type-mismatch]: Order.amount",
        "int cannot be read as string",
        "--> schemas/order.avsc:2:10",
        "help: keep the type",
    ];
    shop.order(&[AMOUNT_AS_TEXT]).run("check").expect(1, &parts).lacks(&["\x1b"]);
    shop.run("snapshot").expect(1, &parts);
    assert_eq!(shop.read("avro.lock"), lock);
}

#[test]
fn a_compatible_edit_must_be_recorded_where_the_lock_is_the_only_history() {
    let shop = recorded("");
    shop.order(&[AMOUNT, NOTE])
        .run("check")
        .expect(1, &["unrecorded-schema", "cargo avro snapshot"]);
    shop.run("snapshot").expect(0, &["version 2"]);
    shop.run("snapshot").expect(0, &["Unchanged avro.lock"]);
    shop.run("check").expect(0, &[]);
}

#[test]
fn each_level_covers_its_directions_and_versions() {
    let levels = [
        "NONE",
        "BACKWARD",
        "BACKWARD_TRANSITIVE",
        "FORWARD",
        "FORWARD_TRANSITIVE",
        "FULL",
        "FULL_TRANSITIVE",
    ];
    let optional_amount = r#"{"name": "amount", "type": "int", "default": 0}"#;
    for (fields, codes) in [
        (&[optional_amount, REQUIRED_NOTE][..], [0, 0, 1, 0, 0, 0, 1]),
        (&[NOTE], [0, 0, 0, 0, 1, 0, 1]),
        (&[r#"{"name": "amount", "type": "long"}"#, NOTE], [0, 0, 0, 1, 1, 1, 1]),
    ] {
        for (level, code) in levels.into_iter().zip(codes) {
            let shop = recorded(&format!(", level = {level:?}"));
            shop.order(&[optional_amount, NOTE]).run("snapshot").expect(0, &[]);
            shop.order(fields).run("snapshot").expect(code, &[level]);
        }
    }
}

#[test]
fn a_change_of_meaning_fails_a_producer_but_not_a_consumer_that_converts() {
    let at = |unit| {
        format!(
            r#"{{"name": "at", "type": {{"type": "long", "logicalType": "timestamp-{unit}"}}}}"#
        )
    };
    let shop = Shop::new("");
    shop.order(&[&at("millis")]).run("snapshot").expect(0, &[]);
    shop.order(&[&at("micros")]).run("check").expect(1, &["error[time-unit]"]);
    shop.contract(r#", role = "consumer""#, "").run("check").expect(0, &["warning[time-unit]"]);
}

#[test]
fn a_consumer_must_read_every_version_whatever_the_level() {
    let shop = recorded(r#", level = "NONE""#);
    shop.order(&[AMOUNT, REQUIRED_NOTE]).run("snapshot").expect(0, &[]);
    shop.contract(r#", role = "consumer""#, "")
        .run("check")
        .expect(1, &["missing-default", "as a consumer", "version 1"]);
    shop.order(&[NOTE]).run("check").expect(0, &["Compatible"]);
}

#[test]
fn a_waiver_accepts_one_finding_and_is_reported_once_stale() {
    let waiver = "[[waivers]]\nsubject = 'orders-value'\nrule = 'type-mismatch'\npath = \
                  'Order.amount'\nversion = 1\nreason = 'Never produced.'";
    let shop = recorded("");
    shop.contract("", waiver)
        .order(&[AMOUNT_AS_TEXT, REQUIRED_NOTE])
        .run("snapshot")
        .expect(1, &["missing-default"])
        .lacks(&["type-mismatch"]);
    shop.order(&[AMOUNT_AS_TEXT]).run("snapshot").expect(0, &["version 2"]).lacks(&["stale"]);
    shop.run("check").expect(0, &["warning[stale-waiver]", "avro.toml:3"]);
    shop.order(&[r#"{"name": "amount", "type": "boolean"}"#])
        .run("check")
        .expect(1, &["type-mismatch"]);
    shop.contract("", &waiver.replace("Never produced.", ""))
        .run("check")
        .expect(2, &["needs a reason"]);
}

#[test]
fn topics_name_their_subjects_by_strategy() {
    let shop = Shop::new("");
    let topics = "[topics]\na = { key = 'string', value = 'shop.Order' }\nb = { value = \
                  ['shop.Order'], strategy = 'record' }\nc = { key = 'shop.Order', key-strategy = \
                  'topic-record' }";
    let subjects =
        ["Recorded a-key,", "Recorded a-value,", "Recorded shop.Order,", "Recorded c-shop.Order,"];
    shop.write("avro.toml", topics).run("snapshot").expect(0, &subjects);
}

#[test]
fn nothing_mistyped_or_missing_passes() {
    let shop = recorded("");
    for (contract, cause) in [
        ("[subjects]\norder-value = 'shop.Order'", "did you mean `orders-value`?"),
        ("[subjects]\norders-value = 'shop.Ordre'", "did you mean `shop.Order`?"),
        (
            "[subjects]\norders-value = { type = 'shop.Order', levl = 'FULL' }",
            "did you mean `level`?",
        ),
        ("[subjects]\norders-value = { type = 'shop.Order', level = 'FUL' }", "did you mean FULL?"),
        ("[subjects]\norders-value = { type = 'shop.Order', new = 'yes' }", "expected a boolean"),
        ("[subject]\norders-value = 'shop.Order'", "did you mean `subjects`?"),
        ("schemas = ['schema']\nsubjects.orders-value = 'shop.Order'", "did you mean `schemas`?"),
        ("[subjects", "not TOML"),
        ("", "nothing-to-check"),
    ] {
        shop.write("avro.toml", contract).run("check").expect(2, &[cause]);
        shop.run("snapshot").expect(2, &[cause]);
    }
    shop.contract("", "tips-value = { type = 'shop.Order', new = true }")
        .run("check")
        .expect(0, &["New tips-value"]);
    shop.write("avro.lock", "lock-format = 1").run("check").expect(2, &["damaged-lock"]);
    shop.remove("avro.lock").run("check").expect(2, &["nothing to check against"]);
    shop.run("check --registry").expect(2, &["SCHEMA_REGISTRY_URL"]);
    shop.remove("avro.toml").run("check").expect(2, &["cargo avro init"]);
}

#[test]
fn init_lists_the_outermost_types_and_keeps_an_existing_file() {
    let shop = Shop::new("");
    shop.order(&[r#"{"name": "state", "type": "State"}"#])
        .write("schemas/state.avsc", r#"{"type": "enum", "name": "shop.State", "symbols": ["A"]}"#);
    shop.run("init").expect(2, &["exists already"]);
    shop.remove("avro.toml").run("init").expect(0, &["Wrote avro.toml"]);
    shop.run("snapshot").expect(0, &["Recorded order-value"]).lacks(&["state"]);
}

#[test]
fn a_workspace_is_checked_in_one_call_and_a_member_alone() {
    let shop = Shop::new("");
    shop.remove("avro.toml")
        .write("Cargo.toml", "[workspace]\nresolver = '3'\nmembers = ['a', 'b', 'plain']");
    for name in ["a", "b", "plain"] {
        shop.write(&format!("{name}/Cargo.toml"), &format!("package.name = '{name}'"))
            .write(&format!("{name}/src/lib.rs"), "");
    }
    for name in ["a", "b"] {
        shop.write(&format!("{name}/avro.toml"), &format!("subjects.{name}-value = 'shop.Order'"))
            .write(&format!("{name}/schemas/o.avsc"), &order(&[AMOUNT]));
    }
    shop.run("snapshot").expect(0, &["a/avro.lock", "b/avro.lock"]);
    shop.write("b/schemas/o.avsc", &order(&[AMOUNT_AS_TEXT]));
    shop.run("check").expect(1, &["Unchanged a-value", "--> b/schemas/o.avsc:2"]);
    shop.run_in("a/src", "check", &[]).expect(0, &["a-value"]);
    shop.run_in("a", "check --workspace", &[]).expect(1, &["b-value"]);
    shop.run("check --manifest-path a/Cargo.toml").expect(0, &["a-value"]);

    // It is the manifest's structure that makes a root, and not how it is spelled.
    shop.write("a/Cargo.toml", "package.name = 'a' # see [workspace] in the root");
    shop.run_in("a", "check", &[]).expect(0, &["a-value"]);
    for root in ["workspace.members = ['a', 'b']", "[ \"workspace\" ]\nmembers = ['a', 'b']"] {
        shop.write("Cargo.toml", root).run("check").expect(1, &["b-value"]);
    }
}

#[test]
fn a_renamed_subject_does_not_start_a_second_history() {
    let shop = recorded("");
    shop.write("avro.toml", "subjects.sales = 'shop.Order'")
        .order(&[AMOUNT_AS_TEXT])
        .run("snapshot")
        .expect(2, &["history of `orders-value`"]);
}

#[test]
fn a_url_without_its_option_is_not_repeated() {
    Shop::new("")
        .run("check http://ann:hunter2@127.0.0.1:1")
        .expect(2, &["--registry"])
        .lacks(&["hunter2"]);
}
