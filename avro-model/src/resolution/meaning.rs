//! What meaning adds to resolution. Java ignores it, and so reinterprets money and time; here a
//! value is converted exactly or refused.

use super::finding::Class::{self, MeaningChanged, Unreadable, Warning};
use super::finding::{Difference, Rule};
use crate::Logical::{BigDecimal, Duration, Uuid};
use crate::annotation::unit_in;
use crate::meaning::{Meaning, Sense};
use crate::{Field, Json, Kind, Logical, Node, TimeUnit};

const ANOTHER_MEANING: &str = "which means something else";
const NARROWER: &str = "which has fewer digits before the point";
const NO_UNIT: &str = "and Java's reader does not convert the unit";
const NO_SCALE: &str = "and Java's reader does not convert the scale";
const NARROWER_AND_NO_SCALE: &str =
    "which has fewer digits before the point, and Java's reader does not convert the scale";
const AS_IT_STANDS: &str = "and is read as it stands";

/// What must happen to a value whose underlying types resolve.
#[derive(Clone, Copy)]
pub(super) enum Conversion {
    None,
    Multiply(i64),
    RescaleFrom(i32),
}

/// One side of a comparison.
pub(super) struct Side<'n> {
    node: &'n Node,
    meaning: Meaning,
}

impl<'n> Side<'n> {
    pub fn new(node: &'n Node, field: Option<&Field>) -> Self {
        Self { node, meaning: Meaning::of(node, field) }
    }

    /// The `logicalType`, even if it cannot annotate this type.
    fn declared(&self) -> Option<&str> {
        self.node.property("logicalType").and_then(Json::as_str)
    }

    fn describe(&self) -> String {
        if self.meaning.is_empty() {
            self.declared().unwrap_or(self.node.kind.type_name()).to_owned()
        } else {
            self.meaning.to_string()
        }
    }

    fn is_decimal(&self) -> bool {
        let sense = self.meaning.senses.first();
        matches!(sense, Some(Sense::Decimal | Sense::Known(BigDecimal)))
    }
}

/// How two meanings differ.
struct Change {
    class: Class,
    rule: Rule,
    consequence: &'static str,
    conversion: Conversion,
}

fn change(class: Class, rule: Rule, consequence: &'static str) -> Option<Change> {
    Some(Change { class, rule, consequence, conversion: Conversion::None })
}

fn converted(conversion: Conversion, rule: Rule, consequence: &'static str) -> Option<Change> {
    Some(Change { class: MeaningChanged, rule, consequence, conversion })
}

pub(super) fn compare(writer: &Side<'_>, reader: &Side<'_>) -> (Conversion, Option<Difference>) {
    if writer.meaning == reader.meaning {
        return (Conversion::None, None);
    }
    let changes = [
        of_sense(writer, reader),
        of_scale(writer, reader),
        of_width(writer, reader),
        of_contradictions(writer, reader),
    ];
    let Some(worst) = changes.into_iter().flatten().min_by_key(|change| change.class) else {
        return (Conversion::None, None);
    };
    let (from, to) = (writer.describe(), reader.describe());
    let message = format!("the writer's {from} is the reader's {to}, {}", worst.consequence);
    let remedy = match worst.class {
        Warning => "make sure that both sides mean the same by it",
        _ => "keep the type, and add a new field with a default for the new one",
    };
    (worst.conversion, Some(Difference::new(worst.class, worst.rule, message, remedy)))
}

