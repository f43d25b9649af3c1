//! Differences between two schemas, as data.

use std::fmt;

use crate::diagnostic::as_plain_text;
use crate::{Diagnostic, Location};

/// How much a [`Finding`] matters. The worst sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    /// Some or all of the writer's values cannot be read.
    Unreadable,
    /// We can read the bytes, but Java's reader fails, gets another value than was written, or
    /// gets one that its schema does not allow.
    MeaningChanged,
    /// Every value can be read, but perhaps not as the author expects.
    Warning,
}

impl Class {
    /// `unreadable`, `meaning-changed` or `warning`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unreadable => "unreadable",
            Self::MeaningChanged => "meaning-changed",
            Self::Warning => "warning",
        }
    }
}

/// Which schema of a pair reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Direction {
    /// The schema under check reads what another version wrote.
    Backward,
    /// Another version reads what the schema under check wrote.
    Forward,
}

impl Direction {
    /// `backward` or `forward`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Backward => "backward",
            Self::Forward => "forward",
        }
    }

    /// Whichever of the two belongs to this direction.
    pub(super) fn choose<T>(self, backward: T, forward: T) -> T {
        match self {
            Self::Backward => backward,
            Self::Forward => forward,
        }
    }
}

/// The kind of a [`Finding`]. Its [name](Rule::name) is stable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// The writer's type is not the reader's, and cannot be promoted to it.
    TypeMismatch,
    /// Two named types share no full name, alias or unqualified name.
    NameMismatch,
    /// Two fixed types differ in size.
    FixedSize,
    /// The writer lacks a field for which the reader has no default.
    MissingDefault,
    /// The reader's enum lacks a symbol, and has no default.
    MissingSymbol,
    /// No branch of the reader's union takes the writer's type.
    MissingBranch,
    /// Several branches of the reader's union match only by unqualified name.
    AmbiguousBranch,
    /// A field of the reader's matches several of the writer's, by its name and its aliases.
    AmbiguousField,
    /// A time has another unit.
    TimeUnit,
    /// A decimal has another scale.
    DecimalScale,
    /// The reader's decimal has fewer digits before the point.
    DecimalPrecision,
    /// One logical type stands for another.
    LogicalTypeChanged,
    /// Only the reader has a logical type.
    LogicalTypeAdded,
    /// Only the writer has a logical type.
    LogicalTypeDropped,
    /// A field seems to be renamed without an alias, and so reads as its default.
    LikelyRename,
    /// A field or a record has lost one of its `confluent:tags`, which select it for a registry's
    /// rules, such as encryption.
    TagsDropped,
    /// Java's checker accepts the change, but its reader then fails or reads another value.
    JavaReader,
    /// So many types pair up by unqualified name that the comparison was given up.
    TooComplex,
}

impl Rule {
    /// Every rule.
    pub const ALL: &[Self] = &[
        Self::TypeMismatch,
        Self::NameMismatch,
        Self::FixedSize,
        Self::MissingDefault,
        Self::MissingSymbol,
        Self::MissingBranch,
        Self::AmbiguousBranch,
        Self::AmbiguousField,
        Self::TimeUnit,
        Self::DecimalScale,
        Self::DecimalPrecision,
        Self::LogicalTypeChanged,
        Self::LogicalTypeAdded,
        Self::LogicalTypeDropped,
        Self::LikelyRename,
        Self::TagsDropped,
        Self::JavaReader,
        Self::TooComplex,
    ];

    /// Such as `missing-default`.
    pub fn name(self) -> &'static str {
        match self {
            Self::TypeMismatch => "type-mismatch",
            Self::NameMismatch => "name-mismatch",
            Self::FixedSize => "fixed-size",
            Self::MissingDefault => "missing-default",
            Self::MissingSymbol => "missing-symbol",
            Self::MissingBranch => "missing-branch",
            Self::AmbiguousBranch => "ambiguous-branch",
            Self::AmbiguousField => "ambiguous-field",
            Self::TimeUnit => "time-unit",
            Self::DecimalScale => "decimal-scale",
            Self::DecimalPrecision => "decimal-precision",
            Self::LogicalTypeChanged => "logical-type-changed",
            Self::LogicalTypeAdded => "logical-type-added",
            Self::LogicalTypeDropped => "logical-type-dropped",
            Self::LikelyRename => "likely-rename",
            Self::TagsDropped => "tags-dropped",
            Self::JavaReader => "java-reader",
            Self::TooComplex => "too-complex",
        }
    }
}

/// One difference between a writer's schema and a reader's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// How much it matters.
    pub class: Class,
    /// What kind of difference it is.
    pub rule: Rule,
    /// The first field that leads to it, in the reader's names: `Order.lines[].price`.
    pub path: String,
    /// What differs, in terms of the writer and the reader.
    pub message: String,
    /// What to change in the schema under check.
    pub remedy: String,
    /// The place in the schema under check.
    pub location: Location,
    /// The place in the other version.
    pub other_location: Location,
    /// Which of the two reads.
    pub direction: Direction,
    /// The number of the other version, in a check against a history.
    pub version: Option<u32>,
}

impl Finding {
    /// The finding for the place `path`, which had these `tags` at `old`, and lacks them at `new`.
    #[doc(hidden)]
    pub fn tags_dropped(path: String, tags: &[&str], old: Location, new: Location) -> Self {
        Self {
            class: Class::MeaningChanged,
            rule: Rule::TagsDropped,
            path,
            message: format!(
                "it is no longer tagged {}, so the registry's rules for that tag, such as \
                 encryption, stop covering it for every client",
                tags.join(", ")
            ),
            remedy: format!("keep its `confluent:tags`: {tags:?}"),
            location: new,
            other_location: old,
            direction: Direction::Backward,
            version: None,
        }
    }

    /// The finding as an error, or as a warning if that is its class.
    pub fn to_diagnostic(&self) -> Diagnostic {
        let other =
            self.version.map_or("the other version".into(), |number| format!("version {number}"));
        let role = self.direction.choose("writer", "reader");
        let new =
            if self.class == Class::Warning { Diagnostic::warning } else { Diagnostic::error };
        new(self.rule.name(), format!("{}: {}", self.path, self.message))
            .at(self.location.clone())
            .related(self.other_location.clone(), format!("{other} is the {role}"))
            .help(&self.remedy)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&as_plain_text(&format!("{}: {}", self.path, self.message)))
    }
}

/// A finding before the walk has placed it.
pub(super) struct Difference {
    pub class: Class,
    pub rule: Rule,
    pub message: String,
    pub remedy: String,
}

impl Difference {
    pub fn new(class: Class, rule: Rule, message: String, remedy: impl Into<String>) -> Self {
        Self { class, rule, message, remedy: remedy.into() }
    }
}
