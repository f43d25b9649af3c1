//! Arrays, maps, options and boxes, which pass their form on.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::hash::Hash;
use std::marker::PhantomData;

use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serializer};

use super::{As, DeserializeAs, SerializeAs};
use crate::typed::form::Form;

impl<T: SerializeAs<F>, F: Form> SerializeAs<F> for Vec<T> {
    fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(As::<_, F>::new))
    }
}

impl<T: DeserializeAs<F>, F: Form> DeserializeAs<F> for Vec<T> {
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

macro_rules! map {
    ($map:ident, $($key:tt)+) => {
        impl<K: AsRef<str>, V: SerializeAs<F>, F: Form> SerializeAs<F> for $map<K, V> {
            fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.iter().map(|(key, value)| (key.as_ref(), As::<_, F>::new(value))))
            }
        }

        impl<K: From<String> + $($key)+, V: DeserializeAs<F>, F: Form> DeserializeAs<F> for $map<K, V> {
            fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_map(Entries(PhantomData::<(Self, K, V, F)>))
            }
        }
    };
}

map!(BTreeMap, Ord);
map!(HashMap, Eq + Hash);

struct Entries<M, K, V, F>(PhantomData<(M, K, V, F)>);

impl<'de, M: Default + Extend<(K, V)>, K: From<String>, V: DeserializeAs<F>, F> Visitor<'de>
    for Entries<M, K, V, F>
{
    type Value = M;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Self::Value, A::Error> {
        let mut map = M::default();
        while let Some((key, As::<V, F>(value, _))) = access.next_entry::<String, _>()? {
            map.extend([(key.into(), value)]);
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

impl<T: SerializeAs<F>, F: Form> SerializeAs<F> for Box<T> {
    fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        T::serialize_as(self, serializer)
    }
}

impl<T: DeserializeAs<F>, F: Form> DeserializeAs<F> for Box<T> {
    fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize_as(deserializer).map(Self::new)
    }
}
