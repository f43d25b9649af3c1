//! Protobuf and JSON Schema subjects, whose verdict is the registry's.

use avro_model::Diagnostic;

use super::{Check, Outcome, Problem};
use crate::error::Result;
use crate::{ForeignSchema, Lock, Origin, Registry, Subject};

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

/// What the registry, which has the subject, says against `schema` as its next version.
pub(super) fn objections(
    subject: &Subject,
    schema: &ForeignSchema,
    registry: &dyn Registry,
) -> Result<Vec<Problem>> {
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

    let problem = |objection| {
        let error = Diagnostic::error("incompatible", objection)
            .at(subject.type_location.clone())
            .help("undo the change, and add a new optional field instead");
        Problem::new(&subject.name, error, Outcome::Incompatible)
    };
    Ok(objections.into_iter().map(problem).collect())
}

/// Records a subject's next version after its imports, and returns its number.
pub(super) fn record(subject: &Subject, schema: &ForeignSchema, lock: &mut Lock) -> Result<u32> {
    let raw = schema.raw_with(&lock.subset(&schema.import_names()), |import, raw| {
        let history = lock.history(import);
        let level = history.and_then(|history| history.level).unwrap_or_default();
        let is_pulled = history.is_some_and(|history| history.origin == Origin::Registry);
        Ok((!is_pulled).then(|| lock.append(import, raw, level).number))
    })?;
    let raw = raw.ok_or_else(|| unjudged(subject, schema))?;
    // A file that another one imports may just have been recorded, under this very name.
    let recorded = lock
        .versions(&subject.name)
        .last()
        .filter(|latest| latest.schema == raw)
        .map(|latest| latest.number);
    Ok(recorded.unwrap_or_else(|| {
        lock.append(&subject.name, &raw, subject.level.unwrap_or_default()).number
    }))
}
