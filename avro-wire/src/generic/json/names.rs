//! How a schema's fields, symbols and branches are spelled in JSON.

use std::collections::HashMap;

use avro_model::__private::closest;
use avro_model::{Graph, Json, Kind, Node, NodeId, Schema};

use crate::primitives::logical::calendar::Clock;
use crate::primitives::{Error, Excerpt, Result};

/// The fields of a record, the symbols of an enum or the branches of a union.
#[derive(Default)]
pub(super) struct Names {
    pub plain: Vec<String>,
    /// What is printed for each: `,"name":` before a field, a symbol in quotes, and `{"name":` or
    /// nothing before a branch.
    pub leads: Vec<String>,
    /// What the values of each branch can look like.
    pub looks: Vec<u8>,
    /// Whether a union's values other than null come in an object that names their branch.
    pub is_tagged: bool,
    positions: HashMap<String, usize>,
}

impl Names {
    /// The names of each node of the schema's graph.
    pub fn of_all(schema: &Schema, is_plain: bool) -> Vec<Self> {
        let (graph, used) = (schema.graph(), schema.graph().reachable([schema.root()]));
        let of =
            |id| if used.contains(&id) { Self::of(graph, id, is_plain) } else { Self::default() };
        graph.ids().map(of).collect()
    }

    fn of(graph: &Graph, id: NodeId, is_plain: bool) -> Self {
        let kind = &graph[id].kind;
        let (plain, looks): (Vec<String>, Vec<u8>) = match kind {
            Kind::Record { fields, .. } => {
                (fields.iter().map(|field| field.name.clone()).collect(), vec![])
            }
            Kind::Enum { symbols, .. } => (symbols.clone(), vec![]),
            Kind::Union(branches) => {
                let branches = branches.iter().map(|branch| &graph[*branch]);
                branches.map(|branch| (branch.branch_name().to_owned(), look_of(branch))).unzip()
            }
            _ => return Self::default(),
        };
        let distinct =
            looks.iter().try_fold(0, |seen, look| (seen & look == 0).then_some(seen | look));
        let is_tagged = !is_plain || distinct.is_none();
        let leads = plain.iter().enumerate().map(|(at, name)| match (kind, quoted(name)) {
            (Kind::Record { .. }, name) => format!("{}{name}:", if at == 0 { "" } else { "," }),
            (Kind::Enum { .. }, name) => name,
            (_, name) if is_tagged && looks[at] != looks::NULL => format!("{{{name}:"),
            _ => String::new(),
        });
        let (leads, positions) = (leads.collect(), plain.iter().cloned().zip(0..).collect());
        Self { plain, leads, looks, is_tagged, positions }
    }

    /// What a union takes.
    #[cold]
    pub fn choices(&self) -> String {
        const BRANCHES_SHOWN: usize = 8;
        let shown = Vec::from_iter(self.plain.iter().take(BRANCHES_SHOWN).map(|name| quoted(name)))
            .join(", ");
        match self.leads.iter().find(|lead| !lead.is_empty()) {
            Some(tag) => format!("one of {shown}, tagged as in {tag} ..}}"),
            None => format!("one of {shown}"),
        }
    }

    /// The position of the field, the symbol or the branch `name`.
    pub fn find(&self, name: &str, what: &str) -> Result<usize> {
        self.position_or_hint(name, what)?.ok_or_else(|| unknown(what, name, ""))
    }

    /// As `find`, but an unknown name is an error only if it resembles a known one.
    pub fn position_or_hint(&self, name: &str, what: &str) -> Result<Option<usize>> {
        let known = || self.plain.iter().map(String::as_str);
        let position = match self.plain.len() {
            ..=8 => known().position(|known| known == name),
            _ => self.positions.get(name).copied(),
        };
        if position.is_none()
            && let Some(near) = known()
                .find(|full| full.rsplit('.').next() == Some(name))
                .or_else(|| closest(name, known()))
        {
            return Err(unknown(what, name, &format!("; did you mean {near:?}?")));
        }
        Ok(position)
    }
}

#[cold]
fn unknown(what: &str, name: &str, hint: &str) -> Error {
    Error::malformed(format_args!("the schema has no such {what}{hint}")).found(Excerpt(name))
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
        (Kind::String | Kind::Bytes | Kind::Fixed(_) | Kind::Enum { .. }, _) => looks::STRING,
        (Kind::Null, _) => looks::NULL,
        (Kind::Boolean, _) => looks::BOOLEAN,
        (Kind::Int | Kind::Long, _) => looks::NUMBER,
        (Kind::Array(_), _) => looks::ARRAY,
        (Kind::Map(_) | Kind::Record { .. } | Kind::Union(_), _) => looks::OBJECT,
    }
}
