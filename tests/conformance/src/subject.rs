//! Every way to read a value, for one generated type. Each value is encoded again, so that the
//! checks compare bytes with Java's and need not be generic.

use avro_wire::generic::{DatumReader, DatumWriter, Sampler, Value};
use avro_wire::prelude::*;
use avro_wire::serde::Serialize;
use avro_wire::serde::de::DeserializeOwned;
use avro_wire::{Resolver, Schema};

pub(crate) type Outcome = Result<Vec<u8>, Box<dyn std::error::Error>>;

/// The outcome of each way to read, by its name.
type Outcomes = Vec<(&'static str, Outcome)>;

/// The entry points of one generated type.
pub struct Subject {
    pub(crate) schema: &'static Schema,
    pub(crate) read: fn(bytes: &[u8], previous: &[u8]) -> Outcomes,
    pub(crate) resolve: fn(writer: &Schema, bytes: &[u8], previous: Option<&[u8]>) -> Outcomes,
    pub(crate) made_up: fn() -> Result<(), Box<dyn std::error::Error>>,
}

/// `T` is generated with the default options, and `V` is the same type generated with views.
pub fn subject<T: Avro + PartialEq + Serialize + DeserializeOwned, V: Avro>() -> Subject {
    Subject {
        schema: T::schema(),
        read: read::<T, V>,
        resolve: resolve::<T, V>,
        made_up: made_up::<T>,
    }
}

fn read<T: Avro + PartialEq + Serialize + DeserializeOwned, V: Avro>(
    bytes: &[u8],
    previous: &[u8],
) -> Outcomes {
    let equal_to_fresh = |value: T| -> Outcome {
        if value == T::from_avro(bytes)? {
            Ok(value.to_avro()?)
        } else {
            Err("differs from a fresh decode".into())
        }
    };
    let owned = || Ok(T::from_avro(bytes)?.to_avro()?);
    let in_place = || {
        let mut value = T::from_avro(previous)?;
        value.decode_in_place(bytes)?;
        equal_to_fresh(value)
    };
    let borrowed = || Ok(V::View::from_avro(bytes)?.to_avro()?);
    let copied = || Ok(V::from_view(V::View::from_avro(bytes)?).to_avro()?);
    let json =
        || equal_to_fresh(serde_json::from_str(&serde_json::to_string(&T::from_avro(bytes)?)?)?);
    vec![
        ("owned", owned()),
        ("in place", in_place()),
        ("borrowed", borrowed()),
        ("copied view", copied()),
        ("JSON", json()),
        (
            "generic",
            DatumReader::new(T::schema())
                .read(bytes)
                .map_err(Into::into)
                .and_then(|value| written(&value, T::schema())),
        ),
    ]
}

fn resolve<T: Avro, V: Avro>(writer: &Schema, bytes: &[u8], previous: Option<&[u8]>) -> Outcomes {
    let owned = || Ok(Resolver::<T>::new(writer)?.decode(bytes)?.to_avro()?);
    let in_place = |previous| {
        let mut value = T::from_avro(previous)?;
        Resolver::<T>::new(writer)?.decode_in_place(&mut value, bytes)?;
        Ok(value.to_avro()?)
    };
    let borrowed = || Ok(Resolver::<V>::new(writer)?.decode_ref(bytes)?.to_avro()?);
    // Java's answers have their maps sorted, as a Rust type has.
    let generic = || {
        let value = DatumReader::resolving(writer, T::schema())?.read(bytes)?;
        Ok(T::from_avro(&written(&value, T::schema())?)?.to_avro()?)
    };
    let mut outcomes = vec![("owned", owned()), ("borrowed", borrowed()), ("generic", generic())];
    outcomes.extend(previous.map(|previous| ("in place", in_place(previous))));
    outcomes
}

/// The bytes of a value. A writer of another copy of the schema goes by names, and must agree.
fn written(value: &Value<'_>, schema: &Schema) -> Outcome {
    let (bytes, copy) =
        (DatumWriter::new(schema).to_avro(value)?, Schema::parse(&schema.to_json())?);
    let by_names = DatumWriter::new(&copy).to_avro(&value.clone().into_owned())?;
    if by_names == bytes { Ok(bytes) } else { Err("differs when it is written by names".into()) }
}

/// Whatever a sampler makes is a value of the type. Only a type without values has no samples.
fn made_up<T: Avro>() -> Result<(), Box<dyn std::error::Error>> {
    for mut sampler in [Sampler::new(T::schema(), 1), Sampler::new(T::schema(), 2).edges()] {
        let mut bytes = Vec::new();
        match sampler.write(&mut bytes) {
            Err(error) if T::from_avro(&[]).is_err_and(|same| same == error) => {}
            Err(error) => return Err(error.into()),
            Ok(()) if T::from_avro(&bytes)?.to_avro()? == bytes => {}
            Ok(()) => return Err("a sample changes on its way through the type".into()),
        }
    }
    Ok(())
}
