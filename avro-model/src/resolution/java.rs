//! Where Java's reader departs from the specification, and so from Java's own checker.
//!
//! It first renames the writer's types and fields by the reader's aliases, everywhere at once, only
//! by full name, and twice over. It then picks a union's branch by position if the two unions look alike, and
//! otherwise by full name, or for a record, by structure. It matches defaults to branches by the
//! kind of JSON value alone.

use std::collections::{HashMap, HashSet};

use super::finding::{Class, Difference, Rule};
use super::java_defaults::{JavaDefault, java_default};
use super::java_view::Scope;
use super::planner::{Place, Planner, Purpose};
use crate::print::{Style, print};
use crate::{Field, Kind, Name, NodeId};

impl<'w, 'r> Planner<'w, 'r> {
    /// Two enums or two fixed types that are each other's by name.
    pub(super) fn check_java_name(&mut self, writer: NodeId, reader: NodeId, place: Place<'_>) {
        let (Some(own), Some(wanted)) = (self.writer[writer].name(), self.reader[reader].name())
        else {
            return;
        };
        if let Some(name) = self.java_name(writer).filter(|name| name.simple() != wanted.simple()) {
            let message = format!("Java's reader takes every {own} for {name}, and so fails here");
            self.report_java(message, format!("remove the alias {own} from {name}"), place);
        }
    }

    /// `targets` has, for each of the writer's fields, the position that we read it into.
    pub(super) fn check_java_fields(
        &mut self,
        (writer, reader): (NodeId, NodeId),
        targets: &[Option<usize>],
        place: Place<'_>,
    ) {
        let (graph, written) = (self.reader, self.writer[writer].fields());
        let (Some(name), Some(own)) = (self.java_name(writer), self.writer[writer].name()) else {
            return;
        };
        let renamed = self.java_fields(writer, reader);
        let wanted = graph[reader].fields();
        let positions: HashMap<_, usize> = wanted.iter().map(|f| &f.name).zip(0..).collect();
        let mut names = HashSet::new();
        let astray = (renamed.iter().zip(targets)).position(|(name, target)| {
            !names.insert(name) || positions.get(name) != target.as_ref()
        });
        let Some((field, target)) = astray.map(|at| (&written[at], targets[at])) else { return };
        let (field, ours) = (&field.name, graph[reader].branch_name());
        let place = target.map_or(place, |position| self.at_field(place, &wanted[position]));
        if name != *own || renamed.iter().zip(written).any(|(name, field)| **name != field.name) {
            let message =
                format!("Java's reader renames `{field}` by the aliases in {name}, and loses it");
            let remedy = "remove the alias that names another type or field that is still there";
            return self.report_java(message, remedy.into(), place);
        }
        let message = format!(
            "Java's reader ignores the aliases of fields in a record that has moved from {own} to \
             {ours}, and so loses `{field}`"
        );
        self.report_java(message, give_alias(ours, own), place);
    }

    /// A field that the writer lacks, and that has a default.
    pub(super) fn check_java_default(&mut self, field: &Field, place: Place<'_>) {
        if self.purpose != Purpose::Checking {
            return;
        }
        let outcome = match java_default(self.reader, field) {
            JavaDefault::Same => return,
            JavaDefault::Other => "reads another value",
            JavaDefault::Fails => "fails",
        };
        let message = format!(
            "the writer lacks this field, and Java's reader tries its default on the wrong \
             branch, and {outcome}"
        );
        let remedy = self.direction.choose(
            "put the default's branch first in its union",
            "keep the field until every reader has the default's branch first in its union",
        );
        self.report_java(message, remedy.into(), place);
    }

