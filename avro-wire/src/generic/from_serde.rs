//! Anything that serde serializes, as a value. It takes the human-readable shapes, in which a time
//! shows its unit.

use std::borrow::Cow;
use std::fmt::Display;

use serde::{Serialize, Serializer, ser};

use super::reader::DatumReader;
use super::value::{Record, Value};
use super::writer::DatumWriter;
use crate::primitives::{Error, Result};

impl DatumWriter {
    /// Appends anything that serde serializes, as a value of the schema. A struct is a record, and an
    /// enum's variant is a symbol, or the branch of that name.
    pub fn write_serde(
        &self,
        value: &(impl Serialize + ?Sized),
        buffer: &mut Vec<u8>,
    ) -> Result<()> {
        self.write_from(&value.serialize(Loose)?, true, buffer)
    }
}

impl Value<'_> {
    /// The value of `schema` that [`DatumWriter::write_serde`] would write.
    pub fn from_serde(
        value: &(impl Serialize + ?Sized),
        schema: &avro_model::Schema,
    ) -> Result<Value<'static>> {
        let mut bytes = Vec::new();
        DatumWriter::new(schema).write_serde(value, &mut bytes)?;
        DatumReader::new(schema).read_owned(&bytes)
    }
}

impl ser::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::out_of_range(format_args!(
            "{}",
            avro_model::__private::as_plain_text(&message.to_string())
        ))
    }
}

/// Makes a value that has only serde's types. The writer gives it the schema's.
struct Loose;

type Made = Result<Value<'static>>;

macro_rules! scalars {
    ($($method:ident($type:ty) as $avro:ty),+) => {$(
        fn $method(self, value: $type) -> Made {
            Ok(<$avro>::from(value).into())
        }
    )+};
}

/// A number beyond a long can still be a decimal.
macro_rules! wide_integers {
    ($($method:ident($type:ty)),+) => {$(
        fn $method(self, value: $type) -> Made {
            Ok(i64::try_from(value).map_or_else(|_| bigdecimal::BigDecimal::from(value).into(), Value::Long))
        }
    )+};
}

impl Serializer for Loose {
    type Ok = Value<'static>;
    type Error = Error;
    type SerializeSeq = Items;
    type SerializeTuple = Items;
    type SerializeTupleStruct = Items;
    type SerializeTupleVariant = ser::Impossible<Value<'static>, Error>;
    type SerializeMap = Entries;
    type SerializeStruct = Fields;
    type SerializeStructVariant = Fields;

    scalars!(
        serialize_bool(bool) as bool,
        serialize_i8(i8) as i32,
        serialize_i16(i16) as i32,
        serialize_i32(i32) as i32,
        serialize_i64(i64) as i64,
        serialize_u8(u8) as i32,
        serialize_u16(u16) as i32,
        serialize_u32(u32) as i64,
        serialize_f32(f32) as f32,
        serialize_f64(f64) as f64,
        serialize_char(char) as String,
        serialize_str(&str) as String,
        serialize_bytes(&[u8]) as Vec<u8>
    );
    wide_integers!(serialize_u64(u64), serialize_i128(i128), serialize_u128(u128));

    fn serialize_none(self) -> Made {
        Ok(Value::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Made {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Made {
        Ok(Value::Null)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Made {
        Ok(Value::Null)
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, symbol: &'static str) -> Made {
        Ok(Value::Enum(symbol.into()))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Made {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        branch: &'static str,
        value: &T,
    ) -> Made {
        Ok(Value::branch(branch, value.serialize(self)?))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Items> {
        Ok(Items(Vec::new()))
    }

    fn serialize_tuple(self, _: usize) -> Result<Items> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Items> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Self::SerializeTupleVariant> {
        let remedy = "name its fields, which makes it a record";
        Err(Error::malformed(format_args!("Avro has no form for the variant {variant}: {remedy}")))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Entries> {
        Ok(Entries(Vec::new()))
    }

    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Fields> {
        Ok(Fields(Record::named(name)))
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        count: usize,
    ) -> Result<Fields> {
        self.serialize_struct(variant, count)
    }
}

struct Items(Vec<Value<'static>>);

macro_rules! items {
    ($($trait:ident::$method:ident),+) => {$(
        impl ser::$trait for Items {
            type Ok = Value<'static>;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
                self.0.push(item.serialize(Loose).map_err(|error| error.at_index(self.0.len()))?);
                Ok(())
            }

            fn end(self) -> Made {
                Ok(Value::Array(self.0))
            }
        }
    )+};
}

items!(
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field
);

struct Entries(Vec<(Cow<'static, str>, Value<'static>)>);

impl ser::SerializeMap for Entries {
    type Ok = Value<'static>;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        let key = key.serialize(Loose)?.as_str().map(str::to_owned);
        let other = || Error::malformed(format_args!("a map's keys are strings in Avro"));
        self.0.push((key.ok_or_else(other)?.into(), Value::Null));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        if let Some((key, slot)) = self.0.last_mut() {
            *slot = value.serialize(Loose).map_err(|error| error.at_key(key))?;
        }
        Ok(())
    }

    /// They are sorted, so that equal hash maps give equal bytes.
    fn end(mut self) -> Made {
        self.0.sort_by(|one, other| one.0.cmp(&other.0));
        Ok(Value::Map(self.0))
    }
}

struct Fields(Record<'static>);

macro_rules! fields {
    ($($trait:ident),+) => {$(
        impl ser::$trait for Fields {
            type Ok = Value<'static>;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<()> {
                self.0.set(name, value.serialize(Loose).map_err(|error| error.in_field(name))?);
                Ok(())
            }

            fn end(self) -> Made {
                Ok(Value::Record(self.0))
            }
        }
    )+};
}

fields!(SerializeStruct, SerializeStructVariant);
