//! Every test schema against Apache Avro's Java library. `java.jsonl` holds its answers.

#[test]
fn fingerprints_bytes_and_resolution_match_java() {
    macro_rules! entry {
        ($name:literal, $type:ty) => {
            ($name, conformance::subject::<$type, $type> as fn() -> _)
        };
    }
    let mut entries = generated::each_type!(entry).to_vec();
    // Its samples are too large to keep.
    entries.retain(|(name, _)| *name != "files.Blob");
    // Java's random samples know nothing of `connect.name`, so they are no values of these types.
    entries.retain(|(name, _)| {
        !["connect.", "depot.", "io.debezium."].iter().any(|it| name.starts_with(it))
    });
    let report = conformance::check_types(&entries, include_str!("../../java.jsonl"));
    let failures: Vec<_> = report
        .failures
        .iter()
        .map(|failure| format!("{}: {}", failure.case, failure.detail))
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(report.samples > 100 && report.resolved_samples > 300);
}
