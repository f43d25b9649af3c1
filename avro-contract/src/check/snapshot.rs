//! Recording in the lock which schemas are live.

use std::cell::OnceCell;
use std::collections::HashMap;

use avro_model::__private::closest;
use avro_model::{Diagnostic, Name};

use super::Check;
use super::past::{Earlier, Past};
use super::report::{Outcome, Problem, Report, Status};
use super::server::unjudged;
use super::verdict::{Checked, judge, registered_as};
use crate::contract::{Contract, Subject};
use crate::{Lock, Origin, Result, SubjectSchema};

impl Check<'_> {
    /// Appends each produced schema that is not the latest in `lock`. Nothing is recorded unless
    /// everything is compatible.
    pub fn snapshot(&self, lock: &mut Lock) -> Report {
        let unlisted = OnceCell::new();
        let mut report = self.each_subject(|subject, schema, problems| {
            if lock.history(&subject.name).is_some() {
                judge(self.contract, subject, schema, &Past::of(lock), problems)
            } else if subject.is_new {
                Ok(first_version(subject))
            } else {
                unlisted
                    .get_or_init(|| Unlisted::new(self.unlisted(lock), lock))
                    .admit(subject, schema)
            }
        });
        if report.outcome() != Outcome::Compatible {
            return report;
        }
        report.problems.retain(|problem| problem.diagnostic.code != "older-version");
        for (subject, verdict) in self.subjects().iter().zip(&mut report.verdicts) {
            if subject.role.produces() {
                match self.record(subject, verdict.status, lock, &mut report.problems) {
                    Ok(status) => verdict.status = status,
                    Err(error) => report.problems.extend(Report::from(error).problems),
                }
            }
        }
        self.note_live_versions(lock);
        self.with_dropped(report, lock)
    }

    /// Notes which version this crate produces of each subject that was pulled from a registry,
    /// whose latest version stays the same when a producer goes back to an older one.
    pub fn note_live_versions(&self, lock: &mut Lock) {
        for subject in self.subjects().iter().filter(|subject| subject.role.produces()) {
            let name = &subject.name;
            let number = || {
                let history =
                    lock.history(name).filter(|history| history.origin == Origin::Registry)?;
                let (schema, earlier) =
                    (self.schema_of(subject).ok()??, Earlier::all_in(lock, name));
                registered_as(&schema, &earlier, Some(history)).ok()??.number()
            };
            if let (Some(number), Some(history)) = (number(), lock.history_mut(name)) {
                history.live = history
                    .versions
                    .last()
                    .filter(|latest| latest.number != number)
                    .and(Some(number));
            }
        }
    }

    fn record(
        &self,
        subject: &Subject,
        status: Status,
        lock: &mut Lock,
        problems: &mut Vec<Problem>,
    ) -> Result<Status> {
        let (name, level) = (&subject.name, subject.level.unwrap_or_default());
        match (lock.history_mut(name), status) {
            // Only the registry can add to a history that was pulled from it.
            (Some(history), Status::Compatible) if history.origin == Origin::Registry => {
                let message = format!("{name} comes from a registry, so no snapshot records it");
                let warning = Diagnostic::warning("not-recorded", message)
                    .at(subject.location.clone())
                    .help("run `cargo avro register`, and then `cargo avro pull`");
                problems.push(Problem::new(name, warning, Outcome::Compatible));
            }
            (_, Status::New | Status::Compatible) => {
                let Some(schema) = self.schema_of(subject)? else { return Ok(status) };
                return append(subject, &schema, lock).map(Status::Recorded);
            }
            (Some(history), Status::Registered(_)) if history.origin == Origin::Snapshot => {
                history.level = Some(level)
            }
            _ => {}
        }
        Ok(status)
    }
}

/// Records a subject's next version after its imports, and returns its number.
fn append(subject: &Subject, schema: &SubjectSchema, lock: &mut Lock) -> Result<u32> {
    let known = lock.subset(&schema.imports());
    let raw = known.to_raw(schema, |import, raw| {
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

fn first_version(subject: &Subject) -> (Status, Option<avro_model::Level>) {
    (Status::New, subject.role.produces().then(|| subject.level.unwrap_or_default()))
}

/// The subjects that only the lock has. A typo in one's name would start a second history, and
/// pass any break.
struct Unlisted<'l> {
    names: Vec<&'l str>,
    by_type: HashMap<Name, &'l str>,
}

impl<'l> Unlisted<'l> {
    fn new(names: Vec<&'l str>, lock: &Lock) -> Self {
        let type_of = |subject| {
            lock.parse_version(subject, lock.versions(subject).last()?)
                .ok()?
                .avro()?
                .name()
                .cloned()
        };
        Self {
            by_type: names.iter().filter_map(|name| Some((type_of(name)?, *name))).collect(),
            names,
        }
    }

    /// Lets a subject that is not marked as new start a history, unless it may be one of these.
    fn admit(&self, subject: &Subject, schema: &SubjectSchema) -> Checked {
        let own_type = schema.avro().and_then(|schema| schema.name());
        let names = || self.names.iter().copied();
        let remedy = match own_type.and_then(|name| self.by_type.get(name)) {
            Some(former) => {
                format!("; to keep the history of `{former}`, rename it in the lock too")
            }
            None if !subject.role.produces() => {
                "; a consumer's history comes from `cargo avro pull`".into()
            }
            None if closest(&subject.name, names()).is_some() => String::new(),
            None => return Ok(first_version(subject)),
        };
        Err(subject.unknown(Contract::LOCK_FILE, names(), &remedy).into())
    }
}
