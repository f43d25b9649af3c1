//! Kafka Connect's types beside the raw ones, on sample values of Debezium's schemas.

use std::hint::black_box;

use avro_wire::change::{Change, Envelope};
use avro_wire::generic::Sampler;
use avro_wire::prelude::*;

use crate::codec::{checked, each};
use crate::race::Race;
use crate::{data, table};

macro_rules! modules {
    ($($module:ident = $file:literal),+) => {$(
        mod $module {
            avro_wire::include_avro!($file);
        }
    )+};
}

modules!(
    tables = "tables.rs",
    raw_tables = "raw_tables.rs",
    parcels = "parcels.rs",
    raw_parcels = "raw_parcels.rs"
);

pub fn run() {
    use {raw_tables::fleet::public as raw, tables::fleet::public as typed};

    table("Schema | Owned, ns | Raw | In place, ns | Raw");
    race::<typed::trucks::Envelope, raw::trucks::Envelope>("trucks");
    race::<typed::trips::Envelope, raw::trips::Envelope>("trips");
    race::<parcels::depot::public::parcels::Envelope, raw_parcels::depot::public::parcels::Envelope>(
        "parcels",
    );
    race::<tables::connect::Columns, raw_tables::connect::Columns>("only Connect types");
    changes::<typed::trucks::Envelope>(|envelope| envelope.op = "u".into());
}

fn samples<T: Avro>() -> Vec<T> {
    let mut sampler = Sampler::new(T::schema(), 1);
    Vec::from_iter((0..data::RECORDS).map(|_| sampler.typed().unwrap()))
}

fn race<T: Avro, Raw: Avro>(name: &str) {
    let messages = Vec::from_iter(samples::<T>().iter().map(|value| value.to_avro().unwrap()));
    let (mut typed, mut raw) =
        (T::from_avro(&messages[0]).unwrap(), Raw::from_avro(&messages[0]).unwrap());
    let mut race = Race::default();
    each(&mut race, "owned", &messages, |bytes| checked(T::from_avro(bytes)));
    each(&mut race, "raw owned", &messages, |bytes| checked(Raw::from_avro(bytes)));
    each(&mut race, "in place", &messages, |bytes| {
        checked(black_box(&mut typed).decode_in_place(bytes))
    });
    each(&mut race, "raw in place", &messages, |bytes| {
        checked(black_box(&mut raw).decode_in_place(bytes))
    });
    let times = race.run(messages.len());
    let cells = ["owned", "raw owned", "in place", "raw in place"]
        .map(|job| format!("{:.0}", times.best(&[job])));
    println!("| {name} | {} |", cells.join(" | "));
}

fn changes<E: Avro + Envelope>(make_update: impl Fn(&mut E)) {
    let mut updates = samples::<E>();
    updates.iter_mut().for_each(make_update);
    let messages = Vec::from_iter(updates.iter().map(|value| value.to_avro().unwrap()));
    let mut race = Race::default();
    each(&mut race, "envelope", &messages, |bytes| checked(E::from_avro(bytes)));
    each(&mut race, "change", &messages, |bytes| {
        _ = black_box(&Change::of(E::from_avro(bytes).ok()))
    });
    let times = race.run(messages.len());
    println!(
        "\nAn update as an envelope: {:.0} ns, and as a change: {:.0} ns",
        times.best(&["envelope"]),
        times.best(&["change"])
    );
}
