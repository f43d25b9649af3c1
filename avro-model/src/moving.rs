//! Giving a schema's types other full names, so that it can stand beside a schema that has theirs.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Name, Schema, SchemaError, SchemaLimits, SchemaSet, Source};

impl Schema {
    /// The schema with each type in `moves` under its new name, and with its former name as an alias. It
    /// reads all that this one reads.
    #[doc(hidden)]
    pub fn with_moved_types(&self, moves: &BTreeMap<Name, Name>) -> Result<Self, SchemaError> {
        let mut own =
            SchemaSet::parse_with([Source::new("schema", &self.to_json())], &SchemaLimits::STORED)?;
        if let Some(graph) = Arc::get_mut(&mut own.graph) {
            for (former, new) in moves {
                let Some(id) = graph.names.remove(former) else { continue };
                graph.names.insert(new.clone(), id);
                if let Some(named) = &mut graph.nodes[id.0].named {
                    named.aliases.push(std::mem::replace(&mut named.name, new.clone()));
                }
            }
        }
        Ok(own.schema(own.roots[0]))
    }
}
