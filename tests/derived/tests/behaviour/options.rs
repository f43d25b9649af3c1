//! Each option of `Config`, which build.rs uses.

use std::collections::HashMap;
use std::sync::Arc;

use avro_codegen::{Config, MapType};
use avro_wire::prelude::*;
use avro_wire::{bytes, chrono, jiff};
use derived::code_first::{Email, Iban};
use derived::plain::com::example::bank as plain;
use derived::tuned::bank as tuned;
use derived::with_chrono::com::example::bank as with_chrono;

use crate::assert_refused;
use crate::bound::usual;

fn built() -> tuned::Account {
    tuned::Account::builder()
        .account_id(7)
        .iban(Iban("NO".into()))
        .email(Email("a@b".into()))
        .host("::1".parse().unwrap())
        .build()
}

#[test]
fn a_builder_fills_in_the_schemas_defaults() {
    assert_eq!(built().to_avro().unwrap(), usual().to_avro().unwrap());
}

#[test]
fn chosen_types_keep_the_schema_the_bytes_and_the_json() {
    let line = generated::shop::Line { sku: "s".into(), price: avro_wire::Decimal::new(5, 2) };
    let account = tuned::Account {
        name: Arc::<str>::from("n"),
        note: Some(Box::<str>::from("n")),
        photo: bytes::Bytes::from_static(b"p"),
        limits: HashMap::from_iter((0..20).map(|number| (number.to_string().into(), number))),
        opened: jiff::Timestamp::from_millisecond(-1).unwrap(),
        lines: vec![line],
        ..built()
    };
    let bytes = account.to_avro().unwrap();
    let plain = plain::Account::from_avro(&bytes).unwrap();
    assert_eq!(
        (plain.to_avro().unwrap(), plain::Account::schema().to_json()),
        (bytes.clone(), tuned::Account::schema().to_json())
    );
    assert_eq!(tuned::AccountRef::from_avro(&bytes).unwrap().into_owned(), account);
    let json = serde_json::to_value(plain).unwrap();
    assert_eq!(
        (serde_json::to_value(&account).unwrap(), serde_json::from_value(json.clone()).ok()),
        (json, Some(account))
    );

    let opened: chrono::DateTime<chrono::Utc> =
        with_chrono::Account::from_avro(&bytes).unwrap().opened;
    assert_eq!(opened.timestamp_millis(), -1);
}

#[test]
fn every_option_together_reads_and_writes_every_kind_of_type_as_java_does() {
    use derived::everything;
    fn round_trips<T: Avro>() {
        let name = T::schema().name().unwrap().full();
        let lines = include_str!("../../../generated/java.jsonl")
            .lines()
            .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        let answer = lines.into_iter().find(|answer| answer["name"] == name).unwrap();
        for hex in answer["samples"]
            .as_array()
            .unwrap()
            .iter()
            .map(|sample| sample["hex"].as_str().unwrap())
        {
            let bytes: Vec<_> = (0..hex.len())
                .step_by(2)
                .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap())
                .collect();
            assert_eq!(T::from_avro(&bytes).unwrap().to_avro().unwrap(), bytes);
        }
    }
    round_trips::<everything::shop::Order>();
    round_trips::<everything::unions::Event>();

    assert_eq!(
        everything::basic::Defaults::builder().build().to_avro(),
        generated::basic::Defaults::default().to_avro()
    );
}

#[test]
fn a_time_that_the_library_cannot_hold_names_the_field() {
    let never = plain::Account { opened: avro_wire::TimestampMillis(i64::MAX), ..usual() }
        .to_avro()
        .unwrap();
    assert_refused(tuned::Account::from_avro(&never), "Account.opened", "jiff");
    assert_refused(with_chrono::Account::from_avro(&never), "Account.opened", "chrono");
}

#[test]
fn derives_and_attributes_apply_once_our_serde_is_off() {
    assert_eq!(
        serde_json::to_string(with_chrono::Kind::VARIANTS).unwrap(),
        r#"["current","piggy bank"]"#
    );
    assert_eq!(with_chrono::Code::default().0, [0, 0]);
}

