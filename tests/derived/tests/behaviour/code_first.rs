//! Types whose declaration is their schema. The bytes in `answers.json` are fastavro's.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::sync::Arc;

use avro_wire::prelude::*;
use avro_wire::{Decimal, Resolver, Schema, Uuid, jiff};
use derived::code_first::*;
use serde_json::{Value, json};

use crate::{assert_refused, record};

fn json_of<T: AvroSchema>() -> Value {
    serde_json::from_str(&T::schema().to_json()).unwrap()
}

/// Checks the schema and the encoding, and returns fastavro's bytes.
#[track_caller]
fn answer<T: AvroSchema + ToAvro>(name: &str, value: &T) -> Vec<u8> {
    let answers: Value = serde_json::from_str(include_str!("../../answers.json")).unwrap();
    assert!(
        json_of::<T>() == answers[name]["schema"],
        "{name}'s schema is now\n{}",
        T::schema().to_json()
    );
    let hex = answers[name]["hex"].as_str().unwrap();
    let bytes: Vec<_> = (0..hex.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap())
        .collect();
    assert_eq!(value.to_avro().unwrap(), bytes);
    bytes
}

#[track_caller]
fn agrees<T: Avro + Clone + Debug + PartialEq>(name: &str, value: T) {
    let (bytes, mut reused) = (answer(name, &value), value.clone());
    reused.decode_in_place(&bytes).unwrap();
    let resolved = Resolver::<T>::new(T::schema()).unwrap().decode(&bytes).unwrap();
    assert_eq!(
        [T::from_avro(&bytes).unwrap(), reused, resolved],
        [value.clone(), value.clone(), value]
    );
    (0..bytes.len()).for_each(|end| assert!(T::from_avro(&bytes[..end]).is_err()));
}

fn oslo() -> Address {
    Address { city: "Oslo".into() }
}

fn sale() -> Sale {
    Sale {
        sale_id: 1 << 40,
        customer: Some("Åse".into()),
        billing: oslo(),
        shipping: Some(Address { city: "Bern".into() }),
        payment: Some(Payment::Card {
            last_digits: "42".into(),
            surcharge: Some(Decimal::new(-15, 1)),
            attempts: 0,
        }),
        fee: Decimal::new(150, 2),
        currency: "EUR".into(),
        retries: Some(3),
        state: State::Open,
        stops: vec![oslo()],
        seen_from: vec!["::1".parse().unwrap()],
        cache: None,
    }
}

fn logical() -> Logical {
    Logical {
        id: Uuid::from_u128(1),
        price: Decimal::new(-100, 2),
        large: 10_i128.pow(30).into(),
        day: "2022-01-08".parse().unwrap(),
        time: "12:00:01.5".parse().unwrap(),
        at: "2022-01-08T12:00:01.5Z".parse().unwrap(),
        exactly: jiff::Timestamp::new(0, 1).unwrap(),
        local: "2022-01-08T12:00:01.5".parse().unwrap(),
        chrono_day: "1969-12-31".parse().unwrap(),
        chrono_time: "00:00:01".parse().unwrap(),
        chrono_at: vec!["2022-01-08T12:00:01.5Z".parse().unwrap()],
        chrono_local: "2022-01-08T12:00:01.5".parse().unwrap(),
    }
}

#[test]
fn records_enums_and_unions_agree_with_fastavro() {
    agrees("Sale", sale());
}

#[test]
fn small_and_unsigned_integers_agree_with_fastavro() {
    agrees(
        "Integers",
        Integers {
            a: i8::MIN,
            b: u8::MAX,
            c: i16::MIN,
            d: u16::MAX,
            e: u32::MAX,
            f: u64::MAX / 2,
            g: Some(7),
        },
    );
}

#[test]
fn containers_and_newtypes_agree_with_fastavro() {
    let value = Containers {
        sorted: [2, -1].into(),
        hashed: ["c", "a", "b"].map(String::from).into(),
        tree: [("k".into(), vec![255])].into(),
        table: [("y".into(), 200), ("x".into(), 1)].into(),
        triple: [0.5, 1.0, -2.0],
        raw: *b"ab",
        digest: Digest(*b"cd"),
        boxed: [9].into(),
        shared: oslo().into(),
        text: "t".into(),
        bytes: vec![0].into(),
        id: Id(5, PhantomData),
        nothing: Nothing,
    };
    agrees("Containers", value);
}

#[test]
fn decimals_and_times_agree_with_fastavro() {
    agrees("Logical", logical());
}

#[test]
fn each_instance_of_a_generic_type_has_a_name_of_its_own() {
    let last = Page { items: vec![1], cursor: *b"c", next: None };
    let numbers = Page { items: vec![], cursor: *b"b", next: Some(last.into()) };
    agrees(
        "Pages",
        Pages {
            addresses: Page { items: vec![oslo()], cursor: *b"a", next: None },
            numbers,
            either: Either::Left { value: "l".into() },
        },
    );
    assert_eq!(
        [&json_of::<Page<i64, 1>>()["name"], &json_of::<Page<Vec<String>, 2>>()["name"]],
        ["Page_Long_1", "Page_ArrayString_2"]
    );
}

