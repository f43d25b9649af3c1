//! Recording the current schemas in the lock, for teams without a registry.

use avro_model::{Diagnostic, closest};

use super::{Check, Outcome, Problem, Report, Status, Typed};
use crate::{Lock, Origin, RawSchema};

impl Check<'_> {
    /// Appends each produced schema that `lock` lacks. Nothing is recorded unless everything is
    /// compatible.
    pub fn snapshot(&self, lock: &mut Lock) -> Report {
        let mut report = self.each_subject(|subject, schema, problems| {
            if let Some(history) = lock.history(&subject.name) {
                return self.against_recorded(subject, schema, lock, history, problems);
            }
            // A typo in a recorded subject's name would start a second history, and pass any break.
            let unlisted = || lock.subjects().filter(|name| self.contract.subject(name).is_none());
            let own_name = if let Typed::Avro(schema) = schema { schema.name() } else { None };
            let has_this_type = |name: &&str| {
                lock.parse_versions(name, false).is_ok_and(|latest| {
                    latest
                        .iter()
                        .any(|(_, version)| own_name.is_some() && version.name() == own_name)
                })
            };
            if let Some(former) = unlisted().find(has_this_type).filter(|_| !subject.is_new) {
                let remedy =
                    format!("; to keep the history of `{former}`, rename it in the lock too");
                return Err(subject
                    .unknown(crate::Contract::LOCK_FILE, unlisted(), &remedy)
                    .into());
            }
            let is_suspect = closest(&subject.name, unlisted()).is_some();
            if subject.is_new || (subject.role.produces() && !is_suspect) {
                return Ok((
                    Status::New,
                    subject.role.produces().then(|| subject.level.unwrap_or_default()),
                ));
            }
            let remedy = if subject.role.produces() {
                ""
            } else {
                "; a consumer's history comes from `cargo avro pull`"
            };
            Err(subject.unknown(crate::Contract::LOCK_FILE, unlisted(), remedy).into())
        });
        if report.outcome() != Outcome::Compatible {
            return report;
        }
        for (subject, verdict) in self.contract.subjects.iter().zip(&mut report.verdicts) {
            let (Some(level), Ok(Some(typed))) = (verdict.level, self.typed(subject)) else {
                continue;
            };
            let schema = match typed {
                Typed::Avro(schema) => schema,
                Typed::Foreign(_) if verdict.status != Status::New => continue,
                Typed::Foreign(schema) => {
                    match super::foreign::record(subject, &schema, lock) {
                        Ok(number) => verdict.status = Status::Recorded(number),
                        Err(error) => report.problems.extend(Report::from(error).problems),
                    }
                    continue;
                }
            };
            // Only the registry can add to a history that was pulled from it.
            if lock.history(&subject.name).is_some_and(|history| history.origin == Origin::Registry)
            {
                if verdict.status == Status::Compatible {
                    let warning = Diagnostic::warning(
                        "not-recorded",
                        format!(
                            "{} comes from a registry, so no snapshot records it",
                            subject.name
                        ),
                    );
                    let warning = warning
                        .at(subject.location.clone())
                        .help("run `cargo avro register`, and then `cargo avro pull`");
                    report.problems.push(Problem::new(&subject.name, warning, Outcome::Compatible));
                }
                continue;
            }
            if matches!(verdict.status, Status::New | Status::Compatible) {
                verdict.status = Status::Recorded(
                    lock.append(&subject.name, &RawSchema::avro(schema.to_json()), level).number,
                );
            } else if let Some(history) = lock.history_mut(&subject.name) {
                history.level = level;
            }
        }
        report
    }
}
