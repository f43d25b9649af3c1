//! Container files in memory beside the peers', and the memory that a large file takes.

use std::fs::File;

use avro_wire::container::{Codec, Options, Reader};
use avro_wire::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_avro_fast::object_container_file_encoding::{
    self as fast_files, Compression, CompressionLevel, WriterBuilder,
};
use serde_avro_fast::ser::SerializerConfig;

use crate::codec::{Workload, checked};
use crate::race::Race;

const BLOCK: usize = 64_000;

/// With deflate the peers use their default level, and we the lowest that compresses as well.
pub fn run<T: Avro, Owned: Serialize + DeserializeOwned, Tuple: Serialize + DeserializeOwned>(
    workload: &Workload<T>,
) {
    let Workload { name, records, messages, apache, fast } = workload;
    let owned: Vec<Owned> = messages
        .iter()
        .map(|bytes| serde_avro_fast::from_datum_slice(bytes, fast).unwrap())
        .collect();
    let datum_reader =
        apache_avro::reader::datum::GenericDatumReader::builder(apache).build().unwrap();
    let tuples: Vec<Tuple> =
        messages.iter().map(|bytes| datum_reader.read_deser(&mut &bytes[..]).unwrap()).collect();
    for (codec, apache_codec, fast_codec) in [
        (Codec::Null, apache_avro::Codec::Null, Compression::Null),
        (
            Codec::Deflate,
            apache_avro::Codec::Deflate(Default::default()),
            Compression::Deflate { level: CompressionLevel::default() },
        ),
    ] {
        let write_ours = |level, out: &mut Vec<u8>| {
            let mut writer = Options::new().codec(codec).level(level).create(out).unwrap();
            records.iter().for_each(|record| writer.append(record).unwrap());
            writer.finish().unwrap();
        };
        let write_fast = |out: &mut Vec<u8>| {
            let mut config = SerializerConfig::new(fast);
            let mut writer = WriterBuilder::new(&mut config)
                .compression(fast_codec)
                .approx_block_size(BLOCK as u32)
                .build(out)
                .unwrap();
            writer.serialize_all(&owned).unwrap();
            writer.into_inner().unwrap();
        };
        let write_apache = |out: &mut Vec<u8>| {
            let mut writer = apache_avro::Writer::builder()
                .schema(apache)
                .writer(out)
                .codec(apache_codec)
                .block_size(BLOCK)
                .build()
                .unwrap();
            tuples.iter().for_each(|record| _ = writer.append_ser(record).unwrap());
            writer.into_inner().unwrap();
        };
        let written = |write: &dyn Fn(&mut Vec<u8>)| {
            let mut out = Vec::new();
            write(&mut out);
            out
        };
        let (file, levels) =
            (written(&write_fast), if codec == Codec::Null { 0..=0 } else { 1..=9 });
        let size = |level| written(&|out| write_ours(level, out)).len() as f64 / file.len() as f64;
        let level = levels.clone().find(|level| size(*level) < 1.01).unwrap_or(*levels.end());

        let write_ours = |out: &mut Vec<u8>| write_ours(level, out);
        let mut race = Race::default();
        for (side, write) in [
            ("ours", &write_ours as &dyn Fn(&mut Vec<u8>)),
            ("fast", &write_fast),
            ("apache", &write_apache),
        ] {
            let mut out = Vec::new();
            race.enter(format!("{side} write"), move || {
                out.clear();
                write(&mut out);
            });
        }
        race.enter("ours read", || Reader::<T, _>::new(&file[..]).unwrap().for_each(checked));
        race.enter("fast read", || {
            fast_files::Reader::from_slice(&file).unwrap().deserialize::<Owned>().for_each(checked)
        });
        race.enter("apache read", || {
            apache_avro::Reader::new(&file[..])
                .unwrap()
                .into_deser_iter::<Tuple>()
                .for_each(checked)
        });
        let times = race.run_rounds(7, records.len());
        let [write, read] = ["write", "read"].map(|job| {
            times.best(&[&format!("fast {job}"), &format!("apache {job}")])
                / times.best(&[&format!("ours {job}")])
        });
        println!(
            "| {name} | {} | {level} | {:+.1}% | {write:.1}x | {read:.1}x |",
            codec.name(),
            100.0 * (size(level) - 1.0)
        );
    }
}

/// Prints the most heap that writing and reading a file of this size took.
pub fn memory<T: Avro>(Workload { records, messages, .. }: &Workload<T>, megabytes: usize) {
    let (folder, rounds) = (
        tempfile::tempdir().unwrap(),
        (megabytes << 20).div_ceil(messages.iter().map(Vec::len).sum()),
    );
    let path = folder.path().join("large.avro");
    let before = resident_kilobytes("VmRSS");
    // Linux then starts the peak anew.
    std::fs::write("/proc/self/clear_refs", "5").expect("Linux");
    let mut writer = Options::new().create(File::create(&path).unwrap()).unwrap();
    std::iter::repeat_n(records, rounds)
        .flatten()
        .for_each(|record| writer.append(record).unwrap());
    writer.finish().unwrap();
    assert_eq!(
        Reader::<T, _>::new(File::open(&path).unwrap()).unwrap().flatten().count(),
        rounds * records.len()
    );
    println!(
        "Writing and reading {megabytes} MiB raised the peak of memory by {} KiB",
        resident_kilobytes("VmHWM").saturating_sub(before)
    );
}

fn resident_kilobytes(key: &str) -> usize {
    let status = std::fs::read_to_string("/proc/self/status").expect("Linux");
    status
        .lines()
        .find_map(|line| line.strip_prefix(key)?.split_whitespace().nth(1)?.parse().ok())
        .unwrap()
}
