//! Generic values beside apache-avro's `Value`.

use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::writer::datum::GenericDatumWriter;
use avro_wire::Schema;
use avro_wire::generic::{DatumReader, DatumWriter, Sampler};

use crate::codec::{checked, each};
use crate::json::emptied;
use crate::race::{Race, geometric_mean};
use crate::{data, table};

/// Each workload is a name, a schema and its messages. Each of `files` adds one of sample values.
pub fn run(workloads: &[(&str, &Schema, &[Vec<u8>])], files: &[String]) {
    table("Workload | Read | Read owned | Write | Write by names | Sample, ns");
    let rows = Vec::from_iter(
        workloads.iter().map(|(name, schema, messages)| race(name, schema, messages)),
    );
    println!();
    for (column, job) in JOBS.iter().enumerate() {
        let ratios = Vec::from_iter(rows.iter().map(|row| row[column]));
        println!("Geometric mean, {job}: {:.1}x", geometric_mean(&ratios));
    }
    for file in files {
        let schema = Schema::parse(&std::fs::read_to_string(file).unwrap()).unwrap();
        let mut sampler = Sampler::new(&schema, 1);
        let mut messages = vec![Vec::new(); data::RECORDS];
        messages.iter_mut().for_each(|message| sampler.write(message).unwrap());
        race(file, &schema, &messages);
    }
}

const JOBS: [&str; 4] = ["read", "read owned", "write", "write by names"];

/// The peer gets the schema without logical types, and does not validate before it writes.
fn race(name: &str, schema: &Schema, messages: &[Vec<u8>]) -> [f64; 4] {
    let apache = apache_avro::Schema::parse_str(&schema.canonical_form()).unwrap();
    let their_reader = GenericDatumReader::builder(&apache).build().unwrap();
    let their_writer = GenericDatumWriter::builder(&apache).validate(false).build().unwrap();
    let (reader, writer) = (DatumReader::new(schema), DatumWriter::new(schema));
    let by_names = DatumWriter::new(&Schema::parse(&schema.to_json()).unwrap());
    let ours = Vec::from_iter(messages.iter().map(|it| reader.read(it).unwrap().into_owned()));
    let theirs =
        Vec::from_iter(messages.iter().map(|it| their_reader.read_value(&mut &it[..]).unwrap()));
    let [mut first, mut second, mut third, mut fourth] = [const { Vec::new() }; 4];
    for ((ours, theirs), message) in ours.iter().zip(&theirs).zip(messages) {
        // The peer's maps are hashed, so only the length of its bytes can be compared.
        their_writer.write_value_ref(emptied(&mut first), theirs).unwrap();
        assert!(writer.to_avro(ours).unwrap() == *message && first.len() == message.len());
    }

    let mut sampler = Sampler::new(schema, 1);
    let mut race = Race::default();
    each(&mut race, "read", messages, |bytes| checked(reader.read(bytes)));
    each(&mut race, "read owned", messages, |bytes| checked(reader.read_owned(bytes)));
    each(&mut race, "peer read", messages, |bytes| {
        checked(their_reader.read_value(&mut &bytes[..]))
    });
    each(&mut race, "write", &ours, |value| checked(writer.write(value, emptied(&mut first))));
    each(&mut race, "write by names", &ours, |value| {
        checked(by_names.write(value, emptied(&mut second)))
    });
    each(&mut race, "peer write", &theirs, |value| {
        checked(their_writer.write_value_ref(emptied(&mut third), value))
    });
    each(&mut race, "sample", messages, |_| checked(sampler.write(emptied(&mut fourth))));
    let times = race.run_rounds(7, messages.len());
    let peer =
        |job: &str| times.best(&[if job.starts_with("read") { "peer read" } else { "peer write" }]);
    let ratios = JOBS.map(|job| peer(job) / times.best(&[job]));
    let cells = JOBS
        .iter()
        .zip(ratios)
        .map(|(job, ratio)| format!("{ratio:.1}x ({:.0})", times.best(&[job])));
    println!("| {name} | {} | {:.0} |", Vec::from_iter(cells).join(" | "), times.best(&["sample"]));
    ratios
}
