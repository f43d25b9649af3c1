//! The cdc workload through the Kafka serializers, beside the bare codec and schema_registry_converter.

use std::hint::black_box;
use std::sync::Arc;

use avro_kafka::registry::{BlockingClient, ClientConfig};
use avro_kafka::{Deserializer, Protobuf, Serializer};
use avro_wire::prelude::*;
use prost::Message;
use registry_double::{Double, Product};
use schema_registry_converter::blocking::avro::{AvroDecoder, AvroEncoder};
use schema_registry_converter::blocking::schema_registry::SrSettings;
use schema_registry_converter::schema_registry_common::SubjectNameStrategy;
use serde_avro_fast::from_datum_slice;

use crate::codec::{MODES, Workload, checked, each};
use crate::race::{Race, Times};
use crate::written::{Cdc, CdcRef};
use crate::{Envelope, protobuf, table};

pub fn run(Workload { records, messages, fast, .. }: &Workload<Cdc>) {
    let double = Double::start(Product::Confluent);
    let registry = Arc::new(BlockingClient::new(ClientConfig::new(&double.url).unwrap()).unwrap());
    let (serializer, deserializer) = (
        Serializer::<Cdc>::for_values(Arc::clone(&registry), "cdc").auto_register(),
        Deserializer::<Cdc>::new(registry),
    );
    let payloads: Vec<_> =
        records.iter().map(|record| serializer.serialize(record).unwrap()).collect();

    let (encoder, decoder) = (
        AvroEncoder::new(SrSettings::new(double.url.clone())),
        AvroDecoder::new(SrSettings::new(double.url.clone())),
    );
    let strategy = SubjectNameStrategy::TopicNameStrategy("cdc".into(), false);
    let theirs: Vec<Envelope<String>> =
        messages.iter().map(|bytes| from_datum_slice(bytes, fast).unwrap()).collect();
    assert_eq!(encoder.encode_struct(&theirs[0], &strategy).unwrap(), payloads[0]);

    let (mut bare_buffer, mut framed_buffer, mut bare_value, mut framed_value) =
        (Vec::new(), Vec::new(), records[0].clone(), records[0].clone());
    let mut race = Race::default();
    each(&mut race, "bare encode", records, |record| {
        bare_buffer.clear();
        checked(record.encode(black_box(&mut bare_buffer)));
    });
    each(&mut race, "framed encode", records, |record| {
        framed_buffer.clear();
        checked(serializer.serialize_into(record, black_box(&mut framed_buffer)));
    });
    each(&mut race, "framed new", records, |record| checked(serializer.serialize(record)));
    each(&mut race, "peer encode", &theirs, |record| {
        checked(encoder.encode_struct(record, &strategy))
    });
    each(&mut race, "bare owned", messages, |bytes| checked(Cdc::from_avro(bytes)));
    each(&mut race, "framed owned", &payloads, |payload| {
        checked(deserializer.deserialize(payload))
    });
    // It stops at the peer's generic value, which spares the peer the way to a struct.
    each(&mut race, "peer owned", &payloads, |payload| checked(decoder.decode(Some(payload))));
    each(&mut race, "bare in place", messages, |bytes| {
        checked(black_box(&mut bare_value).decode_in_place(bytes))
    });
    each(&mut race, "framed in place", &payloads, |payload| {
        checked(deserializer.deserialize_in_place(black_box(&mut framed_value), payload))
    });
    each(&mut race, "bare borrowed", messages, |bytes| checked(CdcRef::from_avro(bytes)));
    each(&mut race, "framed borrowed", &payloads, |payload| {
        checked(deserializer.deserialize_ref(payload))
    });
    let times = race.run(records.len());

    print_overhead("Avro", &MODES, &times);
    let over = |theirs, ours| times.best(&[theirs]) / times.best(&[ours]);
    println!(
        "\nOver schema_registry_converter: encode {:.0}x, decode {:.0}x",
        over("peer encode", "framed new"),
        over("peer owned", "framed owned")
    );

    let round_trips = |is_framed: bool| {
        let (mut buffer, mut value) = (Vec::new(), records[0].clone());
        for record in std::iter::repeat_n(records, 40).flatten() {
            buffer.clear();
            match is_framed {
                true => checked(
                    serializer
                        .serialize_into(record, &mut buffer)
                        .and_then(|()| deserializer.deserialize_in_place(&mut value, &buffer)),
                ),
                false => checked(
                    record.encode(&mut buffer).and_then(|()| value.decode_in_place(&buffer)),
                ),
            }
        }
    };
    let mut race = Race::default();
    for (name, is_framed) in [("bare", false), ("framed", true)] {
        race.enter(format!("{name} 1"), move || round_trips(is_framed));
        race.enter(format!("{name} 2"), move || {
            std::thread::scope(|threads| {
                (0..2).for_each(|_| _ = threads.spawn(move || round_trips(is_framed)))
            })
        });
    }
    let times = race.run(1);
    let [bare, framed] = ["bare", "framed"].map(|name| {
        2.0 * times.best(&[&format!("{name} 1")]) / times.best(&[&format!("{name} 2")])
    });
    println!(
        "Two threads over one: {framed:.2}x; the bare codec, which shares nothing, {bare:.2}x"
    );
}

/// The Protobuf serializers beside bare prost.
pub fn run_protobuf(Workload { messages, fast, .. }: &Workload<Cdc>) {
    let double = Double::start(Product::Confluent);
    let registry = Arc::new(BlockingClient::new(ClientConfig::new(&double.url).unwrap()).unwrap());
    let serializer =
        Serializer::<protobuf::Cdc, Protobuf>::for_values(Arc::clone(&registry), "cdc")
            .auto_register();
    let deserializer = Deserializer::<protobuf::Cdc, Protobuf>::new(registry);
    let records: Vec<protobuf::Cdc> =
        messages.iter().map(|bytes| from_datum_slice(bytes, fast).unwrap()).collect();
    let bare: Vec<_> = records.iter().map(Message::encode_to_vec).collect();
    let framed: Vec<_> =
        records.iter().map(|record| serializer.serialize(record).unwrap()).collect();

    let (mut bare_buffer, mut framed_buffer, mut race) = (Vec::new(), Vec::new(), Race::default());
    each(&mut race, "bare encode", &records, |record| {
        bare_buffer.clear();
        record.encode_raw(black_box(&mut bare_buffer));
    });
    each(&mut race, "framed encode", &records, |record| {
        framed_buffer.clear();
        checked(serializer.serialize_into(record, black_box(&mut framed_buffer)));
    });
    each(&mut race, "bare owned", &bare, |bytes| checked(protobuf::Cdc::decode(&bytes[..])));
    each(&mut race, "framed owned", &framed, |payload| checked(deserializer.deserialize(payload)));
    print_overhead("Protobuf", &MODES[..2], &race.run(records.len()));
}

fn print_overhead(format: &str, modes: &[&str], times: &Times) {
    table(&format!("{format} | Bare, ns | Framed | Overhead"));
    for mode in modes {
        let [bare, framed] =
            ["bare", "framed"].map(|side| times.best(&[&format!("{side} {mode}")]));
        println!("| {mode} | {bare:.0} | {framed:.0} | {:+.0}% |", 100.0 * (framed / bare - 1.0));
    }
}
