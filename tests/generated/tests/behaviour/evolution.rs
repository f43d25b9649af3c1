//! Reading other versions, where Java is no reference because it returns wrong values.

use avro_wire::prelude::*;
use avro_wire::{
    Class, ErrorKind, ResolveError, Resolver, Rule, Schema, TimeMicros, TimestampMicros,
    TimestampMillis,
};
use generated::basic::{Defaults, Suit};
use generated::logical::{Large, Precise, Price, Seen};
use generated::shop::{Order, Status};
use generated::unions::{Charge, Event, EventPayload, Refund, ShapesThree};
use generated::{Either, EitherAddress};

use crate::{hex, longs};

fn resolver<T: Avro>(writer: &str) -> Result<Resolver<T>, ResolveError> {
    Resolver::new(&Schema::parse(writer).unwrap())
}

fn record(name: &str, fields: &[(&str, &str)]) -> String {
    let fields: Vec<_> =
        fields.iter().map(|(name, json)| format!(r#"{{"name":"{name}","type":{json}}}"#)).collect();
    format!(r#"{{"type":"record","name":"{name}","fields":[{}]}}"#, fields.join(","))
}

fn logical(underlying: &str, name: &str) -> String {
    format!(r#"{{"type":"{underlying}","logicalType":"{name}"}}"#)
}

fn decimal(precision: u32, scale: u32) -> String {
    format!(r#"{{"type":"bytes","logicalType":"decimal","precision":{precision},"scale":{scale}}}"#)
}

#[track_caller]
fn refusal<T: Avro>(writer: &str) -> Rule {
    let error = resolver::<T>(writer).unwrap_err();
    error.findings().iter().find(|finding| finding.class == Class::Unreadable).unwrap().rule
}

const NO_LINES: (&str, &str) = ("lines", r#"{"type":"array","items":"null"}"#);

#[test]
fn coarser_time_units_are_converted_and_finer_ones_refused() {
    let millis =
        resolver::<Seen>(&record("Seen", &[("at", &logical("long", "timestamp-millis"))])).unwrap();
    assert_eq!(millis.decode(&longs(&[1500])).unwrap().at, TimestampMicros(1_500_000));
    let overflow = millis.decode(&longs(&[i64::MAX])).unwrap_err();
    assert_eq!((overflow.kind(), overflow.path().as_str()), (ErrorKind::OutOfRange, "Seen.at"));
    assert_eq!(
        resolver(&logical("int", "time-millis")).unwrap().decode(&longs(&[2])),
        Ok(TimeMicros(2000))
    );
    assert_eq!(refusal::<TimestampMillis>(&logical("long", "timestamp-micros")), Rule::TimeUnit);
}

#[test]
fn another_meaning_is_refused_but_a_bare_number_keeps_its_value() {
    assert_eq!(refusal::<TimestampMillis>(&logical("int", "date")), Rule::LogicalTypeChanged);
    assert_eq!(
        refusal::<TimestampMillis>(&logical("long", "local-timestamp-millis")),
        Rule::LogicalTypeChanged
    );
    assert_eq!(resolver(r#""int""#).unwrap().decode(&longs(&[7])), Ok(TimestampMillis(7)));
    assert_eq!(
        resolver(&logical("long", "timestamp-nanos")).unwrap().decode(&longs(&[7])),
        Ok(7_i64)
    );
}

#[test]
fn smaller_decimal_scales_are_converted_and_larger_ones_refused() {
    let cents = |name| record(name, &[("amount", &decimal(8, 2))]);
    assert_eq!(
        resolver::<Precise>(&cents("Precise"))
            .unwrap()
            .decode(&hex("04 04 d2"))
            .unwrap()
            .amount
            .to_string(),
        "12.3400"
    );
    assert_eq!(
        resolver::<Large>(&cents("Large"))
            .unwrap()
            .decode(&hex("04 fb 2e"))
            .unwrap()
            .amount
            .to_string(),
        "-12.3400"
    );
    assert_eq!(
        refusal::<Price>(&record("Price", &[("amount", &decimal(12, 4))])),
        Rule::DecimalScale
    );
    assert_eq!(
        refusal::<Price>(&record("Price", &[("amount", r#""string""#)])),
        Rule::LogicalTypeChanged
    );
    assert_eq!(
        refusal::<Price>(&record("Price", &[("amount", &logical("bytes", "big-decimal"))])),
        Rule::LogicalTypeChanged
    );
    assert_eq!(refusal::<String>(&decimal(8, 2)), Rule::LogicalTypeChanged);
}

#[test]
fn named_types_match_by_name_and_never_by_structure() {
    let cents = |name| record(name, &[("cents", r#""long""#)]);
    let swapped = resolver::<Event>(&record(
        "Event",
        &[(
            "payload",
            &format!("[{},{},{}]", cents("old.Refund"), cents("Tip"), cents("unions.Charge")),
        )],
    ))
    .unwrap();
    assert_eq!(
        swapped.decode(&hex("00 e8 07")).unwrap().payload,
        EventPayload::Refund(Refund { cents: 500 })
    );
    assert_eq!(
        swapped.decode(&hex("04 e8 07")).unwrap().payload,
        EventPayload::Charge(Charge { cents: 500 })
    );
    let error = swapped.decode(&hex("02 e8 07")).unwrap_err();
    assert_eq!((error.kind(), error.path().as_str()), (ErrorKind::Unresolvable, "Event.payload"));
    assert_eq!(refusal::<Charge>(&cents("Refund")), Rule::NameMismatch);
}

#[test]
fn a_full_name_beats_an_unqualified_one_and_a_tie_is_refused() {
    let either = |name| {
        record(
            "Either",
            &[("address", &record(name, &[("iban", r#""string""#), ("street", r#""string""#)]))],
        )
    };
    let address = resolver::<Either>(&either("shipping.Address"))
        .unwrap()
        .decode(b"\x02i\x02s")
        .unwrap()
        .address;
    assert!(matches!(address, EitherAddress::ShippingAddress(address) if address.street == "s"));
    assert_eq!(refusal::<Either>(&either("other.Address")), Rule::AmbiguousBranch);
}

#[test]
fn aliases_carry_renamed_types_and_fields() {
    let writer = record("shop.Purchase", &[("count", r#""int""#), NO_LINES, ("id", r#""int""#)]);
    let order = resolver::<Order>(&writer).unwrap().decode(&longs(&[7, 0, 1])).unwrap();
    assert_eq!((order.quantity, order.id, order.status), (7, 1, Status::Open));
}

#[test]
fn symbols_match_by_name_with_the_enums_default_and_not_the_fields() {
    let status = r#"{"type":"enum","name":"Status","symbols":["LOST","PAID"]}"#;
    let orders =
        resolver::<Order>(&record("Order", &[("id", r#""long""#), NO_LINES, ("status", status)]))
            .unwrap();
    assert_eq!(
        [0, 1].map(|index| orders.decode(&longs(&[0, 0, index])).unwrap().status),
        [Status::Unknown, Status::Paid]
    );

    let suits =
        resolver::<Suit>(r#"{"type":"enum","name":"Suit","symbols":["SPADES","CLUBS"]}"#).unwrap();
    assert_eq!(suits.decode(&[0]), Ok(Suit::Spades));
    assert!(suits.decode(&[2]).unwrap_err().to_string().contains("CLUBS"));
}

#[test]
fn an_exact_branch_beats_an_earlier_promotion() {
    use generated::unions::ShapesItems;
    assert_eq!(resolver(r#""int""#).unwrap().decode(&[2]), Ok(ShapesItems::Long(1)));
    assert_eq!(
        resolver(r#""string""#).unwrap().decode(b"\x02a"),
        Ok(ShapesItems::Bytes(b"a".to_vec()))
    );
    assert_eq!(resolver(r#"["string","int"]"#).unwrap().decode(&[2, 2]), Ok(ShapesThree::Int(1)));
    use generated::unions::ShapesValuesItem;
    assert_eq!(
        resolver(r#"["float","long"]"#).unwrap().decode(&[2, 2]),
        Ok(ShapesValuesItem::Float(1.0))
    );
}

#[test]
fn defaults_replace_what_was_there_in_place() {
    let resolver = resolver::<Defaults>(&record("Defaults", &[("nan", r#""int""#)])).unwrap();
    let mut value =
        Defaults { bytes: vec![1, 2], map: [("other".into(), 1)].into(), ..Defaults::default() };
    resolver.decode_in_place(&mut value, &[2]).unwrap();
    assert_eq!(value, Defaults { nan: 1.0, ..Defaults::default() });
    assert_eq!(resolver.decode_ref(&[2]).unwrap().into_owned(), value);
}

#[test]
fn a_mismatch_fails_as_early_as_every_message_would_hit_it() {
    let error =
        resolver::<Order>(&record("Order", &[("id", r#""string""#)])).unwrap_err().to_string();
    let expected = "the writer's schema cannot be read\n  Order.id: the writer's string cannot be \
                    read as long [type-mismatch]\n    help: keep the type, and add a new field \
                    with a default for the new one\n  Order.lines: the writer lacks this field, \
                    and the reader has no default [missing-default]\n    help: give the field a \
                    valid default, so that older data stays readable";
    assert_eq!(error, expected);
    assert_eq!(refusal::<i64>(r#"["null","string"]"#), Rule::TypeMismatch);

    let some =
        resolver::<Order>(&record("Order", &[("id", r#"["null","int"]"#), NO_LINES])).unwrap();
    assert_eq!(some.decode(&longs(&[1, 5, 0])).unwrap().id, 5);
    assert_eq!(some.decode(&longs(&[0, 0])).unwrap_err().path(), "Order.id");
    assert_eq!(some.decode(&longs(&[1, 5, 1, 0])).unwrap_err().path(), "Order.lines[0]");
    assert_eq!(some.findings().len(), 2);
}

#[test]
fn writers_may_have_odd_names_and_invalid_defaults() {
    let writer = r#"{"type":"record","name":"Charge","namespace":"my-app.1","fields":[
        {"name":"the fee","type":{"type":"map","values":"int"},"default":[]},{"name":"cents","type":"int","default":"none"}]}"#;
    assert_eq!(resolver(writer).unwrap().decode(&[0, 2]), Ok(Charge { cents: 1 }));
}

#[test]
fn resolvers_and_errors_cross_threads() {
    fn error<E: std::error::Error + Send + Sync + 'static>() {}
    let _ = (error::<avro_wire::Error>, error::<ResolveError>, error::<avro_wire::SchemaError>);
    let shared = Resolver::<Charge>::new(Charge::schema()).unwrap();
    let decoded = std::thread::scope(|scope| scope.spawn(|| shared.decode(&[2])).join().unwrap());
    assert_eq!(decoded, Ok(Charge { cents: 1 }));
}
