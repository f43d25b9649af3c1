//! Which logical type a node's annotation names, and whether it is valid there.

use crate::{Json, Kind, Logical, Node, TimeUnit, closest};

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
        let digits = Logical::digits_in(size);
        if precision > digits {
            let reason = format!("a fixed of size {size} holds {digits} digits, not {precision}");
            return Err(Ignored { reason, help: "raise the size or lower the precision".into() });
        }
    }
    Ok(Logical::Decimal { precision, scale: scale.cast_signed() })
}

/// The unit that a word of a type's name states, as in `timestamp_secs` or `MicroDuration`.
pub(crate) fn unit_in(name: &str) -> Option<&'static str> {
    const UNITS: [&[&str]; 11] = [
        &["picosecond", "pico", "ps"],
        &["nanosecond", "nano", "nsec", "ns"],
        &["microsecond", "micro", "usec", "us"],
        &["millisecond", "milli", "msec", "ms"],
        &["second", "sec", "s"],
        &["minute", "min"],
        &["hour"],
        &["day"],
        &["week"],
        &["month"],
        &["cent"],
    ];
    let (mut words, mut follows_lower_case) = (String::new(), false);
    for letter in name.chars() {
        words.extend((follows_lower_case && letter.is_uppercase()).then_some(' '));
        words.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        follows_lower_case = letter.is_lowercase();
    }
    words.split(' ').find_map(|word| {
        let singular = word.strip_suffix('s').unwrap_or(word);
        let unit = UNITS.iter().find(|names| names.contains(&word) || names.contains(&singular));
        // As in `epochmillis`. Shorter names also end words that are no unit.
        let is_ending = |name: &&str| name.len() >= "nano".len() && singular.ends_with(name);
        let of_seconds = UNITS.iter().filter(|names| names[0].ends_with("second"));
        Some(unit.or_else(|| of_seconds.clone().find(|names| names[..2].iter().any(is_ending)))?[0])
    })
}
