//! Enums, as unit variants named by their symbols.

use std::fmt;

use serde::de::{EnumAccess, VariantAccess, Visitor};
use serde::{Deserializer, Serializer};

use super::Variant;
use crate::typed::types::enumeration::Enumeration;

/// An enum's `serialize`.
pub fn serialize_symbol<E: Enumeration, S: Serializer>(
    value: &E,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_unit_variant(
        E::NAME,
        value.position() as u32,
        E::SYMBOLS[value.position()],
    )
}

/// An enum's `deserialize`.
pub fn deserialize_symbol<'de, E: Enumeration, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<E, D::Error> {
    let position =
        deserializer.deserialize_enum(E::NAME, E::SYMBOLS, Symbol(E::NAME, E::SYMBOLS))?;
    Ok(E::variant(position))
}

struct Symbol(&'static str, &'static [&'static str]);

impl<'de> Visitor<'de> for Symbol {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a symbol of {}", self.0)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<usize, A::Error> {
        let (position, variant) = access.variant_seed(Variant(self.1))?;
        variant.unit_variant().map(|()| position)
    }
}
