//! The contract check. The rules are in docs/contracts.md.

mod commit;
mod diff;
mod findings;
mod past;
mod report;
mod server;
mod snapshot;
mod verdict;
mod waivers;

use std::collections::HashSet;
use std::path::Path;

use avro_model::{Diagnostic, SchemaSet};
use toml_writer::ToTomlKey;

use crate::codes::UNRECORDED;
use crate::contract::{Contract, Subject};
use crate::{Lock, Origin, Result, SubjectSchema};
pub use commit::Committed;
pub use diff::diff;
use past::{Past, Source};
pub use report::{Outcome, Problem, Report, Status, Verdict};
pub use server::Server;
use verdict::{Checked, judge};

/// A contract and its schemas, to be judged against some history.
#[derive(Clone, Copy, Debug)]
pub struct Check<'c> {
    contract: &'c Contract,
    schemas: &'c SchemaSet,
    only: Option<(&'c Subject, &'c SubjectSchema)>,
}

impl<'c> Check<'c> {
    /// `schemas` are those that the contract names.
    pub fn new(contract: &'c Contract, schemas: &'c SchemaSet) -> Self {
        Self { contract, schemas, only: None }
    }

    /// Checks just one of the contract's subjects, with this schema.
    #[must_use]
    pub fn only(self, subject: &'c Subject, schema: &'c SubjectSchema) -> Self {
        Self { only: Some((subject, schema)), ..self }
    }

    /// Checks `schema` as the next version of `subject` in `live`, for a producer that has no
    /// contract, and that is about to register it.
    pub fn next_version(live: &Lock, subject: &str, schema: &SubjectSchema) -> Result<Report> {
        let text = format!("subjects.{} = {{ derived = true, new = true }}", subject.to_toml_key());
        let mut contract =
            Contract::from_source(Path::new(""), avro_model::Source::new(subject, &text))?;
        // `Embedded` has levels for subjects that were never pulled, too.
        contract.subjects[0].level = live.history(subject).and_then(|history| history.level);
        let schemas = SchemaSet::parse([])?;
        let check = Check::new(&contract, &schemas).only(&contract.subjects[0], schema);
        Ok(check.against_registry(None, live, None))
    }

    /// Checks only that each subject's type exists, for when there is no history.
    pub fn types_only(&self) -> Report {
        self.each_subject(|_, _, _| Ok((Status::Unchecked, None)))
    }

    /// Checks against the crate's lock.
    pub fn against_lock(&self, lock: &Lock) -> Report {
        let report = self.each_subject(|subject, schema, problems| {
            let Some(history) = lock.history(&subject.name) else {
                let remedy = "; otherwise run `cargo avro pull`, or without a registry, `cargo avro snapshot`";
                return new_or(subject, || subject.unknown(Contract::LOCK_FILE, lock.subjects(), remedy));
            };
            let verdict = judge(self.contract, subject, schema, &Past::of(lock), problems)?;
            if history.origin == Origin::Snapshot && subject.role.produces() && verdict.0 == Status::Compatible {
                problems.push(unrecorded(subject));
            }
            Ok(verdict)
        });
        self.with_dropped(report, lock)
    }

    /// Checks against `live`, which was fetched from `server`. A subject
    /// that need not be there yet, but that `lock` has, is checked against that.
    pub fn against_registry(
        &self,
        server: Option<&dyn Server>,
        live: &Lock,
        lock: Option<&Lock>,
    ) -> Report {
        let mut all_subjects = None;
        let report = self.each_subject(|subject, schema, problems| {
            let name = &subject.name;
            let is_only_deleted = !subject.role.produces() && !live.deleted(name).is_empty();
            if live.history(name).is_some() || is_only_deleted {
                let past = Past { source: Source::Registry(server), lock: live, own_lock: lock };
                return judge(self.contract, subject, schema, &past, problems);
            }
            if let Some((lock, history)) = lock.and_then(|lock| Some((lock, lock.history(name)?))) {
                if history.origin == Origin::Registry && !lock.is_from_another_registry_than(live) {
                    return Err(subject.vanished().into());
                } else if subject.is_new || history.origin == Origin::Snapshot {
                    let (status, level) =
                        judge(self.contract, subject, schema, &Past::of(lock), problems)?;
                    return Ok((
                        if status == Status::Incompatible { status } else { Status::New },
                        level,
                    ));
                }
            }
            new_or(subject, || {
                // Listing subjects can need more rights than reading them, and only adds a hint.
                let known = all_subjects.get_or_insert_with(|| {
                    server.and_then(|server| server.subjects().ok()).unwrap_or_default()
                });
                subject.unknown("the registry", known.iter().map(String::as_str), "")
            })
        });
        self.with_dropped(report, lock.unwrap_or(&Lock::default()))
    }

    fn subjects(&self) -> &'c [Subject] {
        self.only.map_or(&self.contract.subjects, |(subject, _)| std::slice::from_ref(subject))
    }

    /// `None` for a derived type.
    fn schema_of(&self, subject: &Subject) -> Result<Option<SubjectSchema>> {
        match self.only {
            Some((_, schema)) => Ok(Some(schema.clone())),
            None => self.contract.schema_of(subject, self.schemas),
        }
    }

    fn each_subject(
        &self,
        mut check: impl FnMut(&Subject, &SubjectSchema, &mut Vec<Problem>) -> Checked,
    ) -> Report {
        let mut report = Report::default();
        for subject in self.subjects() {
            let mut problems = Vec::new();
            let checked = self.schema_of(subject).and_then(|schema| {
                schema.map_or(Ok((Status::Derived, None)), |schema| {
                    check(subject, &schema, &mut problems)
                })
            });
            let (status, level) = checked.unwrap_or_else(|error| {
                let errors = error.diagnostics().iter().cloned().map(Problem::from);
                problems.extend(
                    errors
                        .map(|problem| Problem { subject: Some(subject.name.clone()), ..problem }),
                );
                (Status::Unchecked, None)
            });
            report.problems.extend(problems);
            report.verdicts.push(Verdict { subject: subject.name.clone(), level, status });
        }
        report
    }

    /// The subjects of `lock` that the contract does not list, and that are no one's import.
    fn unlisted<'l>(&self, lock: &'l Lock) -> Vec<&'l str> {
        let references = lock.all_versions().flat_map(|version| &version.schema.references);
        let imports: HashSet<_> = references
            .filter(|each| each.name == each.subject)
            .map(|each| &*each.subject)
            .collect();
        lock.subjects()
            .filter(|name| self.contract.subject(name).is_none() && !imports.contains(name))
            .collect()
    }

    fn with_dropped(&self, mut report: Report, lock: &Lock) -> Report {
        if self.only.is_none() {
            let place = self.contract.lock_path().display().to_string();
            report
                .problems
                .extend(self.unlisted(lock).into_iter().map(|name| Problem::dropped(name, &place)));
        }
        report
    }
}

fn new_or(subject: &Subject, unknown: impl FnOnce() -> Diagnostic) -> Checked {
    if subject.is_new { Ok((Status::New, None)) } else { Err(unknown().into()) }
}

fn unrecorded(subject: &Subject) -> Problem {
    let message =
        format!("{} does not record this schema of {} yet", Contract::LOCK_FILE, subject.name);
    let error = Diagnostic::error(UNRECORDED, message)
        .at(subject.location.clone())
        .help("run `cargo avro snapshot`, and commit the lock")
        .note("the lock is this subject's only history, and a version that it lacks would hide later breaks");
    Problem::new(&subject.name, error, Outcome::Incompatible)
}
