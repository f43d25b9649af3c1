//! `diff` and `check --against`, which need no lock.

use crate::*;

pub fn git(shop: &Shop, arguments: &str) {
    let settings = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false -c protocol.file.allow=always";
    let mut git = Command::new("git");
    Run::of(
        git.args(settings.split(' ').chain(arguments.split(' '))).current_dir(shop.0.path()),
        &[],
    )
    .expect(0, &[]);
}

pub fn commit(shop: &Shop) {
    ["init -q", "add -A", "commit -qm schemas"].iter().for_each(|arguments| git(shop, arguments));
}

#[test]
fn diff_compares_files_and_folders_at_a_level() {
    let shop = Shop::new("");
    shop.remove("avro.toml").write("new/renamed.avsc", &order(&[AMOUNT, REQUIRED_NOTE]));
    for paths in ["schemas new", "schemas/order.avsc new/renamed.avsc"] {
        shop.run(&format!("diff {paths}")).expect(1, &["missing-default", "new/renamed.avsc:3"]);
        shop.run(&format!("diff {paths} --level forward"))
            .expect(0, &["Compatible shop.Order (FORWARD)"]);
    }
    shop.run("diff schemas absent").expect(2, &["cannot read absent"]);
    shop.run("diff schemas new --level sideways").expect(2, &["not a compatibility level"]);
}

#[test]
fn a_break_is_reported_once_and_fails_every_type_that_contains_it() {
    let shop = Shop::new("");
    for (folder, cents) in [("old", "long"), ("new", "int")] {
        for (name, content) in
            [("A", "B"), ("B", "Money"), ("C", "A"), ("D", "int"), ("Money", cents)]
        {
            let fields = format!(
                r#"{{"name": "next", "type": ["null", "{name}"]}}, {{"name": "x", "type": "{content}"}}"#
            );
            shop.write(
                &format!("{folder}/{name}.avsc"),
                &format!(r#"{{"type": "record", "name": "{name}", "fields": [{fields}]}}"#),
            );
        }
    }
    let run = shop.run("diff old new");
    run.expect(
        1,
        &["A.x.x.x", "Incompatible B", "Incompatible C", "Compatible D", "Incompatible Money"],
    );
    assert_eq!(run.output.matches("[type-mismatch]").count(), 1);
}

#[test]
fn a_commit_is_a_history_with_or_without_a_contract() {
    let shop = Shop::new(r#", level = "FULL""#);
    shop.write("schemas/.hidden.avsc", "not a schema").write("schemas/заказ 2.avsc", r#""int""#);
    commit(&shop);
    shop.order(&[AMOUNT, NOTE])
        .run("check --against HEAD")
        .expect(0, &["Compatible orders-value (FULL)"]);
    shop.order(&[NOTE])
        .run("check --against HEAD")
        .expect(1, &["missing-default", "HEAD:schemas/order.avsc:2"]);
    shop.run("check --against nowhere").expect(2, &["git cannot read `nowhere`"]);
    shop.run("check --against=--output=x").expect(2, &["git cannot read"]);
    shop.remove("avro.toml")
        .order(&[AMOUNT_AS_TEXT])
        .run("check --against HEAD")
        .expect(1, &["type-mismatch"]);
}

#[test]
fn a_renamed_type_is_compared_with_its_subjects_former_one() {
    let shop = Shop::new("");
    shop.write("api/avro.toml", "schemas = ['../schemas/']\nsubjects.orders-value = 'shop.Order'");
    commit(&shop);
    shop.write("api/avro.toml", "schemas = ['../schemas/']\nsubjects.orders-value = 'shop.Sale'")
        .write("schemas/order.avsc", &order(&[AMOUNT]).replace("Order", "Sale"));
    shop.run_in("api", "check --against HEAD", &[]).expect(1, &["name-mismatch"]);
}

#[test]
fn a_commit_without_the_schemas_is_no_pass() {
    let shop = Shop::new("");
    commit(shop.remove("schemas/order.avsc"));
    shop.order(&[AMOUNT])
        .run("check --against HEAD")
        .expect(2, &["HEAD has none of these schemas"]);
}

#[test]
fn a_waiver_that_the_commit_had_hides_no_later_break() {
    let (shop, waiver) = (
        Shop::new(""),
        "[[waivers]]\nsubject = 'orders-value'\nrule = 'type-mismatch'\npath = \
         'Order.amount'\nversion = 1\nreason = 'Unused.'",
    );
    commit(&shop);
    shop.contract("", waiver).order(&[AMOUNT_AS_TEXT]).run("check --against HEAD").expect(0, &[]);
    commit(&shop);
    shop.order(&[AMOUNT]).run("check --against HEAD").expect(1, &["type-mismatch"]);
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_followed_or_refused_but_never_taken_for_new() {
    let (shop, outside) = (Shop::new(""), Shop::new(""));
    shop.write("shared/order.avsc", &order(&[AMOUNT])).remove("schemas/order.avsc");
    let link = |target: &std::path::Path, name| {
        std::os::unix::fs::symlink(target, shop.0.path().join(name)).unwrap()
    };
    link("../shared".as_ref(), "schemas/shared");
    commit(&shop);
    shop.write("shared/order.avsc", &order(&[AMOUNT_AS_TEXT]))
        .run("check --against HEAD")
        .expect(1, &["type-mismatch"]);

    shop.remove("schemas/shared");
    link(&outside.0.path().join("schemas"), "schemas/shared");
    commit(&shop);
    shop.run("check --against HEAD").expect(2, &["outside the repository"]);
}

#[test]
fn no_format_lets_a_schema_or_its_name_give_commands_to_a_log() {
    let shop = Shop::new("");
    shop.write("odd/##[error]\u{9b}.avsc", r###""##[error]""###);
    for command in ["diff odd odd", "generate odd"] {
        for format in ["human", "json", "github"] {
            let output = shop.run(&format!("{command} --format {format}")).output;
            assert!(
                output.contains("[error]") && !output.contains("##[") && !output.contains('\u{9b}'),
                "{output}"
            );
        }
    }
}

#[test]
fn the_alias_that_a_finding_suggests_mends_it() {
    let shop = Shop::new("");
    let record = |name: &str| format!(r#"{{"type": "record", {name}, "fields": []}}"#);
    shop.write("old.avsc", &record(r#""name": "r2""#))
        .write("new.avsc", &record(r#""name": "a.File""#));
    shop.run("diff old.avsc new.avsc").expect(1, &[r#""aliases": [".r2"]"#]);
    shop.write("new.avsc", &record(r#""name": "a.File", "aliases": [".r2"]"#));
    shop.run("diff old.avsc new.avsc").expect(0, &[]);
}
