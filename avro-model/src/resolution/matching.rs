//! Which of the reader's types takes one of the writer's. Structure plays no part in it.

use std::collections::HashMap;

use crate::{Graph, Kind, Named, Node, NodeId};

/// Whether the reader's kind takes the writer's by one of the specification's promotions.
pub(super) fn promotes(writer: &Kind, reader: &Kind) -> bool {
    matches!(
        (writer, reader),
        (Kind::Int, Kind::Long | Kind::Float | Kind::Double)
            | (Kind::Long, Kind::Float | Kind::Double)
            | (Kind::Float, Kind::Double)
            | (Kind::String, Kind::Bytes)
            | (Kind::Bytes, Kind::String)
    )
}

pub(super) fn names_match(writer: &Named, reader: &Named) -> bool {
    writer.name.simple() == reader.name.simple() || reader.aliases.contains(&writer.name)
}

pub(super) fn names_match_exactly(writer: &Named, reader: &Named) -> bool {
    writer.name == reader.name || reader.aliases.contains(&writer.name)
}

/// The ways to match a named type, best first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum By {
    FullName,
    Alias,
    SimpleName,
}

#[derive(Clone, Copy)]
pub(super) enum Choice {
    Branch(usize),
    /// Two branches that match equally well, of possibly more.
    Ambiguous(usize, usize),
}

/// The branches of a reader's union, indexed so that wide unions pair up in linear time.
pub(super) struct Branches<'r> {
    named: HashMap<(By, &'static str, &'r str), Choice>,
    unnamed: Vec<(usize, &'r Kind)>,
}

impl<'r> Branches<'r> {
    pub fn new(graph: &'r Graph, branches: &[NodeId]) -> Self {
        let mut index = Self { named: HashMap::new(), unnamed: Vec::new() };
        for (position, branch) in branches.iter().enumerate() {
            let node = &graph[*branch];
            let Some(named) = &node.named else {
                index.unnamed.push((position, &node.kind));
                continue;
            };
            let own = [(By::FullName, named.name.full()), (By::SimpleName, named.name.simple())];
            for (by, name) in
                own.into_iter().chain(named.aliases.iter().map(|alias| (By::Alias, alias.full())))
            {
                let choice = index
                    .named
                    .entry((by, node.kind.type_name(), name))
                    .or_insert(Choice::Branch(position));
                if let Choice::Branch(first) = *choice
                    && first != position
                {
                    *choice = Choice::Ambiguous(first, position);
                }
            }
        }
        index
    }

    /// The branch for a writer's type: its own kind before a promotion.
    pub fn choose(&self, writer: &Node) -> Option<Choice> {
        self.choose_exactly(writer).or_else(|| {
            let key = (By::SimpleName, writer.kind.type_name(), writer.name()?.simple());
            self.named.get(&key).copied()
        })
    }

    /// As [`Branches::choose`], where a named type matches only by full name or alias.
    pub fn choose_exactly(&self, writer: &Node) -> Option<Choice> {
        let kind = writer.kind.type_name();
        if let Some(name) = writer.name() {
            let find = |by| self.named.get(&(by, kind, name.full())).copied();
            return find(By::FullName).or_else(|| find(By::Alias));
        }
        let exact = self.unnamed.iter().find(|(_, reader)| reader.type_name() == kind);
        let promoted = || self.unnamed.iter().find(|(_, reader)| promotes(&writer.kind, reader));
        exact.or_else(promoted).map(|(position, _)| Choice::Branch(*position))
    }

    /// Whether a path must name the branch to say where it leads.
    pub fn has_several_named(&self) -> bool {
        self.named.keys().filter(|(by, ..)| *by == By::FullName).nth(1).is_some()
    }
}
