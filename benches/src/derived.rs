//! Hand-written types beside the generated ones: cdc is bound to its file, and the rest are code first.

use std::collections::BTreeMap;
use std::hint::black_box;

use avro_wire::prelude::*;
use avro_wire::{Date, Decimal, TimestampMillis};

use crate::codec::{MODES, Workload, checked, each};
use crate::race::Race;

#[derive(AvroSchema)]
#[avro(view, view_derive())]
pub struct Order {
    order_id: i32,
    user_id: i32,
    amount: f64,
    items: Vec<String>,
}

#[derive(AvroSchema)]
#[avro(view, view_derive())]
pub struct User {
    name: String,
    age: i32,
    birth: Date,
    #[avro(precision = 8, scale = 2)]
    money: Decimal,
    registration_date: TimestampMillis,
}

#[derive(AvroSchema)]
#[avro(view, view_derive())]
pub struct Logline {
    host: String,
    path: String,
    agent: String,
    message: String,
    trace: Option<String>,
}

#[derive(AvroSchema)]
#[avro(view, view_derive())]
pub struct Telemetry {
    device: i32,
    counters: Vec<i64>,
    readings: Vec<f64>,
    tags: BTreeMap<String, String>,
    state: State,
}

#[derive(AvroSchema)]
#[avro(rename_all = "UPPERCASE")]
pub enum State {
    Idle,
    Busy,
    Fault,
}

#[derive(AvroSchema)]
#[avro(schema = "schemas/written/cdc.avsc", view, view_derive())]
pub struct Cdc {
    before: Option<Row>,
    after: Option<Row>,
    source: Source,
    op: String,
    ts_ms: Option<i64>,
}

#[derive(AvroSchema)]
#[avro(schema = "schemas/written/cdc.avsc", view, view_derive())]
pub struct Row {
    id: i64,
    account_id: i64,
    version: i32,
    status: String,
    email: String,
    name: Option<String>,
    phone: Option<String>,
    country: String,
    city: Option<String>,
    postcode: Option<String>,
    balance: f64,
    credit: Option<f64>,
    points: i32,
    tier: Option<i32>,
    active: bool,
    verified: Option<bool>,
    created_at: i64,
    updated_at: i64,
    deleted_at: Option<i64>,
    note: Option<String>,
}

#[derive(AvroSchema)]
#[avro(schema = "schemas/written/cdc.avsc", view, view_derive())]
pub struct Source {
    connector: String,
    db: String,
    table: String,
    position: i64,
}

/// Enters one type in each mode, with records that it decoded itself.
fn enter<'r, T: Avro>(race: &mut Race<'r>, side: &str, records: &'r [T], messages: &'r [Vec<u8>]) {
    let (mut buffer, mut value) = (Vec::new(), T::from_avro(&messages[0]).unwrap());
    each(race, &format!("{side} encode"), records, move |record| {
        buffer.clear();
        record.encode(black_box(&mut buffer)).unwrap();
    });
    each(race, &format!("{side} owned"), messages, |bytes| checked(T::from_avro(bytes)));
    each(race, &format!("{side} in place"), messages, move |bytes| {
        black_box(&mut value).decode_in_place(bytes).unwrap()
    });
    each(race, &format!("{side} borrowed"), messages, |bytes| checked(T::View::from_avro(bytes)));
}

/// Prints the derived type's time as a change from the generated one's.
pub fn run<Generated: Avro, Derived: Avro>(Workload { name, messages, .. }: &Workload<Generated>) {
    assert_eq!(Generated::schema(), Derived::schema());
    let (generated, derived): (Vec<_>, Vec<_>) = messages
        .iter()
        .map(|bytes| (Generated::from_avro(bytes).unwrap(), Derived::from_avro(bytes).unwrap()))
        .unzip();
    let mut race = Race::default();
    enter(&mut race, "generated", &generated, messages);
    enter(&mut race, "derived", &derived, messages);
    let times = race.run(messages.len());
    let change = |mode| {
        times.best(&[&format!("derived {mode}")]) / times.best(&[&format!("generated {mode}")])
            - 1.0
    };
    println!(
        "| {name} | {} |",
        MODES.map(|mode| format!("{:+.0}%", 100.0 * change(mode))).join(" | ")
    );
}
