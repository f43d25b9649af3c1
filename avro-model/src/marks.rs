//! Choosing fields by a property, such as `"confluent:tags": ["PII"]`.

use crate::{Field, Graph, Json, Node, NodeId};

/// A property's name, and one value of it.
#[derive(Clone, Debug)]
pub struct Mark(pub String, pub String);

impl Mark {
    /// Whether one of the `properties` has the value, alone or in a list. `"true"` also stands for `true`.
    pub fn is_among(&self, properties: &[(String, Json)]) -> bool {
        let is_wanted = |json: &Json| {
            json.as_str().map_or_else(|| json.to_string() == self.1, |text| text == self.1)
        };
        let mut values = properties.iter().filter(|(key, _)| *key == self.0).map(|(_, json)| json);
        values.any(|json| is_wanted(json) || json.items().iter().any(is_wanted))
    }

    /// Whether a field has it, or its `record`, or its type.
    pub fn is_on(&self, graph: &Graph, record: NodeId, field: &Field) -> bool {
        self.is_among(&field.properties)
            || self.is_among(&graph[record].properties)
            || holds(graph, field.node, &|node| self.is_among(&node.properties))
    }
}

/// Whether a type is wanted, or contains one that is outside any other named type.
pub fn holds(graph: &Graph, id: NodeId, is_wanted: &dyn Fn(&Node) -> bool) -> bool {
    let (node, inside) = (&graph[id], |inner| holds(graph, inner, is_wanted));
    is_wanted(node) || (node.named.is_none() && node.kind.children().into_iter().any(inside))
}
