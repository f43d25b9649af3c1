//! Keeps a copy of two PostgreSQL tables from Debezium's topics, and prints it as JSON.
//!
//! With `KAFKA_BROKERS` and `SCHEMA_REGISTRY_URL` set, it reads the topics to their end. Without them, it
//! reads the messages that Debezium wrote for the folder `sql`.

mod messages;

use std::collections::BTreeMap;

use avro_kafka::Deserializer;
use avro_wire::Avro;
use avro_wire::change::{Change, Envelope};
use messages::{Message, Topics};

avro_wire::include_avro!();

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The rows that a table has after all of its topic's changes.
fn copy<K: Avro + Ord, E: Avro + Envelope>(topics: &Topics, topic: &str) -> Result<Vec<E::Row>> {
    let keys = Deserializer::<K>::for_keys(topics.registry(), topic);
    let values = Deserializer::<E>::for_values(topics.registry(), topic);
    let mut rows = BTreeMap::new();
    topics.read(topic, |Message { key, value, .. }| {
        // A truncate has no key.
        let key = keys.deserialize_message(key.as_deref(), None)?.ok_or("a row has no key");
        match Change::of(values.deserialize_message(value.as_deref(), None)?) {
            Change::Snapshot { row, .. } => _ = rows.insert(key?, row),
            Change::Insert { mut row, unchanged, .. }
            | Change::Update { mut row, unchanged, .. } => {
                let key = key?;
                if !unchanged.columns().is_empty() {
                    unchanged.restore(
                        &mut row,
                        rows.get(&key)
                            .ok_or("a long column's value was never sent for this key")?,
                    );
                }
                rows.insert(key, row);
            }
            Change::Delete { .. } => _ = rows.remove(&key?),
            Change::Truncate { .. } => rows.clear(),
            Change::Tombstone => {}
            Change::Unknown { op, .. } => {
                return Err(format!("{topic} has the unknown operation {op:?}").into());
            }
        }
        Ok(())
    })?;
    Ok(rows.into_values().collect())
}

fn main() -> Result<()> {
    use tables::{trips, trucks};

    let topics = Topics::from_env()?;
    let trucks = copy::<trucks::Key, trucks::Envelope>(&topics, "fleet.public.trucks")?;
    let trips = copy::<trips::Key, trips::Envelope>(&topics, "fleet.public.trips")?;
    println!("{}", serde_json::json!({"trucks": trucks, "trips": trips}));
    Ok(())
}
