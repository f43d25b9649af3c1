//! Records. A field that is left out takes its Avro default, and an alias names its field.

use std::fmt;

use avro_model::Schema;
use serde::Deserializer;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::DeserializeAs;
use crate::primitives::{Decoder, Limits};
use crate::typed::codec::{Direct, require_values};
use crate::typed::traits::AvroSchema;
use crate::typed::types::record::Record;

/// A record that serde can fill.
pub trait DeserializeRecord: Record<'static> + AvroSchema {
    /// Replaces the field at `position`.
    fn deserialize_field_at<'de, D: Deserializer<'de>>(
        &mut self,
        position: usize,
        deserializer: D,
    ) -> Result<(), D::Error>;
}

/// Replaces one field.
#[inline]
pub fn fill<'de, T: DeserializeAs<F>, F, D: Deserializer<'de>>(
    field: &mut T,
    deserializer: D,
) -> Result<(), D::Error> {
    *field = T::deserialize_as(deserializer)?;
    Ok(())
}

/// A record's `deserialize`.
pub fn deserialize_record<'de, R: DeserializeRecord, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<R, D::Error> {
    require_values::<R, _>().map_err(de::Error::custom)?;
    let mut record = R::blank_value();
    deserializer.deserialize_struct(R::NAME, R::FIELDS, Fields(&mut record))?;
    Ok(record)
}

struct Fields<'r, R>(&'r mut R);

impl<'de, R: DeserializeRecord> Visitor<'de> for Fields<'_, R> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the record {}", R::NAME)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        for position in 0..R::FIELDS.len() {
            if access.next_element_seed(Field(self.0, position))?.is_none() {
                return Err(de::Error::invalid_length(position, &self));
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        let mut progress =
            Progress { names: R::FIELDS, schema: R::schema, in_order: 0, out_of_order: Vec::new() };
        while let Some(key) = access.next_key_seed(&mut progress)? {
            match key {
                Some(position) => access.next_value_seed(Field(self.0, position))?,
                None => drop(access.next_value::<IgnoredAny>()?),
            }
        }
        for position in progress.in_order..R::FIELDS.len() {
            if let Some(encoded) = progress.default_if_missing(position)? {
                let mut decoder = Decoder::new(encoded, &Limits::NONE);
                self.0.read_field_at(position, &mut decoder, Direct).map_err(de::Error::custom)?;
            }
        }
        Ok(())
    }
}

struct Field<'r, R>(&'r mut R, usize);

impl<'de, R: DeserializeRecord> DeserializeSeed<'de> for Field<'_, R> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.0.deserialize_field_at(self.1, deserializer)
    }
}

/// Which fields have been given. It is not generic, so that all records share its code.
struct Progress {
    names: &'static [&'static str],
    /// Consulted only for a key that is unknown or missing.
    schema: fn() -> &'static Schema,
    /// How many fields came first and in order, which needs no allocation.
    in_order: usize,
    /// By position, once a field comes out of order.
    out_of_order: Vec<bool>,
}

impl Progress {
    fn fields(&self) -> &'static [avro_model::Field] {
        let schema = (self.schema)();
        schema.graph()[schema.root()].fields()
    }

    fn is_given(&self, position: usize) -> bool {
        position < self.in_order || self.out_of_order.get(position) == Some(&true)
    }

    fn find(&self, key: &[u8]) -> Option<usize> {
        if self.names.get(self.in_order).is_some_and(|next| next.as_bytes() == key) {
            return Some(self.in_order);
        }
        let by_alias = || {
            self.fields()
                .iter()
                .position(|field| field.aliases.iter().any(|alias| alias.as_bytes() == key))
        };
        self.names.iter().position(|name| name.as_bytes() == key).or_else(by_alias)
    }

    fn mark<E: de::Error>(&mut self, position: Option<usize>) -> Result<Option<usize>, E> {
        match position {
            Some(position) if self.is_given(position) => {
                return Err(E::duplicate_field(self.names[position]));
            }
            Some(position) if position == self.in_order => self.in_order += 1,
            Some(position) => {
                self.out_of_order.resize(self.names.len(), false);
                self.out_of_order[position] = true;
            }
            None => {}
        }
        Ok(position)
    }

    /// As elsewhere in serde, an `Option` may be left out; its blank is `None`.
    fn default_if_missing<E: de::Error>(
        &self,
        position: usize,
    ) -> Result<Option<&'static [u8]>, E> {
        if self.is_given(position) {
            return Ok(None);
        }
        let field = &self.fields()[position];
        match field.encoded_default() {
            None if (self.schema)().graph().nullable(field.node).is_none() => {
                Err(E::missing_field(self.names[position]))
            }
            default => Ok(default),
        }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Progress {
    type Value = Option<usize>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Option<usize>, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for &mut Progress {
    type Value = Option<usize>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a field's name")
    }

    fn visit_u64<E: de::Error>(self, index: u64) -> Result<Option<usize>, E> {
        self.mark(usize::try_from(index).ok().filter(|position| *position < self.names.len()))
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<Option<usize>, E> {
        self.visit_bytes(key.as_bytes())
    }

    fn visit_bytes<E: de::Error>(self, key: &[u8]) -> Result<Option<usize>, E> {
        self.mark(self.find(key))
    }
}
