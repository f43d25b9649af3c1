//! `diff` and `check --against`, which need no lock.

use crate::*;

fn commit(shop: &Shop) {
    for arguments in [
        "init -q",
        "add .",
        "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm schemas",
    ] {
        Run::of(Command::new("git").args(arguments.split(' ')).current_dir(shop.0.path()), &[])
            .expect(0, &[]);
    }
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
