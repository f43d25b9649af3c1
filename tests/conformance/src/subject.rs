//! Every way to read a value, for one generated type. Each value is encoded again, so that the
//! checks compare bytes with Java's and need not be generic.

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
}

/// `T` is generated with the default options, and `V` is the same type generated with views.
pub fn subject<T: Avro + PartialEq + Serialize + DeserializeOwned, V: Avro>() -> Subject {
    Subject { schema: T::schema(), read: read::<T, V>, resolve: resolve::<T, V> }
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
    let mut outcomes = vec![("owned", owned()), ("borrowed", borrowed())];
    outcomes.extend(previous.map(|previous| ("in place", in_place(previous))));
    outcomes
}
