//! Which records are Debezium's envelopes, and which are their rows.

use std::collections::HashSet;

use avro_model::{Graph, Kind, NodeId};

use super::Lowering;
use crate::declaration::{Body, Declaration, Type};

impl Lowering<'_> {
    /// An envelope whose parts have types of the user's or of another crate is left a plain record.
    pub(super) fn mark_envelopes(&self, declarations: &mut [Declaration]) {
        let mut rows = HashSet::new();
        for (declaration, place) in declarations.iter_mut().zip(&self.layout.places) {
            let Body::Record(members) = &declaration.body else { continue };
            let is_ours = |name: &str| {
                let value = members
                    .iter()
                    .find(|member| member.avro_name == name)
                    .map(|it| &it.content.value);
                value.is_some_and(|value| {
                    value.foreign.is_none() && !matches!(value.ty, Type::Box(_))
                })
            };
            if let Some(row) = row_of(self.graph, place.node)
                .filter(|_| ["before", "after", "source", "op"].into_iter().all(is_ours))
            {
                declaration.is_envelope = true;
                rows.insert(row);
            }
        }
        for row in rows {
            let columns = self.graph[row].fields().iter().enumerate();
            let long = columns.filter(|(_, column)| can_be_long(self.graph, column.node));
            declarations[self.layout.positions[&row]].long_columns =
                Some(long.map(|(at, _)| at).collect());
        }
    }
}

fn row_of(graph: &Graph, envelope: NodeId) -> Option<NodeId> {
    let field = |name: &str| Some(graph[envelope].fields().iter().find(|it| it.name == name)?.node);
    let is_record =
        |id: NodeId| matches!((&graph[id].kind, graph[id].logical), (Kind::Record { .. }, None));
    let ((_, before), (_, after), op) =
        (graph.nullable(field("before")?)?, graph.nullable(field("after")?)?, &graph[field("op")?]);
    let is_text = matches!((&op.kind, op.logical), (Kind::String, None));
    (before == after && is_record(after) && is_record(field("source")?) && is_text).then_some(after)
}

fn can_be_long(graph: &Graph, id: NodeId) -> bool {
    let node = &graph[graph.nullable(id).map_or(id, |(_, present)| present)];
    matches!(
        (&node.kind, node.logical),
        (Kind::String | Kind::Bytes | Kind::Array(_) | Kind::Map(_), None)
    )
}
