//! The transcoder, and generated types through serde_json, beside a peer with serde's own derive.

use std::hint::black_box;

use avro_wire::Schema;
use avro_wire::json::Transcoder;
use avro_wire::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_avro_fast::ser::SerializerConfig;
use serde_avro_fast::{from_datum_slice, to_datum};

use crate::codec::{Workload, checked, each};
use crate::race::Race;

/// No peer has a transcoder, so it goes through a struct, which a transcoder's user does not have.
pub fn run<T: Avro + Serialize + DeserializeOwned, Peer: Serialize + DeserializeOwned>(
    workload: &Workload<T>,
) {
    let Workload { name, records, messages, fast, .. } = workload;
    let transcoder = Transcoder::plain(&Schema::parse(&T::schema().canonical_form()).unwrap());
    let lines: Vec<_> = messages.iter().map(|bytes| transcoder.to_json(bytes).unwrap()).collect();
    let our_lines: Vec<_> =
        records.iter().map(|record| serde_json::to_string(record).unwrap()).collect();
    let peers: Vec<Peer> = lines.iter().map(|line| serde_json::from_str(line).unwrap()).collect();

    let [mut first, mut second, mut third, mut fourth, mut fifth] = [const { Vec::new() }; 5];
    let (mut text, mut config, mut race) =
        (String::new(), SerializerConfig::new(fast), Race::default());

    each(&mut race, "ours print", messages, |bytes| {
        text.clear();
        checked(transcoder.write_json(bytes, black_box(&mut text)));
    });
    each(&mut race, "peer print", messages, |bytes| {
        checked(serde_json::to_writer(
            emptied(&mut first),
            &from_datum_slice::<Peer>(bytes, fast).unwrap(),
        ))
    });
    each(&mut race, "ours parse", &lines, |line| {
        checked(transcoder.write_avro(line, emptied(&mut second)))
    });
    each(&mut race, "peer parse", &lines, |line| {
        checked(to_datum(
            &serde_json::from_str::<Peer>(line).unwrap(),
            emptied(&mut third),
            &mut config,
        ))
    });
    each(&mut race, "ours serialize", records, |record| {
        checked(serde_json::to_writer(emptied(&mut fourth), record))
    });
    each(&mut race, "peer serialize", &peers, |record| {
        checked(serde_json::to_writer(emptied(&mut fifth), record))
    });
    each(&mut race, "ours deserialize", &our_lines, |line| {
        checked(serde_json::from_str::<T>(line))
    });
    each(&mut race, "peer deserialize", &lines, |line| checked(serde_json::from_str::<Peer>(line)));
    let times = race.run_rounds(7, records.len());
    let speed_ups = ["print", "parse", "serialize", "deserialize"].map(|job| {
        format!(
            "{:.1}x",
            times.best(&[&format!("peer {job}")]) / times.best(&[&format!("ours {job}")])
        )
    });
    println!("| {name} | {} |", speed_ups.join(" | "));
}

pub fn emptied(buffer: &mut Vec<u8>) -> &mut Vec<u8> {
    buffer.clear();
    black_box(buffer)
}
