//! `add` and `subjects`.

use projects::Project;
use registry_double::{Double, Product, Reply};
use serde_json::{Value, json};

use crate::*;

fn record(name: &str, fields: &[(&str, Value)]) -> Value {
    let field = |(name, kind): &(&str, Value)| match kind {
        Value::Array(_) => json!({"name": name, "type": kind, "default": null}),
        _ => json!({"name": name, "type": kind}),
    };
    json!({"type": "record", "name": name, "connect.name": name, "fields": Vec::from_iter(fields.iter().map(field))})
}

/// A table's envelope, from a connector whose `Source` has these fields.
fn envelope(table: &str, source: &[&str]) -> String {
    let day = json!({"type": "int", "connect.name": "io.debezium.time.Date"});
    let row = format!("{table}.Value");
    let source = Vec::from_iter(source.iter().map(|name| (*name, json!(["null", "long"]))));
    let fields = [
        ("before", json!(["null", record(&row, &[("day", day)])])),
        ("after", json!(["null", row])),
        ("source", record("io.debezium.connector.postgresql.Source", &source)),
        ("op", json!("string")),
    ];
    record(&format!("{table}.Envelope"), &fields).to_string()
}

fn unnamed(field: &str, kind: &str) -> String {
    record("io.confluent.connect.avro.ConnectDefault", &[(field, json!(kind))]).to_string()
}

