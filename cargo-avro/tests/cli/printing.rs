//! The formats for CI, and `generate`.

use serde_json::{Value, json};

use crate::*;

#[test]
fn json_is_one_object_even_when_nothing_could_be_checked() {
    let shop = Shop::new("");
    let run = |code| {
        serde_json::from_str::<Value>(&shop.run("check --format json").expect(code, &[]).output)
            .unwrap()
    };
    assert_eq!(run(2)["outcome"], "unchecked");
    shop.run("snapshot").expect(0, &[]);
    shop.order(&[AMOUNT_AS_TEXT]);
    let report = run(1);
    assert_eq!(
        report["subjects"],
        json!([{"subject": "orders-value", "status": "incompatible", "level": "BACKWARD", "version": null}])
    );
    let facts = ["rule", "class", "path", "file", "line", "direction", "version"]
        .map(|key| report["findings"][0][key].clone());
    assert_eq!(
        Value::from_iter(facts),
        json!([
            "type-mismatch",
            "unreadable",
            "Order.amount",
            "schemas/order.avsc",
            2,
            "backward",
            1
        ])
    );
}

#[test]
fn a_schemas_text_stays_inside_its_github_annotation() {
    let shop = Shop::new("");
    shop.write("a,b/new.avsc", &order(&[r#"{"name": "x\n::add-mask::100%", "type": "int"}"#]));
    let top = shop.0.path().parent().unwrap().to_str().unwrap();
    let run = shop.run_in("", "diff schemas a,b --format github", &[("GITHUB_WORKSPACE", top)]);
    let place = format!(
        "::error file={}/a%2Cb/new.avsc,line=2,col=10,title=missing-default::",
        shop.0.path().file_name().unwrap().display()
    );
    run.expect(1, &[&place, "100%25", "%0Ahelp: "]);
    assert_eq!(run.output.lines().count(), 1);
}

#[test]
fn generate_prints_the_same_rust_for_a_file_as_windows_saves_it() {
    let shop = Shop::new("");
    let clean = shop.run("generate schemas");
    clean.expect(0, &["pub struct Order", "pub amount: i32"]);
    shop.write(
        "schemas/order.avsc",
        &format!("\u{feff}{}\r\n", order(&[AMOUNT]).replace('\n', "\r\n")),
    );
    assert_eq!(shop.run("generate schemas/order.avsc").output, clean.output);
    shop.order(&[r#"{"name": "a", "type": "itn"}"#])
        .run("generate schemas")
        .expect(2, &["did you mean `int`?"]);
}
