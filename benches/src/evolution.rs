//! Reading another version of a schema, and planning that.

use avro_model::__private::Plan;
use avro_wire::prelude::*;
use avro_wire::{Resolver, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_avro_fast::from_datum_slice;
use serde_avro_fast::ser::SerializerConfig;

use crate::codec::{checked, each, peer_schemas};
use crate::data;
use crate::race::Race;

/// Reads `writer`'s messages as `T`. serde_avro_fast has no resolution, but gets the same struct
/// by field name with `#[serde(default)]`. apache-avro gets it through its `Value`.
pub fn run<T: Avro, Peer: Serialize + DeserializeOwned>(
    name: &str,
    writer: &Schema,
    messages: &[Vec<u8>],
) {
    let resolver = Resolver::<T>::new(writer).unwrap();
    let own_messages: Vec<_> =
        messages.iter().map(|bytes| resolver.decode(bytes).unwrap().to_avro().unwrap()).collect();
    let ((apache, fast), (_, fast_reader)) = (peer_schemas(writer), peer_schemas(T::schema()));
    let apache = apache_avro::reader::datum::GenericDatumReader::builder(&apache).build().unwrap();
    let by_apache =
        |bytes: &[u8]| apache_avro::from_value::<Peer>(&apache.read_value(&mut &*bytes)?);
    let by_apache_serde = |bytes: &[u8]| apache.read_deser::<Peer>(&mut &*bytes);
    let by_fast = |bytes: &[u8]| from_datum_slice::<Peer>(bytes, &fast);
    let agrees = |decode: &dyn Fn(&[u8]) -> Option<Peer>| {
        let encode = |value| {
            serde_avro_fast::to_datum_vec(&value, &mut SerializerConfig::new(&fast_reader)).ok()
        };
        messages
            .iter()
            .zip(&own_messages)
            .all(|(bytes, ours)| decode(bytes).and_then(encode).as_ref() == Some(ours))
    };

    let mut race = Race::default();
    each(&mut race, "evolved", messages, |bytes| checked(resolver.decode(bytes)));
    each(&mut race, "same", &own_messages, |bytes| checked(T::from_avro(bytes)));
    assert!(agrees(&|bytes| by_fast(bytes).ok()), "serde_avro_fast reads other values");
    each(&mut race, "peer", messages, |bytes| checked(by_fast(bytes)));
    // apache-avro's serde path does not promote, and neither of its paths takes every change.
    if agrees(&|bytes| by_apache_serde(bytes).ok()) {
        each(&mut race, "peer", messages, |bytes| checked(by_apache_serde(bytes)));
    } else if agrees(&|bytes| by_apache(bytes).ok()) {
        each(&mut race, "peer", messages, |bytes| checked(by_apache(bytes)));
    }
    let times = race.run(messages.len());
    let [evolved, same, peer] = ["evolved", "same", "peer"].map(|name| times.best(&[name]));
    let (speed_up, overhead) = (peer / evolved, (evolved / same - 1.0) * 100.0);
    println!(
        "| {name:<13} | {evolved:>6.1} | {same:>6.1} | {peer:>7.1} | {speed_up:>4.1}x | \
         {overhead:>+4.0}% |"
    );
}

/// A record of 100 fields, and messages of it.
pub fn wide() -> (Schema, Vec<Vec<u8>>) {
    const TYPES: [&str; 5] =
        [r#""long""#, r#""string""#, r#""double""#, r#"["null","string"]"#, r#""int""#];
    let fields: Vec<_> = (0..100)
        .map(|index| format!(r#"{{"name":"field_{index}","type":{}}}"#, TYPES[index % 5]))
        .collect();
    let schema = Schema::parse(&format!(
        r#"{{"type":"record","name":"Wide","fields":[{}]}}"#,
        fields.join(",")
    ))
    .unwrap();
    let messages = data::records(|rng| {
        let mut out = Vec::new();
        for _ in 0..20 {
            data::mixed_width(rng).encode(&mut out).unwrap();
            data::text(rng, 4..=30).encode(&mut out).unwrap();
            rng.f64().encode(&mut out).unwrap();
            rng.bool().then(|| data::text(rng, 4..=30)).encode(&mut out).unwrap();
            rng.i32(0..100_000).encode(&mut out).unwrap();
        }
        out
    });
    (schema, messages)
}

/// A union of `types` records that refer to each other, with `number` as their numbers' type.
pub fn tangled(types: usize, number: &str) -> Schema {
    let record = |index: usize| {
        let (next, other) = ((index + 1) % types, index * 7 % types);
        let numbers: String =
            (0..8).map(|field| format!(r#"{{"name":"n{field}","type":"{number}"}},"#)).collect();
        format!(
            r#"{{"type":"record","name":"R{index}","fields":[{numbers}{{"name":"next","type":["null","R{next}"]}},
            {{"name":"others","type":{{"type":"array","items":"R{other}"}}}}]}}"#
        )
    };
    Schema::parse(&format!("[{}]", Vec::from_iter((0..types).map(record)).join(","))).unwrap()
}

pub fn plan(name: &str, writer: &Schema, reader: &Schema) {
    let mut race = Race::default();
    race.enter("plan", || drop(std::hint::black_box(Plan::new(writer, reader))));
    let (micros, graph) = (race.run(1).best(&["plan"]) / 1e3, reader.graph());
    let (types, fields) = (
        graph.named_types().count(),
        graph.nodes().iter().map(|node| node.fields().len()).sum::<usize>(),
    );
    println!(
        "| {name:<9} | {types:>6} | {fields:>6} | {micros:>8.0} | {:>5.0} |",
        micros * 1e3 / fields as f64
    );
}
