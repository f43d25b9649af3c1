//! Bounds on the text of a schema.

use std::sync::Arc;

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;

use crate::{Diagnostic, Location, Source};

/// Bounds on the text of one schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SchemaLimits {
    /// The longest text, in bytes. The default is 16 MiB.
    pub max_bytes: usize,
    /// The deepest nesting of JSON objects and arrays. The count starts again inside each record,
    /// enum or fixed, so inlining a type never exceeds it. The default is 256; at most 512 counts.
    pub max_depth: usize,
}

impl Default for SchemaLimits {
    fn default() -> Self {
        Self { max_bytes: 16 << 20, max_depth: 256 }
    }
}

/// What is walked by recursion nests no deeper than this, which a thread's stack has room for.
pub(crate) const DEEPEST_JSON: usize = 512;

impl SchemaLimits {
    /// For a schema that a lock, a registry or a file's header holds. Whoever stored it may have
    /// raised the limits, and the store bounds its length.
    pub const STORED: Self = Self { max_bytes: usize::MAX, max_depth: DEEPEST_JSON };

    pub(super) fn depth(&self) -> usize {
        self.max_depth.min(DEEPEST_JSON)
    }

    pub(crate) fn too_large(&self, name: &str) -> Diagnostic {
        let message = format!("{name} is longer than the limit of {} bytes", self.max_bytes);
        Diagnostic::error("schema-too-large", message)
            .help("split the schema, or raise `SchemaLimits::max_bytes`")
    }

    pub(crate) fn too_deep(&self, source: &Arc<Source>, at: usize) -> Box<Diagnostic> {
        let message = format!("the JSON is nested more than {} deep", self.depth());
        let raise =
            if self.depth() < DEEPEST_JSON { ", or raise `SchemaLimits::max_depth`" } else { "" };
        Diagnostic::error("schema-too-deep", message)
            .at(Location::new(source, at..at + 1))
            .help(format!("put an inner part into a record of its own{raise}"))
            .into()
    }

    pub(super) fn check_depth(
        &self,
        source: &Arc<Source>,
        root: &Value<'_>,
    ) -> Result<(), Box<Diagnostic>> {
        const KEYS_TO_TYPES: [&str; 5] = ["type", "fields", "items", "values", "types"];
        // Each a container, its depth, and whether a type can stand there.
        let mut pending = vec![(root, 1, true)];
        while let Some((value, mut depth, may_be_type)) = pending.pop() {
            match value {
                Value::Array(array) => {
                    pending.extend(array.elements.iter().map(|item| (item, depth + 1, may_be_type)))
                }
                Value::Object(object) => {
                    if may_be_type && is_definition(object) {
                        depth = 1;
                    }
                    pending.extend(object.properties.iter().map(|member| {
                        let leads_to_type = KEYS_TO_TYPES.contains(&member.name.as_str());
                        (&member.value, depth + 1, may_be_type && leads_to_type)
                    }));
                }
                _ => continue,
            }
            if depth > self.depth() {
                return Err(self.too_deep(source, value.start()));
            }
        }
        Ok(())
    }
}

fn is_definition(object: &Object<'_>) -> bool {
    let declared = object.properties.iter().rfind(|member| member.name.as_str() == "type");
    declared
        .and_then(|member| member.value.as_string_lit())
        .is_some_and(|word| matches!(&*word.value, "record" | "error" | "enum" | "fixed"))
}
