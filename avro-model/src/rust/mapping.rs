//! The usual Rust type of each Avro type that holds no other.

use super::Case;
use crate::{Graph, Kind, Logical, Node, NodeId};

/// A larger fixed lives on the heap: copies of an array would overflow a thread's stack.
pub const LARGEST_BYTE_ARRAY: usize = 16 << 10;

/// The path of the type for a primitive, a logical type, or the value inside a fixed.
pub fn scalar_type(node: &Node) -> Option<String> {
    Some(match (node.logical, &node.kind) {
        (Some(Logical::Decimal { precision, .. }), _) if precision > Logical::COMPACT_PRECISION => {
            "::avro_wire::BigDecimal".into()
        }
        (Some(logical), _) => format!("::avro_wire::{}", Case::UpperCamel.apply(logical.name())),
        (_, Kind::Null) => "()".into(),
        (_, Kind::Boolean) => "bool".into(),
        (_, Kind::Int) => "i32".into(),
        (_, Kind::Long) => "i64".into(),
        (_, Kind::Float) => "f32".into(),
        (_, Kind::Double) => "f64".into(),
        (_, Kind::String) => "::std::string::String".into(),
        (_, Kind::Fixed(size @ ..=LARGEST_BYTE_ARRAY)) => format!("[u8; {size}]"),
        (_, Kind::Bytes | Kind::Fixed(_)) => "::std::vec::Vec<u8>".into(),
        (
            _,
            Kind::Array(_)
            | Kind::Map(_)
            | Kind::Union(_)
            | Kind::Record { .. }
            | Kind::Enum { .. },
        ) => return None,
    })
}

/// What a schema asks of a field's type, for an error: the Avro type, and a Rust type that has it.
pub fn expectation(graph: &Graph, id: NodeId) -> String {
    let mut advice = "";
    let example = example(graph, id, &mut advice);
    format!("{}, such as `{example}`{advice}", graph.describe(id))
}

fn example(graph: &Graph, id: NodeId, advice: &mut &str) -> String {
    match (&graph[id].kind, graph.nullable(id), scalar_type(&graph[id])) {
        (_, _, Some(path)) => path.rsplit("::").next().unwrap_or(&path).to_owned(),
        (_, Some((_, present)), _) => format!("Option<{}>", example(graph, present, advice)),
        (Kind::Array(item), ..) => format!("Vec<{}>", example(graph, *item, advice)),
        (Kind::Map(value), ..) => format!("BTreeMap<String, {}>", example(graph, *value, advice)),
        (Kind::Union(_), ..) => {
            *advice = ", an enum with a variant per branch, in the same order";
            "Choice".into()
        }
        _ => {
            *advice = ", generated from or bound to the same definition";
            Case::UpperCamel.apply(graph[id].name().map_or("", |name| name.simple()))
        }
    }
}
