//! Protobuf and JSON Schema subjects, whose verdict is the registry's.

use avro_model::{Diagnostic, Level};

use super::{Check, Checked, Outcome, Problem, Status};
use crate::error::Result;
use crate::{Embedded, ForeignSchema, Lock, Registry, Subject};

/// The error for a change that only a registry could judge.
pub(super) fn unjudged(subject: &Subject, schema: &ForeignSchema) -> Diagnostic {
    let message = format!(
        "{} has changed, and only a registry can judge a change in the format {}",
        subject.name,
        schema.format.name()
    );
    Diagnostic::error(Check::UNJUDGED, message)
        .at(subject.type_location.clone())
        .help("run `cargo avro check --registry`; once it is registered, `cargo avro pull`")
}

pub(super) fn offline(
    subject: &Subject,
    schema: &ForeignSchema,
    lock: &Lock,
    level: Level,
) -> Checked {
    let number =
        schema.version_in(lock, &subject.name)?.ok_or_else(|| unjudged(subject, schema))?;
    Ok((Status::Registered(number), Some(level)))
}

/// `live` has the subject.
pub(super) fn online(
    subject: &Subject,
    schema: &ForeignSchema,
    registry: &dyn Registry,
    live: &Lock,
    problems: &mut Vec<Problem>,
) -> Checked {
    let level = live.history(&subject.name).map(|history| history.level);
    if let Some(number) = schema.version_in(live, &subject.name)? {
        return Ok((Status::Registered(number), level));
    }
    let mut objections = Vec::new();
    let mut ask = |name: &str, raw: &_| {
        registry.objections(name, raw).map(|said| {
            objections.extend(said.iter().map(|each| format!("the registry finds {name} {each}")))
        })
    };
    // A changed import is judged in its own subject, and meanwhile its latest version stands in.
    let raw = schema.raw(registry, |import, raw| {
        ask(import, raw).and_then(|()| Ok(registry.versions(import)?.pop()))
    })?;
    let Some(raw) = raw else {
        let error = Diagnostic::error(
            Check::UNJUDGED,
            format!("the registry cannot judge {} until it has every import", subject.name),
        );
        return Err(error
            .at(subject.type_location.clone())
            .help("run `cargo avro register`, which sends the imports first")
            .into());
    };
    ask(&subject.name, &raw)?;
    let status = if objections.is_empty() { Status::Compatible } else { Status::Incompatible };
    let problem = |objection| {
        let error = Diagnostic::error("incompatible", objection)
            .at(subject.type_location.clone())
            .help("undo the change, and add a new optional field instead");
        Problem::new(&subject.name, error, Outcome::Incompatible)
    };
    problems.extend(objections.into_iter().map(problem));
    Ok((status, level))
}

/// Records a subject's first version, and returns its number.
pub(super) fn record(subject: &Subject, schema: &ForeignSchema, lock: &mut Lock) -> Result<u32> {
    let registry = Embedded::from(lock.clone());
    let raw = schema.raw(&registry, |import, raw| {
        registry.register_version(import, raw).map(|version| Some(version.number))
    })?;
    let number = registry
        .register_version(&subject.name, &raw.ok_or_else(|| unjudged(subject, schema))?)?
        .number;
    *lock = registry.into_lock();
    Ok(number)
}
