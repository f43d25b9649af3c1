//! Serializers and deserializers against the loopback double. The bytes are from the specification.

mod blame;
mod contracts;
mod generic;
mod load;
mod messages;
mod operations;
mod sources;
mod unknown_ids;

use std::sync::Arc;
use std::time::Duration;

use avro_kafka::registry::{BlockingClient, ClientConfig};
use avro_kafka::{Action, Deserializer, ErrorKind, Serializer, Strategy};
use avro_wire::prelude::*;
use registry_double::{Double, Product, Reply};
use serde_json::json;

#[derive(AvroSchema, Clone, Debug, PartialEq)]
#[avro(namespace = "shop", view)]
struct Opened {
    name: String,
}

#[derive(AvroSchema, Clone, Debug, PartialEq)]
#[avro(namespace = "shop")]
enum Event {
    Opened(Opened),
    Closed { code: i32 },
}

const JAVAS_OPENED: &str = r#"{"type":"record","name":"Opened","namespace":"shop","fields":[{"name":"name","type":{"type":"string","avro.java.string":"String"}}]}"#;

fn opened() -> Opened {
    Opened { name: "a".into() }
}

fn start(product: Product) -> (Double, Arc<BlockingClient>) {
    let double = Double::start(product);
    let client =
        BlockingClient::new(ClientConfig::new(&double.url).unwrap().retries(0, Duration::ZERO));
    (double, Arc::new(client.unwrap()))
}

fn registered(double: &Double) -> Vec<String> {
    let posts = double.take_requests().into_iter().filter(|request| request.method == "POST");
    posts
        .filter_map(|request| {
            Some(request.target.strip_suffix("/versions")?.rsplit('/').next()?.to_owned())
        })
        .collect()
}

fn framed(id: u32, datum: &[u8]) -> Vec<u8> {
    [&[0][..], &id.to_be_bytes(), datum].concat()
}