/// The connector was upgraded before `trucks` last changed, and two other topics have no names for their records.
fn fleet() -> Double {
    let double = Double::start(Product::Confluent);
    double.add("fleet.public.trips-value", &envelope("fleet.public.trips", &["lsn"]));
    double.add("fleet.public.trucks-value", &envelope("fleet.public.trucks", &["lsn"]));
    double.add("fleet.public.trucks-value", &envelope("fleet.public.trucks", &["ts_us", "lsn"]));
    double.add("fleet.public.trucks-key", r#""long""#);
    double.add("fuel-value", &unnamed("litres", "int"));
    double.add("tolls-value", &unnamed("road", "string"));
    double
}

fn empty() -> Shop {
    Shop(tempfile::tempdir().unwrap())
}

fn files(shop: &Shop) -> Vec<(String, String)> {
    let entries = [shop.0.path().to_owned(), shop.0.path().join("schemas")].map(fs::read_dir);
    let paths = entries.into_iter().flatten().flatten().map(|entry| entry.unwrap().path());
    let mut all = Vec::from_iter(
        paths.filter_map(|path| Some((path.display().to_string(), fs::read_to_string(path).ok()?))),
    );
    all.sort();
    all
}

#[test]
fn adding_saves_lists_and_locks_subjects_and_a_second_run_changes_nothing() {
    let (double, shop) = (fleet(), empty());
    shop.online(&double.url, "add fleet.*")
        .expect(
            0,
            &[
                "Added fleet.public.trucks-value as fleet::public::trucks::Envelope",
                "Added fleet.public.trucks-key as i64",
                "put `avro-codegen` under [build-dependencies]",
                r#"call `avro_codegen::compile(["schemas"])?`"#,
            ],
        )
        .lacks(&["fuel"]);
    let listed = r#""fleet.public.trips-value" = { type = "fleet.public.trips.Envelope", role = "consumer" }"#;
    assert!(shop.read("avro.toml").unwrap().contains(listed));
    shop.run("check").expect(0, &["fleet.public.trucks-value"]);

    let before = files(&shop);
    shop.online(&double.url, "add fleet.*").expect(0, &["Unchanged avro.lock"]).lacks(&["Wrote"]);
    shop.online(&double.url, "pull fleet.public.trucks-value").expect(0, &[]).lacks(&["Wrote"]);
    assert_eq!(files(&shop), before);
}

#[test]
fn adding_keeps_the_users_comments_and_line_ends() {
    let (double, shop) = (fleet(), Shop::new(""));
    double.add("orders-value", &order(&[AMOUNT]));
    let own = "# Ours.\r\n[subjects]\r\norders-value  = 'shop.Order' # since May\r\n";
    shop.write("avro.toml", own).write("build.rs", "avro_codegen::compile");
    shop.write("Cargo.toml", "[package]\n[dependencies]\navro-wire = '0.1'");
    shop.online(&double.url, "add fuel-value")
        .expect(0, &["`avro-kafka`"])
        .lacks(&["`avro-wire`", "build.rs"]);
    let added =
        r#"fuel-value = { type = "io.confluent.connect.avro.ConnectDefault", role = "consumer" }"#;
    assert_eq!(shop.read("avro.toml").unwrap(), format!("{own}{added}\r\n"));
}

#[test]
fn adding_keeps_comments_in_their_places() {
    let (double, shop) = (fleet(), empty());
    shop.write("ours/order.avsc", &order(&[AMOUNT]));
    shop.write("avro.toml", "schemas = 'ours/order.avsc' # Only one.\n# More to come.\n");
    shop.online(&double.url, "add fuel-value").expect(0, &[]);
    let start = "schemas = [\"ours/order.avsc\", \"schemas\"] # Only one.\n# More to come.\n\n[subjects]\nfuel";
    assert!(shop.read("avro.toml").unwrap().starts_with(start), "{:?}", shop.read("avro.toml"));
}

#[test]
fn an_added_subject_never_changes_or_shares_the_users_own_types() {
    let (double, shop) = (Double::start(Product::Confluent), Shop::new(", new = true"));
    let own = shop.read("schemas/order.avsc");
    double.add("a-value", &order(&[AMOUNT]));
    shop.online(&double.url, "add a-value").expect(0, &["as a_value::Order"]);
    double.add("a-value", &order(&[AMOUNT, NOTE]));
    shop.online(&double.url, "pull --force a-value").expect(0, &["Wrote schemas/a-value.avsc"]);
    assert_eq!(shop.read("schemas/order.avsc"), own);
    shop.order(&[NOTE]).run("check").expect(0, &["a-value"]);
}

#[test]
fn subjects_share_a_type_until_it_differs() {
    let (double, shop) = (Double::start(Product::Confluent), empty());
    ["a-value", "b-value"].iter().for_each(|subject| _ = double.add(subject, &order(&[AMOUNT])));
    for (table, source) in [("c", "lsn"), ("d", "xmin"), ("e", "xmin"), ("f", "xmin")] {
        double.add(&format!("{table}-value"), &envelope(table, &[source]));
    }
    shop.online(&double.url, "add a-value b-value c-value d-value e-value")
        .expect(0, &["b-value as shop::Order"]);
    shop.online(&double.url, "add f-value").expect(0, &[]);
    assert_eq!(shop.run("generate schemas").output.matches("pub struct Source ").count(), 2);

    double.add("b-value", &order(&[AMOUNT, NOTE]));
    double.add("e-value", &envelope("e", &["xmin", "ts_us"]));
    shop.online(&double.url, "pull --force b-value e-value").expect(0, &["Wrote avro.toml"]);
    assert!(
        shop.read("avro.toml").unwrap().contains(r#"b-value = { type = "b_value.Order", role"#)
    );
    assert_eq!(shop.run("generate schemas").output.matches("pub struct Source ").count(), 3);
    shop.run("check").expect(0, &[]);
}

#[test]
fn a_proto_file_that_is_also_imported_is_saved_once_and_a_clash_saves_nothing() {
    let (double, shop) = (Double::start(Product::Confluent), empty());
    let proto = |subject: &str, text: &str, references: Value| {
        let text = format!("syntax = \"proto3\"; package x; {text}");
        double.add_request(
            subject,
            &json!({"schemaType": "PROTOBUF", "schema": text, "references": references}),
        )
    };
    proto("money", "message Money { int64 cents = 1; }", json!([]));
    let import = json!([{"name": "shop/money.proto", "subject": "money", "version": 1}]);
    proto("sale-value", "import \"shop/money.proto\"; message Sale { Money total = 1; }", import);
    shop.online(&double.url, "add *").expect(0, &["Added money in shop/money.proto"]);
    shop.run("generate schemas").expect(0, &["pub struct Sale"]);

    let before = files(&shop);
    proto("other-value", "message Sale { string id = 1; }", json!([]));
    shop.online(&double.url, "add other-value").expect(2, &["do not compile together", "x.Sale"]);
    assert_eq!(files(&shop), before);
}

#[test]
fn adding_writes_nothing_if_a_fetch_fails_or_a_name_matches_nothing() {
    let (double, shop) = (fleet(), empty());
    shop.online(&double.url, "add fuel-value toll-value")
        .expect(2, &["did you mean `tolls-value`?"]);
    shop.online(&double.url, "add fuel-value depot.*").expect(2, &["no subject `depot.*`"]);
    double.intercept(|request| {
        request.target.contains("trucks-value/versions/1").then(|| Reply::new(503, ""))
    });
    shop.online(&double.url, "add *").expect(2, &["unavailable"]);
    assert_eq!(files(&shop), []);
}

#[test]
fn adding_reports_an_earlier_version_that_the_latest_cannot_read() {
    let (double, shop) = (Double::start(Product::Confluent), empty());
    double.set_level("", "NONE");
    double.add("orders-value", &order(&[AMOUNT]));
    double.add("orders-value", &order(&[AMOUNT, REQUIRED_NOTE]));
    shop.online(&double.url, "add orders-value")
        .expect(1, &["Added orders-value", "missing-default"]);
}

#[test]
fn subjects_with_different_types_of_one_name_compile_together_and_read_their_messages() {
    let (double, project) =
        (fleet(), Project::new(env!("CARGO_TARGET_TMPDIR"), "added", "2024", &[]));
    let avro = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-avro"));
        Run::of(
            command.args(arguments.split(' ')).current_dir(&project.root),
            &[("SCHEMA_REGISTRY_URL", &double.url)],
        )
    };
    project.write("build.rs", r#"fn main() { avro_codegen::compile(["schemas"]).unwrap(); }"#);
    project.write("src/main.rs", "fn main() {}");
    // Its row is so wide that it is boxed.
    let columns =
        String::from_iter((0..200).map(|at| format!(r#"{{"name":"c{at}","type":"string"}},"#)));
    double.add(
        "fleet.public.wide-value",
        &envelope("fleet.public.wide", &["lsn"])
            .replace(r#"{"name":"day""#, &(columns + r#"{"name":"day""#)),
    );
    avro("add fleet.*-value fuel-value").expect(0, &[]);
    avro("add tolls-value").expect(0, &["as tolls_value::ConnectDefault"]);
    // The types keep their places when the subjects change.
    double.add("tolls-value", &unnamed("road", "bytes"));
    double.add("fleet.public.trips-value", &envelope("fleet.public.trips", &["lsn", "xmin"]));
    avro("pull --force tolls-value fleet.public.trips-value fleet.public.trucks-value")
        .expect(0, &[]);

    let writers = [
        envelope("staging.public.trucks", &["ts_us", "lsn"]),
        envelope("fleet.public.trips", &["lsn"]),
        unnamed("litres", "int"),
        unnamed("road", "string"),
    ];
    let main = r#"
        avro_wire::include_avro!();
        use avro_wire::{Resolver, Schema, change::Change};
        fn read<T: avro_wire::Avro>(writer: usize, bytes: &[u8]) -> T {
            Resolver::new(&Schema::parse(WRITERS[writer]).unwrap()).unwrap().decode(bytes).unwrap()
        }
        fn main() {
            let truck: fleet::public::trucks::Envelope = read(0, b"\0\x02\x02\x02\x08\x02\x0a\x02c");
            let _: &fleet::public::trucks_value::Source = &truck.source;
            println!("{:?}", Change::of(Some(truck)));
            println!("{:?}", Change::of(Some(read::<fleet::public::trips::Envelope>(1, b"\0\x02\x04\x02\x0c\x02r"))));
            println!("{:?}", Change::of(None::<fleet::public::wide::Envelope>));
            println!("{:?}", read::<io::confluent::connect::avro::ConnectDefault>(2, b"\x0e"));
            println!("{:?}", read::<tolls_value::ConnectDefault>(3, b"\x02A"));
        }"#;
    project.write("src/main.rs", &format!("const WRITERS: [&str; 4] = {writers:?};{main}"));
    project.cargo(&["run", "--quiet"], &[]).expect(0, &[
        "Insert { row: Value { day: Date(1970-01-02) }",
        "Source { ts_us: Some(4), lsn: Some(5) }",
        "Snapshot { row: Value { day: Date(1970-01-03) }, source: Source { lsn: Some(6), xmin: None } }",
        "ConnectDefault { litres: 7 }",
        "ConnectDefault { road: [65] }",
    ]).lacks(&["warning"]);
}

#[test]
fn a_conflict_between_the_users_own_files_is_one_error() {
    let shop = empty();
    for (table, source) in [("a", "lsn"), ("b", "xmin"), ("c", "xmin"), ("d", "ts_us")] {
        shop.write(&format!("schemas/{table}.avsc"), &envelope(table, &[source]));
    }
    let run = shop.run("generate schemas");
    run.expect(2, &["2 more of its definitions differ", "cargo avro add"]);
    assert_eq!(run.output.matches("error[").count(), 1, "{}", run.output);
}

#[test]
fn subjects_are_listed_with_their_formats_versions_and_levels() {
    let (double, shop) = (fleet(), empty());
    double.set_level("fuel-value", "FULL");
    double.add_request("tips-value", &json!({"schemaType": "JSON", "schema": "{}"}));
    let listed = shop.online(&double.url, "subjects").output;
    let rows = Vec::from_iter(
        listed.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")),
    );
    assert_eq!(
        rows[3..6],
        [
            "fleet.public.trucks-value AVRO 1-2 BACKWARD",
            "fuel-value AVRO 1 FULL",
            "tips-value JSON 1 BACKWARD"
        ]
    );

    let listed: Value =
        serde_json::from_str(&shop.online(&double.url, "subjects f?el-* --format json").output)
            .unwrap();
    assert_eq!(
        listed,
        json!({"subjects": [{"subject": "fuel-value", "format": "AVRO", "versions": [1], "level": "FULL"}]})
    );
}
