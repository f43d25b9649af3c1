//! `confluent:tags`, by which a registry's rules choose the fields to encrypt or to check.
//!
//! A lost tag matters whether or not the two schemas resolve, so this walk goes on past a mismatch.

use std::collections::{HashMap, HashSet, VecDeque};

use super::Finding;
use super::matching::{Branches, Choice};
use super::path::{PathId, Paths, Segment};
use crate::{Graph, Json, Kind, Name, NodeId, Schema};

const KEY: &str = "confluent:tags";

/// Whether any field or record of the graph has a tag.
pub fn has_tags(graph: &Graph) -> bool {
    graph.nodes().iter().any(|node| {
        let mut places =
            node.fields().iter().map(|field| &field.properties).chain([&node.properties]);
        places.any(|properties| !tags(properties).is_empty())
    })
}

/// A finding for each field and record that `new` keeps from `old` without one of its tags.
pub fn dropped_tags(old: &Schema, new: &Schema) -> Vec<Finding> {
    let (old_graph, new_graph) = (old.graph(), new.graph());
    let root = &new_graph[new.root()];
    let mut paths = Paths::new(root.name().map_or(root.kind.type_name(), Name::simple));
    let (mut findings, mut seen) = (Vec::new(), HashSet::new());
    let mut pending = VecDeque::from([(old.root(), new.root(), PathId::ROOT)]);
    while let Some((old_id, new_id, path)) = pending.pop_front() {
        let (before, after) = (&old_graph[old_id], &new_graph[new_id]);
        let mut compare = |paths: &Paths<'_>, path, old: &[_], new: &[_], places: [_; 2]| {
            let (kept, [old_place, new_place]) = (tags(new), places.map(Clone::clone));
            let dropped = Vec::from_iter(tags(old).into_iter().filter(|tag| !kept.contains(tag)));
            if !dropped.is_empty() {
                findings.push(Finding::tags_dropped(
                    paths.spell(path),
                    &dropped,
                    old_place,
                    new_place,
                ));
            }
        };
        match (&before.kind, &after.kind) {
            _ if !seen.insert((old_id, new_id)) => {}
            (Kind::Union(_), _) | (_, Kind::Union(_)) => {
                let (from, to) = (branches(old_graph, old_id), branches(new_graph, new_id));
                let index = Branches::new(new_graph, &to);
                for branch in &from {
                    let chosen = match index.choose(&old_graph[*branch]) {
                        Some(Choice::Branch(chosen) | Choice::Ambiguous(chosen, _)) => chosen,
                        None if (from.len(), to.len()) == (1, 1) => 0,
                        None => continue,
                    };
                    let name = new_graph[to[chosen]].name().filter(|_| index.has_several_named());
                    let path =
                        name.map_or(path, |name| paths.join(path, Segment::Branch(name.simple())));
                    pending.push_back((*branch, to[chosen], path));
                }
            }
            (Kind::Array(from), Kind::Array(to)) | (Kind::Map(from), Kind::Map(to)) => {
                pending.push_back((*from, *to, paths.join(path, Segment::Items)));
            }
            (Kind::Record { fields: from, .. }, Kind::Record { fields: to, .. }) => {
                let places = [&before.location, &after.location];
                compare(&paths, path, &before.properties, &after.properties, places);
                let former: HashMap<_, _> = from.iter().map(|field| (&field.name, field)).collect();
                for field in to {
                    let names = std::iter::once(&field.name).chain(&field.aliases);
                    for former in names.filter_map(|name| former.get(name)) {
                        let path = paths.join(path, Segment::Field(&field.name));
                        let places = [&former.location, &field.location];
                        compare(&paths, path, &former.properties, &field.properties, places);
                        pending.push_back((former.node, field.node, path));
                    }
                }
            }
            _ => {}
        }
    }
    findings
}

/// The branches other than null, or the type itself.
fn branches(graph: &Graph, id: NodeId) -> Vec<NodeId> {
    let Kind::Union(branches) = &graph[id].kind else { return vec![id] };
    branches.iter().copied().filter(|branch| !matches!(graph[*branch].kind, Kind::Null)).collect()
}

fn tags(properties: &[(String, Json)]) -> Vec<&str> {
    let listed = properties.iter().filter(|(key, _)| key == KEY).flat_map(|(_, list)| list.items());
    listed.filter_map(Json::as_str).collect()
}
