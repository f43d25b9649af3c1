//! Encoding and decoding with one schema.

use std::hint::black_box;

use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::writer::datum::GenericDatumWriter;
use avro_wire::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_avro_fast::de::DeserializerState;
use serde_avro_fast::from_datum_slice;
use serde_avro_fast::ser::SerializerConfig;

use crate::race::Race;

pub const MODES: [&str; 4] = ["encode", "owned", "in place", "borrowed"];

/// A workload's records, their bytes, and the peers' parsed schemas.
pub struct Workload<T> {
    pub name: &'static str,
    pub records: Vec<T>,
    pub messages: Vec<Vec<u8>>,
    pub apache: apache_avro::Schema,
    pub fast: serde_avro_fast::Schema,
}

impl<T: Avro> Workload<T> {
    pub fn new(name: &'static str, records: Vec<T>) -> Self {
        let messages: Vec<_> = records.iter().map(|record| record.to_avro().unwrap()).collect();
        // Every contestant's records come from decoding, so that they lie alike in memory.
        let records = messages.iter().map(|bytes| T::from_avro(bytes).unwrap()).collect();
        let (apache, fast) = peer_schemas(T::schema());
        Self { name, records, messages, apache, fast }
    }

    pub fn untyped(&self) -> (&str, &avro_wire::Schema, &[Vec<u8>]) {
        (self.name, T::schema(), &self.messages)
    }
}

/// Without logical types, which the peers' own types do not need and which only cost them time.
pub fn peer_schemas(schema: &avro_wire::Schema) -> (apache_avro::Schema, serde_avro_fast::Schema) {
    let json = schema.canonical_form();
    (apache_avro::Schema::parse_str(&json).unwrap(), json.parse().unwrap())
}

/// Enters a contestant that handles each of `items`.
pub fn each<'r, 'i: 'r, I>(
    race: &mut Race<'r>,
    name: &str,
    items: &'i [I],
    mut handle: impl FnMut(&'i I) + 'r,
) {
    race.enter(name, move || {
        for item in items {
            handle(black_box(item));
        }
    });
}

/// Enters an encoder with a warm buffer, after checking its bytes.
fn encoder<'r, I>(
    race: &mut Race<'r>,
    name: &str,
    items: &'r [I],
    expected: Option<&[Vec<u8>]>,
    mut encode: impl FnMut(&I, &mut Vec<u8>) + 'r,
) {
    let mut buffer = Vec::new();
    for (item, expected) in items.iter().zip(expected.unwrap_or_default()) {
        buffer.clear();
        encode(item, &mut buffer);
        assert_eq!(&buffer, expected, "{name} writes other bytes");
    }
    each(race, name, items, move |item| {
        buffer.clear();
        encode(item, &mut buffer);
        black_box(&buffer);
    });
}

/// Prints a row per mode, and returns the speed-ups over the faster Avro peer.
pub fn run<'w, T, Owned, Borrowed, Tuple, Proto>(workload: &'w Workload<T>) -> [f64; 4]
where
    T: Avro + Clone,
    Owned: Serialize + DeserializeOwned,
    Borrowed: Deserialize<'w>,
    Tuple: Serialize + DeserializeOwned,
    Proto: prost::Message + Default + DeserializeOwned,
{
    let Workload { name, records, messages, apache, fast } = workload;
    let (writer, reader) = (
        GenericDatumWriter::builder(apache).build().unwrap(),
        GenericDatumReader::builder(apache).build().unwrap(),
    );
    let owned: Vec<Owned> =
        messages.iter().map(|bytes| from_datum_slice(bytes, fast).unwrap()).collect();
    let tuples: Vec<Tuple> =
        messages.iter().map(|bytes| reader.read_deser(&mut &bytes[..]).unwrap()).collect();
    let protos: Vec<Proto> =
        messages.iter().map(|bytes| from_datum_slice(bytes, fast).unwrap()).collect();
    let proto_messages: Vec<_> = protos.iter().map(Proto::encode_to_vec).collect();
    let mut config = SerializerConfig::new(fast);
    let mut race = Race::default();

    encoder(&mut race, "ours encode", records, Some(messages), |record, out| {
        record.encode(out).unwrap()
    });
    encoder(&mut race, "apache encode", &tuples, Some(messages), |record, out| {
        writer.write_ser(out, record).unwrap();
    });
    encoder(&mut race, "fast encode", &owned, Some(messages), |record, out| {
        serde_avro_fast::to_datum(record, out, &mut config).unwrap();
    });
    encoder(&mut race, "prost encode", &protos, None, |record, out| record.encode_raw(out));

    each(&mut race, "ours owned", messages, |bytes| checked(T::from_avro(bytes)));
    each(&mut race, "apache owned", messages, |bytes| {
        checked(reader.read_deser::<Tuple>(&mut &bytes[..]))
    });
    each(&mut race, "fast owned", messages, |bytes| {
        checked(from_datum_slice::<Owned>(bytes, fast))
    });
    each(&mut race, "prost owned", &proto_messages, |bytes| checked(Proto::decode(&bytes[..])));

    // No owned decoder can do without these allocations and copies.
    each(&mut race, "ours clone", records, |record| drop(black_box(record.clone())));

    let mut ours = T::from_avro(&messages[0]).unwrap();
    each(&mut race, "ours in place", messages, move |bytes| {
        black_box(&mut ours).decode_in_place(bytes).unwrap()
    });
    let mut theirs: Owned = from_datum_slice(&messages[0], fast).unwrap();
    each(&mut race, "fast in place", messages, move |bytes| {
        let mut state = DeserializerState::from_slice(bytes, fast);
        Owned::deserialize_in_place(state.deserializer(), black_box(&mut theirs)).unwrap();
    });
    let mut proto = Proto::default();
    each(&mut race, "prost in place", &proto_messages, move |bytes| {
        proto.clear();
        black_box(&mut proto).merge(&bytes[..]).unwrap();
    });

    each(&mut race, "ours borrowed", messages, |bytes| checked(T::View::from_avro(bytes)));
    each(&mut race, "fast borrowed", messages, |bytes| {
        checked(from_datum_slice::<Borrowed>(bytes, fast))
    });

    let times = race.run(records.len());
    let bytes = messages.iter().map(Vec::len).sum::<usize>() / messages.len();
    MODES.map(|mode| {
        // A library that lacks a mode, or is slower in it, decodes owned values instead.
        let fallback = if mode == "encode" { mode } else { "owned" };
        let best =
            |library| times.best(&[&format!("{library} {mode}"), &format!("{library} {fallback}")]);
        let (ours, apache, fast, prost) =
            (times.best(&[&format!("ours {mode}")]), best("apache"), best("fast"), best("prost"));
        let (speed_up, over_prost) = (apache.min(fast) / ours, prost / ours);
        let clone = if mode == "owned" {
            format!("{:.1}", times.best(&["ours clone"]))
        } else {
            String::new()
        };
        println!(
            "| {name:<9} | {bytes:>5} | {mode:<8} | {ours:>6.1} | {apache:>7.1} | {fast:>7.1} | \
             {prost:>7.1} | {speed_up:>4.1}x | {over_prost:>4.1}x | {clone:>6} |"
        );
        speed_up
    })
}

/// Uses a decoded value where it lies, so that no contestant pays for moving it.
#[inline(always)]
pub fn checked<T, E>(result: Result<T, E>) {
    assert!(black_box(&result).is_ok());
}
