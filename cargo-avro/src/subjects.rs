//! `subjects`, and finding subjects by a pattern.

use std::collections::BTreeSet;

use avro_model::__private::as_plain_text;
use avro_registry::{BlockingClient, Registry};
use serde_json::json;
use wildmatch::WildMatch;

use crate::failure::Result;
use crate::output::Output;
use crate::pull::no_such_subject;

/// The subjects that `patterns` stand for. A plain name needs no right to list the subjects.
pub fn matching(registry: &BlockingClient, patterns: &[String]) -> Result<BTreeSet<String>> {
    let (wild, plain): (Vec<_>, Vec<_>) = patterns.iter().partition(|it| it.contains(['*', '?']));
    let all = if wild.is_empty() { Vec::new() } else { registry.subjects()? };
    let mut found = BTreeSet::from_iter(plain.into_iter().cloned());
    for pattern in wild {
        let matcher = WildMatch::new(pattern);
        let mut matches = all.iter().filter(|subject| matcher.matches(subject)).peekable();
        matches.peek().ok_or_else(|| no_such_subject(pattern, &all))?;
        found.extend(matches.cloned());
    }
    Ok(found)
}

pub fn list(patterns: &[String], registry: &BlockingClient, output: &mut Output) -> Result<()> {
    let names = match patterns {
        [] => registry.subjects()?.into_iter().collect(),
        _ => matching(registry, patterns)?,
    };
    output.progress("Fetching", &format!("{} subjects", names.len()));
    let live = registry.fetch(&Vec::from_iter(names.iter().map(String::as_str)))?;
    if let Some(name) = patterns.iter().find(|it| names.contains(*it) && live.history(it).is_none())
    {
        return Err(no_such_subject(name, &registry.subjects().unwrap_or_default()));
    }
    let rows = names.iter().filter_map(|name| {
        let history = live.history(name)?;
        let numbers = Vec::from_iter(history.versions.iter().map(|version| version.number));
        Some((
            name,
            history.versions.last()?.schema.format.name(),
            numbers,
            history.level.map(|it| it.name()),
        ))
    });
    if output.is_json() {
        let each = rows.map(|(subject, format, versions, level)| json!({"subject": subject, "format": format, "versions": versions, "level": level}));
        return output.json(&json!({"subjects": Vec::from_iter(each)}));
    }
    let mut table = vec![["SUBJECT", "FORMAT", "VERSIONS", "LEVEL"].map(String::from)];
    table.extend(rows.map(|(subject, format, versions, level)| {
        [
            as_plain_text(subject).to_string(),
            format.into(),
            ranges(&versions),
            level.unwrap_or("unknown").into(),
        ]
    }));
    let [first, second, third] =
        [0, 1, 2].map(|at| table.iter().map(|row| row[at].chars().count()).max().unwrap_or(0));
    let line = |[subject, format, versions, level]: &[String; 4]| {
        format!("{subject:first$}  {format:second$}  {versions:third$}  {level}\n")
    };
    output.data(&String::from_iter(table.iter().map(line)))
}

/// Such as `1-3,5`.
fn ranges(numbers: &[u32]) -> String {
    let runs =
        numbers.chunk_by(|one, next| one.checked_add(1) == Some(*next)).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
    Vec::from_iter(runs).join(",")
}
