//! Made-up values.

use std::collections::BTreeSet;

use avro_wire::generic::{Sampler, Value};
use avro_wire::jiff::{SignedDuration, Timestamp};
use avro_wire::prelude::*;
use avro_wire::{Decimal, ErrorKind, Schema};
use generated::basic::Primitives;
use generated::logical::{Price, Seen};
use generated::shop::{Order, Status};
use generated::tree::{Endless, Expression, Tree};

fn many<T: Avro>(mut sampler: Sampler) -> Vec<T> {
    (0..200).map(|_| sampler.typed().unwrap()).collect()
}

fn plausible<T: Avro>(seed: u64) -> Vec<T> {
    many(Sampler::new(T::schema(), seed))
}

#[test]
fn a_seed_decides_the_values_which_reach_every_symbol_and_branch() {
    let orders = plausible::<Order>(1);
    assert_eq!(orders, plausible(1));
    assert_ne!(orders, plausible(2));
    assert_eq!(
        BTreeSet::from_iter(orders.iter().map(|it| it.status)).len(),
        Status::VARIANTS.len()
    );
    assert_eq!(BTreeSet::from_iter(orders.iter().map(|order| order.note.is_some())).len(), 2);
    let first = Sampler::new(Order::schema(), 1).value().unwrap();
    assert_eq!(first, Value::from_typed(&orders[0]).unwrap());
}

#[test]
fn times_are_shortly_before_the_present() {
    let pinned: Timestamp = "2001-09-09T00:00:00Z".parse().unwrap();
    let sampler = || Sampler::new(Seen::schema(), 1);
    for (present, sampler) in [(Timestamp::now(), sampler()), (pinned, sampler().now(pinned))] {
        for Seen { at } in many(sampler) {
            let age = present.duration_since(at.try_into().unwrap());
            assert!(!age.is_negative() && age < SignedDuration::from_hours(31 * 24), "{at}");
        }
    }
}

#[test]
fn edges_are_the_extremes_of_each_type() {
    let all = many::<Primitives>(Sampler::new(Primitives::schema(), 1).edges());
    let has = |is_wanted: fn(&Primitives) -> bool| all.iter().any(is_wanted);
    assert!(has(|it| it.long == i64::MIN) && has(|it| it.int == i32::MAX));
    assert!(has(|it| it.double.is_nan()) && has(|it| it.float == f32::NEG_INFINITY));
    assert!(has(|it| it.string.is_empty()) && has(|it| it.string.len() == 8192));
    let prices = many::<Price>(Sampler::new(Price::schema(), 1).edges());
    let amounts = BTreeSet::from_iter(prices.iter().map(|price| price.amount));
    assert_eq!(
        amounts,
        [-99_999_999, -1, 0, 1, 99_999_999].map(|cents| Decimal::new(cents, 2)).into()
    );
}

#[test]
fn recursion_ends_and_a_schema_without_a_small_value_is_an_error() {
    let sizes = plausible::<Expression>(1).into_iter().map(|it| it.to_avro().unwrap().len());
    assert!((20..5000).contains(&sizes.max().unwrap()));
    assert!(plausible::<Tree>(1).iter().any(|tree| !tree.children.is_empty()));

    let error = Sampler::new(Endless::schema(), 1).value().unwrap_err();
    assert!(error.to_string().contains("no finite value"), "{error}");
    let vast = Schema::parse(r#"{"type": "fixed", "name": "Vast", "size": 2000000000}"#).unwrap();
    assert_eq!(Sampler::new(&vast, 1).value().unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_type_that_holds_less_than_its_schema_gets_values_that_it_holds() {
    #[derive(AvroSchema)]
    struct Narrow {
        age: u8,
        count: u32,
        since: Timestamp,
    }
    let all = many::<Narrow>(Sampler::new(Narrow::schema(), 1).edges());
    assert!(all.iter().any(|it| it.age == 0 && it.count == 0 && it.since.as_second() <= 0));
    assert_eq!(
        Sampler::new(Price::schema(), 1).typed::<Seen>().unwrap_err().kind(),
        ErrorKind::Schema
    );
}
