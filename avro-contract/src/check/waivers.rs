//! Which earlier schemas a subject's waivers cover. A waiver is tied to one version's schema,
//! because a number means another schema in each registry.

use std::ptr;

use avro_model::Diagnostic;

use super::findings::Judged;
use super::past::{Earlier, Past, Source};
use super::report::{Outcome, Problem};
use crate::contract::Waiver;

pub(super) struct Waivers<'w> {
    subject: &'w str,
    /// Each with whether it has waived anything.
    all: Vec<(&'w Waiver, Anchor, bool)>,
    earlier: &'w [Earlier<'w>],
    /// The versions in the crate's own lock, where that is not what is being checked against.
    own: Vec<Earlier<'w>>,
    source: Source<'w>,
}

/// Where the version is that a waiver names.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Anchor {
    Own(usize),
    Earlier(usize),
    /// A commit is the only history, and it has no numbers.
    Unnumbered,
    Nowhere,
}

impl<'w> Waivers<'w> {
    pub fn new(
        subject: &'w str,
        waivers: &'w [Waiver],
        earlier: &'w [Earlier<'w>],
        past: &Past<'w>,
    ) -> Self {
        let own_lock = past.own_lock.filter(|_| !waivers.is_empty());
        let own = own_lock.map(|lock| Earlier::all_in(lock, subject)).unwrap_or_default();
        let has_numbers = own.iter().chain(earlier).any(|each| each.stored.is_some());
        let anchor = |waiver: &Waiver| {
            let found = position(waiver, &own).map(Anchor::Own);
            let unnumbered =
                (!has_numbers && waiver.schema.is_none()).then_some(Anchor::Unnumbered);
            found.or_else(|| position(waiver, earlier).map(Anchor::Earlier)).or(unnumbered)
        };
        let all = waivers
            .iter()
            .map(|each| (each, anchor(each).unwrap_or(Anchor::Nowhere), false))
            .collect();
        Self { subject, all, earlier, own, source: past.source }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The findings against `other` that are not waived, each with what its waiver would name.
    pub fn apply(&mut self, mut judged: Vec<Judged>, other: &Earlier<'_>) -> Vec<Judged> {
        for at in 0..self.all.len() {
            let ((waiver, anchor, _), count) = (self.all[at], judged.len());
            judged.retain(|Judged { finding, .. }| {
                waiver.rule != finding.rule
                    || waiver.path != finding.path
                    || !self.covers(waiver, anchor, other)
            });
            self.all[at].2 |= judged.len() < count;
        }
        for each in &mut judged {
            each.finding.version = other.number();
            each.other_schema = each.fails.then(|| other.fingerprint());
        }
        judged
    }

    fn covers(&self, waiver: &Waiver, anchor: Anchor, other: &Earlier<'_>) -> bool {
        let is_alike = |each: &Earlier<'_>| each.fingerprint() == other.fingerprint();
        let is_twin = |each: &Earlier<'_>| {
            ptr::eq(each, other) || (each.number() == other.number() && is_alike(each))
        };
        match (anchor, self.source) {
            (Anchor::Nowhere, _) => false,
            // Nothing numbers this schema. A waiver that the commit had was for an earlier break.
            (_, Source::Commit { waivers, .. }) if other.stored.is_none() => {
                !waivers.iter().any(|former| former.is(waiver))
            }
            (Anchor::Unnumbered, _) => false,
            (Anchor::Earlier(at), _) => self.earlier[..=at].iter().any(is_twin),
            (Anchor::Own(at), _) => {
                let (covered, later) = self.own.split_at(at + 1);
                covered.iter().any(is_twin)
                    || (covered.iter().any(is_alike) && !later.iter().any(is_alike))
            }
        }
    }

    /// For the waivers that name no version, and those that have waived nothing.
    pub fn problems(&self) -> Vec<Problem> {
        let subject = self.subject;
        let latest =
            self.own.iter().chain(self.earlier).filter_map(Earlier::number).max().unwrap_or(0);
        let problem = |&(waiver, anchor, is_used): &(&Waiver, Anchor, bool)| {
            let Waiver { rule, path, version, .. } = waiver;
            // It would wake up with that version, and hide a break that nobody has looked at.
            let (diagnostic, outcome) = if anchor == Anchor::Nowhere
                && waiver.schema.is_none()
                && *version > latest
            {
                let message = format!(
                    "this waiver names version {version} of {subject}, whose latest is {latest}"
                );
                let help = "copy the waiver from the error that it is for; if the lock is behind, run `cargo avro pull`";
                (Diagnostic::error("unknown-version", message).help(help), Outcome::Unchecked)
            } else if is_used || matches!(self.source, Source::Commit { .. }) {
                // What a commit does not need, a registry still may.
                return None;
            } else {
                let message = match anchor {
                    Anchor::Nowhere => {
                        format!("{subject} has no version with the schema that this waiver names")
                    }
                    _ => format!("{subject} has no finding `{}` at {path} to waive", rule.name()),
                };
                (
                    Diagnostic::warning("stale-waiver", message).help("remove the waiver"),
                    Outcome::Compatible,
                )
            };
            Some(Problem::new(subject, diagnostic.at(waiver.location.clone()), outcome))
        };
        self.all.iter().filter_map(problem).collect()
    }
}

/// After a rollback one schema has several numbers, and the oldest covers the least.
fn position(waiver: &Waiver, versions: &[Earlier<'_>]) -> Option<usize> {
    let has_schema =
        |each: &Earlier<'_>| waiver.schema.is_none_or(|schema| schema == each.fingerprint());
    let by_number =
        versions.iter().position(|each| each.number() == Some(waiver.version) && has_schema(each));
    by_number.or_else(|| waiver.schema.and_then(|_| versions.iter().position(has_schema)))
}
