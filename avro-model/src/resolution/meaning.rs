//! What logical types add to resolution. Java ignores them, and so reinterprets money and time;
//! here a value is converted exactly or refused.

use std::cmp::Ordering;

use super::finding::{Class, Difference, Rule};
use crate::{Json, Kind, Logical, Node, TimeUnit};

const USE_A_NEW_FIELD: &str = "keep the type, and add a new field with a default for the new one";

/// What must happen to a value whose underlying types resolve.
#[derive(Clone, Copy)]
pub(super) enum Conversion {
    None,
    Multiply(i64),
    RescaleFrom(u32),
}

pub(super) fn compare(writer: &Node, reader: &Node) -> (Conversion, Option<Difference>) {
    let (from, to) = (writer.logical_name(), reader.logical_name());
    if from == to {
        return (Conversion::None, None);
    }
    let declared = writer.property("logicalType").and_then(Json::as_str);
    let from = from.as_deref().or(declared).unwrap_or(writer.kind.type_name());
    let to = to.as_deref().unwrap_or(reader.kind.type_name());
    let differ = |class, rule, consequence: &str| {
        let message = format!("the writer's {from} is the reader's {to}, {consequence}");
        Some(Difference::new(class, rule, message, USE_A_NEW_FIELD))
    };
    let another_meaning =
        |class| differ(class, Rule::LogicalTypeChanged, "which means something else");
    let is_text = |node: &Node| matches!(node.kind, Kind::String);
    let is_decimal =
        |node: &Node| matches!(node.logical, Some(Logical::Decimal { .. } | Logical::BigDecimal));

    if let Some((from_unit, to_unit)) = units(writer, reader) {
        return match from_unit.nanoseconds() / to_unit.nanoseconds() {
            0 => (
                Conversion::None,
                differ(Class::Unreadable, Rule::TimeUnit, "which cannot hold its finer unit"),
            ),
            factor => (
                Conversion::Multiply(factor),
                differ(
                    Class::MeaningChanged,
                    Rule::TimeUnit,
                    "and Java's reader does not convert the unit",
                ),
            ),
        };
    }
    let difference = match (writer.logical, reader.logical) {
        (
            Some(Logical::Decimal { precision, scale }),
            Some(Logical::Decimal { precision: to_precision, scale: to_scale }),
        ) => match scale.cmp(&to_scale) {
            Ordering::Greater => {
                differ(Class::Unreadable, Rule::DecimalScale, "which would have to round")
            }
            Ordering::Less => {
                let consequence = if to_precision - to_scale < precision - scale {
                    "which has fewer digits before the point, and Java's reader does not convert \
                     the scale"
                } else {
                    "and Java's reader does not convert the scale"
                };
                return (
                    Conversion::RescaleFrom(scale),
                    differ(Class::MeaningChanged, Rule::DecimalScale, consequence),
                );
            }
            Ordering::Equal if to_precision < precision => differ(
                Class::MeaningChanged,
                Rule::DecimalPrecision,
                "which has fewer digits before the point",
            ),
            Ordering::Equal => None,
        },
        (Some(_), Some(_)) => another_meaning(Class::Unreadable),
        (None, Some(logical)) if declared.is_some() && !is_meant_as(writer, logical) => {
            another_meaning(Class::Unreadable)
        }
        _ if (is_text(writer) && is_decimal(reader)) || (is_decimal(writer) && is_text(reader)) => {
            differ(Class::Unreadable, Rule::LogicalTypeChanged, "but a decimal is binary, not text")
        }
        _ if writer.logical_name().is_none() => match reader.logical {
            Some(
                Logical::Decimal { .. } | Logical::BigDecimal | Logical::Uuid | Logical::Duration,
            ) => differ(
                Class::MeaningChanged,
                Rule::LogicalTypeAdded,
                "but nothing says that it was written as one",
            ),
            _ => differ(Class::Warning, Rule::LogicalTypeAdded, "and is read as it stands"),
        },
        _ if reader.logical_name().is_none() => {
            differ(Class::Warning, Rule::LogicalTypeDropped, "and is read as it stands")
        }
        // One of the two is a custom logical type, whose values cannot be judged.
        _ => another_meaning(Class::MeaningChanged),
    };
    let soften = |difference: Difference| match difference.class {
        Class::Warning => Difference {
            remedy: "make sure that both sides mean the same by it".into(),
            ..difference
        },
        _ => difference,
    };
    (Conversion::None, difference.map(soften))
}

/// Whether an annotation that is custom or invalid still says what `logical` does. One such as
/// `timestamp-seconds`, or a decimal with another scale in quotes, must not be read as it stands.
fn is_meant_as(node: &Node, logical: Logical) -> bool {
    let declared_scale = node.property("scale").map_or("0".into(), Json::to_string);
    let has_same_scale = match logical {
        Logical::Decimal { scale, .. } => declared_scale.trim_matches('"') == scale.to_string(),
        _ => true,
    };
    node.property("logicalType").and_then(Json::as_str) == Some(logical.name()) && has_same_scale
}

/// The units of two times that differ in nothing else.
fn units(writer: &Node, reader: &Node) -> Option<(TimeUnit, TimeUnit)> {
    match (writer.logical?, reader.logical?) {
        (Logical::Time(from), Logical::Time(to))
        | (Logical::Timestamp(from), Logical::Timestamp(to))
        | (Logical::LocalTimestamp(from), Logical::LocalTimestamp(to)) => Some((from, to)),
        _ => None,
    }
}
