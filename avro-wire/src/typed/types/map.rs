//! Maps. They are written in the order of their keys, so that equal values give equal bytes.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use avro_model::__private::Outline;

use crate::primitives::{Decoder, Encoder, Result};
use crate::typed::codec::{Decode, Direct, Encode, Reading, Viewed};
use crate::typed::describe::{Definitions, Describe};
use crate::typed::planned::Planned;

/// A B-tree's nodes have this many slots, and can be under half full.
const SLOTS_PER_NODE: usize = 11;

impl<K: AsRef<str>, V: Encode<F>, F> Encode<F> for BTreeMap<K, V> {
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        write_map(self.iter(), encoder)
    }
}

impl<K: AsRef<str>, V: Encode<F>, F, S> Encode<F> for HashMap<K, V, S> {
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        let mut entries = Vec::from_iter(self);
        entries.sort_unstable_by_key(|(key, _)| K::as_ref(key));
        write_map(entries.into_iter(), encoder)
    }
}

#[inline]
fn write_map<'m, K: AsRef<str> + 'm, V: Encode<F> + 'm, F>(
    mut entries: impl ExactSizeIterator<Item = (&'m K, &'m V)>,
    encoder: &mut Encoder<'_>,
) -> Result<()> {
    encoder.block(entries.len(), |encoder| {
        entries.try_for_each(|(key, value)| {
            encoder.bytes(key.as_ref().as_bytes());
            value.write_avro(encoder).map_err(|error| error.at_key(key.as_ref()))
        })
    })
}

#[inline]
fn read_map<'a, K: Decode<'a> + AsRef<str>, V: Decode<'a, F>, F>(
    decoder: &mut Decoder<'a>,
    reading: impl Reading,
    mut insert: impl FnMut(K, V),
) -> Result<()> {
    let mut fewest_slots = SLOTS_PER_NODE;
    decoder.blocks(|decoder, count| {
        let slots = count.saturating_mul(2).max(std::mem::take(&mut fewest_slots));
        decoder.charge(slots.saturating_mul(size_of::<(K, V)>()))?;
        for _ in 0..count {
            let key: K = Direct.read_new(decoder)?;
            let value =
                reading.read_new::<V, F>(decoder).map_err(|error| error.at_key(key.as_ref()))?;
            insert(key, value);
        }
        Ok(())
    })
}

macro_rules! map {
    ($map:ty, [$($key:tt)+], [$($generics:tt)*]) => {
        impl<'a, K: Decode<'a> + AsRef<str> + $($key)+, V: Decode<'a, F>, F, $($generics)*> Decode<'a, F> for $map {
            #[inline]
            fn blank_value() -> Self {
                Self::default()
            }

            fn read_avro(&mut self, decoder: &mut Decoder<'a>) -> Result<()> {
                self.clear();
                read_map::<K, V, F>(decoder, Direct, |key, value| drop(self.insert(key, value)))
            }

            fn adapt_avro(&mut self, decoder: &mut Decoder<'a>, planned: Planned<'_>) -> Result<()> {
                self.clear();
                read_map::<K, V, F>(decoder, planned.items()?, |key, value| drop(self.insert(key, value)))
            }
        }

        impl<K: for<'a> From<&'a str> + $($key)+, V: Viewed<F>, F, $($generics)*> Viewed<F> for $map {
            type View<'a> = BTreeMap<&'a str, V::View<'a>>;

            fn from_view(view: Self::View<'_>) -> Self {
                view.into_iter().map(|(key, value)| (key.into(), V::from_view(value))).collect()
            }
        }

        impl<K: Describe, V: Describe<F>, F, $($generics)*> Describe<F> for $map {
            const OUTLINE: Outline = V::OUTLINE.inside("map").flawed_if(
                K::OUTLINE.hash != <str as Describe>::OUTLINE.hash,
                "a map's keys are strings in Avro",
            );

            fn describe(definitions: &mut Definitions) -> String {
                format!(r#"{{"type":"map","values":{}}}"#, V::describe(definitions))
            }
        }
    };
}

map!(BTreeMap<K, V>, [Ord], []);
map!(HashMap<K, V, S>, [Eq + Hash], [S: BuildHasher + Default]);
