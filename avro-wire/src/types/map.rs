//! Maps. They are ordered, so that equal values give equal bytes.

use std::collections::BTreeMap;

use crate::codec::{Decode, Direct, Encode, Reading, Viewed};
use crate::decoder::Decoder;
use crate::describe::{Definitions, Describe};
use crate::encoder::Encoder;
use crate::error::Result;
use crate::planned::Planned;

/// A B-tree's nodes have this many slots, and can be under half full.
const SLOTS_PER_NODE: usize = 11;

impl<K: AsRef<str>, V: Encode<F>, F> Encode<F> for BTreeMap<K, V> {
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        if !self.is_empty() {
            encoder.length(self.len());
        }
        for (key, value) in self {
            encoder.bytes(key.as_ref().as_bytes());
            value.write_avro(encoder).map_err(|error| error.at_key(key.as_ref()))?;
        }
        encoder.index(0);
        Ok(())
    }
}

impl<'a, K: Decode<'a> + AsRef<str> + Ord, V: Decode<'a, F>, F> Decode<'a, F> for BTreeMap<K, V> {
    #[inline]
    fn blank_value() -> Self {
        Self::new()
    }

    fn read_avro(&mut self, decoder: &mut Decoder<'a>) -> Result<()> {
        read_map::<K, V, F>(self, decoder, Direct)
    }

    fn adapt_avro(&mut self, decoder: &mut Decoder<'a>, planned: Planned<'_>) -> Result<()> {
        read_map::<K, V, F>(self, decoder, planned.items()?)
    }
}

#[inline]
fn read_map<'a, K: Decode<'a> + AsRef<str> + Ord, V: Decode<'a, F>, F>(
    map: &mut BTreeMap<K, V>,
    decoder: &mut Decoder<'a>,
    reading: impl Reading,
) -> Result<()> {
    map.clear();
    decoder.blocks(|decoder, count| {
        let slots = count.saturating_mul(2).max(if map.is_empty() { SLOTS_PER_NODE } else { 0 });
        decoder.charge(slots.saturating_mul(size_of::<(K, V)>()))?;
        for _ in 0..count {
            let key: K = Direct.read_new(decoder)?;
            let value =
                reading.read_new::<V, F>(decoder).map_err(|error| error.at_key(key.as_ref()))?;
            map.insert(key, value);
        }
        Ok(())
    })
}

impl<V: Viewed<F>, F> Viewed<F> for BTreeMap<String, V> {
    type View<'a> = BTreeMap<&'a str, V::View<'a>>;

    fn from_view(view: Self::View<'_>) -> Self {
        view.into_iter().map(|(key, value)| (key.to_owned(), V::from_view(value))).collect()
    }
}

impl<V: Describe<F>, F> Describe<F> for BTreeMap<String, V> {
    fn describe(definitions: &mut Definitions) -> String {
        format!(r#"{{"type":"map","values":{}}}"#, V::describe(definitions))
    }
}
