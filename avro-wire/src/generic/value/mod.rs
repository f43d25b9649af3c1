//! A value, and ways to build and to inspect it.

mod record;

use std::borrow::Cow;
use std::sync::Arc;

use avro_model::{Logical, TimeUnit};
use bigdecimal::BigDecimal;
pub use record::Record;
pub(super) use record::Shape;
use rust_decimal::Decimal;
use uuid::Uuid;

use crate::primitives::logical::duration::Duration;
use crate::primitives::logical::time::*;

/// Any Avro value. Its text and its bytes may be borrowed from the input, which lives for `'a`.
///
/// The value of a union is simply that of its branch, so a nullable string is `Null` or `String`.
/// In other unions, a value whose variant does not show the branch's name is wrapped in a
/// [`Value::Branch`], as an enum's and a fixed's are.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
// A tag of its own is quicker to write and to match than a niche, and takes no more room here.
#[repr(u8)]
pub enum Value<'a> {
    #[default]
    Null,
    Boolean(bool),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    /// Bytes, or a fixed.
    Bytes(Cow<'a, [u8]>),
    String(Cow<'a, str>),
    /// An enum's symbol.
    Enum(Arc<str>),
    Array(Vec<Value<'a>>),
    /// The entries of a map, in the order of the bytes.
    Map(Vec<(Cow<'a, str>, Value<'a>)>),
    Record(Record<'a>),
    /// The full name of a union's branch, or the name of its type, and its value.
    Branch(Arc<str>, Box<Value<'a>>),
    /// A decimal of up to 28 digits.
    Decimal(Decimal),
    /// A longer decimal, or a big-decimal.
    BigDecimal(Box<BigDecimal>),
    Uuid(Uuid),
    Duration(Duration),
    Date(Date),
    TimeMillis(TimeMillis),
    TimeMicros(TimeMicros),
    TimeNanos(TimeNanos),
    TimestampMillis(TimestampMillis),
    TimestampMicros(TimestampMicros),
    TimestampNanos(TimestampNanos),
    LocalTimestampMillis(LocalTimestampMillis),
    LocalTimestampMicros(LocalTimestampMicros),
    LocalTimestampNanos(LocalTimestampNanos),
}

impl<'a> Value<'a> {
    /// A record with these fields, in any order. A writer fills in the defaults of the others.
    pub fn record<'n>(fields: impl IntoIterator<Item = (&'n str, Self)>) -> Self {
        Self::Record(fields.into_iter().collect())
    }

    /// A value for the branch `name` of a union.
    pub fn branch(name: &str, value: impl Into<Self>) -> Self {
        Self::Branch(name.into(), Box::new(value.into()))
    }

    /// The value itself, or that inside a [`Value::Branch`]. The methods below look through one.
    #[inline]
    pub fn inner(&self) -> &Self {
        if let Self::Branch(_, value) = self { value } else { self }
    }

    /// A record's field, or a map's entry. Of entries with one key, the last counts, as in Java.
    pub fn get(&self, name: &str) -> Option<&Self> {
        match self.inner() {
            Self::Record(record) => record.get(name),
            Self::Map(entries) => entries.iter().rfind(|(key, _)| key == name).map(|it| &it.1),
            _ => None,
        }
    }

    /// As [`Value::get`], to change it.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Self> {
        match self {
            Self::Branch(_, value) => value.get_mut(name),
            Self::Record(record) => record.get_mut(name),
            Self::Map(all) => all.iter_mut().rfind(|(key, _)| key == name).map(|it| &mut it.1),
            _ => None,
        }
    }

    /// Whether it is null.
    pub fn is_null(&self) -> bool {
        matches!(self.inner(), Self::Null)
    }

    /// A boolean.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Boolean(truth) = self.inner() { Some(*truth) } else { None }
    }

    /// An int or a long, but no time, whose number means nothing without its unit.
    pub fn as_i64(&self) -> Option<i64> {
        match *self.inner() {
            Self::Int(number) => Some(number.into()),
            Self::Long(number) => Some(number),
            _ => None,
        }
    }

    /// A float or a double.
    pub fn as_f64(&self) -> Option<f64> {
        match *self.inner() {
            Self::Float(number) => Some(number.into()),
            Self::Double(number) => Some(number),
            _ => None,
        }
    }

    /// A string, or an enum's symbol.
    pub fn as_str(&self) -> Option<&str> {
        match self.inner() {
            Self::String(text) => Some(text),
            Self::Enum(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// Bytes, or a fixed.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(bytes) = self.inner() { Some(bytes) } else { None }
    }

    /// An array's items.
    pub fn as_array(&self) -> Option<&[Self]> {
        if let Self::Array(items) = self.inner() { Some(items) } else { None }
    }

    /// A record.
    pub fn as_record(&self) -> Option<&Record<'a>> {
        if let Self::Record(record) = self.inner() { Some(record) } else { None }
    }
}

/// Declares the conversions of the variants that borrow nothing and hold no other value.
macro_rules! plain_variants {
    ($($variant:ident($type:ty)),+; $($time:ident = $logical:expr),+) => {
        $(impl From<$type> for Value<'_> {
            #[inline]
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        })+

        $(impl From<$time> for Value<'_> {
            #[inline]
            fn from(time: $time) -> Self {
                Self::$time(time)
            }
        })+

        impl Value<'_> {
            /// Copies what the value borrows.
            pub fn into_owned(self) -> Value<'static> {
                let entry = |(key, value): (Cow<'_, str>, Self)| {
                    (key.into_owned().into(), value.into_owned())
                };
                match self {
                    Self::Null => Value::Null,
                    Self::Bytes(bytes) => bytes.into_owned().into(),
                    Self::String(text) => text.into_owned().into(),
                    Self::Enum(symbol) => Value::Enum(symbol),
                    Self::Array(items) => items.into_iter().map(Self::into_owned).collect(),
                    Self::Map(entries) => Value::Map(entries.into_iter().map(entry).collect()),
                    Self::Record(record) => Value::Record(record.into_owned()),
                    Self::Branch(name, value) => Value::Branch(name, value.into_owned().into()),
                    $(Self::$variant(value) => Value::$variant(value),)+
                    $(Self::$time(time) => Value::$time(time),)+
                }
            }

            /// The logical type of a date, a time or a timestamp, and its count.
            #[inline]
            pub(super) fn time(&self) -> Option<(Logical, i64)> {
                match self {
                    $(Self::$time(time) => Some(($logical, time.0.into())),)+
                    _ => None,
                }
            }

            /// The reverse of `time`. The count of a type on int must fit one.
            #[inline]
            pub(super) fn from_time(logical: Logical, count: i64) -> Self {
                $(if logical == $logical {
                    return Self::$time($time(count as _));
                })+
                Self::Long(count)
            }
        }
    };
}

