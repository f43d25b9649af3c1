//! Field paths, kept as links to a parent and spelled out only for a finding.

/// A path longer than this shows its start and its end, so that its cost is bounded.
const SEGMENTS_SHOWN: usize = 32;

#[derive(Clone, Copy)]
pub(super) enum Segment<'r> {
    Field(&'r str),
    Items,
    /// A named branch of a union that has several besides null.
    Branch(&'r str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct PathId(Option<usize>);

impl PathId {
    pub const ROOT: Self = Self(None);
}

pub(super) struct Paths<'r> {
    root: &'r str,
    links: Vec<(PathId, Segment<'r>)>,
}

impl<'r> Paths<'r> {
    pub fn new(root: &'r str) -> Self {
        Self { root, links: Vec::new() }
    }

    pub fn join(&mut self, parent: PathId, segment: Segment<'r>) -> PathId {
        self.links.push((parent, segment));
        PathId(Some(self.links.len() - 1))
    }

    pub fn spell(&self, path: PathId) -> String {
        let link = |path: PathId| path.0.map(|index| self.links[index]);
        let upward = std::iter::successors(link(path), |(parent, _)| link(*parent));
        let segments: Vec<_> = upward.take(SEGMENTS_SHOWN).collect();
        let is_cut = segments.last().is_some_and(|(parent, _)| parent.0.is_some());
        let mut text = format!("{}{}", self.root, if is_cut { ".." } else { "" });
        for (_, segment) in segments.into_iter().rev() {
            match segment {
                Segment::Field(name) => text.extend([".", name]),
                Segment::Items => text.push_str("[]"),
                Segment::Branch(name) => text.extend(["<", name, ">"]),
            }
        }
        text
    }
}
