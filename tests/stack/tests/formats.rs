//! Protobuf and JSON Schema through the serializers.

use std::sync::Arc;

use avro_kafka::registry::{BlockingClient, Embedded, Format, RawSchema, Registry};
use avro_kafka::{
    Deserializer, ErrorKind, Framing, JsonSchema, Protobuf, Serializer, Strategy, plain_json,
};
use base64::Engine;
use prost::Message;
use registry_double::{Double, Product};
use stack::json::tip::Tip;
use stack::proto::shop::Sale;
use stack::proto::shop::basket::Line;
use stack::proto::shop::money::Money;

fn client(double: &Double) -> Arc<BlockingClient> {
    stack::client(&double.url)
}

fn sale() -> Sale {
    Sale {
        id: 7,
        total: Some(Money { cents: -1 }),
        at: Some(prost_types::Timestamp { seconds: 1, nanos: 0 }),
    }
}

fn tip(share: f64) -> Tip {
    Tip { from: "Åse".into(), shares: vec![0.5, share] }
}

#[test]
fn protobuf_has_message_indexes_and_registers_its_imports_as_references() {
    let double = Double::start(Product::Confluent);
    let (registry, line) = (client(&double), Line { sku: "a".into() });
    let sales = || Serializer::<Sale, Protobuf>::for_values(registry.clone(), "t");
    assert_eq!(sales().serialize(&sale()).unwrap_err().kind(), ErrorKind::Unregistered);
    assert!(registry.subjects().unwrap().is_empty());

    let payload = sales().auto_register().serialize(&sale()).unwrap();
    assert_eq!(
        (&payload, sales().serialize(&sale()).unwrap()),
        (&[&[0, 0, 0, 0, 2, 0], &*sale().encode_to_vec()].concat(), payload.clone())
    );
    assert_eq!(
        registry.latest("t-value").unwrap().schema.references[0].subject,
        "shop/money.proto"
    );
    let nested = Serializer::<Line, Protobuf>::for_values(registry.clone(), "t")
        .strategy(Strategy::Record)
        .auto_register()
        .serialize(&line)
        .unwrap();
    assert_eq!(
        (&nested[5..], registry.versions("shop.Basket.Line").unwrap()),
        (&b"\x04\x02\x02\x0a\x01a"[..], vec![1])
    );

    let reader = Deserializer::<Sale, Protobuf>::new(registry.clone());
    assert_eq!(
        reader.deserialize(&[&[0, 0, 0, 0, 2, 2, 0], &payload[6..]].concat()).unwrap(),
        sale()
    );
    let avro = Serializer::<i32>::for_values(registry, "u").auto_register().serialize(&1).unwrap();
    let retyped = "syntax = 'proto3'; package shop; message Sale { string id = 1; }";
    let retyped =
        double.add_request("v", &serde_json::json!({"schemaType": "PROTOBUF", "schema": retyped}));
    for (payload, kind, cause) in [
        (&nested[..], ErrorKind::OtherEvent, "is a shop.Basket.Line"),
        (&avro, ErrorKind::ReaderBehind, "format AVRO"),
        (&[0, 0, 0, 0, retyped as u8, 0, 10, 1, b'a'], ErrorKind::ReaderBehind, "Sale.id"),
        (&[0, 0, 0, 0, 2, 0x7e], ErrorKind::BadMessage, "name no message"),
        (&payload[..7], ErrorKind::BadMessage, "Sale.id"),
    ] {
        let error = reader.deserialize(payload).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn json_is_validated_on_the_way_out_and_on_request_on_the_way_in() {
    let registry = client(&Double::start(Product::Karapace));
    let serializer =
        Serializer::<Tip, JsonSchema>::for_values(registry.clone(), "t").auto_register();
    assert_eq!(
        serializer.serialize(&tip(1.0)).unwrap(),
        "\0\0\0\0\x01{\"from\":\"Åse\",\"shares\":[0.5,1.0]}".as_bytes()
    );
    assert!(serializer.serialize(&tip(2.0)).unwrap_err().to_string().starts_with("#/shares/1: "));

    let (reader, excessive) = (
        Deserializer::<Tip, JsonSchema>::new(registry),
        b"\0\0\0\0\x01{\"from\": \"\", \"shares\": [2]}",
    );
    assert_eq!(reader.deserialize(excessive).unwrap().shares, [2.0]);
    assert!(
        reader
            .deserialize(b"\0\0\0\0\x01{\"shares\": [null]}")
            .unwrap_err()
            .to_string()
            .starts_with("shares[0]: ")
    );
    assert!(
        reader
            .validating()
            .deserialize(excessive)
            .unwrap_err()
            .to_string()
            .starts_with("#/shares/0: ")
    );
}

#[test]
fn json_is_read_under_any_title_and_only_what_its_writer_forbids_is_a_bad_message() {
    let double = Double::start(Product::Confluent);
    for title in ["tip", "Refund"] {
        let text = format!(r#"{{"title": "{title}", "required": ["from"]}}"#);
        client(&double).register(title, &RawSchema::new(Format::Json, text)).unwrap();
    }
    let reader = Deserializer::<Tip, JsonSchema>::new(client(&double));
    for (id, json, kind) in [
        (2, r#"{"from": "", "shares": []}"#, None),
        (1, r#"{"from": "", "shares": ["hunter2"]}"#, Some(ErrorKind::ReaderBehind)),
        (2, r#"{"from": "hunter2"}"#, Some(ErrorKind::OtherEvent)),
        (1, r#"{"shares": "hunter2"}"#, Some(ErrorKind::BadMessage)),
        (1, "hunter2", Some(ErrorKind::BadMessage)),
    ] {
        let error = reader.deserialize(&[&[0, 0, 0, 0, id], json.as_bytes()].concat()).err();
        assert_eq!(error.as_ref().map(|error| error.kind()), kind, "{json}");
        assert!(error.is_none_or(|error| {
            !format!("{error:?} {:?}", std::error::Error::source(&error)).contains("hunter")
        }));
    }
}

#[test]
fn protobufs_indexes_go_into_the_header_with_the_id() {
    let (registry, line) = (client(&Double::start(Product::Confluent)), Line { sku: "a".into() });
    let serializer = Serializer::<Line, Protobuf>::for_values(registry.clone(), "t");
    let message = serializer
        .auto_register()
        .framing(Framing::IdInHeader)
        .serialize_message(Some(&line))
        .unwrap();
    let (payload, (_, header)) = (message.payload.unwrap(), message.header.unwrap());
    assert_eq!((&header[..], &payload[..]), (&[0, 0, 0, 0, 2, 4, 2, 2][..], &b"\x0a\x01a"[..]));
    let read = Deserializer::<Line, Protobuf>::new(registry.clone())
        .deserialize_message(Some(&payload), Some(&header));
    assert_eq!(read.unwrap(), Some(line));
    let other = Deserializer::<Sale, Protobuf>::new(registry)
        .deserialize_message(Some(&payload), Some(&header));
    assert_eq!(other.unwrap_err().kind(), ErrorKind::OtherEvent);
}

#[test]
fn a_registrys_built_in_imports_need_no_file_and_get_no_reference() {
    use stack::proto::bank::Transfer;
    use stack::proto::google::r#type::Money;

    let registry = client(&Double::start(Product::Confluent));
    let transfer =
        Transfer { amount: Some(Money { units: 7, ..Money::default() }), ..Transfer::default() };
    let serializer = || Serializer::<Transfer, Protobuf>::for_values(registry.clone(), "t");
    let payload = serializer().auto_register().serialize(&transfer).unwrap();
    assert_eq!((registry.subjects().unwrap().len(), &payload[5..]), (1, &[0, 10, 2, 16, 7][..]));
    assert_eq!(
        Deserializer::<Transfer, Protobuf>::new(registry.clone()).deserialize(&payload).unwrap(),
        transfer
    );
}

#[test]
fn a_registered_descriptor_counts_the_entries_of_maps_as_python_does() {
    let text = "syntax = 'proto3'; package shop; message Basket { map<string, string> tags = 1; \
                message Line { string sku = 1; } }";
    let file = protox::file::File::from_source("basket.proto", text).unwrap();
    let encoded = base64::engine::general_purpose::STANDARD
        .encode(file.file_descriptor_proto().encode_to_vec());
    let registry = Arc::new(Embedded::default());
    for (text, index) in [(text.to_owned(), 0), (encoded, 2)] {
        let id =
            registry.register(&index.to_string(), &RawSchema::new(Format::Protobuf, text)).unwrap();
        let reader = Deserializer::<Line, Protobuf>::new(registry.clone());
        assert_eq!(
            reader
                .deserialize(&[&[0][..], &id.to_be_bytes(), &[4, 0, index, 10, 1, b'a']].concat())
                .unwrap()
                .sku,
            "a"
        );
    }
}

#[test]
fn plain_json_needs_no_registry() {
    let message = plain_json::serialize("t", Some(&[1, 2])).unwrap();
    assert_eq!(plain_json::deserialize(message.payload.as_deref()).unwrap(), Some([1, 2]));
    assert!(
        plain_json::deserialize::<i32>(Some(b"\0\0\0\0\x011"))
            .unwrap_err()
            .to_string()
            .contains("framing")
    );
}

#[test]
fn apicurios_framing_is_refused_for_another_format_and_for_another_server() {
    let double = Double::start(Product::Confluent);
    let sales = Serializer::<Sale, Protobuf>::for_values(client(&double), "t").auto_register();
    let error = sales.framing(Framing::APICURIO_3).serialize(&sale()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    let reader = Deserializer::<i64>::new(client(&double)).framing(Framing::APICURIO_3);
    let error = reader.deserialize(b"\0\0\0\0\x01\x02").unwrap_err();
    assert!(!error.is_bad_message() && error.to_string().contains("/apis/ccompat/v7"), "{error}");
    assert!(double.take_requests().is_empty());
}
