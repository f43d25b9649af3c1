//! Logical types, and when an annotation is valid.

use std::fmt;

use crate::meaning::unit_in;
use crate::{Json, Kind, Node, closest};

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

const KNOWN: [Logical; 13] = [
    Logical::Decimal { precision: 0, scale: 0 },
    Logical::BigDecimal,
    Logical::Uuid,
    Logical::Date,
    Logical::Time(TimeUnit::Millis),
    Logical::Time(TimeUnit::Micros),
    Logical::Timestamp(TimeUnit::Millis),
    Logical::Timestamp(TimeUnit::Micros),
    Logical::Timestamp(TimeUnit::Nanos),
    Logical::LocalTimestamp(TimeUnit::Millis),
    Logical::LocalTimestamp(TimeUnit::Micros),
    Logical::LocalTimestamp(TimeUnit::Nanos),
    Logical::Duration,
];

/// Why an annotation is ignored, and the remedy.
pub(crate) struct Ignored {
    pub reason: String,
    pub help: String,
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

    /// The logical type that a node's properties declare. A custom one is `None`, and no mistake.
    pub(crate) fn declared_on(node: &Node) -> Result<Option<Self>, Ignored> {
        let Some(declared) = node.property("logicalType") else { return Ok(None) };
        let Some(name) = declared.as_str() else {
            let reason = format!("`logicalType` is {declared}, not a string");
            return Err(Ignored {
                reason,
                help: "name a logical type, or remove the attribute".into(),
            });
        };
        let Some(logical) = Self::meant_by(name) else { return Ok(None) };
        if logical.name() != name {
            let reason = format!("`{name}` is not a logical type");
            return Err(Ignored { reason, help: format!("did you mean `{}`?", logical.name()) });
        }
        if let Err(needed) = logical.fits(&node.kind) {
            let reason = format!("`{name}` cannot annotate this {}", node.kind.type_name());
            return Err(Ignored { reason, help: format!("`{name}` goes on {needed}") });
        }
        match logical {
            Self::Decimal { .. } => decimal(node).map(Some),
            _ => Ok(Some(logical)),
        }
    }

    /// The logical type that has this name, or of which it is a misspelling. A name that states
    /// another unit is none. A decimal has no parameters yet.
    pub(crate) fn meant_by(name: &str) -> Option<Self> {
        let named = |name: &str| KNOWN.into_iter().find(|known| known.name() == name);
        let with_short_unit = || {
            let (stem, unit) = name.rsplit_once(['-', '_'])?;
            let prefix = unit_in(unit)?.strip_suffix("second")?;
            named(&format!("{stem}-{prefix}s"))
        };
        named(name).or_else(with_short_unit).or_else(|| {
            let near = closest(name, KNOWN.map(Self::name))?;
            named(near).filter(|_| unit_in(name).is_none_or(|unit| Some(unit) == unit_in(near)))
        })
    }

    /// The error is what it can annotate instead.
    pub(crate) fn fits(self, kind: &Kind) -> Result<(), &'static str> {
        let (fits, needed) = match self {
            Self::Decimal { .. } => {
                (matches!(kind, Kind::Bytes | Kind::Fixed(_)), "`bytes` or a fixed")
            }
            Self::BigDecimal => (matches!(kind, Kind::Bytes), "`bytes`"),
            Self::Uuid => {
                (matches!(kind, Kind::String | Kind::Fixed(16)), "`string` or a fixed of size 16")
            }
            Self::Duration => (matches!(kind, Kind::Fixed(12)), "a fixed of size 12"),
            Self::Date | Self::Time(TimeUnit::Millis) => (matches!(kind, Kind::Int), "`int`"),
            _ => (matches!(kind, Kind::Long), "`long`"),
        };
        if fits { Ok(()) } else { Err(needed) }
    }
}

fn decimal(node: &Node) -> Result<Logical, Ignored> {
    let ignored = |reason: String| Ignored {
        reason,
        help: r#"write whole numbers with scale <= precision, such as "precision": 10, "scale": 2"#
            .into(),
    };
    let parameter = |key: &str, least: i32| {
        let Some(json) = node.property(key) else { return Ok(None) };
        let number = if let Json::Number(text) = json { text.parse::<i32>().ok() } else { None };
        match number {
            Some(number) if number >= least => Ok(Some(number.unsigned_abs())),
            _ => Err(ignored(format!("a decimal's {key} cannot be {json}"))),
        }
    };
    let precision = parameter("precision", 1)?
        .ok_or_else(|| ignored("a decimal needs a `precision`".into()))?;
    let scale = parameter("scale", 0)?.unwrap_or(0);
    if scale > precision {
        return Err(ignored(format!("scale {scale} is above precision {precision}")));
    }
    if let Kind::Fixed(size) = node.kind {
        let digits = (std::f64::consts::LOG10_2 * (8.0 * size as f64 - 1.0)).floor().max(0.0);
        if f64::from(precision) > digits {
            let reason = format!("a fixed of size {size} holds {digits} digits, not {precision}");
            return Err(Ignored { reason, help: "raise the size or lower the precision".into() });
        }
    }
    Ok(Logical::Decimal { precision, scale })
}

impl fmt::Display for Logical {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Decimal { precision, scale } => write!(f, "decimal({precision},{scale})"),
            _ => f.write_str(self.name()),
        }
    }
}
