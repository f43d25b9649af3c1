//! A value in serde's human-readable shapes: to any of its formats, or to any type that it builds.

use std::borrow::Cow;
use std::fmt::Display;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::value::{BorrowedStrDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeSeed, Expected, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::branches::Sort;
use super::value::Value;
use crate::primitives::logical::big_decimal;
use crate::primitives::logical::calendar::Clock;
use crate::primitives::{Error, Result};

impl Value<'_> {
    /// Builds anything that serde deserializes. A union's value builds the variant that is called
    /// like its branch, and a logical value is its text, unless the type asks for a time's number.
    pub fn to_serde<'v, T: Deserialize<'v>>(&'v self) -> Result<T> {
        T::deserialize(Given(self))
    }

    /// The text of a value that has one. A time beyond the calendar has none.
    fn text(&self) -> Result<Option<Cow<'_, str>>> {
        let owned = match self {
            Self::String(_) | Self::Enum(_) => return Ok(self.as_str().map(Cow::Borrowed)),
            Self::Bytes(bytes) => Some(STANDARD.encode(bytes)),
            Self::Decimal(number) => Some(number.to_string()),
            Self::BigDecimal(number) => Some(big_decimal::text(number)?),
            Self::Uuid(uuid) => Some(uuid.to_string()),
            Self::Duration(duration) => Some(duration.to_string()),
            _ => {
                self.time().and_then(|(time, count)| Some(Clock::of(time)?.iso(count)?.to_string()))
            }
        };
        Ok(owned.map(Cow::Owned))
    }
}

/// A record is a map, and a union's value has a tag only if it is a [`Value::Branch`].
impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_readable = serializer.is_human_readable();
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Boolean(truth) => serializer.serialize_bool(*truth),
            Self::Int(number) => serializer.serialize_i32(*number),
            Self::Long(number) => serializer.serialize_i64(*number),
            Self::Float(_) | Self::Double(_) => match (self, self.as_f64().unwrap_or_default()) {
                (_, number) if is_readable && !number.is_finite() => {
                    serializer.serialize_str(&number.to_string().replace("inf", "Infinity"))
                }
                (Self::Float(number), _) => serializer.serialize_f32(*number),
                (_, number) => serializer.serialize_f64(number),
            },
            Self::Bytes(bytes) if !is_readable => serializer.serialize_bytes(bytes),
            Self::Array(items) => serializer.collect_seq(items),
            Self::Map(entries) => serializer.collect_map(entries.iter().map(|(key, it)| (key, it))),
            Self::Record(record) => serializer.collect_map(record.fields()),
            Self::Branch(name, value) => serializer.collect_map([(&**name, value)]),
            _ => match self.text().map_err(ser::Error::custom)? {
                Some(text) => serializer.serialize_str(&text),
                None => serializer.serialize_i64(self.time().map_or(0, |(_, count)| count)),
            },
        }
    }
}

/// serde's own messages quote the value, and so may any type's.
impl de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::out_of_range(format_args!("the Rust type refuses the value")).found(message)
    }

    fn missing_field(name: &'static str) -> Self {
        Self::malformed(format_args!("the Rust type needs a field `{name}`"))
    }

    fn invalid_length(given: usize, expected: &dyn Expected) -> Self {
        Self::malformed(format_args!("expected {expected}, not {given} items"))
    }

    fn invalid_type(given: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::malformed(format_args!("expected {expected}, not a value of this type")).found(given)
    }

    fn invalid_value(given: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::out_of_range(format_args!("expected {expected}, not this value")).found(given)
    }

    fn unknown_variant(given: &str, known: &'static [&'static str]) -> Self {
        Self::malformed(format_args!("expected one of the variants {}", known.join(", ")))
            .found(given)
    }

    fn unknown_field(given: &str, known: &'static [&'static str]) -> Self {
        Self::malformed(format_args!("expected one of the fields {}", known.join(", ")))
            .found(given)
    }
}

#[derive(Clone, Copy)]
struct Given<'v>(&'v Value<'v>);

macro_rules! integers {
    ($($method:ident),+) => {$(
        fn $method<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
            match self.0.inner().time() {
                Some((_, count)) => visitor.visit_i64(count),
                None => self.deserialize_any(visitor),
            }
        }
    )+};
}

