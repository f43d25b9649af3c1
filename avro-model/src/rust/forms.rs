//! The marker from `avro_wire::form` that a Rust type needs to have a given Avro type.

use crate::{Graph, Kind, Logical, NodeId};

/// What a schema says and a Rust type does not.
#[derive(Clone, Debug, Default)]
pub struct Form {
    /// For each `Option`, outermost first, whether null is its last branch.
    pub nulls_last: Vec<bool>,
    /// The marker of the innermost type, such as `Decimal<8, 2>`.
    pub innermost: Option<String>,
}

/// The module of the markers.
pub const FORMS: &str = "::avro_wire::form::";

impl Form {
    /// Only library types take a marker, and a macro can tell them only by name. For any other
    /// type the marker is left out, and its [`Outline`](crate::Outline) shows whether it fits.
    /// `layers` are the names of the Rust type and of those inside it, such as `Option` and `Uuid`.
    pub fn new(graph: &Graph, mut id: NodeId, layers: &[String]) -> Self {
        let mentions = |names: &[&str]| layers.iter().any(|layer| names.contains(&&**layer));
        let options = layers.iter().filter(|layer| *layer == "Option").count();
        let mut nulls_last = Vec::new();
        loop {
            id = match (&graph[id].kind, graph.nullable(id)) {
                (_, Some((null, present))) if options > nulls_last.len() => {
                    nulls_last.push(null == 1);
                    present
                }
                (Kind::Array(inner) | Kind::Map(inner), _) => *inner,
                _ => break,
            };
        }
        let innermost = match (graph[id].logical, &graph[id].kind) {
            (Some(Logical::Decimal { precision, scale }), kind)
                if mentions(&["Decimal", "BigDecimal"]) =>
            {
                Some(match kind {
                    Kind::Fixed(size) => format!("Decimal<{precision}, {scale}, {size}>"),
                    _ => format!("Decimal<{precision}, {scale}>"),
                })
            }
            (Some(Logical::Time(unit)), _) if mentions(&["Time", "NaiveTime"]) => {
                Some(format!("{unit:?}"))
            }
            (Some(Logical::Timestamp(unit) | Logical::LocalTimestamp(unit)), _)
                if mentions(&["Timestamp", "DateTime", "NaiveDateTime"]) =>
            {
                Some(format!("{unit:?}"))
            }
            (Some(Logical::BigDecimal), Kind::Record { .. }) if mentions(&["BigDecimal"]) => {
                Some("VariableScale".into())
            }
            (Some(Logical::DebeziumUuid), _) if mentions(&["Uuid"]) => Some("NilIfEmpty".into()),
            (Some(Logical::Uuid), Kind::Fixed(size)) if mentions(&["Uuid"]) => {
                Some(format!("Fixed<{size}>"))
            }
            (_, Kind::Fixed(size)) if mentions(&["u8"]) => Some(format!("Fixed<{size}>")),
            (None, Kind::Int) if mentions(&["u32"]) => Some("Int".into()),
            (_, Kind::Union(branches)) if mentions(&["Option"]) && nulls_last.is_empty() => {
                nulls_last.push(
                    matches!(branches[..], [.., last] if matches!(graph[last].kind, Kind::Null)),
                );
                None
            }
            _ => None,
        };
        Self { nulls_last, innermost }
    }

    /// The marker, with `prefix` before the names of those for `Option`s; `None` if none is needed.
    pub fn spell(&self, prefix: &str) -> Option<String> {
        let needed =
            self.nulls_last.iter().rposition(|is_last| *is_last).map_or(0, |position| position + 1);
        self.nulls_last[..needed].iter().rfold(self.innermost.clone(), |inner, is_last| {
            let name = if *is_last { "NullLast" } else { "NullFirst" };
            let inner = inner.map(|inner| format!("<{inner}>")).unwrap_or_default();
            Some(format!("{prefix}{name}{inner}"))
        })
    }

    /// Reads what [`Form::spell`] writes without a prefix.
    pub fn parse(mut text: &str) -> Self {
        let mut nulls_last = Vec::new();
        while let Some((rest, is_last)) = [("NullFirst", false), ("NullLast", true)]
            .iter()
            .find_map(|(name, is_last)| Some((text.strip_prefix(name)?, *is_last)))
        {
            nulls_last.push(is_last);
            text = rest.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')).unwrap_or(rest);
        }
        Self { nulls_last, innermost: (!text.is_empty()).then(|| text.to_owned()) }
    }
}
