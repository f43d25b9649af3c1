//! Finding a record's field, an enum's symbol or a union's branch by its name.

use std::collections::HashMap;

use avro_model::__private::closest;
use avro_model::{Graph, Json, Kind, NodeId, Schema};

use crate::primitives::{Error, Excerpt, Result};

/// Among this few, comparing is quicker than hashing.
const MOST_SEARCHED: usize = 8;

/// What `describe` says of each type that the schema uses, by its position in the graph.
pub(super) fn per_node<T: Default>(
    schema: &Schema,
    describe: impl Fn(&Graph, NodeId) -> T,
) -> Vec<T> {
    let (graph, used) = (schema.graph(), schema.graph().reachable([schema.root()]));
    let each = |id| if used.contains(&id) { describe(graph, id) } else { T::default() };
    graph.ids().map(each).collect()
}

/// Distinct names, in order.
#[derive(Clone, Default)]
pub(super) struct Members {
    pub names: Vec<String>,
    /// Empty while there are few.
    positions: HashMap<String, usize>,
}

impl Members {
    pub fn of(graph: &Graph, id: NodeId) -> Self {
        let mut members = Self::default();
        match &graph[id].kind {
            Kind::Record { fields, .. } => fields.iter().for_each(|it| members.push(&it.name)),
            Kind::Enum { symbols, .. } => symbols.iter().for_each(|symbol| members.push(symbol)),
            Kind::Union(all) => all.iter().for_each(|id| members.push(graph[*id].branch_name())),
            _ => {}
        }
        members
    }

    pub fn push(&mut self, name: &str) {
        self.names.push(name.to_owned());
        if self.names.len() > MOST_SEARCHED {
            let known = self.positions.len();
            self.positions.extend(self.names[known..].iter().cloned().zip(known..));
        }
    }

    #[inline]
    pub fn position(&self, name: &str) -> Option<usize> {
        match self.names.len() {
            ..=MOST_SEARCHED => self.names.iter().position(|known| known == name),
            _ => self.positions.get(name).copied(),
        }
    }

    /// As `position`. The error calls the member `what`.
    pub fn find(&self, name: &str, what: &str) -> Result<usize> {
        self.position_or_hint(name, what)?.ok_or_else(|| unknown(what, name, ""))
    }

    /// As `find`, but an unknown name is an error only if it resembles a known one.
    pub fn position_or_hint(&self, name: &str, what: &str) -> Result<Option<usize>> {
        let (position, known) = (self.position(name), || self.names.iter().map(String::as_str));
        if position.is_none()
            && let Some(near) = known()
                .find(|full| full.rsplit('.').next() == Some(name))
                .or_else(|| closest(name, known()))
        {
            return Err(unknown(what, name, &format!("; did you mean {near:?}?")));
        }
        Ok(position)
    }

    /// The first few, in quotes.
    #[cold]
    pub fn list(&self) -> String {
        const SHOWN: usize = 8;
        let quoted = self.names.iter().take(SHOWN).map(|it| Json::String(it.clone()).to_string());
        Vec::from_iter(quoted).join(", ")
    }
}

#[cold]
fn unknown(what: &str, name: &str, hint: &str) -> Error {
    Error::malformed(format_args!("the schema has no such {what}{hint}")).found(Excerpt(name))
}