#[test]
fn mistaken_options_are_all_reported() {
    let error = Config::new()
        .map_type("com.example.bank.Acount", MapType::HashMap)
        .map_type("com.example.bank.Account.age", MapType::HashMap)
        .builders("com.example.bank.Kind")
        .strip_namespace("com.ex")
        .field_type("Account.email", "Option<")
        .logical_type("ibn", "Iban")
        .type_attribute(".", "derive(Eq)")
        .generate(["schemas"])
        .unwrap_err();
    assert_eq!(error.diagnostics().len(), 8, "{error}");
    for part in [
        "did you mean `com.example.bank.Account`?",
        "matches no record",
        "matches no namespace",
        "did you mean `com.example.bank.Account.email`?",
        "cannot take `Option<`",
        "did you mean `iban`?",
        "an attribute",
    ] {
        assert!(error.to_string().contains(part), "{part} is not in {error}");
    }
}

#[test]
fn warnings_can_be_errors_and_code_can_go_to_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.avsc");
    std::fs::write(&file, r#"{"type": "record", "name": "A", "fields": [{"name": "n", "type": "int", "default": "x"}]}"#).unwrap();
    assert!(
        Config::new()
            .warnings_as_errors(true)
            .generate([&file])
            .unwrap_err()
            .to_string()
            .starts_with("error[invalid-default]")
    );
    Config::new().out_dir(folder.path().join("src")).compile([&file]).unwrap();
    assert!(
        std::fs::read_to_string(folder.path().join("src/avro.rs"))
            .unwrap()
            .contains("pub struct A")
    );
}

#[test]
fn a_default_beyond_the_librarys_calendar_is_left_out() {
    let folder = tempfile::tempdir().unwrap();
    let has_default = |millis: i64| {
        let field = format!(
            r#"{{"name": "at", "type": {{"type": "long", "logicalType": "timestamp-millis"}}, "default": {millis}}}"#
        );
        std::fs::write(
            folder.path().join("a.avsc"),
            format!(r#"{{"type": "record", "name": "A", "fields": [{field}]}}"#),
        )
        .unwrap();
        Config::new()
            .time_library(avro_codegen::TimeLibrary::Jiff)
            .generate([folder.path()])
            .unwrap()
            .code()
            .contains("default = b")
    };
    assert_eq!(
        [0, jiff::Timestamp::MAX.as_millisecond() + 1, jiff::Timestamp::MIN.as_millisecond() - 1]
            .map(has_default),
        [true, false, false]
    );
}

#[test]
fn builders_take_names_that_bon_uses_itself() {
    use derived::odd_names::{Into, Rank};
    let built = Into::builder().text("a".into()).with__1(Rank::B).a1(1).other_a_1(2).build();
    assert_eq!(built.to_avro().unwrap(), b"\x02a\x02\x02\x04");
}

#[test]
fn a_connect_type_can_stay_raw_and_a_namespace_can_have_another_module() {
    use derived::raw::kafka::connect::{Columns, ColumnsEither};
    use generated::connect::{Columns as Typed, ColumnsEither as TypedEither};

    let sample = avro_wire::generic::Sampler::new(Typed::schema(), 1).typed::<Typed>().unwrap();
    let either = TypedEither::Date(avro_wire::Date(3));
    let typed = Typed { free: "1.56".parse().unwrap(), either, ..sample };
    let raw = Columns::from_avro(&typed.to_avro().unwrap()).unwrap();
    assert_eq!(
        (raw.day, raw.small, raw.tracking),
        (typed.day.0, i32::from(typed.small), typed.tracking.to_string())
    );
    assert_eq!(
        (raw.free.scale, raw.free.value, raw.either),
        (2, vec![0, 156], ColumnsEither::Int(3))
    );
    assert_eq!(
        (raw.seen, raw.frees, Columns::schema().to_json()),
        (typed.seen, typed.frees, Typed::schema().to_json())
    );

    let error = Config::new()
        .raw("connect.Columns.dya")
        .module("connect", "a-b")
        .generate(["../generated/schemas"])
        .unwrap_err();
    assert!(
        ["did you mean `connect.Columns.day`?", "cannot take `a-b`"]
            .iter()
            .all(|part| error.to_string().contains(part)),
        "{error}"
    );
}

#[test]
fn a_type_that_is_bound_to_a_file_can_have_a_connect_type_or_its_raw_one() {
    #[derive(AvroSchema)]
    #[avro(schema = "connect/weighing.avsc")]
    struct Weighing {
        day: avro_wire::Date,
        raw_day: i32,
        kilos: avro_wire::BigDecimal,
    }
    let Weighing { day, raw_day, kilos } = Weighing::from_avro(&[2, 4, 2, 2, 15]).unwrap();
    assert_eq!((day.0, raw_day, kilos.to_string()), (1, 2, "1.5".into()));
}
