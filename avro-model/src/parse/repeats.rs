//! Repeated definitions of a name must agree in shape, logical types and defaults.

use std::collections::{BTreeMap, HashSet};

use super::draft::Draft;
use crate::meaning::Meaning;
use crate::{Diagnostic, Field, Graph, Kind, Location, Node, NodeId};

pub(super) fn check(draft: &mut Draft) {
    let comparison = Comparison { graph: &draft.graph, broken: &draft.broken };
    // Many files can have a copy of one type, and that is one cause.
    let mut conflicts = BTreeMap::<_, Vec<_>>::new();
    for &(repeat, first) in &draft.repeats {
        conflicts.entry(first).or_default().extend(comparison.definitions(repeat, first));
    }
    for (first, differences) in conflicts {
        let Some((difference, others)) = differences.split_first() else { continue };
        let name = draft.graph[first].branch_name();
        let message = format!("`{name}` is defined twice, and {}", difference.what);
        let mut error = Diagnostic::error("conflicting-definition", message)
            .at(difference.repeat.clone())
            .related(difference.first.clone(), "the first definition")
            .help("keep one definition and refer to it by name, or rename one of them");
        if let Some(next) = others.first() {
            error = error.note(format!(
                "{} more of its definitions differ from the first, such as that at {}",
                others.len(),
                next.repeat
            ));
        }
        if draft.graph[first].property("connect.name").is_some() {
            error = error
                .note("`cargo avro add` saves other people's subjects so that they live together");
        }
        draft.diagnostics.push(error);
    }
}

struct Difference<'g> {
    what: String,
    repeat: &'g Location,
    first: &'g Location,
}

struct Comparison<'g> {
    graph: &'g Graph,
    broken: &'g HashSet<NodeId>,
}

impl<'g> Comparison<'g> {
    fn definitions(&self, repeat_id: NodeId, first_id: NodeId) -> Option<Difference<'g>> {
        let (repeat, first) = (&self.graph[repeat_id], &self.graph[first_id]);
        let what = match (&repeat.kind, &first.kind) {
            _ if self.broken.contains(&repeat_id) || self.broken.contains(&first_id) => {
                return None;
            }
            _ if Meaning::of(repeat, None) != Meaning::of(first, None) => {
                "the logical types differ"
            }
            (Kind::Record { fields, .. }, Kind::Record { fields: others, .. }) => {
                let in_field =
                    fields.iter().zip(others).find_map(|(field, other)| self.fields(field, other));
                if in_field.is_some() || fields.len() == others.len() {
                    return in_field;
                }
                "one has more fields"
            }
            (
                Kind::Enum { symbols, default },
                Kind::Enum { symbols: others, default: other_default },
            ) => match (symbols == others, default == other_default) {
                (true, true) => return None,
                (true, false) => "the defaults differ",
                (false, _) => "the symbols differ",
            },
            (Kind::Fixed(size), Kind::Fixed(other)) if size == other => return None,
            (Kind::Fixed(_), Kind::Fixed(_)) => "the sizes differ",
            _ => "they are different kinds of type",
        };
        Some(Difference { what: what.into(), repeat: &repeat.location, first: &first.location })
    }

    fn fields(&self, repeat: &'g Field, first: &'g Field) -> Option<Difference<'g>> {
        let name = &repeat.name;
        let what = if *name != first.name {
            format!("one has the field `{name}` where the other has `{}`", first.name)
        } else if !self.same_type(repeat.node, first.node, (repeat, first)) {
            let (here, there) = (self.graph.describe(repeat.node), self.graph.describe(first.node));
            if here == there {
                format!("its field `{name}` has another logical type or unit in each")
            } else {
                format!("its field `{name}` is {here} here but {there} in the first")
            }
        } else if repeat.encoded_default() != first.encoded_default() {
            format!("the defaults of its field `{name}` differ")
        } else {
            return None;
        };
        Some(Difference { what, repeat: &repeat.location, first: &first.location })
    }

    /// Named types inside are the same by name: their own repeats are compared on their own.
    fn same_type(&self, one: NodeId, other: NodeId, fields: (&Field, &Field)) -> bool {
        if self.broken.contains(&one) || self.broken.contains(&other) {
            return true;
        }
        let (is_shared, one, other) = (one == other, &self.graph[one], &self.graph[other]);
        let outline = |node: &Node, field| {
            (node.kind.type_name(), Meaning::of(node, field), node.kind.children().len())
        };
        let mut children = one.kind.children().into_iter().zip(other.kind.children());
        outline(one, Some(fields.0)) == outline(other, Some(fields.1))
            && if one.named.is_some() {
                is_shared
            } else {
                children.all(|(a, b)| self.same_type(a, b, fields))
            }
    }
}
