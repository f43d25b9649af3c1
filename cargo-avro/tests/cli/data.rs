//! `cat`, `encode` and `decode`, and input other than .avsc.

use registry_double::{Double, Product};

use crate::*;

const LINES: &str = "{\"amount\":1}\n{\"amount\":5}\n";

impl Shop {
    fn input(&self, bytes: &[u8]) -> &Self {
        fs::write(self.0.path().join("out"), bytes).unwrap();
        self
    }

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
    assert_eq!(shop.run("decode out --schema schemas --framing confluent").output, LINES);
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
    shop.order(&[])
        .run("decode in.jsonl --schema schemas --framing bare")
        .expect(2, &["take no bytes"]);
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

#[test]
fn another_registrys_framing_gives_no_record() {
    let (shop, glue) = (Shop::new(""), [&[3, 0][..], &[8; 16], &[2]].concat());
    shop.input(&glue).run("decode out --schema schemas").expect(2, &["Glue"]).lacks(&["amount"]);
    shop.run("decode out --schema schemas --framing bare").expect(0, &["amount"]);
    shop.input(&[0, 0, 0, 0, 0, 0, 0, 0, 7, 2])
        .run("decode out --schema schemas --framing confluent")
        .expect(2, &["eight bytes"])
        .lacks(&["amount"]);
}

#[test]
fn zeros_after_a_framed_message_are_padding() {
    let shop = Shop::new("");
    for (zeros, delimiter) in (0..10).flat_map(|zeros| [(zeros, ""), (zeros, "\n")]) {
        let message =
            |amount| [&[0, 0, 0, 0, 7, amount], &vec![0; zeros][..], delimiter.as_bytes()].concat();
        shop.input(&[message(2), message(10)].concat());
        assert_eq!(shop.run("decode out --schema schemas --id 7").expect(0, &[]).output, LINES);
    }
    shop.input(&[0, 0, 0, 0, 7, 2, 0, 0, 0, 0, 7])
        .run("decode out --schema schemas --id 7")
        .expect(2, &["ends"]);
}

#[test]
fn a_message_is_never_read_with_another_schema_than_its_ids() {
    let (double, shop) = (Double::start(Product::Confluent), Shop::new(""));
    let tip = r#"{"name": "tip", "type": "int"}"#;
    double.add("orders-value", &order(&[AMOUNT, tip]));
    double.add("orders-value", &order(&[tip, AMOUNT]));
    shop.order(&[AMOUNT, tip]).input(&[0, 0, 0, 0, 1, 2, 4, 0, 0, 0, 0, 2, 6, 8]);
    shop.online(&double.url, "decode out --schema schemas --framing confluent")
        .expect(2, &[r#"{"amount":1,"tip":2}"#, "the id 2"])
        .lacks(&[":3"]);
    shop.write("in.jsonl", LINES)
        .online(&double.url, "encode in.jsonl --schema schemas --id 2 --registry")
        .expect(2, &["id 2 is not the one"]);
    shop.online(&double.url, "decode --registry out").expect(0, &[r#"{"tip":3,"amount":4}"#]);
    shop.online(&double.url, "decode --registry absent.bin").expect(2, &["URL is invalid"]);
}

#[test]
fn a_subject_with_a_rule_is_neither_written_nor_read_unless_that_is_ignored() {
    let (double, shop) = (Double::start(Product::Confluent), Shop::new(""));
    let rules = serde_json::json!({"domainRules": [{"name": "pii", "type": "ENCRYPT"}]});
    double.add_request("s", &serde_json::json!({"schema": order(&[AMOUNT]), "ruleSet": rules}));
    shop.write("in.jsonl", LINES).write("bare", "\x02").input(&[0, 0, 0, 0, 1, 2]);
    for command in [
        "encode in.jsonl --subject s",
        "encode in.jsonl --id 1",
        "encode in.jsonl --schema schemas --id 1 --registry",
        "decode out",
        "decode out --schema schemas --registry",
        "decode bare --subject s --framing bare",
    ] {
        assert!(
            shop.online(&double.url, command)
                .expect(2, &["`pii`"])
                .output
                .starts_with("error[unsupported-rule]")
        );
        shop.online(&double.url, &format!("{command} --ignore-rule pii")).expect(0, &[]);
    }
}

#[test]
fn encode_takes_indented_values_and_an_array_of_records() {
    let shop = Shop::new("");
    for input in [
        "{\n  \"amount\": 1\n}\n{\n  \"amount\": 5\n}\n",
        "\u{feff}[\r\n  {\"amount\": 1},\r\n  {\"amount\": 5}\r\n]",
        r#"[] [{"amount":1}]{"amount":5}"#,
    ] {
        assert_eq!(shop.write("in.jsonl", input).encode("--schema schemas"), [2, 10]);
    }
    for (input, cause) in [
        (
            "[{\"amount\": 1},\n{\n\"amount\": \"}\"}]",
            r#"line 3: Order.amount: expected a whole number that fits 32 bits, not this string (found "}")"#,
        ),
        ("[{\"amount\": 1}\n{\"amount\": 1}]", "line 2: this is not JSON"),
        ("[{\"amount\": 1},]", "expected a value"),
        ("[{\"amount\": 1}", "does not end"),
    ] {
        shop.write("in.jsonl", input).run("encode in.jsonl --schema schemas").expect(2, &[cause]);
    }
    shop.write("list.avsc", r#"{"type": "array", "items": "int"}"#).write("in.jsonl", "[1,\n 5]");
    assert_eq!(shop.encode("--schema list.avsc"), [4, 2, 10, 0]);
    shop.write("text.avsc", r#""string""#).write("in.jsonl", r#""a\"]" "\\""#);
    assert_eq!(shop.encode("--schema text.avsc"), b"\x06a\"]\x02\\");
}

#[test]
fn encode_checks_a_uuid_that_decode_shows_as_it_is() {
    let shop = Shop::new("");
    shop.order(&[r#"{"name": "id", "type": {"type": "string", "logicalType": "uuid"}}"#]);
    for text in ["pending", "3f2b8c1e5a474d099b6e0c1d2e3f4a5b"] {
        shop.write("in.jsonl", &format!(r#"{{"id": "{text}"}}"#));
        shop.run("encode in.jsonl --schema schemas").expect(2, &["Order.id", text]);
    }
    shop.input(b"\x0epending").run("decode out --schema schemas --plain").expect(0, &["pending"]);
}

#[test]
fn a_record_that_is_not_utf8_is_reported_and_the_others_are_printed() {
    let shop = Shop::new("");
    shop.order(&[REQUIRED_NOTE])
        .write("in.jsonl", r#"{"note": "soup"} {"note": "crXpe"} {"note": "tart"}"#);
    for (framing, read) in
        [("--codec null", "cat out"), ("--id 7", "decode out --schema schemas --id 7")]
    {
        let mut bytes = shop.encode(&format!("--schema schemas {framing}"));
        let at = bytes.windows(3).position(|window| window == b"crX").unwrap();
        bytes[at + 2] = 0xea;
        shop.input(&bytes)
            .run(read)
            .expect(2, &["soup\"}\n{\"note\":\"tart", "Order.note", "not UTF-8"]);
    }
}

#[test]
fn a_wrong_schema_in_a_header_is_one_sentence() {
    let shop = Shop::new("");
    let file = shop.write("in.jsonl", LINES).encode("--schema schemas --codec null");
    let at = file.windows(6).position(|window| window == b"\"name\"").unwrap();
    let nameless = [&file[..at], b"\"xxxx\"", &file[at + 6..]].concat();
    shop.input(&nameless).run("cat out").expect(2, &["this record has no `name`"]).lacks(&["\\n"]);
}

#[test]
fn a_long_chain_of_files_serves_every_command_and_each_limit_has_its_option() {
    let shop = Shop::new("");
    for number in 1..=300 {
        let next = if number == 300 { "long".into() } else { format!("T{}", number + 1) };
        let fields = format!(r#"[{{"name": "next", "type": ["null", "{next}"]}}]"#);
        shop.write(
            &format!("schemas/t{number}.avsc"),
            &format!(r#"{{"type": "record", "name": "T{number}", "fields": {fields}}}"#),
        );
    }
    shop.write("avro.toml", "subjects.t = 'T1'").run("snapshot").expect(0, &[]);
    shop.run("check").expect(0, &["Unchanged t"]);
    let deep = "{\"next\":".repeat(300) + "7" + &"}".repeat(300) + "\n";
    let arguments = "--schema schemas --type T1 --plain --codec null";
    shop.write("in.jsonl", &deep)
        .run(&format!("encode in.jsonl {arguments}"))
        .expect(2, &["`--max-depth`"]);
    shop.encode(&format!("{arguments} --max-depth 300"));
    shop.run("cat out").expect(2, &["`--max-depth`"]);
    assert_eq!(shop.run("cat out --plain --max-depth 300").output, deep);

    let arrays = r#"{"type":"array","items":"#.repeat(300) + r#""int""# + &"}".repeat(300);
    shop.write("schemas/order.avsc", &arrays)
        .write("avro.toml", "subjects.a = 'order.avsc'")
        .remove("avro.lock");
    for command in ["snapshot", "check", "diff schemas schemas"] {
        shop.run(command).expect(2, &["`--max-schema-depth`"]);
        shop.run(&format!("{command} --max-schema-depth 300")).expect(0, &[]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn cat_streams_a_value_whose_text_would_not_fit_in_memory() {
    let shop = Shop::new("");
    let file = fs::File::create(shop.0.path().join("zeros.avro")).unwrap();
    let mut writer = avro_wire::container::Writer::new(file).unwrap();
    writer.append(&vec![0_u8; 48 << 20]).and(writer.finish()).unwrap();
    let capped = r#"ulimit -v 360000 && "$0" cat zeros.avro | wc -c"#;
    Run::of(
        Command::new("sh")
            .args(["-c", capped, env!("CARGO_BIN_EXE_cargo-avro")])
            .current_dir(shop.0.path()),
        &[],
    )
    .expect(0, &[&(6 * (48 << 20) + 3).to_string()]);
}

#[test]
fn an_idl_file_may_repeat_a_type_that_it_imports_if_the_two_agree() {
    let shop = Shop::new("");
    let protocol =
        |name: &str, body: &str| format!("@namespace(\"shop\")\nprotocol {name} {{\n{body}\n}}");
    let loans = |symbols: &str| {
        let body = format!(
            "// import idl \"absent.avdl\";\nimport idl \"common.avdl\"; import idl \"also.avdl\";\n\
             enum Binding {{ {symbols} }} record Loan {{ Binding binding = \"SOFT\"; Shelf shelf; }}"
        );
        shop.write("idl/loans.avdl", &protocol("Loans", &body)).run("generate idl/loans.avdl")
    };
    shop.write(
        "idl/common.avdl",
        &protocol("Common", "enum Binding { SOFT, HARD } record Shelf { Binding only; }"),
    );
    shop.write("idl/also.avdl", &protocol("Also", "enum Binding { SOFT, HARD }"));
    assert_eq!(
        loans("SOFT, HARD")
            .expect(0, &["struct Loan", "struct Shelf"])
            .output
            .matches("pub enum")
            .count(),
        1
    );
    loans("SOFT, SPIRAL").expect(2, &["`shop.Binding` is defined twice"]);
}

#[test]
fn with_a_registry_each_message_is_read_by_its_id_into_the_named_schema() {
    let (double, shop) = (Double::start(Product::Confluent), Shop::new(""));
    let tip = r#"{"name": "tip", "type": "long", "default": 9}"#;
    double.add("a-value", &order(&[AMOUNT]));
    double.add(
        "b-value",
        &order(&[
            r#"{"name": "tip", "type": "int"}"#,
            r#"{"name": "gone", "type": "string"}"#,
            AMOUNT,
        ]),
    );
    double.add("c-value", &order(&[AMOUNT_AS_TEXT]));
    let (command, both) =
        ("decode out --schema schemas --registry", b"\0\0\0\0\x01\x02\0\0\0\0\x02\x06\x02x\x08");
    let lines = "{\"amount\":1,\"tip\":9}\n{\"amount\":4,\"tip\":3}\n";
    assert_eq!(
        shop.order(&[AMOUNT, tip]).input(both).online(&double.url, command).expect(0, &[]).output,
        lines
    );
    shop.input(&[&both[..], b"\0\0\0\0\x03\x02x"].concat())
        .online(&double.url, command)
        .expect(2, &[lines, "id 3 do not fit", "type-mismatch"]);
}

#[test]
fn samples_are_seeded_and_encode_takes_them_in_both_kinds_of_json() {
    let shop = Shop::new("");
    shop.order(&[
        r#"{"name": "total", "type": {"type": "bytes", "logicalType": "decimal", "precision": 40, "scale": 2}}"#,
        r#"{"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}}"#,
        r#"{"name": "more", "type": {"type": "map", "values": ["null", "float", "string", "Order"]}}"#,
    ]);
    let sample = |options: &str| {
        let command = format!("sample --schema schemas --now 2001-01-31T00:00:00Z{options}");
        shop.run(&command).expect(0, &[]).output.clone()
    };
    for (kind, edges) in [("", ""), ("", " --edges"), (" --plain", ""), (" --plain", " --edges")] {
        let lines = sample(&format!(" -n 100{kind}{edges}"));
        assert_eq!(lines.lines().count(), 100);
        shop.write("in.jsonl", &lines).encode(&format!("--schema schemas --codec null{kind}"));
        assert_eq!(shop.run(&format!("cat out{kind}")).output, lines);
    }
    assert!(sample(" --plain").lines().all(|line| line.contains(r#""at":"2001-01-"#)));
    assert_eq!(sample(" --seed 1"), sample(" --seed 1"));
    assert_ne!(sample(" --seed 1"), sample(" --seed 2"));
    shop.run("sample").expect(2, &["no-schema"]);
}
