//! The contract check, offline and against a slow server.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use avro_contract::__private::{Check, Contract, Outcome};
use avro_model::SchemaLimits;
use avro_registry::{BlockingClient, ClientConfig, Lock, Registry};
use registry_double::{Double, Product};

use crate::race::Race;

const VERSIONS: usize = 20;
const DELAY: Duration = Duration::from_millis(20);

/// Twenty fields, and one more in each version.
fn schema(subject: usize, version: usize) -> String {
    let field = |index| {
        format!(r#"{{"name": "field_{index}", "type": ["null", "string"], "default": null}}"#)
    };
    let fields: Vec<_> = (0..20 + version).map(field).collect();
    format!(
        r#"{{"type": "record", "name": "bench.Event{subject}", "fields": [{}]}}"#,
        fields.join(",")
    )
}

/// A crate whose schemas are all at `version`.
fn write_crate(root: &Path, subjects: usize, version: usize) {
    fs::create_dir_all(root.join("schemas")).unwrap();
    let entries: String =
        (0..subjects).map(|subject| format!("s{subject} = \"bench.Event{subject}\"\n")).collect();
    fs::write(root.join(Contract::FILE), format!("[subjects]\n{entries}")).unwrap();
    for subject in 0..subjects {
        fs::write(root.join(format!("schemas/{subject}.avsc")), schema(subject, version)).unwrap();
    }
}

/// All that a build does for the check, from reading the files on.
fn check_offline(root: &Path) {
    let contract = Contract::load(root).unwrap().unwrap();
    let (schemas, lock) = (
        contract.load_schemas(&SchemaLimits::default()).unwrap(),
        contract.load_lock().unwrap().unwrap(),
    );
    assert_eq!(Check::new(&contract, &schemas).against_lock(&lock).outcome(), Outcome::Compatible);
}

pub fn run(subjects: usize) {
    let double = Double::start(Product::Karapace);
    double.set_level("", "FULL_TRANSITIVE");
    let names: Vec<_> = (0..subjects).map(|subject| format!("s{subject}")).collect();
    for (subject, name) in names.iter().enumerate() {
        (1..=VERSIONS).for_each(|version| _ = double.add(name, &schema(subject, version)));
    }
    double.intercept(|_| {
        std::thread::sleep(DELAY);
        None
    });
    let fetch = |config: ClientConfig| {
        let start = Instant::now();
        let lock = BlockingClient::new(config)
            .unwrap()
            .fetch(&Vec::from_iter(names.iter().map(String::as_str)))
            .unwrap();
        let (seconds, requests) = (start.elapsed().as_secs_f64(), double.take_requests());
        assert_eq!(
            HashSet::<_>::from_iter(requests.iter().map(|request| &request.target)).len(),
            requests.len()
        );
        assert_eq!(
            requests.iter().filter(|request| request.target.contains("/versions/")).count(),
            subjects * VERSIONS
        );
        (lock, seconds)
    };
    let config = ClientConfig::new(&double.url).unwrap();
    let ((lock, online), (_, one_at_a_time)) =
        (fetch(config.clone()), fetch(config.concurrency(1)));

    let scratch = tempfile::tempdir().unwrap();
    let (unchanged, edited) = (scratch.path().join("unchanged"), scratch.path().join("edited"));
    for (root, version) in [(&unchanged, VERSIONS), (&edited, VERSIONS + 1)] {
        write_crate(root, subjects, version);
        lock.save(&root.join(Contract::LOCK_FILE)).unwrap();
    }
    let mut race = Race::default();
    race.enter("unchanged", || check_offline(&unchanged));
    race.enter("edited", || check_offline(&edited));
    race.enter("generate", || {
        drop(avro_codegen::Config::new().generate([unchanged.join("schemas")]).unwrap())
    });
    let times = race.run_rounds(3, 1);
    let [unchanged, edited, generate] =
        ["unchanged", "edited", "generate"].map(|name| times.best(&[name]) / 1e6);
    println!(
        "| {subjects} | {generate:.0} | {unchanged:.0} | {edited:.0} | {online:.2} | \
         {one_at_a_time:.1} | {:.1}x |",
        one_at_a_time / online
    );
}

/// A file's extension and text, and how the contract names its type.
type Format = (&'static str, fn(usize) -> String, fn(usize) -> String);

const FORMATS: [(&str, Format); 4] = [
    ("Avro, by name", ("avsc", |at| schema(at, 0), |at| format!("bench.Event{at}"))),
    ("Avro, by file", ("avsc", |at| schema(at, 0), |at| format!("{at}.avsc"))),
    (
        "Protobuf",
        (
            "proto",
            |at| format!("syntax = 'proto3'; message E{at} {{ int64 id = 1; }}"),
            |at| format!("{at}.proto"),
        ),
    ),
    (
        "JSON Schema",
        (
            "schema.json",
            |at| format!(r#"{{"title": "E{at}", "type": "object"}}"#),
            |at| format!("{at}.schema.json"),
        ),
    ),
];

/// The offline check of 100 subjects, and of ten times as many.
pub fn scaling() {
    for (name, (extension, text, type_name)) in FORMATS {
        let crates = [100, 1000].map(|subjects| {
            let folder = tempfile::tempdir().unwrap();
            let (root, mut entries) = (folder.path(), String::new());
            fs::create_dir(root.join("schemas")).unwrap();
            for at in 0..subjects {
                fs::write(root.join(format!("schemas/{at}.{extension}")), text(at)).unwrap();
                entries += &format!("subjects.s{at} = '{}'\n", type_name(at));
            }
            fs::write(root.join(Contract::FILE), entries).unwrap();
            let (contract, mut lock) = (Contract::load(root).unwrap().unwrap(), Lock::default());
            let schemas = contract.load_schemas(&SchemaLimits::default()).unwrap();
            Check::new(&contract, &schemas).snapshot(&mut lock);
            lock.save(&contract.lock_path()).unwrap();
            folder
        });
        let mut race = Race::default();
        race.enter("few", || check_offline(crates[0].path()));
        race.enter("many", || check_offline(crates[1].path()));
        let times = race.run_rounds(5, 1);
        let [few, many] = ["few", "many"].map(|name| times.best(&[name]) / 1e6);
        println!("| {name} | {few:.0} | {many:.0} | {:.1}x |", many / few);
    }
}
