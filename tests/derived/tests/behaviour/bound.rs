//! Hand-written types whose schema is a file.

use std::collections::HashMap;

use avro_wire::prelude::*;
use avro_wire::{Decimal, Resolver, jiff};
use derived::code_first::{Email, Iban, IpAsText};
use derived::plain::com::example::bank;

use crate::record;

/// In another order than the file, and with other types than the generator's.
#[derive(AvroSchema, Clone, Debug, PartialEq)]
#[avro(schema = "schemas", name = "com.example.bank.Account", view)]
struct Mine {
    balance: Decimal,
    opened: jiff::Timestamp,
    #[avro(rename = "accountId")]
    id: u64,
    iban: Iban,
    email: Option<Email>,
    #[avro(with = IpAsText)]
    host: std::net::IpAddr,
    name: Box<str>,
    age: Option<u8>,
    note: Option<String>,
    photo: Vec<u8>,
    limits: HashMap<String, u32>,
    kind: Kind,
    code: [u8; 2],
    reference: Option<Reference>,
    lines: Vec<generated::shop::Line>,
    #[avro(skip)]
    is_dirty: bool,
}

#[derive(AvroSchema, Clone, Debug, PartialEq)]
#[avro(schema = "schemas")]
enum Kind {
    Savings,
    Current,
}

#[derive(AvroSchema, Clone, Debug, PartialEq)]
enum Reference {
    Number(i64),
    Text(String),
}

/// An account with every default.
pub fn usual() -> bank::Account {
    let text = r#""string""#;
    let writer = record(
        "Account",
        &[("accountId", r#""int""#), ("iban", text), ("email", text), ("host", text)],
    );
    Resolver::new(&writer).unwrap().decode(b"\x0e\x04NO\x06a@b\x06::1").unwrap()
}

#[test]
fn the_file_gives_the_schema_the_order_and_the_bytes() {
    assert_eq!(Mine::schema().to_json(), bank::Account::schema().to_json());
    let bytes = bank::Account { reference: bank::AccountReference::String("r".into()), ..usual() }
        .to_avro()
        .unwrap();
    let mine = Mine::from_avro(&bytes).unwrap();
    assert_eq!(
        (mine.id, mine.age, &mine.kind, mine.balance, mine.opened.as_millisecond()),
        (7, Some(18), &Kind::Savings, Decimal::ONE, 1500)
    );
    assert_eq!(mine.reference, Some(Reference::Text("r".into())));
    assert_eq!(mine.to_avro().unwrap(), bytes);
    assert_eq!(MineRef::from_avro(&bytes).unwrap().into_owned(), mine);
}

#[test]
fn a_bound_type_may_borrow_and_stand_in_a_derived_one() {
    #[derive(AvroSchema, Debug, PartialEq)]
    #[avro(schema = "schemas/line.avsc")]
    struct Item<'a> {
        price: Decimal,
        sku: &'a str,
    }
    #[derive(AvroSchema)]
    #[avro(namespace = "other")]
    struct Both<'a> {
        bound: Item<'a>,
        generated: generated::shop::Line,
    }
    assert_eq!(
        Item::from_avro(b"\x02s\x02\x05").unwrap(),
        Item { sku: "s", price: Decimal::new(5, 2) }
    );
    assert!(
        Both::schema().canonical_form().ends_with(r#"{"name":"generated","type":"shop.Line"}]}"#)
    );
}