#[test]
fn an_enum_may_contain_itself_through_a_record() {
    let number = |value| Box::new(Term::Number(value));
    agrees(
        "Sum",
        Sum {
            left: Term::Negated { term: number(1) }.into(),
            right: Term::Sum(Sum { left: number(2), right: number(3) }).into(),
        },
    );
    assert_eq!(Term::from_avro(&[2; 100_000]).unwrap_err().kind(), avro_wire::ErrorKind::Limit);
}

#[test]
fn a_type_with_a_lifetime_borrows_also_through_a_resolver() {
    let resolver = Resolver::<Line<'static>>::new(Line::schema()).unwrap();
    let line = Line { text: "t", raw: Some(b"r"), maybe: "m".into() };
    let bytes = answer("Line", &line);
    assert_eq!(resolver.decode(&bytes).unwrap(), line);
    assert!(matches!(Line::from_avro(&bytes).unwrap().maybe, Cow::Borrowed("m")));

    #[derive(AvroSchema)]
    struct WriteOnly<'a> {
        numbers: &'a [i32],
        address: &'a Address,
        label: &'static str,
    }
    assert_eq!(
        WriteOnly { numbers: &[1], address: &oslo(), label: "" }.to_avro().unwrap(),
        b"\x02\x02\0\x08Oslo\0"
    );
}

#[test]
fn serdes_attributes_give_the_same_names_in_both() {
    let value = WithSerde {
        http_code: 404,
        number: 7,
        email: Some(Email("a@b".into())),
        cache: 0,
        kind: Kind::HTTPCall,
    };
    agrees("WithSerde", value.clone());
    let (schema, data) = (json_of::<WithSerde>(), serde_json::to_value(value).unwrap());
    let names =
        schema["fields"].as_array().unwrap().iter().map(|field| field["name"].as_str().unwrap());
    assert_eq!(
        BTreeSet::from_iter(names),
        data.as_object().unwrap().keys().map(String::as_str).collect()
    );
    assert_eq!(
        schema["fields"][3]["type"],
        json!({"type": "enum", "name": "Kind", "symbols": [data["Kind"], "other"], "default": "other"})
    );
}

#[test]
fn attributes_reach_the_schema() {
    let schema = json_of::<Sale>();
    let facts = ["doc", "aliases", "owner", "x.tags", "audited"].map(|key| schema[key].clone());
    assert_eq!(
        Value::from_iter(facts),
        json!(["A sale.\n\nIt has two lines of docs.", ["Purchase"], "billing", ["a", -1], true])
    );
    assert_eq!(
        schema["fields"][0],
        json!({"name": "saleId", "type": "long", "doc": "The key.", "aliases": ["key"], "pii": false})
    );
    assert_eq!(
        schema["fields"][1],
        json!({"name": "who", "type": ["null", {"type": "string", "avro.java.string": "String"}], "default": null})
    );
    assert_eq!(schema["fields"][3]["type"], json!(["null", "Address"]));
    assert_eq!(
        schema["fields"][7],
        json!({"name": "retries", "type": ["int", "null"], "default": 3})
    );
    assert_eq!(json_of::<Iban>(), json!({"type": "string", "logicalType": "iban"}));
}

