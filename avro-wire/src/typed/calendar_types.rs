//! jiff's and chrono's own types as fields. Each travels as the wrapper of its unit, and a value that
//! the other side cannot hold exactly is an error.

use std::marker::PhantomData;

use jiff::{Span, Timestamp, civil};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::adapter::{Adapter, AdapterError};
use super::form::{Micros, Millis, Nanos, Plain};
use super::serde_impls::{DeserializeAs, SerializeAs};
use crate::primitives::Result;
use crate::primitives::logical::calendar::OnTimeline;
use crate::primitives::logical::duration::Duration;
use crate::primitives::logical::time::*;

/// The adapter from a library's type `V` to the wrapper `W`.
pub struct Calendar<V, W>(PhantomData<(V, W)>);

macro_rules! in_unit {
    ($value:ty: $($wire:ident in $($form:ty),+);+) => {$(
        impl Adapter for Calendar<$value, $wire> {
            type Value = $value;
            type Wire = $wire;

            #[inline]
            fn to_wire(value: &$value) -> Result<$wire, AdapterError> {
                if value.is_leap_second() {
                    return Err("Avro's times have no leap seconds".into());
                }
                Ok($wire($wire::CLOCK.narrow($wire::CLOCK.whole_units(value.nanoseconds())?)?))
            }

            #[inline]
            fn from_wire(wire: $wire) -> Result<$value, AdapterError> {
                Ok($wire::CLOCK.to_calendar(wire.0.into())?)
            }

            #[inline]
            fn placeholder() -> $value {
                <$value>::default()
            }
        }

        $(
            crate::__adapt!($value, $form, Calendar<$value, $wire>, Plain, $wire::CLOCK.calendar().0, $wire::CLOCK.calendar().1);

            impl SerializeAs<$form> for $value {
                fn serialize_as<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    Calendar::<$value, $wire>::to_wire(self).map_err(ser::Error::custom)?.serialize(serializer)
                }
            }

            #[cfg(feature = "schemars")]
            impl crate::typed::serde_impls::json_schema::JsonSchemaAs<$form> for $value {
                fn subschema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                    crate::typed::serde_impls::json_schema::time($wire::CLOCK.name)
                }
            }

            impl DeserializeAs<$form> for $value {
                fn deserialize_as<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    Calendar::<$value, $wire>::from_wire($wire::deserialize(deserializer)?).map_err(de::Error::custom)
                }
            }
        )+
    )+};
}

/// Without a unit, a type takes Avro's finest, so that the present moment can be written.
macro_rules! library {
    ($date:ty, $time:ty, $instant:ty, $local:ty) => {
        in_unit!($date: Date in Plain);
        in_unit!($time: TimeMillis in Millis; TimeMicros in Micros, Plain; TimeNanos in Nanos);
        in_unit!($instant: TimestampMillis in Millis; TimestampMicros in Micros; TimestampNanos in Nanos, Plain);
        in_unit!($local: LocalTimestampMillis in Millis; LocalTimestampMicros in Micros; LocalTimestampNanos in Nanos, Plain);
    };
}

library!(civil::Date, civil::Time, Timestamp, civil::DateTime);

impl Adapter for Calendar<Span, Duration> {
    type Value = Span;
    type Wire = Duration;

    fn to_wire(span: &Span) -> Result<Duration, AdapterError> {
        Ok(Duration::try_from(*span)?)
    }

    fn from_wire(duration: Duration) -> Result<Span, AdapterError> {
        Ok(Span::try_from(duration)?)
    }

    fn placeholder() -> Span {
        Span::new()
    }
}

crate::__adapt!(Span, Plain, Calendar<Span, Duration>, Plain);

#[cfg(feature = "chrono")]
mod with_chrono {
    use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Timelike, Utc};

    use super::*;

    const SECOND: i128 = 1_000_000_000;

    library!(NaiveDate, NaiveTime, DateTime<Utc>, NaiveDateTime);

    impl OnTimeline for DateTime<Utc> {
        fn nanoseconds(self) -> i128 {
            i128::from(self.timestamp()) * SECOND + i128::from(self.nanosecond())
        }

        fn from_nanoseconds(nanoseconds: i128) -> Option<Self> {
            match i64::try_from(nanoseconds) {
                Ok(near) => Some(Self::from_timestamp_nanos(near)),
                Err(_) => Self::from_timestamp(
                    nanoseconds.div_euclid(SECOND).try_into().ok()?,
                    nanoseconds.rem_euclid(SECOND) as u32,
                ),
            }
        }

        fn is_leap_second(&self) -> bool {
            i128::from(self.nanosecond()) >= SECOND
        }
    }

    /// A type that is a part of an instant in UTC.
    macro_rules! part_of_instant {
        ($type:ty, |$value:ident| $widen:expr, |$instant:ident| $narrow:expr) => {
            impl OnTimeline for $type {
                fn nanoseconds(self) -> i128 {
                    let $value = self;
                    $widen.and_utc().nanoseconds()
                }

                fn from_nanoseconds(nanoseconds: i128) -> Option<Self> {
                    let $instant = DateTime::from_nanoseconds(nanoseconds)?.naive_utc();
                    $narrow
                }

                fn is_leap_second(&self) -> bool {
                    let $value = *self;
                    $widen.and_utc().is_leap_second()
                }
            }
        };
    }

    part_of_instant!(NaiveDateTime, |local| local, |instant| Some(instant));
    part_of_instant!(NaiveDate, |date| NaiveDateTime::from(date), |instant| Some(instant.date()));
    part_of_instant!(NaiveTime, |time| NaiveDate::default().and_time(time), |instant| (instant
        .date()
        == NaiveDate::default())
    .then(|| instant.time()));
}
