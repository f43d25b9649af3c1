//! `cat`, `encode` and `decode`, and input other than .avsc.

use registry_double::{Double, Product};

use crate::*;

const LINES: &str = "{\"amount\":1}\n{\"amount\":5}\n";

impl Shop {
    /// Runs `encode` on `in.jsonl`, and saves the result as `out`.
    fn encode(&self, arguments: &str) -> Vec<u8> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-avro"));
        let output = command
            .arg("encode")
            .args(arguments.split(' '))
            .current_dir(self.0.path())
            .stdin(fs::File::open(self.0.path().join("in.jsonl")).unwrap())
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        fs::write(self.0.path().join("out"), &output.stdout).unwrap();
        output.stdout
    }
}

#[test]
fn json_lines_go_to_each_framing_and_back() {
    let shop = Shop::new("");
    shop.write("in.jsonl", &format!("\u{feff}{}\r\n", LINES.replace('\n', "\r\n")));
    assert_eq!(shop.encode("--schema schemas"), [2, 10]);
    assert_eq!(shop.run("decode out --schema schemas").expect(0, &[]).output, LINES);
    assert_eq!(
        shop.encode("--schema schemas --id 10 --delimiter \n"),
        b"\0\0\0\0\n\x02\n\0\0\0\0\n\n\n"
    );
    assert_eq!(shop.run("decode out --schema schemas --id 10").output, LINES);
    shop.run("decode out --schema schemas --id 9").expect(2, &["id 10"]);
    assert_eq!(shop.encode("--schema schemas --framing single-object")[..2], [0xc3, 1]);
    assert_eq!(shop.run("decode out --schema schemas --framing single-object").output, LINES);
    for codec in ["null", "deflate", "snappy", "zstandard", "bzip2", "xz"] {
        shop.encode(&format!("--schema schemas --codec {codec}"));
        assert_eq!([shop.run("cat out").output, shop.run("decode out").output], [LINES; 2]);
    }
    shop.run("cat out --schema").expect(0, &[r#"{"name": "amount", "type": "int"}"#]);
}

#[test]
fn framed_messages_are_never_taken_for_bare_ones() {
    let shop = Shop::new("");
    shop.write("in.jsonl", LINES).encode("--schema schemas --id 7");
    shop.run("decode out --schema schemas").expect(2, &["--framing"]).lacks(&["amount"]);
    assert_eq!(shop.run("decode out --schema schemas --registry").output, LINES);
    shop.encode("--schema schemas --framing single-object");
    assert_eq!(shop.run("decode out --schema schemas").output, LINES);
    shop.order(&[AMOUNT, NOTE]).run("decode out --schema schemas").expect(2, &["--framing"]);
}

#[test]
fn a_message_may_be_longer_than_a_read() {
    let (shop, line) = (Shop::new(""), format!("[{}1]\n", "300,".repeat(400_000)));
    shop.write("list.avsc", r#"{"type": "array", "items": "int"}"#)
        .write("in.jsonl", &line.repeat(2))
        .encode("--schema list.avsc");
    assert!(shop.run("decode out --schema list.avsc").output == line.repeat(2));
}

#[test]
fn the_registry_gives_the_schema_and_the_id() {
    let (double, shop) = (Double::start(Product::Confluent), Shop::new(""));
    double.add("dates", r#"{"type": "int", "logicalType": "date"}"#);
    double.add("orders-value", &order(&[AMOUNT]));
    let orders = shop
        .write("in.jsonl", LINES)
        .encode(&format!("--subject orders-value --registry {}", double.url));
    fs::write(shop.0.path().join("out"), [&orders[..], &[0, 0, 0, 0, 1, 2]].concat()).unwrap();
    assert_eq!(
        shop.online(&double.url, "decode out --plain").output,
        format!("{LINES}\"1970-01-02\"\n")
    );
}

#[test]
fn bad_data_is_an_error_after_the_good_records() {
    let shop = Shop::new("");
    shop.write("bad.jsonl", &format!("{LINES}\n{{\"amount\": \"x\"}}"))
        .run("encode bad.jsonl --schema schemas")
        .expect(2, &["\x02\n", "line 4: Order.amount"]);
    let file = shop.write("in.jsonl", LINES).encode("--schema schemas --codec null");
    fs::write(shop.0.path().join("cut"), &file[..file.len() - 17]).unwrap();
    shop.run("cat cut")
        .expect(2, &["{\"amount\":1}\n", &format!("cut: byte {}", file.len() - 20), "cut short"]);
    shop.run("cat in.jsonl").expect(2, &["not an Avro container file"]);
    shop.run("decode in.jsonl").expect(2, &["plain JSON"]);
    shop.order(&[]).run("decode in.jsonl --schema schemas").expect(2, &["take no bytes"]);
}

#[test]
fn idl_and_protocols_serve_every_command() {
    let shop = Shop::new("");
    let idl = |amount: &str| {
        format!(
            "\u{feff}namespace shop;\r\nimport protocol \"../shared/types.avpr\";\r\nrecord Order \
             {{ {amount} amount; State state; }}\r\n"
        )
    };
    shop.write("shared/types.avpr", r#"{"protocol": "P", "namespace": "shop", "types": [{"type": "enum", "name": "State", "symbols": ["A"]}], "messages": {}}"#);
    shop.remove("schemas/order.avsc").write("schemas/order.avdl", &idl("int"));
    shop.run("generate schemas")
        .expect(0, &["pub struct Order", "pub enum State"])
        .lacks(&["Types"]);
    shop.run("generate shared").expect(0, &["pub enum State"]);
    shop.write(
        "avro.toml",
        "schemas = ['schemas', 'shared']\nsubjects.orders-value = 'shop.Order'",
    )
    .run("snapshot")
    .expect(0, &[]);
    crate::history::commit(&shop);
    shop.write("schemas/order.avdl", &idl("string"));
    for check in ["check", "check --against HEAD"] {
        shop.run(check).expect(1, &["Order.amount", "order.avdl"]);
    }
    shop.write("schemas/order.avdl", &idl("Nope"))
        .run("check")
        .expect(2, &["order.avdl:3:", "Nope"]);
}
