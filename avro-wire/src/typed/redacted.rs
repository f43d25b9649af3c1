//! What `Debug` shows of a secret.

use std::fmt;

use avro_model::__private::{Mark, holds};

use super::traits::AvroSchema;

/// Stands in for a field's value. It does not even show whether that is null.
pub struct Redacted;

impl fmt::Debug for Redacted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<redacted>")
    }
}

/// Hides the `value` in a `branch` or a `field` of `T`, if the schema has one of the `marks` there. The
/// derive cannot see the properties of another type.
pub fn unless_marked<'v, T: AvroSchema>(
    marks: &[(&str, &str)],
    branch: Option<usize>,
    field: Option<usize>,
    value: &'v dyn fmt::Debug,
) -> &'v dyn fmt::Debug {
    let (graph, root) = (T::schema().graph(), T::schema().root());
    let owner = branch.and_then(|at| graph[root].branches().get(at).copied()).unwrap_or(root);
    let is_marked = |mark: Mark| match field.and_then(|at| graph[owner].fields().get(at)) {
        Some(field) => mark.is_on(graph, owner, field),
        None => holds(graph, owner, &|node| mark.is_among(&node.properties)),
    };
    let mut marks = marks.iter().map(|&(key, value)| Mark(key.into(), value.into()));
    if marks.any(is_marked) { &Redacted } else { value }
}
