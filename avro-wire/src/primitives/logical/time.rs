//! Dates, times and timestamps: the wire's integer, with its unit in the type.
//!
//! They hold every wire value, including those that topics use for "never" and that no calendar
//! library does. Calendar work is jiff's.

use std::fmt;
use std::str::FromStr;

use avro_model::Logical;
use avro_model::TimeUnit::{Micros, Millis, Nanos};
use jiff::{Timestamp, civil};

use super::calendar::{Clock, NANOS_PER_DAY, OnTimeline};
use crate::primitives::error::{Error, Result};

macro_rules! time_type {
    ($(#[$doc:meta])* $name:ident($raw:ty), $logical:expr, $jiff:ty) => {
        $(#[$doc])*
        ///
        /// As text and in human-readable serde formats it is ISO 8601, or the integer if the
        /// calendar has no such value. Text that is finer than the unit is refused.
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub $raw);

        impl $name {
            pub(crate) const CLOCK: Clock = Clock::of($logical).unwrap();
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                Self::CLOCK.display(self.0.into(), f)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({self})", stringify!($name))
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                Self::CLOCK.narrow(Self::CLOCK.parse(text)?).map(Self)
            }
        }

        impl TryFrom<$name> for $jiff {
            type Error = Error;

            /// Fails for a value outside jiff's range.
            fn try_from(value: $name) -> Result<Self> {
                $name::CLOCK.to_calendar(value.0.into())
            }
        }
    };
}

/// For the types that cannot hold every value of their jiff counterpart.
macro_rules! from_jiff {
    ($jiff:ty: $($name:ident),+) => {$(
        impl $name {
            /// The last whole unit at or before `value`, for when dropping the rest is intended.
            pub fn floor(value: $jiff) -> Result<Self> {
                Self::CLOCK.narrow(value.nanoseconds().div_euclid(Self::CLOCK.unit.into())).map(Self)
            }
        }

        impl TryFrom<$jiff> for $name {
            type Error = Error;

            /// Fails for a value that is out of range, or finer than the unit: see `floor`.
            fn try_from(value: $jiff) -> Result<Self> {
                Self::CLOCK.narrow(Self::CLOCK.whole_units(value.nanoseconds())?).map(Self)
            }
        }
    )+};
}

macro_rules! now {
    ($($name:ident),+) => {$(
        impl $name {
            /// The system clock's time, in whole units.
            pub fn now() -> Self {
                Self::floor(Timestamp::now()).unwrap_or(Self(i64::MAX))
            }
        }
    )+};
}

time_type! {
    /// Avro's `date`: days since 1970-01-01.
    Date(i32), Logical::Date, civil::Date
}
time_type! {
    /// Avro's `time-millis`: milliseconds since midnight.
    TimeMillis(i32), Logical::Time(Millis), civil::Time
}
time_type! {
    /// Avro's `time-micros`: microseconds since midnight.
    TimeMicros(i64), Logical::Time(Micros), civil::Time
}
time_type! {
    /// Debezium's `NanoTime`: nanoseconds since midnight. The specification has no such logical type.
    TimeNanos(i64), Logical::Time(Nanos), civil::Time
}
time_type! {
    /// Avro's `timestamp-millis`: milliseconds since 1970-01-01T00:00Z.
    TimestampMillis(i64), Logical::Timestamp(Millis), Timestamp
}
time_type! {
    /// Avro's `timestamp-micros`: microseconds since 1970-01-01T00:00Z.
    TimestampMicros(i64), Logical::Timestamp(Micros), Timestamp
}
time_type! {
    /// Avro's `timestamp-nanos`: nanoseconds since 1970-01-01T00:00Z.
    TimestampNanos(i64), Logical::Timestamp(Nanos), Timestamp
}
time_type! {
    /// Avro's `local-timestamp-millis`: milliseconds since 1970-01-01T00:00, in no time zone.
    LocalTimestampMillis(i64), Logical::LocalTimestamp(Millis), civil::DateTime
}
time_type! {
    /// Avro's `local-timestamp-micros`: microseconds since 1970-01-01T00:00, in no time zone.
    LocalTimestampMicros(i64), Logical::LocalTimestamp(Micros), civil::DateTime
}
time_type! {
    /// Avro's `local-timestamp-nanos`: nanoseconds since 1970-01-01T00:00, in no time zone.
    LocalTimestampNanos(i64), Logical::LocalTimestamp(Nanos), civil::DateTime
}

from_jiff!(civil::Time: TimeMillis, TimeMicros, TimeNanos);
from_jiff!(Timestamp: TimestampMillis, TimestampMicros, TimestampNanos);
from_jiff!(civil::DateTime: LocalTimestampMillis, LocalTimestampMicros, LocalTimestampNanos);
now!(TimestampMillis, TimestampMicros, TimestampNanos);

impl From<civil::Date> for Date {
    fn from(date: civil::Date) -> Self {
        // Ten thousand years are under four million days.
        Self((date.nanoseconds() / i128::from(NANOS_PER_DAY)) as i32)
    }
}
