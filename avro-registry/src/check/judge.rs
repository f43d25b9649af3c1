//! One schema against the versions of one subject.

use std::collections::HashMap;

use avro_model::{Class, Direction, Finding, Level, Rule, Schema};

use super::report::{Outcome, Problem};
use crate::{Role, Waiver};

/// The other versions, newest first. One that comes from no registry has no number.
pub(super) type Versions<'v> = &'v [(Option<u32>, Schema)];

/// A finding, and whether it fails the check.
pub(super) struct Judged {
    pub finding: Finding,
    pub fails: bool,
    /// Whose rule it breaks: a level, or for a consumer, none.
    pub level: Option<Level>,
}

impl Judged {
    pub fn at(level: Level, finding: Finding) -> Self {
        Self { fails: finding.class != Class::Warning, level: Some(level), finding }
    }
}

/// What `schema` changes for the versions that `level` covers.
pub(super) fn as_producer(schema: &Schema, versions: Versions<'_>, level: Level) -> Vec<Judged> {
    let covered = versions.iter().take(if level.is_transitive() { usize::MAX } else { 1 });
    let findings = covered.flat_map(|(number, version)| {
        level.check(schema, [(0, version)]).into_iter().map(|mut finding| {
            finding.version = *number;
            finding
        })
    });
    findings.map(|finding| Judged::at(level, finding)).collect()
}

/// Our reader converts what merely changed its meaning, so only the unreadable fails.
pub(super) fn as_consumer(schema: &Schema, versions: Versions<'_>) -> Vec<Judged> {
    let judged = as_producer(schema, versions, Level::BackwardTransitive).into_iter();
    judged
        .map(|Judged { finding, .. }| Judged {
            fails: finding.class == Class::Unreadable,
            level: None,
            finding,
        })
        .collect()
}

pub(super) fn by_role(
    role: Role,
    schema: &Schema,
    versions: Versions<'_>,
    level: Level,
) -> Vec<Judged> {
    let produced = role.produces().then(|| as_producer(schema, versions, level));
    let consumed = (role != Role::Producer).then(|| as_consumer(schema, versions));
    produced.into_iter().chain(consumed).flatten().collect()
}

/// A lost tag switches a rule off at any level.
pub(super) fn of_tags(findings: Vec<Finding>, version: Option<u32>) -> Vec<Judged> {
    let judged = |mut finding: Finding| {
        finding.version = version;
        Judged { finding, fails: true, level: None }
    };
    findings.into_iter().map(judged).collect()
}

/// Removes the findings that are waived, and returns the waivers that cover none.
pub(super) fn apply_waivers<'w>(
    judged: &mut Vec<Judged>,
    waivers: &[&'w Waiver],
) -> Vec<&'w Waiver> {
    let stale = waivers
        .iter()
        .copied()
        .filter(|waiver| !judged.iter().any(|each| waiver.covers(&each.finding)))
        .collect();
    judged.retain(|each| !waivers.iter().any(|waiver| waiver.covers(&each.finding)));
    stale
}

/// One problem per difference, however many versions share it. `can_waive` adds how to.
pub(super) fn problems(subject: &str, mut judged: Vec<Judged>, can_waive: bool) -> Vec<Problem> {
    judged.sort_by_key(|each| !each.fails);
    let mut groups: Vec<(Judged, Vec<u32>)> = Vec::new();
    let mut positions = HashMap::new();
    for each in judged {
        let Finding { rule, path, message, direction, version, .. } = &each.finding;
        let (key, version) = ((*rule, *direction, path.clone(), message.clone()), *version);
        let position = *positions.entry(key).or_insert_with(|| {
            groups.push((each, Vec::new()));
            groups.len() - 1
        });
        groups[position].1.extend(version);
    }
    groups.into_iter().map(|(each, versions)| problem(subject, each, versions, can_waive)).collect()
}

fn problem(
    subject: &str,
    Judged { finding, fails, level }: Judged,
    mut versions: Vec<u32>,
    can_waive: bool,
) -> Problem {
    versions.sort_unstable();
    versions.dedup();
    let others = match &versions[..] {
        [] => "the old schema".to_owned(),
        [only] => format!("version {only}"),
        [first, .., last] => format!("{} versions from {first} to {last}", versions.len()),
    };
    let duty = match (level, finding.direction) {
        _ if finding.rule == Rule::TagsDropped => {
            format!("at any level, a new version of {subject} must keep the tags of {others}")
        }
        (None, _) => {
            format!("as a consumer of {subject}, this schema must read what {others} wrote")
        }
        (Some(level), Direction::Backward) => {
            format!("{subject} is checked at {level}, so this schema must read what {others} wrote")
        }
        (Some(level), Direction::Forward) => format!(
            "{subject} is checked at {level}, so {others} must read what this schema writes"
        ),
    };
    let mut diagnostic = finding.to_diagnostic().note(duty);
    if fails && can_waive {
        let (rule, path, version) =
            (finding.rule.name(), &finding.path, versions.last().unwrap_or(&1));
        diagnostic = diagnostic.note(format!(
            "to accept it, add a [[waivers]] table to avro.toml with subject = {subject:?}, rule \
             = {rule:?}, path = {path:?}, version = {version} and a reason"
        ));
    }
    let outcome = if fails { Outcome::Incompatible } else { Outcome::Compatible };
    Problem { finding: Some(finding), ..Problem::new(subject, diagnostic, outcome) }
}
