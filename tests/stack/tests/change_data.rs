//! The change-data example on the real Debezium. PostgreSQL itself compares the copy with its tables.

use std::fs::{self, File};
use std::process::Command;

use avro_wire::AvroSchema;
use avro_wire::container::{Codec, Options};
use projects::Run;
use rdkafka::Message as _;
use stack::{Topic, broker, create_topic, follow_database, psql, setting};

const EXAMPLE: &str = "../../examples/change-data";
/// Each table, and how many messages the example's SQL causes.
const TABLES: [(&str, usize); 2] = [("trucks", 8), ("trips", 8)];

/// As the example reads it from its recording.
#[derive(AvroSchema)]
struct Message {
    topic: String,
    key: Option<Vec<u8>>,
    value: Option<Vec<u8>>,
}

#[test]
#[ignore = "needs servers: use tests/stack/run"]
fn the_examples_copy_equals_the_tables_across_an_alter_table() {
    let (url, folder) = (setting("STACK_APICURIO_2"), tempfile::tempdir().unwrap());
    let topics = TABLES.map(|(table, count)| (format!("fleet.public.{table}"), count));
    topics.iter().for_each(|(topic, _)| create_topic(&broker(), topic, 1));
    psql("postgres", &["-c", "CREATE DATABASE fleet"]).expect(0, &[]);
    psql("fleet", &["-f", &format!("{EXAMPLE}/sql/tables.sql")]).expect(0, &[]);
    let _connect = follow_database("fleet", "debezium/fleet.properties", folder.path());
    psql("fleet", &["-f", &format!("{EXAMPLE}/sql/changes.sql")]).expect(0, &[]);
    let messages = topics.map(|(topic, count)| Topic::read(&broker(), &topic, count));

    let mut add = Command::new(setting("CARGO_AVRO"));
    Run::of(
        add.args(["add", "fleet.*-key", "fleet.*-value"]).current_dir(&folder),
        &[("SCHEMA_REGISTRY_URL", &url)],
    )
    .expect(0, &["fleet.public.trucks-value as fleet::public::trucks::Envelope"])
    .lacks(&["warning"]);
    let read = |file: &str| fs::read_to_string(folder.path().join(file)).unwrap();
    let schemas = TABLES.map(|(table, _)| {
        ["key", "value"].map(|part| format!("schemas/fleet.public.{table}-{part}.avsc"))
    });
    let saved = [schemas.as_flattened(), &["avro.toml".into()]].concat();
    if std::env::var_os("STACK_WRITE_FIXTURES").is_some() {
        saved.iter().for_each(|file| fs::write(format!("{EXAMPLE}/{file}"), read(file)).unwrap());
        // The registry's address is that of one run.
        let lock = String::from_iter(
            read("avro.lock").split_inclusive('\n').filter(|line| !line.starts_with("registry =")),
        );
        fs::write(format!("{EXAMPLE}/avro.lock"), lock).unwrap();
        let file = File::create(format!("{EXAMPLE}/recorded.avro")).unwrap();
        let mut recording =
            Options::new().codec(Codec::Deflate).create::<Message, _>(file).unwrap();
        for message in messages.iter().flatten() {
            let [key, value] = [message.key(), message.payload()].map(|part| part.map(Vec::from));
            recording.append(&Message { topic: message.topic().into(), key, value }).unwrap();
        }
        recording.finish().unwrap();
        return;
    }
    // The example was built from these.
    for file in saved {
        assert_eq!(read(&file), fs::read_to_string(format!("{EXAMPLE}/{file}")).unwrap());
    }

    let servers = [("KAFKA_BROKERS", &*setting("STACK_BROKERS")), ("SCHEMA_REGISTRY_URL", &url)];
    let copy = Run::of(&mut Command::new(setting("STACK_CHANGE_DATA")), &servers);
    for (table, _) in TABLES {
        let ours = format!(
            "SELECT * FROM json_populate_recordset(NULL::{table}, $json${}$json$::json -> '{table}')",
            copy.expect(0, &[]).output
        );
        let query = format!(
            "WITH ours AS ({ours}) (TABLE ours EXCEPT ALL TABLE {table}) UNION ALL (TABLE {table} EXCEPT ALL TABLE ours)"
        );
        assert_eq!(
            psql("fleet", &["-c", &query]).expect(0, &[]).output,
            "",
            "these rows of {table} differ"
        );
    }
}
