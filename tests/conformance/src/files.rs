//! The parts of a corpus that are not sets: container files, the specification's vectors, and IDL.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use avro_model::{Json, SchemaLimits, SchemaSet};
use avro_wire::container::{Codec, GenericReader, Options};
use avro_wire::json::Transcoder;
use avro_wire::{Schema, single_object};
use conformance::same_json;
use serde_json::Value;

use crate::Result;

fn require(holds: bool, what: impl Into<String>) -> Result<()> {
    if holds { Ok(()) } else { Err(what.into().into()) }
}

/// Prints each failure and the count. Returns whether there was none.
fn tally(what: &str, results: impl Iterator<Item = (String, Result<()>)>) -> bool {
    let (mut passed, mut failed) = (0, 0);
    for (name, result) in results {
        *if result.inspect_err(|error| println!("FAILED {name}: {error}")).is_ok() {
            &mut passed
        } else {
            &mut failed
        } += 1;
    }
    println!("{what}: {passed} passed, {failed} failed");
    failed == 0
}

fn records(stream: impl std::io::Read) -> Result<(Schema, Codec, Vec<String>)> {
    let mut reader = GenericReader::new(stream)?;
    let (schema, mut lines, mut line) = (reader.header().schema.clone(), Vec::new(), String::new());
    let transcoder = Transcoder::new(&schema);
    while reader.read_json(&transcoder, &mut line)? {
        lines.push(std::mem::take(&mut line));
    }
    Ok((schema, reader.header().codec, lines))
}

pub fn containers(corpus: &Path) -> bool {
    let Ok(expected) = fs::read_to_string(corpus.join("expected/containers.jsonl")) else {
        return true;
    };
    let check = |row: &Value| {
        let (schema, codec, lines) = records(File::open(
            corpus.join("containers").join(row["file"].as_str().unwrap_or_default()),
        )?)?;
        require(
            row["codec"] == codec.name() && row["records"] == lines.len(),
            format!("{} records in {}", lines.len(), codec.name()),
        )?;
        lines
            .iter()
            .zip(row["first"].as_array().into_iter().flatten())
            .filter_map(|(ours, java)| Some(same_json(ours, java.as_str()?)))
            .collect::<std::result::Result<(), _>>()?;

        let (transcoder, mut writer) = (
            Transcoder::new(&schema),
            Options::new().codec(codec).create_generic(&schema, Vec::new())?,
        );
        lines.iter().try_for_each(|line| writer.append_json(&transcoder, line))?;
        let (.., copies) = records(&writer.finish()?[..])?;
        require(copies.len() == lines.len(), "our copy has another number of records")?;
        Ok(copies.iter().zip(&lines).try_for_each(|(copy, line)| same_json(copy, line))?)
    };
    let rows = expected.lines().map(|line| serde_json::from_str::<Value>(line).unwrap_or_default());
    tally("container files", rows.map(|row| (row["file"].to_string(), check(&row))))
}

pub fn vectors(corpus: &Path) -> bool {
    let folder = corpus.join("vectors/avro");
    let Ok(tests) = fs::read_to_string(folder.join("schema-tests.txt")) else { return true };
    let form = |case: &str| {
        let (input, answers) = case.split_once("\n<<canonical ").ok_or("no canonical form")?;
        let schema = Schema::parse(input.trim().trim_end_matches("INPUT"))?;
        require(answers.lines().next() == Some(&schema.canonical_form()), schema.canonical_form())?;
        let fingerprint = answers.lines().find_map(|line| line.strip_prefix("<<fingerprint "));
        require(
            fingerprint.is_none_or(|expected| {
                expected.trim().parse() == Ok(schema.fingerprint().cast_signed())
            }),
            "another fingerprint",
        )
    };
    let message = || {
        let (schema, bytes) = (
            Schema::parse(&fs::read_to_string(folder.join("messageV1/test_schema.avsc"))?)?,
            fs::read(folder.join("messageV1/test_message.bin"))?,
        );
        let (transcoder, (_, datum)) = (Transcoder::new(&schema), single_object::split(&bytes)?);
        require(
            [
                &single_object::prefix(&schema)[..],
                &transcoder.to_avro(&transcoder.to_json(datum)?)?,
            ]
            .concat()
                == bytes,
            "other bytes",
        )
    };
    let weather = || {
        let ((.., ours), java) = (
            records(File::open(corpus.join("containers/avro/weather.avro"))?)?,
            fs::read_to_string(folder.join("weather.json"))?,
        );
        require(ours.len() == java.lines().count(), "another number of records")?;
        Ok(ours.iter().zip(java.lines()).try_for_each(|(ours, java)| same_json(ours, java))?)
    };
    let shared = |name: &str| {
        let (schema, ..) =
            records(File::open(corpus.join(format!("containers/avro/{name}-data.avro")))?)?;
        require(
            Schema::parse(&fs::read_to_string(
                folder.join(format!("schemas/{name}/schema.json")),
            )?)? == schema,
            "another schema than its data's",
        )
    };
    let forms = tests
        .split("\n<<INPUT")
        .skip(1)
        .enumerate()
        .map(|(number, case)| (format!("canonical form {number}"), form(case)));
    let others = [
        ("single object", message()),
        ("weather", weather()),
        ("simple", shared("simple")),
        ("withUnion", shared("withUnion")),
    ];
    tally("vectors", forms.chain(others.map(|(name, result)| (name.to_owned(), result))))
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
        .into_iter()
        .flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] })
        .collect()
}

/// Generates each IDL file and each protocol, and returns the code of those that pass as modules. One
/// with `Error` in its name must be refused, and one in `input` must have the types of its `output`.
pub fn idl(corpus: &Path) -> (bool, String) {
    let mut modules = Vec::new();
    let mut check = |file: &Path| {
        let group = file
            .ancestors()
            .find(|folder| folder.parent() == Some(&corpus.join("idl")))
            .ok_or("no folder")?;
        let class_path = group.join("putOnClassPath");
        let needs_class_path =
            fs::read_to_string(file)?.contains("OnTheClasspath.") && !file.starts_with(&class_path);
        let paths: Vec<_> =
            [file].into_iter().chain(needs_class_path.then_some(&*class_path)).collect();
        let generated = avro_codegen::Config::new().generate(&paths);
        if file.to_string_lossy().rsplit('/').next().is_some_and(|name| name.contains("Error")) {
            return require(generated.is_err(), "it is accepted");
        }
        let code = generated?.code().to_owned();
        // An output repeats its input's types.
        if !file.starts_with(group.join("output")) {
            modules.push(format!("pub mod file_{} {{\n{code}}}\n", modules.len()));
        }
        let output =
            group.join("output").join(file.file_name().unwrap_or_default()).with_extension("avpr");
        if file.starts_with(group.join("input")) && output.exists() {
            let (ours, java) = (
                SchemaSet::load(&paths, &SchemaLimits::default())?,
                SchemaSet::load([output], &SchemaLimits::default())?,
            );
            for (name, id) in java.graph().named_types() {
                require(
                    ours.get(name.full()).is_some_and(|ours| ours.resolves_like(&java.schema(id))),
                    format!(
                        "{name} differs from Java's {}",
                        Json::String(java.schema(id).to_json())
                    ),
                )?;
            }
        }
        Ok(())
    };
    let files = files_below(&corpus.join("idl"));
    let files = files.iter().filter(|file| {
        file.extension().is_some_and(|extension| extension == "avdl" || extension == "avpr")
    });
    let passed = tally(
        "IDL files and protocols",
        files.map(|file| (file.display().to_string(), check(file))),
    );
    (passed, modules.concat())
}