impl<'v> Deserializer<'v> for Given<'v> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        match self.0.inner() {
            Value::Null => visitor.visit_unit(),
            Value::Boolean(truth) => visitor.visit_bool(*truth),
            Value::Int(number) => visitor.visit_i32(*number),
            Value::Long(number) => visitor.visit_i64(*number),
            Value::Float(number) => visitor.visit_f32(*number),
            Value::Double(number) => visitor.visit_f64(*number),
            Value::Array(all) => {
                let mut items = Items(all.iter().enumerate());
                let built = visitor.visit_seq(&mut items)?;
                let fewer = || de::Error::invalid_length(all.len(), &"fewer items");
                if items.0.len() == 0 { Ok(built) } else { Err(fewer()) }
            }
            Value::Map(entries) => {
                let all = entries.iter().map(|(key, value)| (&**key, value));
                visitor.visit_map(Members { all, current: None, place: Error::at_key })
            }
            Value::Record(record) => {
                let members =
                    Members { all: record.fields(), current: None, place: Error::in_field };
                let name = record.name().and_then(|name| name.rsplit('.').next());
                visitor.visit_map(members).map_err(|error| error.in_named(name.unwrap_or_default()))
            }
            other => match other.text()? {
                Some(Cow::Borrowed(text)) => visitor.visit_borrowed_str(text),
                Some(Cow::Owned(text)) => visitor.visit_string(text),
                None => visitor.visit_i64(other.time().map_or(0, |(_, count)| count)),
            },
        }
    }

    integers!(deserialize_i32, deserialize_i64, deserialize_u32, deserialize_u64);

    fn deserialize_option<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'v>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_bytes<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        match self.0.as_bytes() {
            Some(bytes) => visitor.visit_borrowed_bytes(bytes),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_bytes(visitor)
    }

    /// That is how a `Vec<u8>` asks.
    fn deserialize_seq<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        match self.0.as_bytes() {
            Some(bytes) => SeqDeserializer::new(bytes.iter().copied()).deserialize_any(visitor),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_tuple<V: Visitor<'v>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_enum<V: Visitor<'v>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let (value, sort) = (self.0.inner(), Sort::of(self.0));
        let own = match self.0 {
            Value::Branch(name, _) => Some(&**name),
            Value::Record(record) => record.name(),
            _ => None,
        };
        let simple = own.and_then(|name| name.rsplit('.').next());
        let called = |name: &str| {
            let is_alike = |variant: &&&str| variant.eq_ignore_ascii_case(name);
            variants
                .iter()
                .find(|variant| **variant == name)
                .or_else(|| variants.iter().find(is_alike))
        };
        let branch = [own, simple, Some(sort.name()), sort.underlying_name()]
            .into_iter()
            .flatten()
            .find_map(called);
        match (branch, value.as_str()) {
            (_, Some(symbol)) if branch.is_none() || (own.is_none() && sort == Sort::Enum) => {
                visitor.visit_enum(BorrowedStrDeserializer::new(symbol))
            }
            _ => visitor
                .visit_enum(Variant(branch.copied().or(own).unwrap_or(sort.name()), Self(value))),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'v>>
        bool i8 i16 i128 u8 u16 u128 f32 f64 char str string unit unit_struct tuple_struct map struct identifier
    }
}

struct Items<'v>(std::iter::Enumerate<std::slice::Iter<'v, Value<'v>>>);

impl<'v> de::SeqAccess<'v> for Items<'v> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'v>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Some((index, item)) = self.0.next() else { return Ok(None) };
        seed.deserialize(Given(item)).map(Some).map_err(|error| error.at_index(index))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.0.len())
    }
}

/// A record's fields or a map's entries.
struct Members<'v, I> {
    all: I,
    current: Option<(&'v str, &'v Value<'v>)>,
    /// Adds a member's name to an error's path.
    place: fn(Error, &str) -> Error,
}

impl<'v, I: Iterator<Item = (&'v str, &'v Value<'v>)>> de::MapAccess<'v> for Members<'v, I> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'v>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        self.current = self.all.next();
        self.current
            .map(|(name, _)| seed.deserialize(BorrowedStrDeserializer::new(name)))
            .transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'v>>(&mut self, seed: V) -> Result<V::Value> {
        let (name, value) = self.current.unwrap_or(("", &Value::Null));
        seed.deserialize(Given(value)).map_err(|error| (self.place)(error, name))
    }
}

/// A variant's name, and its value.
struct Variant<'v>(&'v str, Given<'v>);

impl<'v> de::EnumAccess<'v> for Variant<'v> {
    type Error = Error;
    type Variant = Given<'v>;

    fn variant_seed<V: DeserializeSeed<'v>>(self, seed: V) -> Result<(V::Value, Given<'v>)> {
        Ok((seed.deserialize(BorrowedStrDeserializer::<Error>::new(self.0))?, self.1))
    }
}

impl<'v> de::VariantAccess<'v> for Given<'v> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        let is_empty = self.0.as_record().is_some_and(|record| record.fields().len() == 0);
        if is_empty { Ok(()) } else { <()>::deserialize(self) }
    }

    fn newtype_variant_seed<T: DeserializeSeed<'v>>(self, seed: T) -> Result<T::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'v>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_any(visitor)
    }

    fn struct_variant<V: Visitor<'v>>(self, _: &[&str], visitor: V) -> Result<V::Value> {
        self.deserialize_any(visitor)
    }
}
