//! The types that Kafka Connect and Debezium state with `connect.name`, as logical types.

use crate::meaning::{Meaning, Sense};
use crate::{Graph, Json, Kind, Logical, Node, NodeId};

/// The full name of Debezium's record for a decimal that carries its own scale.
pub const VARIABLE_SCALE_DECIMAL: &str = "io.debezium.data.VariableScaleDecimal";

/// What Connect's converter writes for a precision that it does not know.
const UNKNOWN_PRECISION: u32 = 64;

impl Logical {
    /// The logical type that a type without parts has by its `connect.name`.
    pub(crate) fn connected_on(node: &Node) -> Option<Self> {
        let sense = Sense::from_connect(node.property("connect.name")?.as_str()?)?;
        let meaning = Meaning::of(node, None);
        let logical = match sense {
            _ if meaning.senses.first() != Some(&sense) => return None,
            Sense::Decimal => decimal(node, &meaning)?,
            Sense::Known(Self::Uuid) if matches!(node.kind, Kind::String) => {
                return Some(Self::DebeziumUuid);
            }
            Sense::Known(logical) => logical,
            Sense::Custom(_) => return None,
        };
        logical.fits(&node.kind).is_ok().then_some(logical)
    }
}

/// Connect goes by the scale alone, which may be negative or above the precision. Where the type does not
/// state one scale, the bytes stay bytes.
fn decimal(node: &Node, meaning: &Meaning) -> Option<Logical> {
    let in_parameters = || node.property("connect.parameters")?.get("scale");
    node.property("scale").or_else(in_parameters).filter(|scale| Meaning::is_number(scale))?;
    let [scale] = meaning.scales[..] else { return None };
    let scale = i32::try_from(scale)
        .ok()
        .filter(|scale| scale.abs_diff(0) <= Logical::LARGEST_CONNECT_SCALE)?;
    let stated = meaning.precision.filter(|digits| *digits > 0).unwrap_or(UNKNOWN_PRECISION);
    let precision = match u32::try_from(scale) {
        Ok(places) => stated.max(places),
        // Only `BigDecimal` has room for the zeros.
        Err(_) => stated.max(UNKNOWN_PRECISION),
    };
    let precision = match node.kind {
        Kind::Fixed(size) => Some(precision.min(Logical::digits_in(size))).filter(|digits| {
            u32::try_from(scale).is_ok_and(|places| (1.max(places)..).contains(digits))
        })?,
        _ => precision,
    };
    Some(Logical::Decimal { precision, scale })
}

/// Makes each of Debezium's `VariableScaleDecimal` records a big-decimal.
pub(crate) fn mark_decimal_records(graph: &mut Graph) {
    let is_decimal = |id: &NodeId| {
        let (node, plain) =
            (&graph[*id], |id: NodeId| graph[id].logical.is_none().then(|| &graph[id].kind));
        node.property("connect.name").and_then(Json::as_str) == Some(VARIABLE_SCALE_DECIMAL)
            && matches!(node.fields(), [scale, value] if scale.name == "scale" && value.name == "value"
                && matches!((plain(scale.node), plain(value.node)), (Some(Kind::Int), Some(Kind::Bytes))))
    };
    for id in Vec::from_iter(graph.ids().filter(is_decimal)) {
        (graph.nodes[id.0].logical, graph.nodes[id.0].is_connect_type) =
            (Some(Logical::BigDecimal), true);
    }
}

impl Node {
    /// The logical type that its Rust type follows. A raw one ignores what only Connect states.
    #[doc(hidden)]
    pub fn logical_for_rust(&self, is_raw: bool) -> Option<Logical> {
        self.logical.filter(|_| !(is_raw && self.is_connect_type))
    }

    /// Whether it is Debezium's record of a scale and an unscaled value.
    #[doc(hidden)]
    pub fn is_decimal_record(&self) -> bool {
        self.logical.is_some() && matches!(self.kind, Kind::Record { .. })
    }

    /// 8 or 16, for an int whose `connect.type` says that it has only so many bits.
    #[doc(hidden)]
    pub fn connect_bits(&self) -> Option<u32> {
        match (&self.kind, self.logical, self.property("connect.type")?.as_str()?) {
            (Kind::Int, None, "int8") => Some(8),
            (Kind::Int, None, "int16") => Some(16),
            _ => None,
        }
    }
}