plain_variants!(
    Boolean(bool), Int(i32), Long(i64), Float(f32), Double(f64),
    Decimal(Decimal), BigDecimal(BigDecimal), Uuid(Uuid), Duration(Duration);
    Date = Logical::Date,
    TimeMillis = Logical::Time(TimeUnit::Millis),
    TimeMicros = Logical::Time(TimeUnit::Micros),
    TimeNanos = Logical::Time(TimeUnit::Nanos),
    TimestampMillis = Logical::Timestamp(TimeUnit::Millis),
    TimestampMicros = Logical::Timestamp(TimeUnit::Micros),
    TimestampNanos = Logical::Timestamp(TimeUnit::Nanos),
    LocalTimestampMillis = Logical::LocalTimestamp(TimeUnit::Millis),
    LocalTimestampMicros = Logical::LocalTimestamp(TimeUnit::Micros),
    LocalTimestampNanos = Logical::LocalTimestamp(TimeUnit::Nanos)
);

macro_rules! borrowing_variants {
    ($($variant:ident($type:ty)),+) => {$(
        impl<'a> From<$type> for Value<'a> {
            #[inline]
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}

borrowing_variants!(
    String(&'a str),
    String(String),
    Bytes(&'a [u8]),
    Bytes(Vec<u8>),
    Array(Vec<Value<'a>>),
    Record(Record<'a>)
);

impl<T: Into<Self>> From<Option<T>> for Value<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// Collects an array.
impl<T: Into<Self>> FromIterator<T> for Value<'_> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }
}
