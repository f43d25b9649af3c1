//! History belongs to the subject, wherever that goes. tests/histories plays longer stories.

use registry_double::{Double, Product};

use crate::history::{commit, git};
use crate::*;

const NOTE_AS_NUMBER: &str = r#"{"name": "note", "type": "long", "default": 0}"#;
const CONTRACT: &str = "subjects.orders-value = 'shop.Order'";

#[test]
fn a_subject_is_followed_into_a_submodule_and_through_its_commits() {
    let (shop, library) = (Shop::new(""), Shop::new(""));
    commit(library.remove("avro.toml"));
    commit(&shop);
    git(&shop, &format!("submodule add -q {} vendor", library.0.path().display()));
    shop.remove("schemas/order.avsc")
        .write("avro.toml", &format!("schemas = ['vendor']\n{CONTRACT}"));
    shop.run("check --against HEAD").expect(0, &["Compatible orders-value"]);
    commit(&shop);
    shop.write("vendor/schemas/order.avsc", &order(&[AMOUNT_AS_TEXT]));
    git(&shop, "-C vendor commit -qam break");
    commit(&shop);
    shop.run("check --against HEAD~1").expect(1, &["HEAD~1:vendor/schemas/order.avsc:2"]);
    shop.run("check --against HEAD~2").expect(1, &["HEAD~2:schemas/order.avsc:2"]);

    fs::remove_dir_all(shop.0.path().join(".git/modules")).unwrap();
    shop.remove("vendor/.git")
        .run("check --against HEAD~1")
        .expect(2, &["submodule that was not fetched"]);
}

#[test]
fn a_subject_whose_crate_is_deleted_keeps_its_history_in_the_new_one() {
    let shop = Shop::new("");
    shop.run("snapshot").expect(0, &[]);
    commit(&shop);
    shop.remove("avro.toml").remove("avro.lock").remove("schemas/order.avsc");
    shop.write("api/avro.toml", CONTRACT).write("api/schemas/o.avsc", &order(&[AMOUNT_AS_TEXT]));
    for command in ["check", "snapshot", "check --against HEAD"] {
        shop.run_in("api", command, &[]).expect(1, &["type-mismatch"]);
    }
    commit(&shop);
    shop.run_in("api", "snapshot", &[]).expect(1, &["type-mismatch"]);
    shop.write("api/schemas/o.avsc", &order(&[AMOUNT, NOTE]));
    shop.run_in("api", "snapshot", &[]).expect(0, &["Recorded orders-value, version 2"]);
}

#[test]
fn an_unrelated_crate_with_a_subject_of_the_same_name_has_its_own_history() {
    let shop = Shop::new("");
    shop.run("snapshot").expect(0, &[]);
    commit(&shop);
    shop.write("demo/avro.toml", CONTRACT).write("demo/schemas/o.avsc", &order(&[AMOUNT_AS_TEXT]));
    shop.run_in("demo", "snapshot", &[]).expect(0, &["version 1"]);
    commit(&shop);
    shop.order(&[AMOUNT, NOTE]).run("check --against HEAD").expect(0, &[]);
}

#[test]
fn a_new_subject_is_covered_from_its_first_commit() {
    let shop = Shop::new(", new = true");
    commit(&shop);
    shop.run("check").expect(0, &["New orders-value"]);
    commit(shop.order(&[AMOUNT, NOTE]));
    shop.run("check").expect(0, &["New orders-value"]);
    commit(shop.order(&[AMOUNT, NOTE_AS_NUMBER]));
    commit(shop.write("README", "A break does not become history by being committed."));
    for command in ["check", "snapshot"] {
        shop.run(command).expect(1, &["type-mismatch", "version 2"]);
    }

    git(&shop, &format!("clone -q --depth 1 file://{} shallow", shop.0.path().display()));
    shop.run_in("shallow", "check", &[]).expect(2, &["shallow clone"]);
    shop.order(&[NOTE]).run("snapshot").expect(0, &["Recorded orders-value, version 3"]);
}

