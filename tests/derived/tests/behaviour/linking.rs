//! Ordinary types whose oddities show only once they are put together.
#![allow(dead_code)]

use avro_wire::prelude::*;
use avro_wire::{Date, Decimal, ErrorKind, Schema, TimestampMicros, TimestampMillis};

fn names(schema: &Schema) -> Vec<String> {
    schema.graph().named_types().map(|(name, _)| name.to_string()).collect()
}

fn fields(schema: &Schema) -> Vec<(&str, bool)> {
    let fields = schema.graph()[schema.root()].fields().iter();
    fields.map(|field| (&*field.name, field.default.is_some())).collect()
}

#[derive(AvroSchema, Debug, PartialEq)]
enum Payment {
    Pending,
    Failed { reason: String },
}

#[derive(AvroSchema, Debug, PartialEq)]
enum Shipment {
    Pending,
    Failed { code: i32 },
}

#[test]
fn variants_of_one_name_move_into_their_enums_namespaces_only_where_they_differ() {
    #[derive(AvroSchema, Debug, PartialEq)]
    #[avro(namespace = "shop")]
    struct Order {
        payment: Payment,
        shipment: Shipment,
    }
    let expected = ["shop.Order", "shop.Payment.Failed", "shop.Pending", "shop.Shipment.Failed"];
    assert_eq!(names(Order::schema()), expected);
    assert_eq!(names(Payment::schema()), ["Failed", "Pending"]);
    let order = Order { payment: Payment::Pending, shipment: Shipment::Failed { code: 1 } };
    let printed = Schema::parse(&Order::schema().to_json()).unwrap();
    assert_eq!(
        avro_wire::Resolver::<Order>::new(&printed).unwrap().decode(&[0, 2, 2]).unwrap(),
        order
    );
}

mod cards {
    #[derive(avro_wire::AvroSchema)]
    pub struct Item {
        pub number: i64,
    }
}

mod loans {
    #[derive(avro_wire::AvroSchema)]
    pub struct Item {
        pub rate: f64,
    }
}

#[derive(AvroSchema)]
struct Page<T> {
    items: Vec<T>,
}

#[test]
fn a_generic_type_may_stand_over_two_types_of_one_name() {
    #[derive(AvroSchema)]
    enum Either {
        Cards(Page<cards::Item>),
        Loans(Page<loans::Item>),
    }
    assert_eq!(
        names(Either::schema()),
        ["cards.Item", "cards.Page_Item", "loans.Item", "loans.Page_Item"]
    );
}

#[test]
fn a_default_that_changes_or_that_the_schema_cannot_state_is_none() {
    fn today() -> Date {
        Date((TimestampMillis::now().0 / 86_400_000) as i32)
    }
    fn seconds() -> i64 {
        TimestampMillis::now().0 / 1000
    }
    fn next_year() -> TimestampMillis {
        TimestampMillis(TimestampMillis::now().0 + 365 * 86_400_000)
    }
    fn launch() -> Date {
        Date(19_000)
    }
    #[derive(AvroSchema, serde::Deserialize)]
    struct Event {
        #[serde(default = "TimestampMicros::now")]
        at: TimestampMicros,
        #[serde(default = "today")]
        day: Date,
        #[serde(default = "seconds")]
        epoch: i64,
        #[serde(default = "next_year")]
        expiry: TimestampMillis,
        #[avro(default = u64::MAX)]
        limit: u64,
        #[serde(default = "launch")]
        since: Date,
        #[avro(precision = 4, scale = 2, default = Decimal::new(48, 2))]
        fee: Decimal,
    }
    let with_default =
        fields(Event::schema()).into_iter().filter(|(_, has)| *has).map(|(name, _)| name);
    assert_eq!(Vec::from_iter(with_default), ["since", "fee"]);
    let printed = Schema::parse(&Event::schema().to_json()).unwrap();
    assert_eq!(printed.graph()[printed.root()].fields()[6].encoded_default(), Some(&[2, 48][..]));
}

#[test]
fn bytes_for_a_type_without_a_finite_value_are_an_error() {
    #[derive(AvroSchema, Debug)]
    enum Never {}
    #[derive(AvroSchema, Debug)]
    struct Holder {
        never: [Never; 1],
    }
    #[derive(AvroSchema, Debug)]
    struct Ping {
        pong: Box<Pong>,
    }
    #[derive(AvroSchema, Debug)]
    struct Pong {
        ping: Box<Ping>,
    }
    #[derive(AvroSchema, Debug)]
    enum Endless {
        Left { next: Box<Endless> },
        Right { next: Box<Endless> },
    }
    #[derive(AvroSchema, Debug)]
    enum Choice {
        Held(Holder),
        Echo { ping: Ping },
        Deep { endless: Endless },
        Number { boxed: Box<i32> },
    }
    assert!(matches!(Choice::from_avro(&[6, 2]), Ok(Choice::Number { boxed }) if *boxed == 1));
    assert!(matches!(Option::<Ping>::from_avro(&[0]), Ok(None)));
    for error in [
        Holder::from_avro(&[2, 0, 0]).unwrap_err(),
        Endless::from_avro(&[0]).unwrap_err(),
        Vec::<Ping>::from_avro(&[2, 0]).unwrap_err(),
        Choice::from_avro(&[0, 0]).unwrap_err(),
        Choice::from_avro(&[2]).unwrap_err(),
        Choice::from_avro(&[4, 0]).unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::Malformed, "{error}");
    }
}

#[test]
fn ignoring_serde_keeps_rusts_names_and_still_honours_skips() {
    #[derive(AvroSchema, serde::Serialize)]
    #[avro(ignore_serde)]
    #[serde(rename_all = "camelCase")]
    struct Login {
        user_name: String,
        #[serde(skip)]
        password: String,
        #[serde(skip_serializing)]
        token: String,
        #[serde(skip)]
        #[avro(skip = false)]
        shard: i32,
    }
    assert_eq!(fields(Login::schema()), [("user_name", false), ("shard", false)]);
    let login = Login { user_name: "a".into(), password: "p".into(), token: "t".into(), shard: 1 };
    assert_eq!(login.to_avro().unwrap(), b"\x02a\x02");
}
