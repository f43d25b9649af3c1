//! How a schema's fields, symbols and branches are spelled in JSON.

use avro_model::{Graph, Json, Kind, Node, NodeId, Schema};

use crate::generic::members::{Members, per_node};
use crate::primitives::logical::calendar::Clock;

/// The fields of a record, the symbols of an enum or the branches of a union.
#[derive(Default)]
pub(super) struct Names {
    pub members: Members,
    /// What is printed for each: `,"name":` before a field, a symbol in quotes, and `{"name":` or
    /// nothing before a branch.
    pub leads: Vec<String>,
    /// What the values of each branch can look like.
    pub looks: Vec<u8>,
    /// Whether a union's values other than null come in an object that names their branch.
    pub is_tagged: bool,
}

impl Names {
    /// The names of each node of the schema's graph.
    pub fn of_all(schema: &Schema, is_plain: bool) -> Vec<Self> {
        per_node(schema, |graph, id| Self::of(graph, id, is_plain))
    }

    fn of(graph: &Graph, id: NodeId, is_plain: bool) -> Self {
        let kind = &graph[id].kind;
        let members = Members::of(graph, id);
        let looks = Vec::from_iter(graph[id].branches().iter().map(|id| look_of(&graph[*id])));
        let distinct =
            looks.iter().try_fold(0, |seen, look| (seen & look == 0).then_some(seen | look));
        let is_tagged = !is_plain || distinct.is_none();
        let leads = members.names.iter().enumerate().map(|(at, name)| match (kind, quoted(name)) {
            (Kind::Record { .. }, name) => format!("{}{name}:", if at == 0 { "" } else { "," }),
            (Kind::Enum { .. }, name) => name,
            (_, name) if is_tagged && looks[at] != looks::NULL => format!("{{{name}:"),
            _ => String::new(),
        });
        Self { leads: leads.collect(), members, looks, is_tagged }
    }

    /// What a union takes.
    #[cold]
    pub fn choices(&self) -> String {
        let shown = self.members.list();
        match self.leads.iter().find(|lead| !lead.is_empty()) {
            Some(tag) => format!("one of {shown}, tagged as in {tag} ..}}"),
            None => format!("one of {shown}"),
        }
    }
}

/// The kinds of JSON value, as bits.
pub(super) mod looks {
    pub const NULL: u8 = 1;
    pub const BOOLEAN: u8 = 2;
    pub const NUMBER: u8 = 4;
    pub const STRING: u8 = 8;
    pub const ARRAY: u8 = 16;
    pub const OBJECT: u8 = 32;
    /// A logical type that is printed as a string, and may be given as a number.
    pub const DIGITS: u8 = 64;
}

fn quoted(name: &str) -> String {
    Json::String(name.to_owned()).to_string()
}

/// What a type's values can look like in plain JSON.
fn look_of(node: &Node) -> u8 {
    match (&node.kind, node.logical) {
        // NaN is a string, and a time beyond the calendar is a number.
        (Kind::Float | Kind::Double, _) => looks::NUMBER | looks::STRING,
        (_, Some(logical)) if Clock::of(logical).is_some() => looks::NUMBER | looks::STRING,
        (Kind::Bytes | Kind::Fixed(_), Some(_)) => looks::STRING | looks::DIGITS,
        (Kind::Record { .. }, Some(_)) => looks::STRING | looks::DIGITS | looks::OBJECT,
        (Kind::String | Kind::Bytes | Kind::Fixed(_) | Kind::Enum { .. }, _) => looks::STRING,
        (Kind::Null, _) => looks::NULL,
        (Kind::Boolean, _) => looks::BOOLEAN,
        (Kind::Int | Kind::Long, _) => looks::NUMBER,
        (Kind::Array(_), _) => looks::ARRAY,
        (Kind::Map(_) | Kind::Record { .. } | Kind::Union(_), _) => looks::OBJECT,
    }
}