#[test]
fn a_rollback_of_snapshots_is_judged_and_recorded_like_any_change() {
    let shop = Shop::new("");
    for fields in [&[AMOUNT, NOTE][..], &[AMOUNT]] {
        shop.order(fields).run("snapshot").expect(0, &[]);
    }
    shop.order(&[AMOUNT, NOTE]).run("check").expect(1, &["unrecorded-schema"]);
    shop.run("snapshot").expect(0, &["Recorded orders-value, version 3"]);
    shop.order(&[AMOUNT, NOTE_AS_NUMBER]).run("snapshot").expect(1, &["type-mismatch"]);
    shop.order(&[&AMOUNT.replace("int", "long")]).run("snapshot").expect(0, &[]);
    shop.order(&[AMOUNT]).run("snapshot").expect(1, &["long cannot be read as int"]);
}

#[test]
fn a_subject_that_leaves_the_contract_is_reported_even_with_its_whole_crate() {
    let shop = Shop::new("");
    shop.contract("", "tips-value = 'long'").write("api/avro.toml", "subjects.ids = 'long'");
    shop.run("snapshot").expect(0, &[]);
    commit(&shop);
    shop.contract("", "").remove("api/avro.toml");
    shop.run("check").expect(0, &["dropped-subject]: tips-value"]);
    shop.run("check --against HEAD").expect(0, &["dropped-subject]: tips-value", "]: ids"]);
    shop.remove("avro.toml").run("check --against HEAD").expect(0, &["]: orders-value"]);
}

