//! Shapes of data that the main workloads lack.

use avro_wire::BigDecimal;
use avro_wire::bigdecimal::num_bigint::BigInt;
use avro_wire::generic::Sampler;
use avro_wire::prelude::*;
use fastrand::Rng;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_avro_fast::ser::SerializerConfig;
use serde_avro_fast::{from_datum_slice, to_datum};

use crate::codec::{Workload, checked, each};
use crate::json::emptied;
use crate::race::Race;
use crate::{data, peers, table, written};

include!(concat!(env!("OUT_DIR"), "/wide.rs"));

#[inline(never)]
fn word(rng: &mut Rng) -> String {
    data::text(rng, 4..=30)
}

#[inline(never)]
fn maybe_word(rng: &mut Rng) -> Option<String> {
    rng.bool().then(|| word(rng))
}

#[derive(AvroSchema, Clone, Serialize, Deserialize)]
struct Events {
    event: Event,
}

fn events(rng: &mut Rng) -> Events {
    Events { event: EVENT_MAKERS[rng.usize(..100)](data::mixed_width(rng), word(rng)) }
}

#[derive(AvroSchema, Clone)]
struct Ledger {
    #[avro(precision = 38, scale = 9)]
    debit: BigDecimal,
    #[avro(precision = 38, scale = 9)]
    credit: BigDecimal,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Ledger")]
struct PeerLedger {
    debit: Amount,
    credit: Amount,
}

struct Amount(BigDecimal);

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0.as_bigint_and_scale().0.to_signed_bytes_be())
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer)
            .map(|bytes| Self(BigDecimal::new(BigInt::from_signed_bytes_be(bytes), 9)))
    }
}

pub fn run() {
    table("Shape | Bytes | Encode, ns | Over peers | Owned, ns | Over peers | `clone` over peers");
    let rng = &mut Rng::with_seed(1);
    race::<_, Wide>("200 fields", (0..1024).map(|_| wide(rng)).collect());
    race::<_, Events>("100 branches", data::records(events));
    let amount = |rng: &mut Rng| {
        BigDecimal::new((rng.i128(-10_i128.pow(37)..10_i128.pow(37)) >> rng.u8(..32)).into(), 9)
    };
    race::<_, PeerLedger>(
        "38 digits",
        data::records(|rng| Ledger { debit: amount(rng), credit: amount(rng) }),
    );
    for (name, items) in [("1 MB", 83_000), ("10 MB", 830_000)] {
        let order = written::Order {
            items: (0..items).map(|_| data::text(rng, 6..=16)).collect(),
            ..data::order(rng)
        };
        race::<_, peers::Order<String>>(name, vec![order]);
    }
    include!(concat!(env!("OUT_DIR"), "/random_races.rs"));
}

/// The peers go through the generated type's serde impls, if they can.
fn race_random<T: Avro + Clone + Serialize + DeserializeOwned>(name: &'static str) {
    let mut sampler = Sampler::new(T::schema(), 1);
    let records: Vec<T> = (0..data::RECORDS).filter_map(|_| sampler.typed().ok()).collect();
    let json = T::schema().canonical_form();
    let peers_agree = json.parse().is_ok_and(|fast| {
        records.iter().map(|record| record.to_avro().unwrap()).all(|bytes| {
            let read = from_datum_slice::<T>(&bytes, &fast).ok();
            read.and_then(|read| {
                to_datum(&read, Vec::new(), &mut SerializerConfig::new(&fast)).ok()
            }) == Some(bytes)
        })
    });
    if peers_agree && !records.is_empty() && apache_avro::Schema::parse_str(&json).is_ok() {
        race::<T, T>(name, records);
    } else {
        println!("| {name} | a peer cannot take it |");
    }
}

/// apache-avro takes part where its serde path can take the peer's type.
fn race<T: Avro + Clone, Peer: Serialize + DeserializeOwned>(name: &'static str, records: Vec<T>) {
    let Workload { records, messages, apache, fast, .. } = &Workload::new(name, records);
    let peers: Vec<Peer> =
        messages.iter().map(|bytes| from_datum_slice(bytes, fast).unwrap()).collect();
    let writer = apache_avro::writer::datum::GenericDatumWriter::builder(apache).build().unwrap();
    let reader = apache_avro::reader::datum::GenericDatumReader::builder(apache).build().unwrap();
    let ([mut first, mut second, mut third], mut config) =
        ([const { Vec::new() }; 3], SerializerConfig::new(fast));
    assert!(*to_datum(&peers[0], &mut second, &mut config).unwrap() == messages[0]);

    let mut race = Race::default();
    each(&mut race, "ours encode", records, |record| checked(record.encode(emptied(&mut first))));
    each(&mut race, "peer encode", &peers, |record| {
        checked(to_datum(record, emptied(&mut second), &mut config))
    });
    if writer.write_ser(&mut third, &peers[0]).is_ok() {
        each(&mut race, "peer encode", &peers, |record| {
            checked(writer.write_ser(emptied(&mut third), record))
        });
    }
    each(&mut race, "ours owned", messages, |bytes| checked(T::from_avro(bytes)));
    each(&mut race, "peer owned", messages, |bytes| checked(from_datum_slice::<Peer>(bytes, fast)));
    if reader.read_deser::<Peer>(&mut &messages[0][..]).is_ok() {
        each(&mut race, "peer owned", messages, |bytes| {
            checked(reader.read_deser::<Peer>(&mut &bytes[..]))
        });
    }
    each(&mut race, "clone", records, |record| drop(std::hint::black_box(record.clone())));
    let times = race.run_rounds(7, records.len());
    let columns = ["encode", "owned"].map(|mode| {
        let ours = times.best(&[&format!("ours {mode}")]);
        format!("{ours:.0} | {:.1}x", times.best(&[&format!("peer {mode}")]) / ours)
    });
    println!(
        "| {name} | {} | {} | {:.1}x |",
        messages.iter().map(Vec::len).sum::<usize>() / messages.len(),
        columns.join(" | "),
        times.best(&["peer owned"]) / times.best(&["clone"])
    );
}
