//! Looks for changes that pass our check, and that Java's reader then fails on or reads otherwise.
//!
//! `java-reader ORACLE FIRST_SEED BATCHES` runs `ORACLE set READERS WRITERS` on seeded random pairs.

mod pairs;

use std::error::Error;
use std::process::{Command, ExitCode};
use std::{env, fs};

use avro_model::{Class, Level, Rule, Schema, SchemaLimits, SchemaSet};
use avro_wire::json::Transcoder;
use conformance::bytes;
use serde_json::Value;

const PAIRS_PER_BATCH: u64 = 150;

#[derive(Debug, Default)]
struct Tally {
    pairs: usize,
    /// No finding, and every sample agrees.
    agreed: usize,
    /// No finding, although a sample differs.
    missed: usize,
    /// Only `java-reader` findings, and a sample that differs.
    confirmed: usize,
    /// Only `java-reader` findings, which none of the few samples reaches.
    unconfirmed: usize,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let [_, oracle, first, batches] = &Vec::from_iter(env::args())[..] else {
        return Err("usage: java-reader ORACLE FIRST_SEED BATCHES".into());
    };
    let (first, batches, mut tally) =
        (first.parse::<u64>()?, batches.parse::<u64>()?, Tally::default());
    for batch in first..first + batches {
        let folder = tempfile::tempdir()?;
        let sides = ["readers", "writers"].map(|side| folder.path().join(side));
        sides.iter().try_for_each(fs::create_dir)?;
        for seed in batch * PAIRS_PER_BATCH..(batch + 1) * PAIRS_PER_BATCH {
            let texts = pairs::reader_and_writer(seed);
            if texts.iter().all(|text| Schema::parse(text).is_ok()) {
                for (side, text) in sides.iter().zip(texts) {
                    fs::write(side.join(format!("{seed}.avsc")), text)?;
                }
            }
        }
        let answer = Command::new(oracle).arg("set").args(&sides).output()?;
        if !answer.status.success() {
            // Java's checker throws on some aliases, and the oracle ends there.
            eprintln!("batch {batch} ends early: {:.150}", String::from_utf8_lossy(&answer.stderr));
        }
        let readers = SchemaSet::load([&sides[0]], &SchemaLimits::default())?;
        for line in String::from_utf8(answer.stdout)?.lines() {
            let row: Value = serde_json::from_str(line)?;
            let reader = row["name"].as_str().and_then(|name| readers.get(name)).ok_or("a name")?;
            for writer in row["writers"].as_array().into_iter().flatten() {
                compare(&reader, writer, &mut tally)?;
            }
        }
    }
    println!("{tally:?}");
    Ok(ExitCode::from(u8::from(tally.missed > 0 || tally.agreed == 0)))
}

fn compare(reader: &Schema, row: &Value, tally: &mut Tally) -> Result<(), Box<dyn Error>> {
    let writer = Schema::parse(row["schema"].as_str().ok_or("a schema")?)?;
    let mut findings = Level::Backward.check(reader, [(1, &writer)]);
    findings.retain(|finding| finding.class != Class::Warning);
    tally.pairs += 1;
    if findings.iter().any(|finding| finding.rule != Rule::JavaReader) {
        return Ok(());
    }
    let differs = row["samples"].as_array().into_iter().flatten().find(|sample| {
        // Reading Java's bytes as they are puts its maps in our order.
        let java = sample["resolved"].is_string().then(|| bytes(&sample["resolved"]));
        let java = java.map(|java| resolved(reader, reader, &java).unwrap_or(java));
        match resolved(&writer, reader, &bytes(&sample["hex"])) {
            // Java reads any bytes as a string. We refuse on purpose those that are none.
            Err(error) if error.to_string().contains("not UTF-8") => false,
            ours => ours.ok() != java,
        }
    });
    let pair = || format!("reader {}\nwriter {}", reader.to_json(), writer.to_json());
    match (findings.first(), differs) {
        (None, None) => tally.agreed += 1,
        (Some(_), Some(_)) => tally.confirmed += 1,
        (Some(finding), None) => {
            tally.unconfirmed += 1;
            println!("unconfirmed: {finding}\n{}", pair());
        }
        (None, Some(sample)) => {
            tally.missed += 1;
            println!("missed: {sample}\n{}", pair());
        }
    }
    Ok(())
}

/// The datum in the reader's encoding.
fn resolved(writer: &Schema, reader: &Schema, datum: &[u8]) -> Result<Vec<u8>, avro_wire::Error> {
    let transcoder = Transcoder::new(reader).resolving(writer)?;
    transcoder.to_avro(&transcoder.to_json(datum)?)
}