#[test]
fn an_older_writer_resolves_through_aliases_defaults_and_variants() {
    let card = r#"["null", {"type": "record", "name": "Card", "fields": [{"name": "cvc", "type": "int"}, {"name": "last_digits", "type": "string"}]}]"#;
    let address =
        r#"{"type": "record", "name": "Address", "fields": [{"name": "city", "type": "string"}]}"#;
    let state = r#"{"type": "enum", "name": "State", "symbols": ["LOST"]}"#;
    let fields = [
        ("payment", card),
        ("key", r#""int""#),
        ("billing", address),
        ("state", state),
        ("seenFrom", r#"{"type": "array", "items": "bytes"}"#),
    ];
    let resolver = Resolver::<Sale>::new(&record("com.example.Purchase", &fields)).unwrap();
    let payment = Some(Payment::Card { last_digits: "42".into(), surcharge: None, attempts: 0 });
    let expected = Sale {
        sale_id: 7,
        customer: None,
        shipping: None,
        payment,
        state: State::NotKnown,
        ..sale()
    };
    let bytes = b"\x02\x02\x0442\x0e\x08Oslo\0\x02\x06::1\0";
    assert_eq!(resolver.decode(bytes).unwrap(), expected);
    assert_eq!(resolver.decode_ref(bytes).unwrap().into_owned(), expected);
}

#[test]
fn views_borrow_and_encode_alike() {
    for payment in [
        None,
        Some(Payment::Cash),
        Some(Payment::Voucher("v".into())),
        Some(Payment::Points(9)),
        sale().payment,
    ] {
        let sale = Sale { payment, ..sale() };
        let bytes = sale.to_avro().unwrap();
        let view = SaleRef::from_avro(&bytes).unwrap();
        assert!(bytes.as_ptr_range().contains(&view.billing.city.as_ptr()));
        assert_eq!((view.to_avro().unwrap(), view.into_owned()), (bytes.clone(), sale));
    }
}

#[test]
fn decoding_in_place_resets_skipped_fields_and_leaves_shared_values() {
    let payment = Some(Payment::Card { last_digits: String::new(), surcharge: None, attempts: 5 });
    let mut used = Sale { cache: Some(1), payment, ..sale() };
    used.decode_in_place(&sale().to_avro().unwrap()).unwrap();
    assert_eq!(used, sale());

    let kept = Arc::new(oslo());
    let mut shared = Arc::clone(&kept);
    shared.decode_in_place(b"\x02X").unwrap();
    assert_eq!((&*kept.city, &*shared.city), ("Oslo", "X"));
}

#[test]
fn a_value_that_a_type_cannot_hold_names_the_field() {
    assert_refused(
        Integers { f: u64::MAX, ..Integers::default() }.to_avro(),
        "Integers.f",
        "Avro's long",
    );
    assert_refused(Integers::from_avro(&[0, 0x80, 4]), "Integers.b", "is outside the range of u8");
    assert_refused(
        Integers::from_avro(&[0, 0, 0, 0, 1]),
        "Integers.e",
        "is outside the range of u32",
    );
    assert_refused(Containers::from_avro(&[4, 2, 2, 0]), "Containers.sorted[1]", "twice");
    assert_refused(Containers::from_avro(&[0; 5]), "Containers.triple", "holds 3 items, not 0");
    assert_refused(
        Logical { at: logical().exactly, ..logical() }.to_avro(),
        "Logical.at",
        "finer than timestamp-millis",
    );
    assert_refused(
        Logical { exactly: jiff::Timestamp::MAX, ..logical() }.to_avro(),
        "Logical.exactly",
        "outside the range",
    );
    assert_refused(
        Logical { chrono_time: "23:59:60".parse().unwrap(), ..logical() }.to_avro(),
        "Logical.chrono_time",
        "leap",
    );
    assert_refused(
        WithSerde::from_avro(b"\0\0\x02\x02x\0"),
        "Renamed.Email",
        "an address has an @",
    );
}

#[test]
fn a_coarser_writers_time_is_converted_into_a_librarys_type() {
    let writer = Schema::parse(r#"{"type": "long", "logicalType": "timestamp-millis"}"#).unwrap();
    #[derive(AvroSchema)]
    struct Moment(#[avro(unit = "micros")] jiff::Timestamp);
    assert_eq!(
        Resolver::<Moment>::new(&writer).unwrap().decode(&[3]).unwrap().0.as_millisecond(),
        -2
    );
}

#[test]
fn a_type_may_recur_through_a_generic_one_and_come_from_a_macro() {
    macro_rules! declare {
        ($setting:meta) => {
            #[derive(AvroSchema)]
            #[avro($setting)]
            struct Node {
                children: Page<Node, 0>,
            }
        };
    }
    declare!(namespace = "tree");
    assert!(Node::schema().canonical_form().contains(r#"{"name":"tree.Page_Node_0","type":"record","fields":[{"name":"items","type":{"type":"array","items":"tree.Node"}}"#));
}

#[test]
fn a_record_too_wide_to_inline_is_written_read_and_resolved() {
    macro_rules! wide {
  ($name:ident: $($field:ident)+) => {
   #[derive(avro_wire::AvroSchema, Debug, Default, PartialEq)]
   #[avro(name = "Wide")]
   struct $name { $($field: i32,)+ }
  };
 }
    macro_rules! both {
  ($($field:ident)+) => { wide!(Wide: first $($field)+); wide!(Reordered: $($field)+ first); };
 }
    both!(a0 a1 a2 a3 a4 a5 a6 a7 b0 b1 b2 b3 b4 b5 b6 b7 c0 c1 c2 c3 c4 c5 c6 c7 d0 d1 d2 d3 d4 d5 d6 d7
       e0 e1 e2 e3 e4 e5 e6 e7 f0 f1 f2 f3 f4 f5 f6 f7 g0 g1 g2 g3 g4 g5 g6 g7 h0 h1 h2 h3 h4 h5 h6 h7);
    let (wide, bytes) =
        (Wide { first: 1, h7: -1, ..Wide::default() }, [&[2][..], &[0; 63], &[1]].concat());
    assert_eq!((wide.to_avro().unwrap(), Wide::from_avro(&bytes).unwrap()), (bytes.clone(), wide));
    let resolver = avro_wire::Resolver::<Reordered>::new(Wide::schema()).unwrap();
    assert_eq!(
        resolver.decode(&bytes).unwrap(),
        Reordered { first: 1, h7: -1, ..Reordered::default() }
    );
    assert!(Wide::from_avro(&bytes[..64]).unwrap_err().to_string().starts_with("Wide.h7"));
}
