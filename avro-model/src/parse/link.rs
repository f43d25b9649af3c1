//! Replaces references and repeated definitions by the first definition of their name.

use std::collections::{HashMap, HashSet};

use super::draft::{Draft, Reference};
use super::types::COMPLEX_TYPES;
use crate::diagnostic::DETAILED_DIAGNOSTICS;
use crate::{Diagnostic, Graph, Kind, Name, NodeId, closest};

/// Links the draft and `roots`. `unreadable` holds the sources that were not JSON.
pub(super) fn link(draft: &mut Draft, roots: &mut [NodeId], unreadable: &[&str]) {
    let mut targets: Vec<NodeId> = draft.graph.ids().collect();
    for &(repeat, first) in &draft.repeats {
        targets[repeat.0] = first;
    }
    // A name that an unreadable source may define is no second mistake.
    let maybe_defined: HashSet<&str> =
        unreadable.iter().flat_map(|text| text.split('"')).map(simple_name).collect();
    for reference in &draft.references {
        if let Some(target) = look_up(&draft.graph, reference) {
            targets[reference.placeholder.0] = target;
            continue;
        }
        draft.broken.insert(reference.placeholder);
        if !maybe_defined.contains(simple_name(&reference.name)) {
            let detailed = draft.diagnostics.len() < DETAILED_DIAGNOSTICS;
            draft.diagnostics.push(unknown_type(&draft.graph, reference, detailed));
        }
    }
    check_unions(draft, &targets);

    let retarget = |id: &mut NodeId| *id = targets[id.0];
    roots.iter_mut().for_each(retarget);
    for node in &mut draft.graph.nodes {
        match &mut node.kind {
            Kind::Array(inner) | Kind::Map(inner) => retarget(inner),
            Kind::Union(branches) => branches.iter_mut().for_each(retarget),
            Kind::Record { fields, .. } => {
                fields.iter_mut().for_each(|field| retarget(&mut field.node))
            }
            _ => {}
        }
    }
}

fn simple_name(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// Like Java, this falls back to the null namespace.
fn look_up(graph: &Graph, reference: &Reference) -> Option<NodeId> {
    let find = |namespace| graph.names.get(&Name::new(&reference.name, namespace)).copied();
    find(&reference.namespace).or_else(|| find(""))
}

fn unknown_type(graph: &Graph, reference: &Reference, detailed: bool) -> Diagnostic {
    let typed = reference.name.as_str();
    let error = Diagnostic::error("unknown-type", format!("unknown type `{typed}`"))
        .at(graph[reference.placeholder].location.clone());
    if COMPLEX_TYPES.contains(&typed) {
        return error.help(format!(
            r#"a complex type needs an object of its own: {{"type": "{typed}", ..}}"#
        ));
    }
    match detailed.then(|| intended_type(graph, reference)).flatten() {
        Some(intended) => error.help(format!("did you mean `{intended}`?")),
        None => {
            let full_name = Name::new(typed, &reference.namespace);
            error.help(format!("define `{full_name}`, or include the schema that defines it"))
        }
    }
}

fn intended_type<'g>(graph: &'g Graph, reference: &Reference) -> Option<&'g str> {
    let typed = simple_name(&reference.name);
    let from_other_languages = match typed.to_lowercase().as_str() {
        "bool" => Some("boolean"),
        "integer" | "int32" | "i32" | "short" => Some("int"),
        "int64" | "i64" | "bigint" => Some("long"),
        "str" | "text" | "varchar" => Some("string"),
        "number" | "f64" | "float64" => Some("double"),
        "date" => Some(r#"{"type": "int", "logicalType": "date"}"#),
        "uuid" => Some(r#"{"type": "string", "logicalType": "uuid"}"#),
        "timestamp" | "timestamp-millis" => {
            Some(r#"{"type": "long", "logicalType": "timestamp-millis"}"#)
        }
        "decimal" => {
            Some(r#"{"type": "bytes", "logicalType": "decimal", "precision": 10, "scale": 2}"#)
        }
        _ => None,
    };
    let keywords =
        Kind::PRIMITIVES.iter().map(Kind::type_name).chain(["array", "map"]).collect::<Vec<_>>();
    let Some(near) = closest(typed, graph.names.keys().map(Name::simple).chain(keywords)) else {
        return from_other_languages;
    };
    let namesakes = graph.names.keys().filter(|name| name.simple() == near);
    let nearest = namesakes.min_by_key(|name| name.namespace() != &*reference.namespace);
    Some(nearest.map_or(near, Name::full))
}

/// Runs while branches still point at their own place in the source.
fn check_unions(draft: &mut Draft, targets: &[NodeId]) {
    let graph = &draft.graph;
    for node in graph.nodes() {
        let Kind::Union(branches) = &node.kind else { continue };
        let mut seen = HashMap::new();
        for branch in branches.iter().filter(|branch| !draft.broken.contains(branch)) {
            let (target, location) = (&graph[targets[branch.0]], &graph[*branch].location);
            let name = target.branch_name();
            let error = if matches!(target.kind, Kind::Union(_)) {
                Diagnostic::error("nested-union", "a union cannot hold another union")
                    .help("list its branches in the outer union")
            } else if let Some(first) = seen.insert(name, location) {
                Diagnostic::error("duplicate-branch", format!("this union has `{name}` twice"))
                    .related(first.clone(), "first here")
                    .help(
                        "remove one, or wrap it in a record; logical types do not tell branches \
                         apart",
                    )
            } else {
                continue;
            };
            draft.diagnostics.push(error.at(location.clone()));
        }
    }
}
