//! What a type's values mean, however its schema spells that.
//!
//! The specification ignores a logical type that is misspelt, has a quoted scale or stands on the
//! field, and knows nothing of Kafka Connect's names. Their authors and consumers go by them all
//! the same, so a change in any of them is a change of meaning.

use std::fmt;

use crate::{Field, Json, Kind, Logical, Node, TimeUnit};

const CONNECT: &str = "org.apache.kafka.connect.data.";
const DEBEZIUM: &str = "io.debezium.";
const DEBEZIUM_TIME: &str = "io.debezium.time.";

type Properties = [(String, Json)];

/// All that a schema states about the values of one type. Where statements contradict each other,
/// the first one is the one that we read by.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Meaning {
    pub senses: Vec<Sense>,
    pub scales: Vec<i64>,
    /// A decimal's, if it is stated.
    pub precision: Option<u32>,
    /// Those of an int that is narrower than Avro's.
    pub bits: Option<u32>,
}

/// What kind of thing a value is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Sense {
    /// Its parameters are in the [`Meaning`].
    Decimal,
    /// Any other logical type of the specification's.
    Known(Logical),
    Custom(String),
}

impl Meaning {
    /// `field` is the one that holds the type, directly or in a union, an array or a map.
    pub fn of(node: &Node, field: Option<&Field>) -> Self {
        let holders = [&node.properties[..], field.map_or(&[], |field| &field.properties)];
        if holders.iter().all(|properties| properties.is_empty()) {
            return Self::default();
        }
        let is_scalar = !matches!(
            node.kind,
            Kind::Null
                | Kind::Record { .. }
                | Kind::Enum { .. }
                | Kind::Array(_)
                | Kind::Map(_)
                | Kind::Union(_)
        );

        // A field's statement is about the scalars in it.
        let holders = &holders[..if is_scalar { 2 } else { 1 }];
        let senses = holders.iter().flat_map(|properties| {
            let text = |key| get(properties, key).and_then(Json::as_str);
            let connect = text("connect.name").filter(|_| is_scalar).and_then(Sense::from_connect);
            text("logicalType").map(Sense::from_logical_type).into_iter().chain(connect)
        });
        let senses = distinct(senses.filter(|sense| sense.can_be(&node.kind)));
        let is_scaled =
            Sense::Decimal.can_be(&node.kind) && !matches!(senses.first(), Some(Sense::Known(_)));
        if !is_scaled {
            return Self { senses, bits: node.connect_bits(), ..Self::default() };
        }
        let numbers = |own: &'static str, in_connect: &'static str| {
            let stated = holders.iter().flat_map(move |properties| {
                let parameters = get(properties, "connect.parameters");
                [get(properties, own), parameters.and_then(|all| all.get(in_connect))]
            });
            stated.flatten().filter_map(whole_number)
        };
        let is_decimal = senses.first() == Some(&Sense::Decimal);
        let valid = node.logical.and_then(|logical| match logical {
            Logical::Decimal { scale, .. } => Some(scale.into()),
            _ => None,
        });
        let mut scales = distinct(valid.into_iter().chain(numbers("scale", "scale")));
        scales.extend((is_decimal && scales.is_empty()).then_some(0));
        let precision = numbers("precision", "connect.decimal.precision").next();
        let precision = precision.filter(|_| is_decimal).and_then(|digits| digits.try_into().ok());
        Self { senses, scales, precision, bits: node.connect_bits() }
    }

    /// What a field's own attributes add to the meaning of the types in it, as text to compare.
    pub fn stated_on(field: &Field) -> String {
        let parameters = get(&field.properties, "connect.parameters");
        let own = ["logicalType", "connect.name", "scale", "precision"]
            .map(|key| (key, get(&field.properties, key)));
        let in_connect = ["scale", "connect.decimal.precision"]
            .map(|key| (key, parameters.and_then(|all| all.get(key))));
        let stated = own.into_iter().chain(in_connect);
        stated.filter_map(|(key, json)| Some(format!("{key}={};", json?))).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.senses.is_empty() && self.scales.is_empty() && self.bits.is_none()
    }

    /// Whether a parameter counts as a number, however it is spelled.
    pub fn is_number(json: &Json) -> bool {
        whole_number(json).is_some()
    }
}

