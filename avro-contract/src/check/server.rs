//! Asking a server about a change that cannot be judged here.

use avro_model::Diagnostic;

use super::report::{Outcome, Problem};
use crate::contract::Subject;
use crate::{Lock, RawSchema, Result, SubjectSchema, codes};

/// What a check asks of a registry. The methods are those of `avro_registry::Registry`.
pub trait Server {
    /// The names of all subjects.
    fn subjects(&self) -> Result<Vec<String>>;
    /// A copy of these subjects.
    fn fetch(&self, subjects: &[&str]) -> Result<Lock>;
    /// What it says against `schema` as the next version.
    fn objections(&self, subject: &str, schema: &RawSchema) -> Result<Vec<String>>;
}

/// The error for a change that only a registry could judge.
pub(super) fn unjudged(subject: &Subject, schema: &SubjectSchema) -> Diagnostic {
    let message = format!(
        "{} has changed, and only a registry can judge a change in the format {}",
        subject.name,
        schema.format().name()
    );
    Diagnostic::error(codes::UNJUDGED, message)
        .at(subject.type_location.clone())
        .help("run `cargo avro check --registry`; once it is registered, `cargo avro pull`")
}

/// What the registry, which has the subject, says against `schema` as its next version.
pub(super) fn objections(
    subject: &Subject,
    schema: &SubjectSchema,
    registry: &dyn Server,
) -> Result<Vec<Problem>> {
    let mut objections = Vec::new();
    let mut ask = |name: &str, raw: &_| {
        registry.objections(name, raw).map(|said| {
            objections.extend(said.iter().map(|each| format!("the registry finds {name} {each}")))
        })
    };
    // A changed import is judged in its own subject, and meanwhile its latest version stands in.
    let live = registry.fetch(&schema.imports())?;
    let raw = live.to_raw(schema, |import, raw| {
        ask(import, raw).map(|()| Some(live.versions(import).last()?.number))
    })?;
    let Some(raw) = raw else {
        let error = Diagnostic::error(
            codes::UNJUDGED,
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
