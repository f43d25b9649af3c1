//! Whether a schema may follow the versions before it.

use std::fmt;
use std::str::FromStr;

use crate::resolution::{self, Comparison, Direction, Finding};
use crate::{Graph, NodeId, Schema, closest};

/// A Schema Registry's compatibility level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Level {
    /// Anything goes.
    None,
    /// The new schema reads what the latest version wrote.
    #[default]
    Backward,
    /// The new schema reads what every version wrote.
    BackwardTransitive,
    /// The latest version reads what the new schema writes.
    Forward,
    /// Every version reads what the new schema writes.
    ForwardTransitive,
    /// Both directions, with the latest version.
    Full,
    /// Both directions, with every version.
    FullTransitive,
}

impl Level {
    /// Every level.
    pub const ALL: [Self; 7] = [
        Self::None,
        Self::Backward,
        Self::BackwardTransitive,
        Self::Forward,
        Self::ForwardTransitive,
        Self::Full,
        Self::FullTransitive,
    ];

    /// The registries' spelling, such as `FULL_TRANSITIVE`.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "NONE",
            Self::Backward => "BACKWARD",
            Self::BackwardTransitive => "BACKWARD_TRANSITIVE",
            Self::Forward => "FORWARD",
            Self::ForwardTransitive => "FORWARD_TRANSITIVE",
            Self::Full => "FULL",
            Self::FullTransitive => "FULL_TRANSITIVE",
        }
    }

    /// How many of a subject's newest versions a new one is compared with.
    #[doc(hidden)]
    pub fn reach(self) -> usize {
        if self.is_transitive() { usize::MAX } else { 1 }
    }

    /// Whether every version counts, and not only the latest.
    pub fn is_transitive(self) -> bool {
        matches!(self, Self::BackwardTransitive | Self::ForwardTransitive | Self::FullTransitive)
    }

    /// The directions that are checked.
    pub fn directions(self) -> &'static [Direction] {
        match self {
            Self::None => &[],
            Self::Backward | Self::BackwardTransitive => &[Direction::Backward],
            Self::Forward | Self::ForwardTransitive => &[Direction::Forward],
            Self::Full | Self::FullTransitive => &[Direction::Backward, Direction::Forward],
        }
    }

    /// Everything that `schema` changes for the numbered `versions` that this level covers,
    /// newest version first. The latest is the one with the highest number.
    ///
    /// ```
    /// use avro_model::{Level, Schema};
    ///
    /// let (old, new) = (Schema::parse(r#""int""#)?, Schema::parse(r#""long""#)?);
    /// assert!(Level::Backward.check(&new, [(1, &old)]).is_empty());
    /// assert_eq!(Level::Full.check(&new, [(1, &old)])[0].rule.name(), "type-mismatch");
    /// # Ok::<(), avro_model::SchemaError>(())
    /// ```
    pub fn check<'v>(
        self,
        schema: &Schema,
        versions: impl IntoIterator<Item = (u32, &'v Schema)>,
    ) -> Vec<Finding> {
        let mut versions: Vec<_> = versions.into_iter().collect();
        versions.sort_by_key(|(number, _)| std::cmp::Reverse(*number));
        versions.truncate(if self.is_transitive() { usize::MAX } else { 1 });
        let check = |(number, version): (u32, &Schema)| {
            let comparisons = self.check_pairs(
                version.graph(),
                schema.graph(),
                &[(version.root(), schema.root())],
            );
            let findings = comparisons.into_iter().flat_map(|comparison| comparison.findings);
            findings.map(move |finding| Finding { version: Some(number), ..finding })
        };
        versions.into_iter().flat_map(check).collect()
    }

    /// Compares each pair of an old type and a new one. What several of them contain is compared once.
    pub fn check_pairs(
        self,
        old: &Graph,
        new: &Graph,
        pairs: &[(NodeId, NodeId)],
    ) -> Vec<Comparison> {
        let mut all = vec![Comparison { findings: Vec::new(), is_compatible: true }; pairs.len()];
        for &direction in self.directions() {
            let pairs = pairs.iter().copied();
            let compared = match direction {
                Direction::Backward => resolution::compare(old, new, pairs, direction),
                Direction::Forward => {
                    resolution::compare(new, old, pairs.map(|(old, new)| (new, old)), direction)
                }
            };
            for (all, one) in all.iter_mut().zip(compared) {
                all.findings.extend(one.findings);
                all.is_compatible &= one.is_compatible;
            }
        }
        all
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Level {
    type Err = UnknownLevel;

    /// Takes a level's name in any case, with `_` or `-`.
    fn from_str(text: &str) -> Result<Self, UnknownLevel> {
        let wanted = text.replace('-', "_");
        let level = Self::ALL.into_iter().find(|level| level.name().eq_ignore_ascii_case(&wanted));
        level.ok_or_else(|| UnknownLevel(text.to_owned()))
    }
}

/// Text that names no [`Level`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownLevel(String);

impl fmt::Display for UnknownLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = Level::ALL.map(Level::name);
        write!(f, "{:?} is not a compatibility level; ", self.0)?;
        match closest(&self.0, names) {
            Some(near) => write!(f, "did you mean {near}?"),
            None => write!(f, "the levels are {}", names.join(", ")),
        }
    }
}

impl std::error::Error for UnknownLevel {}
