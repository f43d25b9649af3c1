//! Arrays, maps, options and boxes, which pass their form on.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serializer};

use super::{As, DeserializeAs, SerializeAs};
use crate::form::Form;

impl<T: SerializeAs<F>, F> SerializeAs<F> for Vec<T> {
    fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(As::<_, F>::new))
    }
}

impl<T: DeserializeAs<F>, F> DeserializeAs<F> for Vec<T> {
    fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Items(PhantomData::<(T, F)>))
    }
}

struct Items<T, F>(PhantomData<(T, F)>);

impl<'de, T: DeserializeAs<F>, F> Visitor<'de> for Items<T, F> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Vec<T>, A::Error> {
        let mut items = Vec::new();
        while let Some(As::<T, F>(item, _)) = access.next_element()? {
            items.push(item);
        }
        Ok(items)
    }
}

impl<K: AsRef<str>, V: SerializeAs<F>, F> SerializeAs<F> for BTreeMap<K, V> {
    fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer
            .collect_map(self.iter().map(|(key, value)| (key.as_ref(), As::<_, F>::new(value))))
    }
}

impl<V: DeserializeAs<F>, F> DeserializeAs<F> for BTreeMap<String, V> {
    fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(PhantomData::<(V, F)>))
    }
}

struct Entries<V, F>(PhantomData<(V, F)>);

impl<'de, V: DeserializeAs<F>, F> Visitor<'de> for Entries<V, F> {
    type Value = BTreeMap<String, V>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Self::Value, A::Error> {
        let mut map = BTreeMap::new();
        while let Some((key, As::<V, F>(value, _))) = access.next_entry()? {
            map.insert(key, value);
        }
        Ok(map)
    }
}

impl<T: SerializeAs<F::Present>, F: Form> SerializeAs<F> for Option<T> {
    fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Some(value) => serializer.serialize_some(&As::<_, F::Present>::new(value)),
            None => serializer.serialize_none(),
        }
    }
}

impl<T: DeserializeAs<F::Present>, F: Form> DeserializeAs<F> for Option<T> {
    fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::<As<T, F::Present>>::deserialize(deserializer)?.map(|present| present.0))
    }
}

impl<T: SerializeAs<F>, F> SerializeAs<F> for Box<T> {
    fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        T::serialize_as(self, serializer)
    }
}

impl<T: DeserializeAs<F>, F> DeserializeAs<F> for Box<T> {
    fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize_as(deserializer).map(Self::new)
    }
}