fn of_sense(writer: &Side<'_>, reader: &Side<'_>) -> Option<Change> {
    let (from, to) = (writer.meaning.senses.first(), reader.meaning.senses.first());
    let is_text = |side: &Side<'_>| matches!(side.node.kind, Kind::String);
    let changed = |class| change(class, Rule::LogicalTypeChanged, ANOTHER_MEANING);
    if from == to {
        return None;
    } else if let Some((from, to)) = from.zip(to).and_then(|(from, to)| units(from, to)) {
        return match (from.nanoseconds() / to.nanoseconds(), &reader.node.kind) {
            (0, _) => change(Unreadable, Rule::TimeUnit, "which cannot hold its finer unit"),
            (factor, Kind::Long) => {
                converted(Conversion::Multiply(factor), Rule::TimeUnit, NO_UNIT)
            }
            _ => change(Unreadable, Rule::TimeUnit, "which is another unit"),
        };
    } else if (is_text(writer) && reader.is_decimal()) || (writer.is_decimal() && is_text(reader)) {
        return change(Unreadable, Rule::LogicalTypeChanged, "but a decimal is binary, not text");
    }
    let Some(to) = to else { return change(Warning, Rule::LogicalTypeDropped, AS_IT_STANDS) };
    let known_name = match to {
        Sense::Decimal => Some("decimal"),
        Sense::Known(logical) => Some(logical.name()),
        Sense::Custom(_) => None,
    };
    match (from, to) {
        (Some(one @ Sense::Custom(from)), other @ Sense::Custom(to)) => {
            match (unit_in(from), unit_in(to)) {
                (Some(from), Some(to)) if from != to => {
                    change(Unreadable, Rule::TimeUnit, "which is another unit")
                }
                (from, to) if from != to => changed(MeaningChanged),
                _ if one.is_time_notation() && other.is_time_notation() => changed(MeaningChanged),
                // The specification has readers ignore both.
                _ => change(Warning, Rule::LogicalTypeChanged, AS_IT_STANDS),
            }
        }
        // The values of a custom logical type cannot be judged.
        (Some(_), Sense::Custom(_)) => changed(MeaningChanged),
        (Some(_), _) => changed(Unreadable),
        (None, _) if writer.declared().zip(known_name).is_some_and(|(from, to)| from != to) => {
            changed(Unreadable)
        }
        (None, Sense::Decimal | Sense::Known(BigDecimal | Uuid | Duration)) => change(
            MeaningChanged,
            Rule::LogicalTypeAdded,
            "but nothing says that it was written as one",
        ),
        (None, _) => change(Warning, Rule::LogicalTypeAdded, AS_IT_STANDS),
    }
}

fn of_scale(writer: &Side<'_>, reader: &Side<'_>) -> Option<Change> {
    let (from, to) = (*writer.meaning.scales.first()?, *reader.meaning.scales.first()?);
    let digits = writer.meaning.precision.zip(reader.meaning.precision);
    let is_narrower = digits.is_some_and(|(old, new)| i64::from(new) - to < i64::from(old) - from);
    // Only a reader's valid decimal is a Rust type that can take another scale.
    let rescalable = i32::try_from(from).ok().filter(|scale| {
        *scale >= -Logical::LARGEST_CONNECT_SCALE.cast_signed()
            && writer.is_decimal()
            && reader.node.logical.is_some()
    });
    match rescalable {
        _ if from > to => change(Unreadable, Rule::DecimalScale, "which would have to round"),
        _ if from == to && is_narrower => change(MeaningChanged, Rule::DecimalPrecision, NARROWER),
        _ if from == to => None,
        None => change(Unreadable, Rule::DecimalScale, "and no reader converts the scale"),
        Some(scale) => {
            let consequence = if is_narrower { NARROWER_AND_NO_SCALE } else { NO_SCALE };
            converted(Conversion::RescaleFrom(scale), Rule::DecimalScale, consequence)
        }
    }
}

/// Connect's own reader cuts off the bits that do not fit.
fn of_width(writer: &Side<'_>, reader: &Side<'_>) -> Option<Change> {
    let is_narrower = reader.meaning.bits? < writer.meaning.bits.unwrap_or(i32::BITS);
    change(MeaningChanged, Rule::LogicalTypeChanged, "which holds fewer numbers")
        .filter(|_| is_narrower)
}

/// A schema can state two units or scales, and some readers go by the one that we do not.
fn of_contradictions(writer: &Side<'_>, reader: &Side<'_>) -> Option<Change> {
    const CONSEQUENCE: &str = "and some readers go by the part that differs";
    let (from, to) = (&writer.meaning, &reader.meaning);
    let (one, other) = (from.senses.last(), to.senses.last());
    if from.scales.last().zip(to.scales.last()).is_some_and(|(from, to)| from != to) {
        change(MeaningChanged, Rule::DecimalScale, CONSEQUENCE)
    } else if one.zip(other).is_some_and(|(one, other)| units(one, other).is_some()) {
        change(MeaningChanged, Rule::TimeUnit, CONSEQUENCE)
    } else if from.senses.len() > 1 && to.senses.len() > 1 && one != other {
        change(MeaningChanged, Rule::LogicalTypeChanged, CONSEQUENCE)
    } else {
        None
    }
}

/// The units of two times that differ in that alone.
fn units(writer: &Sense, reader: &Sense) -> Option<(TimeUnit, TimeUnit)> {
    let (Sense::Known(writer), Sense::Known(reader)) = (writer, reader) else { return None };
    match (*writer, *reader) {
        (Logical::Time(from), Logical::Time(to))
        | (Logical::Timestamp(from), Logical::Timestamp(to))
        | (Logical::LocalTimestamp(from), Logical::LocalTimestamp(to)) => {
            (from != to).then_some((from, to))
        }
        _ => None,
    }
}
