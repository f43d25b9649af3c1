//! The usual Rust type of each Avro type that holds no other.

use super::Case;
use crate::{Graph, Kind, Logical, Node, NodeId};

/// A larger fixed lives on the heap: copies of an array would overflow a thread's stack.
pub const LARGEST_BYTE_ARRAY: usize = 16 << 10;

/// The Rust type of a primitive, a logical type, or the value inside a fixed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scalar {
    Unit,
    /// One of the language's own, by its name.
    Primitive(&'static str),
    String,
    ByteVec,
    ByteArray(usize),
    /// One that `avro-wire` exports, by its name.
    Wire(String),
}

impl Scalar {
    /// `None` for a type that contains others, and for an enum.
    pub fn of(node: &Node) -> Option<Self> {
        match node.connect_bits() {
            Some(bits) => Some(Self::Primitive(if bits == 8 { "i8" } else { "i16" })),
            None => Self::with(node.logical, &node.kind),
        }
    }

    /// As [`Scalar::of`], without what only Kafka Connect's attributes say.
    pub fn raw(node: &Node) -> Option<Self> {
        Self::with(node.logical_for_rust(true), &node.kind)
    }

    fn with(logical: Option<Logical>, kind: &Kind) -> Option<Self> {
        Some(match (logical, kind) {
            (Some(Logical::Decimal { precision, .. }), _)
                if precision > Logical::COMPACT_PRECISION =>
            {
                Self::Wire("BigDecimal".into())
            }
            (Some(logical), _) => Self::Wire(Case::UpperCamel.apply(logical.name())),
            (_, Kind::Null) => Self::Unit,
            (_, Kind::Boolean) => Self::Primitive("bool"),
            (_, Kind::Int) => Self::Primitive("i32"),
            (_, Kind::Long) => Self::Primitive("i64"),
            (_, Kind::Float) => Self::Primitive("f32"),
            (_, Kind::Double) => Self::Primitive("f64"),
            (_, Kind::String) => Self::String,
            (_, Kind::Fixed(size @ ..=LARGEST_BYTE_ARRAY)) => Self::ByteArray(*size),
            (_, Kind::Bytes | Kind::Fixed(_)) => Self::ByteVec,
            _ => return None,
        })
    }
}

/// What a schema asks of a field's type, for an error: the Avro type, and a Rust type that has it.
pub fn expectation(graph: &Graph, id: NodeId) -> String {
    let mut advice = "";
    let example = example(graph, id, &mut advice);
    format!("{}, such as `{example}`{advice}", graph.describe(id))
}

/// A Rust type that has this Avro type.
pub fn rust_example(graph: &Graph, id: NodeId) -> String {
    example(graph, id, &mut "")
}

fn example(graph: &Graph, id: NodeId, advice: &mut &str) -> String {
    match (&graph[id].kind, graph.nullable(id), Scalar::of(&graph[id])) {
        (.., Some(Scalar::Unit)) => "()".into(),
        (.., Some(Scalar::Primitive(name))) => name.into(),
        (.., Some(Scalar::String)) => "String".into(),
        (.., Some(Scalar::ByteVec)) => "Vec<u8>".into(),
        (.., Some(Scalar::ByteArray(size))) => format!("[u8; {size}]"),
        (.., Some(Scalar::Wire(name))) => name,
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
