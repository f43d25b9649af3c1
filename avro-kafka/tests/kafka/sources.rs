//! Sources of schemas other than `Registry`, through the public API alone.

use std::sync::Mutex;
use std::task::{Context, Waker};
use std::thread::{self, ThreadId};

use avro_kafka::registry::{self, Client, RawSchema};
use avro_kafka::{Answer, AsyncSchemaSource, CustomFraming, Error, Framing, Id, SchemaSource};
use avro_wire::Uuid;

use crate::*;

/// AWS Glue's prefix: the byte 3, a byte for the compression, and the UUID of a schema's version.
#[derive(Debug)]
struct GlueFraming;

impl CustomFraming for GlueFraming {
    fn prefix(&self, id: Id) -> Result<Vec<u8>, Error> {
        match id {
            Id::Guid(version) => Ok([&[3, 0][..], version.as_bytes()].concat()),
            _ => Err(Error::new(ErrorKind::Unsupported, "Glue's ids are UUIDs")),
        }
    }

    fn split<'p>(&self, payload: &'p [u8]) -> Result<(Id, &'p [u8]), Error> {
        let parts = payload.strip_prefix(&[3, 0]).and_then(<[u8]>::split_first_chunk);
        let (version, datum) = parts.ok_or(Error::new(ErrorKind::Unframed, "not Glue's"))?;
        Ok((Id::Guid(Uuid::from_bytes(*version)), datum))
    }
}

const GLUE: Framing = Framing::Custom(&GlueFraming);

/// Versions by position, and the threads that have asked for one.
#[derive(Clone, Default)]
struct Glue {
    versions: Arc<Mutex<Vec<RawSchema>>>,
    askers: Arc<Mutex<Vec<ThreadId>>>,
}

fn version(position: usize) -> Id {
    Id::Guid(Uuid::from_u128(0xabc0 + position as u128))
}

impl SchemaSource for Glue {
    fn schema_of(&self, id: Id, _: Option<&str>) -> Result<RawSchema, registry::Error> {
        self.askers.lock().unwrap().push(thread::current().id());
        let versions = self.versions.lock().unwrap();
        let found = (0..versions.len()).find(|position| version(*position) == id);
        let unknown = registry::Error::new(registry::ErrorKind::NotFound, "no such version");
        found.map(|position| versions[position].clone()).ok_or(unknown)
    }

    fn id_of(&self, _: &str, schema: &RawSchema) -> Result<Option<Id>, registry::Error> {
        Ok(self.versions.lock().unwrap().iter().position(|each| each == schema).map(version))
    }

    fn add(&self, _: &str, schema: &RawSchema) -> Result<Id, registry::Error> {
        let mut versions = self.versions.lock().unwrap();
        versions.push(schema.clone());
        Ok(version(versions.len() - 1))
    }
}

/// The same store, whose every answer is late by one poll.
struct AsyncGlue(Glue);

async fn later() {
    let mut has_waited = false;
    std::future::poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut has_waited, true) { ().into() } else { std::task::Poll::Pending }
    })
    .await
}

impl AsyncSchemaSource for AsyncGlue {
    fn schema_of<'a>(&'a self, id: Id, subject: Option<&'a str>) -> Answer<'a, RawSchema> {
        Box::pin(async move {
            later().await;
            SchemaSource::schema_of(&self.0, id, subject)
        })
    }

    fn id_of<'a>(&'a self, subject: &'a str, schema: &'a RawSchema) -> Answer<'a, Option<Id>> {
        Box::pin(async move { SchemaSource::id_of(&self.0, subject, schema) })
    }
}

fn glued(position: usize, datum: &[u8]) -> Vec<u8> {
    [&[3, 0][..], &(0xabc0 + position as u128).to_be_bytes(), datum].concat()
}

fn glue_with_opened() -> Glue {
    let glue = Glue::default();
    glue.versions.lock().unwrap().push(RawSchema::avro(Opened::schema().to_json()));
    glue
}

#[test]
fn a_registry_with_its_own_ids_and_framing_writes_and_reads() {
    let glue = Glue::default();
    let serializer = || Serializer::<Opened>::for_values(glue.clone(), "t").framing(GLUE);
    assert_eq!(serializer().serialize(&opened()).unwrap_err().kind(), ErrorKind::Unregistered);
    assert_eq!(serializer().auto_register().serialize(&opened()).unwrap(), glued(0, b"\x02a"));
    let mut buffer = vec![7];
    serializer().serialize_into(&opened(), &mut buffer).unwrap();
    assert_eq!(buffer, [&[7][..], &glued(0, b"\x02a")].concat());

    let newer = r#"{"type": "record", "name": "shop.Opened", "fields": [
        {"name": "floor", "type": "int"}, {"name": "name", "type": "string"}]}"#;
    glue.versions.lock().unwrap().push(RawSchema::avro(newer));
    let deserializer = Deserializer::<Opened>::new(glue).framing(GLUE);
    assert_eq!(deserializer.deserialize(&glued(0, b"\x02a")).unwrap(), opened());
    assert_eq!(deserializer.deserialize_ref(&glued(1, b"\x08\x02a")).unwrap().name, "a");
    let kind = |payload: &[u8]| deserializer.deserialize(payload).unwrap_err().kind();
    assert_eq!(kind(&glued(2, b"\x02a")), ErrorKind::UnknownId);
    assert_eq!(kind(&framed(1, b"\x02a")), ErrorKind::Unframed);
}

#[test]
fn an_async_source_is_awaited_on_the_callers_thread_and_asked_once() {
    let glue = glue_with_opened();
    let deserializer = Deserializer::<Opened>::new(AsyncGlue(glue.clone())).framing(GLUE);
    let payload = glued(0, b"\x02a");
    assert_eq!(deserializer.deserialize(&payload).unwrap_err().kind(), ErrorKind::Unsupported);

    // The first caller starts the request and is cancelled, and the second takes over.
    let context = &mut Context::from_waker(Waker::noop());
    let [mut first, mut second, mut third] =
        [(); 3].map(|()| Box::pin(deserializer.deserialize_async(&payload)));
    for waiting in [&mut first, &mut second, &mut third] {
        assert!(waiting.as_mut().poll(context).is_pending());
    }
    drop(first);
    assert_eq!(pollster::block_on(second).unwrap(), opened());
    assert_eq!(pollster::block_on(third).unwrap(), opened());
    assert_eq!(deserializer.deserialize(&payload).unwrap(), opened());
    assert_eq!(*glue.askers.lock().unwrap(), [thread::current().id()]);

    let serializer = Serializer::<Opened>::for_values(AsyncGlue(glue), "t").framing(GLUE);
    assert_eq!(pollster::block_on(serializer.serialize_async(&opened())).unwrap(), payload);
}

#[test]
fn the_async_client_is_a_source() {
    let double = Double::start(Product::Confluent);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let client = Client::new(ClientConfig::new(&double.url).unwrap()).unwrap();
    let serializer = Serializer::<Opened>::for_values(client.clone(), "t").auto_register();
    let task = runtime.spawn(async move {
        let payload = serializer.serialize_async(&opened()).await.unwrap();
        (Deserializer::<Opened>::new(client).deserialize_async(&payload).await.unwrap(), payload)
    });
    assert_eq!(runtime.block_on(task).unwrap(), (opened(), framed(1, b"\x02a")));
    assert_eq!(registered(&double), ["t-value"]);
}