    /// `chosen` has, for each of the writer's branches or for its one type, our branch of `union`.
    pub(super) fn check_java_branches(
        &mut self,
        (writer, union): (NodeId, NodeId),
        chosen: &[(NodeId, Option<usize>)],
        place: Place<'_>,
    ) {
        let graph = self.reader;
        let (Purpose::Checking, Kind::Union(branches)) = (self.purpose, &graph[union].kind) else {
            return;
        };
        let names: Vec<_> = chosen.iter().map(|(id, _)| self.java_name(*id)).collect();
        if names.iter().all(Option::is_none) {
            return;
        }
        let mut seen = HashSet::new();
        if let Some(name) = names.iter().flatten().find(|name| !seen.insert(*name)) {
            let message = format!("Java's reader takes two branches for {name}, and fails");
            return self.report_java(message, format!("remove the alias from {name}"), place);
        }
        let positions: HashMap<_, usize> =
            branches.iter().map(|id| graph[*id].branch_name()).zip(0..).collect();
        let is_record = |id: &NodeId| matches!(graph[*id].kind, Kind::Record { .. });
        let has_one_record = branches.iter().filter(|id| is_record(id)).count() == 1;
        let has_traps = graph.has_default_that_java_fails_on();
        let mut look_alike = None;
        for (position, ((id, ours), name)) in chosen.iter().zip(&names).enumerate() {
            let (Some(ours), Some(name), Some(own)) = (*ours, name, self.writer[*id].name()) else {
                continue;
            };
            let (wanted, is_record) = (&graph[branches[ours]], is_record(&branches[ours]));
            let exact = positions.get(name.full()).copied().filter(|position| {
                graph[branches[*position]].kind.type_name() == wanted.kind.type_name()
            });
            let has_only_moved =
                self.renamings(*id).is_some_and(|names| names.iter().all(|name| name == own));
            let by_structure = is_record && (has_only_moved || has_one_record);
            // Java tries each record that comes before the one with the right name.
            let tried = &branches
                [..if has_traps && is_record { exact.unwrap_or(branches.len()) } else { 0 }];
            let trap = tried.iter().find(|tried| {
                **tried != branches[ours]
                    && matches!(graph[**tried].kind, Kind::Record { .. })
                    && self.throws(*id, **tried)
            });
            let finds_it = trap.is_none() && exact.map_or(by_structure, |exact| exact == ours);
            let by_position = (!finds_it || position != ours)
                && *look_alike.get_or_insert_with(|| self.look_alike(writer, union));
            let wanted = wanted.branch_name();
            let (message, remedy) = match trap {
                _ if by_position && position != ours => (
                    format!(
                        "the two unions look alike, so Java's reader takes {own} for {}",
                        graph[branches[position]].branch_name()
                    ),
                    "keep the order of the branches".into(),
                ),
                _ if by_position || finds_it => continue,
                Some(trap) => (
                    format!(
                        "Java's reader first tries {own} as {}, and fails on a default there",
                        graph[*trap].branch_name()
                    ),
                    "in that record, put each default's branch first in its union".into(),
                ),
                None if has_only_moved => (
                    format!("Java's reader finds a branch by full name, and {own} is not {wanted}"),
                    give_alias(wanted, own),
                ),
                None => (
                    format!("Java's reader takes every {own} for {name}, and not for {wanted}"),
                    format!("remove the alias {own} from {name}"),
                ),
            };
            self.report_java(message, remedy, place);
        }
    }

    /// Whether trying the writer's record as the reader's gets as far as a default that Java fails on.
    fn throws(&mut self, writer: NodeId, reader: NodeId) -> bool {
        let (mut pending, mut seen) = (vec![(writer, reader)], HashSet::new());
        while let Some(pair @ (writer, reader)) = pending.pop().filter(|_| self.spend(1)) {
            let (graph, from, to) = (self.reader, &self.writer[writer], &self.reader[reader]);
            match (&from.kind, &to.kind) {
                _ if !seen.insert(pair) => {}
                (Kind::Union(from), Kind::Union(to)) if self.look_alike(writer, reader) => {
                    pending.extend(from.iter().copied().zip(to.iter().copied()));
                }
                (Kind::Union(branches), _) => {
                    pending.extend(branches.iter().map(|id| (*id, reader)))
                }
                (_, Kind::Union(branches)) => {
                    let name = self.java_name(writer);
                    let exact = branches
                        .iter()
                        .position(|id| name.is_some() && graph[*id].name() == name.as_ref());
                    let tried = branches.iter().take(exact.map_or(usize::MAX, |exact| exact + 1));
                    pending.extend(tried.map(|id| (writer, *id)));
                }
                (Kind::Array(from), Kind::Array(to)) | (Kind::Map(from), Kind::Map(to)) => {
                    pending.push((*from, *to))
                }
                (Kind::Record { fields: written, .. }, Kind::Record { fields: wanted, .. }) => {
                    let sources: HashMap<_, _> =
                        self.java_fields(writer, reader).into_iter().zip(written).collect();
                    let pair = |field: &Field| Some((sources.get(&field.name)?.node, field.node));
                    pending.extend(wanted.iter().filter_map(pair));
                    let lacking = wanted.iter().filter(|field| !sources.contains_key(&field.name));
                    let mut filled = lacking.take_while(|field| field.default.is_some());
                    if filled.any(|field| java_default(graph, field) == JavaDefault::Fails) {
                        return true;
                    }
                }
                _ => {}
            }
        }
        false
    }