#[test]
fn a_broken_file_in_the_base_stops_only_the_subjects_that_need_it() {
    let shop = Shop::new("");
    shop.write("schemas/tip.avsc", r#"{"type": "array", "items": "lnog"}"#)
        .write("schemas/cut.avsc", "{");
    commit(&shop);
    shop.write("schemas/tip.avsc", r#""long""#).remove("schemas/cut.avsc");
    shop.run("check --against HEAD").expect(0, &["Compatible orders-value"]);
    shop.order(&[AMOUNT_AS_TEXT]).run("check --against HEAD").expect(1, &["type-mismatch"]);
    commit(shop.order(&[&AMOUNT.replace("int", "itn")]));
    shop.order(&[AMOUNT]).run("check --against HEAD").expect(2, &["HEAD:schemas/order.avsc"]);
}

#[test]
fn against_a_commit_a_consumer_answers_to_the_writers_and_not_to_its_former_self() {
    let (shop, consumer) = (Shop::new(""), r#", role = "consumer""#);
    shop.order(&[AMOUNT, REQUIRED_NOTE]).run("snapshot").expect(0, &[]);
    commit(shop.contract(consumer, "").order(&[AMOUNT]));
    shop.order(&[AMOUNT, REQUIRED_NOTE]).run("check --against HEAD").expect(0, &[]);
    shop.order(&[AMOUNT, NOTE_AS_NUMBER]).run("check --against HEAD").expect(1, &["version 1"]);

    commit(shop.remove("avro.lock").order(&[AMOUNT]));
    shop.order(&[AMOUNT, REQUIRED_NOTE]).run("check --against HEAD").expect(0, &[]);
    shop.order(&[AMOUNT_AS_TEXT]).run("check --against HEAD").expect(1, &["type-mismatch"]);
}

#[test]
fn other_formats_keep_their_history_through_a_move_a_comment_and_a_lifted_level() {
    for (file, text, comment, change) in [
        (
            "o.proto",
            "syntax = 'proto3'; message O { int64 a = 1; }",
            "// Cents.",
            ("int64", "string"),
        ),
        ("o.schema.json", r#"{"type": "integer"}"#, "\n\n", ("integer", "string")),
    ] {
        let (shop, contract) =
            (Shop::new(""), |level| format!("subjects.s = {{ type = '{file}'{level} }}"));
        commit(shop.write("avro.toml", &contract("")).write(&format!("schemas/{file}"), text));
        let (path, in_api) =
            (format!("api/schemas/{file}"), |command| shop.run_in("api", command, &[]));
        shop.remove("avro.toml")
            .write("api/avro.toml", &contract(""))
            .write(&path, &format!("{text}\n{comment}"));
        in_api("check --against HEAD").expect(0, &["Compatible s"]);
        in_api("snapshot").expect(0, &["version 1"]);
        shop.write(&path, &text.replace(change.0, change.1));
        in_api("check --against HEAD").expect(2, &["s has changed"]);
        shop.write("api/avro.toml", &contract(", level = 'NONE'"));
        in_api("snapshot").expect(0, &["Recorded s, version 2"]);
        shop.write("api/avro.toml", &contract("")).write(&path, text);
        in_api("check").expect(2, &["s has changed"]);
    }
}

#[test]
fn a_unit_in_any_spelling_is_a_break_and_a_new_version() {
    let at = |name| {
        format!(
            r#"{{"name": "at", "type": {{"type": "long", "connect.name": "io.debezium.time.{name}"}}}}"#
        )
    };
    let on_field =
        |unit| format!(r#"{{"name": "at", "type": "long", "logicalType": "timestamp-{unit}"}}"#);
    for (old, new) in
        [(at("MicroTimestamp"), at("Timestamp")), (on_field("millis"), on_field("micros"))]
    {
        let shop = Shop::new("");
        shop.order(&[&old]).run("snapshot").expect(0, &[]);
        shop.order(&[&new]).run("check").expect(1, &["error[time-unit]: Order.at"]);
        shop.contract(", level = 'NONE'", "")
            .run("snapshot")
            .expect(0, &["Recorded orders-value, version 2"]);
    }
}

const NEW_CONTRACT: &str = "subjects.orders-value = { type = 'shop.Order', new = true }";

/// `detour` comes between the commit that adds a note and the edit that breaks it.
fn assert_the_note_is_history(shop: &Shop, file: &str, folder: &str, detour: impl Fn()) {
    commit(shop);
    commit(shop.write(file, &order(&[AMOUNT, NOTE])));
    commit(shop.write(file, &order(&[AMOUNT, NOTE_AS_NUMBER])));
    detour();
    shop.run_in(folder, "snapshot", &[]).expect(1, &["type-mismatch", "version 2"]);
}

#[test]
fn a_new_subject_keeps_its_commits_whatever_becomes_of_its_contract() {
    let consumer = "subjects.orders-value = { type = 'shop.Order', role = 'consumer' }";
    for (between, last) in [("not TOML", NEW_CONTRACT), ("", NEW_CONTRACT), (CONTRACT, CONTRACT)] {
        let shop = Shop::new(", new = true");
        assert_the_note_is_history(&shop, "schemas/order.avsc", "", || {
            commit(shop.write("avro.toml", between));
            shop.write("avro.toml", last);
        });
    }
    let shop = Shop::new(", new = true");
    assert_the_note_is_history(&shop, "schemas/order.avsc", "api", || {
        shop.write("avro.toml", consumer).write("api/avro.toml", NEW_CONTRACT);
        commit(shop.write("api/schemas/o.avsc", &order(&[AMOUNT, NOTE_AS_NUMBER])));
    });
}

#[test]
#[cfg(unix)]
fn a_new_subjects_commits_count_behind_a_link() {
    let shop = Shop::new(", new = true");
    shop.remove("schemas/order.avsc").write("shared/order.avsc", &order(&[AMOUNT]));
    std::os::unix::fs::symlink("../shared/order.avsc", shop.0.path().join("schemas/o.avsc"))
        .unwrap();
    assert_the_note_is_history(&shop, "shared/order.avsc", "", || {});
}

#[test]
fn a_new_subjects_commits_count_in_a_submodule_with_its_own_git_folder() {
    let shop = Shop::new("");
    shop.write("avro.toml", &format!("schemas = ['vendor/v1']\n{NEW_CONTRACT}"));
    git(&shop, "init -q");
    for (step, fields) in
        [&[AMOUNT][..], &[AMOUNT, NOTE], &[AMOUNT, NOTE_AS_NUMBER]].into_iter().enumerate()
    {
        shop.write("vendor/v1/order.avsc", &order(fields));
        ["init -q", "add -A", "commit -qm schemas"]
            .iter()
            .for_each(|each| git(&shop, &format!("-C vendor {each}")));
        if step == 0 {
            git(&shop, "submodule add -q ./vendor vendor");
        }
        commit(&shop);
    }
    shop.run("check").expect(1, &["type-mismatch", "version 2"]);
}

#[test]
fn a_new_subjects_commits_count_on_both_sides_of_a_merge() {
    let shop = Shop::new(", new = true");
    commit(&shop);
    git(&shop, "branch side");
    commit(shop.order(&[AMOUNT, NOTE]));
    git(&shop, "tag noted");
    git(&shop, "checkout -q side");
    commit(shop.write("README", "Unrelated."));
    git(&shop, "merge -q --no-commit noted");
    commit(shop.order(&[AMOUNT, NOTE_AS_NUMBER]));
    shop.run("check").expect(1, &["type-mismatch", "version 2"]);
}

#[test]
fn a_base_with_an_invalid_contract_still_covers_a_new_subject() {
    let shop = Shop::new("");
    commit(shop.write("avro.toml", "not TOML"));
    shop.write("avro.toml", NEW_CONTRACT).order(&[AMOUNT_AS_TEXT]);
    shop.run("check --against HEAD").expect(1, &["type-mismatch"]);
}

#[test]
fn a_subject_that_moves_under_a_mistyped_name_is_still_compared() {
    let shop = Shop::new("");
    commit(&shop);
    shop.remove("avro.toml").write("api/avro.toml", "subjects.order-value = 'shop.Order'");
    shop.write("api/schemas/o.avsc", &order(&[AMOUNT_AS_TEXT]));
    shop.run_in("api", "check --against HEAD", &[]).expect(1, &["type-mismatch"]);
}

#[test]
fn a_moved_subjects_snapshots_count_with_a_registry_too() {
    let (shop, registry) = (Shop::new(""), Double::start(Product::Confluent));
    let online = |command| shop.run_in("api", command, &[("SCHEMA_REGISTRY_URL", &registry.url)]);
    shop.run("snapshot").expect(0, &[]);
    commit(&shop);
    shop.remove("avro.toml").write("api/avro.toml", NEW_CONTRACT);
    shop.write("api/schemas/o.avsc", &order(&[AMOUNT_AS_TEXT]));
    for command in ["check --registry", "register"] {
        online(command).expect(1, &["type-mismatch"]);
    }
    online("pull").expect(0, &["Moved orders-value"]);
    shop.run_in("api", "check", &[]).expect(1, &["type-mismatch"]);
}

#[test]
fn one_snapshot_of_a_workspace_judges_its_consumer_by_what_its_producer_records() {
    let shop = Shop::new("");
    shop.remove("avro.toml").write("Cargo.toml", "[workspace]\nmembers = ['a', 'b']");
    for (name, role) in [("a", "consumer"), ("b", "producer")] {
        shop.write(&format!("{name}/Cargo.toml"), &format!("package.name = '{name}'"))
            .write(&format!("{name}/src/lib.rs"), "")
            .write(&format!("{name}/schemas/o.avsc"), &order(&[AMOUNT]))
            .write(
                &format!("{name}/avro.toml"),
                &format!("subjects.s = {{ type = 'shop.Order', role = '{role}' }}"),
            );
    }
    shop.run("snapshot").expect(0, &[]);
    assert!(!shop.run("check").expect(0, &[]).output.contains("warning"));
    let before = shop.read("b/avro.lock");
    shop.write("b/schemas/o.avsc", &order(&[NOTE])).run("snapshot").expect(1, &["missing-default"]);
    assert_eq!(shop.read("b/avro.lock"), before);
    shop.write("a/avro.toml", "subjects.t = 'long'").remove("a/avro.lock").remove("b/avro.toml");
    shop.run("snapshot").expect(0, &[]);
    shop.run("check").expect(0, &["dropped-subject]: s"]);
}
