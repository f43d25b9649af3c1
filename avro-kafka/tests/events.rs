//! `tracing`'s events. Its subscriber is global, so they have a process of their own.

use std::io;
use std::sync::Mutex;
use std::time::Duration;

use avro_kafka::registry::{BlockingClient, ClientConfig};
use avro_kafka::{Action, Deserializer};
use avro_wire::prelude::*;
use registry_double::{Double, Product, Reply};
use serde_json::json;

struct Log;

static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

impl io::Write for Log {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        LOG.lock().unwrap().write(text)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn events_say_why_a_consumer_waits_and_hold_neither_data_nor_secrets() {
    tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG).with_writer(|| Log).init();
    let (double, issuer) = (Double::start(Product::Confluent), Double::start(Product::Confluent));
    issuer.intercept(|_| Some(Reply::new(200, json!({"access_token": "hunter2"}))));
    let config = ClientConfig::new(&double.url).unwrap().retries(1, Duration::ZERO);
    let registry = BlockingClient::new(config.oauth(&issuer.url, "id", "hunter2", None).unwrap());
    let reader = Deserializer::<avro_wire::Uuid>::for_values(registry.unwrap(), "traced");
    let id = double.add("traced-value", &avro_wire::Uuid::schema().to_json());
    let payload = [&[0][..], &id.to_be_bytes(), b"\x0ehunter2"].concat();

    double.intercept(|_| Some(Reply::new(503, "")));
    assert_eq!(reader.deserialize(&payload).unwrap_err().action(), Action::Retry);
    double.intercept(|_| None);
    assert_eq!(reader.deserialize(&payload).unwrap_err().action(), Action::SetAside);

    let log = String::from_utf8(LOG.lock().unwrap().clone()).unwrap();
    for words in [
        &["renewed the OAuth token"][..],
        &["a registry is unavailable", &double.url, "503", "attempt=2"],
        &["an id cannot be read", r#"topic="traced""#, "action=Retry", "503"],
        &["fetched a writer's schema", r#"topic="traced""#],
        &["a message was refused", "kind=BadMessage"],
    ] {
        assert!(
            log.lines().any(|line| words.iter().all(|word| line.contains(word))),
            "{words:?} in {log}"
        );
    }
    assert!(!log.contains("hunter2"), "{log}");
}
