//! What Java's reader makes of a valid default. In a union it takes the first branch that could
//! hold that kind of JSON value, and it believes that a record, an enum, an array or a map holds any.

use crate::{Field, Graph, Json, Kind, Node, NodeId};

/// Java's stack overflows on a record that takes itself as a default. No valid default is as deep.
const DEEPEST: usize = 256;
/// Values tried, per byte of the default as we encode it. A default has few that take no byte.
const WORK_PER_BYTE: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum JavaDefault {
    Same,
    Other,
    Fails,
}

pub(super) fn java_default(graph: &Graph, field: &Field) -> JavaDefault {
    let (Some(default), Some(encoded)) = (&field.default, field.encoded_default()) else {
        return JavaDefault::Same;
    };
    Walk { graph, work_left: WORK_PER_BYTE * (encoded.len() + 1) }.field(field, &default.json, 0)
}

struct Walk<'g> {
    graph: &'g Graph,
    work_left: usize,
}

impl Walk<'_> {
    /// Java's parser turns text such as `"NaN"` into a number only for a field of just that type.
    fn field(&mut self, field: &Field, json: &Json, depth: usize) -> JavaDefault {
        match self.graph[field.node].kind {
            Kind::Float | Kind::Double => JavaDefault::Same,
            _ => self.value(field.node, json, depth),
        }
    }

    fn value(&mut self, id: NodeId, json: &Json, depth: usize) -> JavaDefault {
        use JavaDefault::{Fails, Other, Same};
        self.work_left = self.work_left.saturating_sub(1);
        if depth > DEEPEST || self.work_left == 0 {
            return Fails;
        }
        let (graph, depth) = (self.graph, depth + 1);
        let members = if let Json::Object(members) = json { &members[..] } else { &[] };
        let verdict = |is_same: bool| if is_same { Same } else { Other };
        match &graph[id].kind {
            Kind::Union(branches) => {
                let first = branches.iter().find(|branch| takes(&graph[**branch].kind, json));
                first.map_or(Fails, |branch| self.value(*branch, json, depth))
            }
            kind if !takes(kind, json) => Fails,
            Kind::Record { fields, .. } => {
                let each =
                    fields.iter().map(|field| match (json.get(&field.name), &field.default) {
                        (Some(given), _) => self.value(field.node, given, depth),
                        (None, Some(default)) => self.field(field, &default.json, depth),
                        (None, None) => Fails,
                    });
                each.fold(verdict(matches!(json, Json::Object(_))), Ord::max)
            }
            Kind::Array(item) => {
                let items = json.items().iter().chain(members.iter().map(|(_, value)| value));
                let each = items.map(|json| self.value(*item, json, depth));
                each.fold(verdict(matches!(json, Json::Array(_))), Ord::max)
            }
            Kind::Map(_) if !json.items().is_empty() => Fails,
            Kind::Map(value) => {
                let each = members.iter().map(|(_, json)| self.value(*value, json, depth));
                each.fold(verdict(matches!(json, Json::Object(_))), Ord::max)
            }
            Kind::Enum { symbols, .. } => {
                let is_symbol = symbols.iter().any(|symbol| Some(symbol.as_str()) == json.as_str());
                if is_symbol { Same } else { Fails }
            }
            Kind::Int => verdict(json.to_string().parse::<i32>().is_ok()),
            Kind::Long => verdict(json.to_string().parse::<i64>().is_ok()),
            Kind::Float => verdict(json.to_string().parse().is_ok_and(f32::is_finite)),
            kind @ (Kind::Bytes | Kind::Fixed(_)) => {
                let text = json.as_str().unwrap_or_default();
                let fits = !matches!(kind, Kind::Fixed(size) if *size != text.chars().count());
                verdict(fits && text.chars().all(|letter| u8::try_from(letter).is_ok()))
            }
            _ => Same,
        }
    }
}

fn takes(kind: &Kind, json: &Json) -> bool {
    match kind {
        Kind::Null => matches!(json, Json::Null),
        Kind::Boolean => matches!(json, Json::Bool(_)),
        Kind::Int | Kind::Long | Kind::Float | Kind::Double => matches!(json, Json::Number(_)),
        Kind::Bytes | Kind::String | Kind::Fixed(_) => json.as_str().is_some(),
        _ => true,
    }
}

impl Graph {
    pub(super) fn has_default_that_java_fails_on(&self) -> bool {
        let mut fields = self.nodes().iter().flat_map(Node::fields);
        *self
            .fails_java
            .get_or_init(|| fields.any(|field| java_default(self, field) == JavaDefault::Fails))
    }
}