    /// Whether two types differ in nothing but namespaces, once Java has renamed the writer's.
    fn look_alike(&mut self, writer: NodeId, reader: NodeId) -> bool {
        let (mut pending, mut seen) = (vec![(writer, reader)], HashSet::new());
        while let Some(pair @ (writer, reader)) = pending.pop() {
            if !seen.insert(pair) {
                continue;
            }
            let (from, to, name) =
                (&self.writer[writer], &self.reader[reader], self.java_name(writer));
            let agree = match (&from.kind, &to.kind) {
                (Kind::Fixed(from), Kind::Fixed(to)) => from == to,
                (Kind::Enum { symbols, .. }, Kind::Enum { symbols: to, .. }) => symbols == to,
                (one, other) => one.type_name() == other.type_name(),
            };
            let parts = (from.kind.children(), to.kind.children());
            let wanted = to.fields().iter().map(|field| &field.name);
            if !(agree
                && name.as_ref().map(Name::simple) == to.name().map(Name::simple)
                && parts.0.len() == parts.1.len()
                && self.java_fields(writer, reader).into_iter().eq(wanted))
            {
                return false;
            }
            pending.extend(parts.0.into_iter().zip(parts.1));
        }
        true
    }

    /// What Java calls one of the writer's named types. Only a check asks.
    fn java_name(&mut self, writer: NodeId) -> Option<Name> {
        self.renamings(writer).map(|[_, last]| last)
    }

    /// A type's name after each of Java's two passes.
    fn renamings(&mut self, writer: NodeId) -> Option<[Name; 2]> {
        let mut name =
            self.writer[writer].name().filter(|_| self.purpose == Purpose::Checking)?.clone();
        Some([(); 2].map(|()| {
            if self.reader.is_alias(&name)
                && let Some(renamed) = self.scope().by_alias.get(&name)
            {
                name = (*renamed).clone();
            }
            name.clone()
        }))
    }

    /// What Java calls the fields of a writer's record, which is being compared with `reader`.
    fn java_fields<'f>(&mut self, writer: NodeId, reader: NodeId) -> Vec<&'f String>
    where
        'w: 'f,
        'r: 'f,
    {
        let (graph, passes) = (self.reader, self.renamings(writer));
        let mut names = Vec::from_iter(self.writer[writer].fields().iter().map(|it| &it.name));
        for record in passes.iter().flatten().filter_map(|name| graph.names.get(name)) {
            let renamed: HashMap<_, _> = (graph[*record].fields().iter())
                .flat_map(|field| field.aliases.iter().map(|alias| (alias, &field.name)))
                .collect();
            if !renamed.is_empty() && (*record == reader || self.scope().types.contains(record)) {
                names.iter_mut().for_each(|name| *name = renamed.get(*name).unwrap_or(name));
            }
        }
        names
    }

    fn scope(&mut self) -> &Scope<'r> {
        let root = self.java.roots.map(|(_, reader)| reader);
        self.java.scope.get_or_insert_with(|| Scope::new(self.reader, root))
    }

    fn report_java(&mut self, message: String, remedy: String, place: Place<'_>) {
        let Some((writer, reader)) = self.java.roots else { return };
        // Java leaves a schema that is the reader's own as it is.
        let are_alike = *self.java.are_alike.get_or_insert_with(|| {
            print(self.writer, writer, Style::Resolution)
                == print(self.reader, reader, Style::Resolution)
        });
        if !are_alike {
            let class = Class::MeaningChanged;
            self.report(Difference::new(class, Rule::JavaReader, message, remedy), place);
        }
    }
}

fn give_alias(to: &str, former: &Name) -> String {
    format!("give {to} \"aliases\": [\"{}\"]", former.as_alias_of(&Name::new(to, "")))
}
