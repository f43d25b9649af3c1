//! Logical types.

use std::fmt;

/// A logical type that the specification defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Logical {
    /// An exact number, on bytes or fixed.
    Decimal {
        /// The most digits that a value has.
        precision: u32,
        /// How many of them follow the point.
        scale: u32,
    },
    /// An exact number that carries its own scale, on bytes.
    BigDecimal,
    /// A UUID, on string or on a fixed of 16 bytes.
    Uuid,
    /// Days since 1970-01-01, on int.
    Date,
    /// Time since midnight: milliseconds on int, or microseconds on long.
    Time(TimeUnit),
    /// Time since 1970-01-01T00:00Z, on long.
    Timestamp(TimeUnit),
    /// Time since 1970-01-01T00:00 in no particular zone, on long.
    LocalTimestamp(TimeUnit),
    /// Months, days and milliseconds, on a fixed of 12 bytes.
    Duration,
}

/// The unit of a time or a timestamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TimeUnit {
    /// Milliseconds.
    Millis,
    /// Microseconds.
    Micros,
    /// Nanoseconds.
    Nanos,
}

impl TimeUnit {
    /// The length of one unit in nanoseconds.
    pub const fn nanoseconds(self) -> i64 {
        match self {
            Self::Millis => 1_000_000,
            Self::Micros => 1_000,
            Self::Nanos => 1,
        }
    }
}

impl Logical {
    /// Decimals of up to this many digits fit 96 bits, and so `rust_decimal::Decimal`.
    pub const COMPACT_PRECISION: u32 = 28;

    /// The value of `logicalType`.
    pub fn name(self) -> &'static str {
        use TimeUnit::{Micros, Millis, Nanos};
        match self {
            Self::Decimal { .. } => "decimal",
            Self::BigDecimal => "big-decimal",
            Self::Uuid => "uuid",
            Self::Date => "date",
            Self::Time(Millis) => "time-millis",
            Self::Time(Micros) => "time-micros",
            Self::Time(Nanos) => "time-nanos",
            Self::Timestamp(Millis) => "timestamp-millis",
            Self::Timestamp(Micros) => "timestamp-micros",
            Self::Timestamp(Nanos) => "timestamp-nanos",
            Self::LocalTimestamp(Millis) => "local-timestamp-millis",
            Self::LocalTimestamp(Micros) => "local-timestamp-micros",
            Self::LocalTimestamp(Nanos) => "local-timestamp-nanos",
            Self::Duration => "duration",
        }
    }
}

impl fmt::Display for Logical {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Decimal { precision, scale } => write!(f, "decimal({precision},{scale})"),
            _ => f.write_str(self.name()),
        }
    }
}
