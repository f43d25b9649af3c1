//! The checks that run inside each set's crate. The answers come from `expected/<set>.jsonl`.

mod json;
mod report;
mod subject;

use std::collections::HashMap;

use avro_wire::{Class, Level, Rule, Schema};
use serde_json::Value;

pub use json::same_json;
pub use report::{Failure, Report};
use subject::Outcome;
pub use subject::{Subject, subject};

/// A full name, and the entry points of its Rust type.
pub type Entry = (&'static str, fn() -> Subject);

/// Checks the generated types against the file named on the command line, and prints a [`Report`].
pub fn check_set(entries: &[Entry]) {
    let expected = std::env::args().nth(1).expect("the path of the expected answers");
    let expected = std::fs::read_to_string(expected).expect("readable answers");
    // Not the main thread: the types must work with the stack that any other gets.
    let report = std::thread::scope(|scope| scope.spawn(|| check_types(entries, &expected)).join());
    println!("{}", report.expect("no check panics").to_json());
}

/// Checks the generated types against lines of Java's answers.
pub fn check_types(entries: &[Entry], expected: &str) -> Report {
    let mut entries: HashMap<_, _> = entries.iter().copied().collect();
    let mut report = Report::default();
    for line in expected.lines() {
        let row: Value = serde_json::from_str(line).expect("a line of JSON");
        let name = text(&row["name"]);
        report.types += 1;
        match entries.remove(name) {
            Some(subject) => check_type(name, &subject(), &row, &mut report),
            None => report.record(name, "type", Err("no type was generated".into())),
        }
    }
    for name in entries.into_keys() {
        report.record(name, "type", Err("Java has no such type".into()));
    }
    report
}

fn check_type(name: &str, subject: &Subject, row: &Value, report: &mut Report) {
    let schema = subject.schema;
    report.record(
        name,
        "fingerprint",
        same(&*format!("{:016x}", schema.fingerprint()), text(&row["fingerprint"])),
    );
    let reparsed = Schema::parse(&schema.to_json()).map_err(|error| error.to_string());
    report.record(
        name,
        "embedded schema",
        reparsed.and_then(|reparsed| same(reparsed.to_json(), schema.to_json())),
    );

    report.record(name, "made-up samples", (subject.made_up)().map_err(|error| error.to_string()));

    let samples: Vec<_> =
        list(&row["samples"]).iter().map(|sample| bytes(&sample["hex"])).collect();
    for (index, sample) in samples.iter().enumerate() {
        // Decoding in place starts from another sample, which must leave no trace.
        let previous = &samples[(index + 1) % samples.len()];
        report.samples += 1;
        report.record(
            name,
            &format!("sample {index} transcoded"),
            json::check(schema, sample, row["samples"][index]["json"].as_str()),
        );
        for (way, outcome) in (subject.read)(sample, previous) {
            report.record(name, &format!("sample {index} {way}"), agrees(outcome, Some(sample)));
        }
    }
    for (index, writer) in list(&row["writers"]).iter().enumerate() {
        report.verdicts += 1;
        match Schema::parse(text(&writer["schema"])) {
            Ok(schema) => check_writer(
                name,
                &format!("writer {index}"),
                subject,
                &schema,
                writer,
                samples.first(),
                report,
            ),
            Err(error) => report.record(name, &format!("writer {index}"), Err(error.to_string())),
        }
    }
}

fn check_writer(
    name: &str,
    case: &str,
    subject: &Subject,
    writer: &Schema,
    row: &Value,
    previous: Option<&Vec<u8>>,
    report: &mut Report,
) {
    let mut findings = Level::Backward.check(subject.schema, [(1, writer)]);
    // Java's checker does not know what its reader gets wrong.
    findings.retain(|finding| finding.class != Class::Warning && finding.rule != Rule::JavaReader);
    let verdict = match (findings.first(), list(&row["problems"]).first()) {
        (Some(finding), None) => Err(format!("Java finds nothing, but we find {finding}")),
        (None, Some(problem)) => Err(format!("we find nothing, but Java finds {problem}")),
        _ => Ok(()),
    };
    report.record(name, &format!("{case} verdict"), verdict);
    for (index, sample) in list(&row["samples"]).iter().enumerate() {
        let resolved = sample["resolved"].is_string().then(|| bytes(&sample["resolved"]));
        report.resolved_samples += 1;
        for (way, outcome) in
            (subject.resolve)(writer, &bytes(&sample["hex"]), previous.map(Vec::as_slice))
        {
            report.record(
                name,
                &format!("{case} sample {index} {way}"),
                agrees(outcome, resolved.as_ref()),
            );
        }
    }
}

/// `java` is `None` where Java refuses.
fn agrees(ours: Outcome, java: Option<&Vec<u8>>) -> Result<(), String> {
    match (ours, java) {
        (Ok(ours), Some(java)) => same(&ours, java),
        (Err(_), None) => Ok(()),
        (Ok(_), None) => Err("we read what Java refuses".into()),
        (Err(error), Some(_)) => Err(error.to_string()),
    }
}

fn same<T: PartialEq + std::fmt::Debug>(ours: T, expected: T) -> Result<(), String> {
    if ours == expected { Ok(()) } else { Err(format!("{ours:02x?} instead of {expected:02x?}")) }
}

fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}

fn list(value: &Value) -> &[Value] {
    value.as_array().expect("an array")
}

/// The bytes that the oracle spells in hex.
pub fn bytes(hex: &Value) -> Vec<u8> {
    let hex = text(hex);
    (0..hex.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).expect("hex"))
        .collect()
}
