//! Logical types.

use std::fmt;

/// A logical type that the specification defines, or that Kafka Connect states in its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Logical {
    /// An exact number, on bytes or fixed.
    Decimal {
        /// The most digits that a value has.
        precision: u32,
        /// How many of them follow the point. In Kafka Connect it can be negative, for so many zeros before it.
        scale: i32,
    },
    /// An exact number that carries its own scale, on bytes or as Debezium's `VariableScaleDecimal`.
    BigDecimal,
    /// A UUID, on string or on a fixed of 16 bytes.
    Uuid,
    /// Debezium's UUID, on string. Avro's libraries do not check it, and it is empty where a row that is not
    /// whole needs some value.
    DebeziumUuid,
    /// Days since 1970-01-01, on int.
    Date,
    /// Time since midnight: milliseconds on int, or a finer unit on long.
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

    /// Databases allow up to 1,000 places or zeros, and a larger scale would only cost time.
    pub(crate) const LARGEST_CONNECT_SCALE: u32 = 1000;

    /// How many digits every number of so many bytes can have.
    pub(crate) fn digits_in(size: usize) -> u32 {
        (std::f64::consts::LOG10_2 * (8.0 * size as f64 - 1.0)) as u32
    }

    /// The value of `logicalType`.
    pub fn name(self) -> &'static str {
        use TimeUnit::{Micros, Millis, Nanos};
        match self {
            Self::Decimal { .. } => "decimal",
            Self::BigDecimal => "big-decimal",
            Self::Uuid | Self::DebeziumUuid => "uuid",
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