impl Sense {
    fn from_logical_type(name: &str) -> Self {
        let nanos = Logical::Time(TimeUnit::Nanos);
        match Logical::meant_by(name).or((name == nanos.name()).then_some(nanos)) {
            Some(Logical::Decimal { .. }) => Self::Decimal,
            Some(logical) => Self::Known(logical),
            None => Self::Custom(name.to_owned()),
        }
    }

    /// Other connectors' names are labels, of which nothing is known.
    pub fn from_connect(name: &str) -> Option<Self> {
        use Logical::{Date, LocalTimestamp, Time, Timestamp, Uuid};
        use TimeUnit::{Micros, Millis, Nanos};
        let logical = match (name.strip_prefix(CONNECT), name.strip_prefix(DEBEZIUM)) {
            (None, None) => return None,
            (Some("Decimal"), _) => return Some(Self::Decimal),
            (Some("Date"), _) | (_, Some("time.Date")) => Date,
            (Some("Time"), _) | (_, Some("time.Time")) => Time(Millis),
            (Some("Timestamp"), _) => Timestamp(Millis),
            (_, Some("time.MicroTime")) => Time(Micros),
            (_, Some("time.NanoTime")) => Time(Nanos),
            (_, Some("time.Timestamp")) => LocalTimestamp(Millis),
            (_, Some("time.MicroTimestamp")) => LocalTimestamp(Micros),
            (_, Some("time.NanoTimestamp")) => LocalTimestamp(Nanos),
            (_, Some("data.Uuid")) => Uuid,
            _ => return Some(Self::Custom(name.to_owned())),
        };
        Some(Self::Known(logical))
    }

    /// A unit or a scale says something of any number, valid or not. It says nothing of text.
    fn can_be(&self, kind: &Kind) -> bool {
        match self {
            Self::Decimal => matches!(kind, Kind::Bytes | Kind::Fixed(_) | Kind::Int | Kind::Long),
            Self::Known(logical @ (Logical::BigDecimal | Logical::Uuid | Logical::Duration)) => {
                logical.fits(kind).is_ok()
            }
            Self::Known(_) => matches!(kind, Kind::Int | Kind::Long | Kind::Float | Kind::Double),
            Self::Custom(_) => true,
        }
    }

    /// Whether it is one of Debezium's notations for time, each of which is parsed differently.
    pub fn is_time_notation(&self) -> bool {
        matches!(self, Self::Custom(name) if name.starts_with(DEBEZIUM_TIME))
    }
}

/// Also under a key such as `logical_type`, if the right one is not there.
fn get<'p>(properties: &'p Properties, key: &str) -> Option<&'p Json> {
    let is_near = |name: &str| {
        let letters = name.bytes().filter(|letter| !b"_-".contains(letter));
        letters
            .map(|letter| letter.to_ascii_lowercase())
            .eq(key.bytes().map(|letter| letter.to_ascii_lowercase()))
    };
    let exact = properties.iter().find(|(name, _)| name == key);
    exact.or_else(|| properties.iter().find(|(name, _)| is_near(name))).map(|(_, value)| value)
}

/// In quotes or not, and also as `2.0`.
fn whole_number(json: &Json) -> Option<i64> {
    let text = if let Json::Number(text) = json { text } else { json.as_str()? };
    let number: f64 = text.trim().parse().ok()?;
    (number.fract() == 0.0 && number.abs() <= u32::MAX.into()).then_some(number as i64)
}

fn distinct<T: PartialEq>(all: impl Iterator<Item = T>) -> Vec<T> {
    all.fold(Vec::new(), |mut firsts, each| {
        firsts.extend(Some(each).filter(|each| !firsts.contains(each)));
        firsts
    })
}

impl fmt::Display for Meaning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut scales = self.scales.iter();
        let mut parts = Vec::from_iter(self.senses.iter().map(|sense| match sense {
            Sense::Known(logical) => logical.to_string(),
            Sense::Custom(name) => name.clone(),
            Sense::Decimal => match (self.precision, scales.next()) {
                (Some(precision), Some(scale)) => format!("decimal({precision},{scale})"),
                (None, Some(scale)) => format!("decimal of scale {scale}"),
                (_, None) => "decimal".into(),
            },
        }));
        parts.extend(scales.map(|scale| format!("scale {scale}")));
        parts.extend(self.bits.map(|bits| format!("int{bits}")));
        f.write_str(&parts.join(" and "))
    }
}
