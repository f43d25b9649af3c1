//! The differences between two schemas: which of them fail a check, and how they are reported.

use std::cmp::Reverse;
use std::collections::HashMap;

use avro_model::{Class, Direction, Finding, Level, Rule};

use super::report::{Outcome, Problem};
use crate::{Result, SubjectSchema};

/// A finding, and whether it fails the check.
pub(super) struct Judged {
    pub finding: Finding,
    pub fails: bool,
    /// Whose rule it breaks: a level, or for a consumer, none.
    pub level: Option<Level>,
    /// The fingerprint that its waiver would name.
    pub other_schema: Option<u64>,
}

impl Judged {
    pub fn at(level: Level, finding: Finding) -> Self {
        Self {
            fails: finding.class != Class::Warning,
            level: Some(level),
            finding,
            other_schema: None,
        }
    }
}

/// What `schema` changes for `other`, in the directions of `level`.
pub(super) fn as_producer(
    schema: &SubjectSchema,
    other: &SubjectSchema,
    level: Level,
) -> Result<Vec<Judged>> {
    Ok(schema
        .judge(&**other, level)?
        .into_iter()
        .map(|finding| Judged::at(level, finding))
        .collect())
}

/// Our reader converts what merely changed its meaning, so only the unreadable fails.
pub(super) fn as_consumer(schema: &SubjectSchema, writer: &SubjectSchema) -> Result<Vec<Judged>> {
    let judged = as_producer(schema, writer, Level::Backward)?.into_iter();
    Ok(judged
        .filter(|each| each.finding.rule != Rule::JavaReader)
        .map(|each| Judged { fails: each.finding.class == Class::Unreadable, level: None, ..each })
        .collect())
}

/// A lost tag switches a rule off at any level.
pub(super) fn of_tags(findings: Vec<Finding>) -> Vec<Judged> {
    let judged = |finding| Judged { finding, fails: true, level: None, other_schema: None };
    findings.into_iter().map(judged).collect()
}

/// One problem per difference, however many versions share it.
pub(super) fn problems(subject: &str, mut judged: Vec<Judged>) -> Vec<Problem> {
    // The first of a group is the newest, whose waiver covers the others.
    judged.sort_by_key(|each| (!each.fails, Reverse(each.finding.version.unwrap_or(u32::MAX))));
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
    groups.into_iter().map(|(each, versions)| problem(subject, each, versions)).collect()
}

fn problem(
    subject: &str,
    Judged { finding, fails, level, other_schema }: Judged,
    mut versions: Vec<u32>,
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
    if let Some(schema) = other_schema {
        let (rule, path, version) =
            (finding.rule.name(), &finding.path, versions.last().unwrap_or(&1));
        diagnostic = diagnostic.note(format!(
            "to accept it, add a [[waivers]] table to avro.toml with subject = {subject:?}, rule \
             = {rule:?}, path = {path:?}, version = {version}, schema = \"{schema:016x}\" and a reason"
        ));
    }
    let outcome = if fails { Outcome::Incompatible } else { Outcome::Compatible };
    Problem { finding: Some(finding), ..Problem::new(subject, diagnostic, outcome) }
}
