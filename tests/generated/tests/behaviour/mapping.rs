//! Avro types to Rust types: unions, names, defaults, recursion and the embedded schema.

use avro_wire::prelude::*;
use avro_wire::{Date, Schema};
use generated::basic::{Defaults, DefaultsLater, Inner, InnerRef, Suit};
use generated::shop::{Order, OrderRef, Status};
use generated::tree::{Expression, ExpressionTerm, Literal, Node, Sum, Tree};
use generated::unions::{Event, EventPayload, NullLast, Refund};
use generated::{
    Either, EitherAddress, MaybeLine, PageSizes, billing, files, no, shipping, shop_db,
};
use serde_json::json;

use crate::{hex, order};

#[test]
fn union_branch_is_chosen_by_index_and_not_by_shape() {
    let event = Event::from_avro(&hex("02 e8 07")).unwrap();
    assert_eq!(event.payload, EventPayload::from(Refund { cents: 500 }));
    assert_eq!(event.to_avro().unwrap(), hex("02 e8 07"));
}

#[test]
fn null_keeps_its_declared_position() {
    assert_eq!(NullLast { text: None }.to_avro().unwrap(), hex("02"));
    assert_eq!(NullLast { text: Some("a".into()) }.to_avro().unwrap(), hex("00 02 61"));
}

#[test]
fn namesakes_get_modules_and_variants_of_their_own() {
    let billing = EitherAddress::BillingAddress(billing::Address { iban: "a".into() });
    let shipping = EitherAddress::ShippingAddress(shipping::Address { street: "a".into() });
    assert_eq!(Either { address: billing }.to_avro().unwrap(), hex("00 02 61"));
    assert_eq!(Either { address: shipping }.to_avro().unwrap(), hex("02 02 61"));
    assert_eq!(shop_db::public::Value::schema().name().unwrap().full(), "shop-db.public.Value");
}

#[test]
fn keywords_and_clashing_names_keep_their_avro_names() {
    use no::r#as::r#gen::{Option as Keywords, Result as Symbols};
    let value = Keywords::from_avro(&hex("02 04 06 08 00 02 04 00 00 00 00")).unwrap();
    assert_eq!((value.r#type, value.self_, value.user_id_2, value.user_id), (1, 2, 3, 4));
    assert_eq!(value.result, Some(Symbols::Self_));
    let json = serde_json::to_value(&value).unwrap();
    assert_eq!([&json["type"], &json["self"], &json["userId"], &json["user_id"]], [1, 2, 3, 4]);
    assert_eq!((Symbols::A1.symbol(), Symbols::A1_2.symbol()), ("A1", "A_1"));
}

#[test]
fn enums_print_and_parse_their_symbols() {
    assert_eq!(Status::SYMBOLS, ["OPEN", "PAID", "UNKNOWN"]);
    assert_eq!(Status::Paid.to_string(), "PAID");
    assert_eq!("PAID".parse(), Ok(Status::Paid));
    assert_eq!(Status::default(), Status::Unknown);
    let error = "paid".parse::<Status>().unwrap_err().to_string();
    assert_eq!(error, r#"the text is not a symbol of Status; did you mean "PAID"?"#);
}

#[test]
fn default_has_the_schemas_values() {
    let defaults = Defaults::default();
    assert!(defaults.nan.is_nan());
    let expected = Defaults {
        small: 0.00125,
        whole: 1.0,
        nan: 0.0,
        bytes: vec![255],
        later: DefaultsLater::String("third".into()),
        inner: Inner { a: 5, b: vec!["x".into()] },
        price: "12.34".parse().unwrap(),
        day: Date(19000),
        map: [("k".into(), -1)].into(),
        suit: Suit::Spades,
    };
    assert_eq!(Defaults { nan: 0.0, ..defaults }, expected);
}

#[test]
fn cycles_are_boxed_only_where_needed() {
    let literal = |value| Expression { term: Literal { value }.into() };
    let sum = ExpressionTerm::Sum(Box::new(Sum { left: literal(1), right: literal(2) }));
    assert_eq!(Expression::from_avro(&hex("00 02 02 02 04")).unwrap().term, sum);
    assert_eq!(
        Tree { children: vec![Tree { children: vec![] }] }.to_avro().unwrap(),
        hex("02 00 00")
    );
    let list = Node { value: 1, next: Some(Box::new(Node { value: 2, next: None })) };
    assert_eq!(list.to_avro().unwrap(), hex("02 02 04 00"));
}

#[test]
fn unnamed_top_level_types_are_named_after_their_files() {
    assert_eq!(PageSizes(vec![210, 297]).to_avro().unwrap(), hex("04 a4 03 d2 04 00"));
    assert_eq!(
        PageSizes::schema().to_json(),
        r#"{"type":"array","items":{"type":"int","unit":"mm"}}"#
    );
    assert_eq!(MaybeLine::from_avro(&hex("02")).unwrap(), MaybeLine(None));
    assert!(MaybeLine::schema().canonical_form().starts_with(r#"[{"name":"shop.Line","#));
}

#[test]
fn large_fixed_is_on_the_heap_and_keeps_its_size() {
    let blob = files::Blob::from_avro(&vec![7; 100_000]).unwrap();
    assert_eq!(blob.to_avro().unwrap(), vec![7; 100_000]);
    assert_eq!(
        files::Blob(vec![7]).to_avro().unwrap_err().to_string(),
        "this fixed has 100000 bytes, not 1"
    );
}

#[test]
fn views_borrow_from_the_input() {
    let bytes = order().to_avro().unwrap();
    let view = OrderRef::from_avro(&bytes).unwrap();
    assert!(bytes.as_ptr_range().contains(&view.lines[1].sku.as_ptr()));
    assert_eq!(serde_json::to_value(&view).unwrap(), serde_json::to_value(order()).unwrap());
    assert_eq!(view.into_owned(), order());
    assert_eq!(InnerRef::schema(), Inner::schema());
    assert_eq!(generated::unions::RefundRef::from_avro(&[2]), Ok(Refund { cents: 1 }));
}

#[test]
fn embedded_schema_keeps_docs_defaults_aliases_and_properties() {
    let mut source: serde_json::Value =
        serde_json::from_str(include_str!("../../schemas/order.avsc")).unwrap();
    (source["name"], source["namespace"]) = (json!("Order"), json!("shop"));
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&Order::schema().to_json()).unwrap(),
        source
    );
}

#[test]
fn schemas_with_one_fingerprint_differ_by_logical_type() {
    let price = generated::logical::Price::schema();
    let rescaled = Schema::parse(&price.to_json().replace(r#""scale":2"#, r#""scale":3"#)).unwrap();
    assert_eq!(rescaled.fingerprint(), price.fingerprint());
    assert_ne!(&rescaled, price);
    assert_eq!(&Schema::parse(&price.to_json()).unwrap(), price);
}
