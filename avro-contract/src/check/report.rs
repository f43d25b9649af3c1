//! What a check found, as data.

use std::collections::HashSet;

use avro_model::{Diagnostic, Finding, Level, Severity};

use crate::{Error, codes};

/// The result of a check. The worst sorts last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// Nothing breaks.
    Compatible,
    /// Something breaks, or would go unnoticed if it did.
    Incompatible,
    /// Something could not be checked.
    Unchecked,
}

/// Where one subject, or one type of a diff, stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The schema is this live version.
    Registered(u32),
    /// A snapshot has just recorded the schema as this version.
    Recorded(u32),
    /// The schema keeps to the level, and for a consumer, reads every version.
    Compatible,
    /// There is no history yet, as expected.
    New,
    /// The type is derived, and a test checks it.
    Derived,
    /// The schema breaks the level, or cannot read a version.
    Incompatible,
    /// The subject, its type or its history is unknown or invalid.
    Unchecked,
}

/// One subject's status.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// The subject, or in a diff, the type.
    pub subject: String,
    /// The level that was applied. A consumer has none.
    pub level: Option<Level>,
    /// Where it stands.
    pub status: Status,
}

/// One error or warning.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Problem {
    /// The subject that it belongs to.
    pub subject: Option<String>,
    /// How to show it.
    pub diagnostic: Diagnostic,
    /// The difference between two schemas, if it is one.
    pub finding: Option<Finding>,
    /// What it makes of the check.
    pub outcome: Outcome,
}

impl Problem {
    /// It is a warning exactly if it leaves the check compatible.
    pub(crate) fn new(subject: &str, mut diagnostic: Diagnostic, outcome: Outcome) -> Self {
        diagnostic.severity =
            if outcome == Outcome::Compatible { Severity::Warning } else { Severity::Error };
        Self { subject: Some(subject.to_owned()), diagnostic, finding: None, outcome }
    }

    /// The warning for a subject that no contract lists any more, although `place` has its history.
    pub fn dropped(subject: &str, place: &str) -> Self {
        let message = format!(
            "{subject} has history in {place}, but has left avro.toml, so nothing checks it"
        );
        let help = "list it again; if it is retired, delete its tables from the lock";
        Self::new(
            subject,
            Diagnostic::warning(codes::DROPPED, message).help(help),
            Outcome::Compatible,
        )
    }
}

/// An error keeps something from being checked, and a warning does not.
impl From<Diagnostic> for Problem {
    fn from(diagnostic: Diagnostic) -> Self {
        let outcome = if diagnostic.severity == Severity::Error {
            Outcome::Unchecked
        } else {
            Outcome::Compatible
        };
        Self { subject: None, diagnostic, finding: None, outcome }
    }
}

/// Everything that a check found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// One per subject.
    pub verdicts: Vec<Verdict>,
    /// The errors and warnings.
    pub problems: Vec<Problem>,
}

impl Report {
    /// The worst outcome of any problem.
    pub fn outcome(&self) -> Outcome {
        self.problems.iter().map(|problem| problem.outcome).max().unwrap_or(Outcome::Compatible)
    }

    /// The problems as diagnostics, errors first. What two checks both found is there once.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut seen = HashSet::new();
        let is_first = |Problem { subject, diagnostic, .. }: &&Problem| {
            let place =
                diagnostic.location.as_ref().map(|at| (at.source().name().to_owned(), at.range()));
            seen.insert((
                subject.clone(),
                diagnostic.severity == Severity::Error,
                diagnostic.message.clone(),
                place,
            ))
        };
        let mut diagnostics: Vec<_> = self
            .problems
            .iter()
            .filter(is_first)
            .map(|problem| problem.diagnostic.clone())
            .collect();
        diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
        diagnostics
    }

    /// Adds what another check found.
    pub fn extend(&mut self, other: Self) {
        self.verdicts.extend(other.verdicts);
        self.problems.extend(other.problems);
    }

    /// Turns the problems with this code into warnings.
    pub fn downgrade(&mut self, code: &str) {
        for problem in self.problems.iter_mut().filter(|problem| problem.diagnostic.code == code) {
            (problem.outcome, problem.diagnostic.severity) =
                (Outcome::Compatible, Severity::Warning);
        }
    }
}

impl From<Error> for Report {
    fn from(error: Error) -> Self {
        Self {
            verdicts: Vec::new(),
            problems: error.diagnostics().iter().cloned().map(Problem::from).collect(),
        }
    }
}
