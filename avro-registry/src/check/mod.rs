//! The contract check. The rules are in docs/contracts.md.

mod diff;
mod foreign;
mod judge;
mod report;
mod snapshot;

use avro_model::{Diagnostic, Level, Schema, SchemaSet};

use crate::error::Result;
use crate::{
    Contract, ForeignSchema, History, Lock, Origin, Registry, Role, Subject, Version, Waiver,
};
pub use diff::diff;
use judge::{Judged, Versions};
pub use report::{Outcome, Problem, Report, Status, Verdict};

/// A contract and its schemas, to be judged against some history.
#[derive(Clone, Copy, Debug)]
pub struct Check<'c> {
    contract: &'c Contract,
    schemas: &'c SchemaSet,
}

impl<'c> Check<'c> {
    /// The code of the error for a subject that the history lacks.
    pub const UNKNOWN_SUBJECT: &'static str = "unknown-subject";
    /// The code of the error for a schema that is not recorded, where the lock is the only history.
    pub const UNRECORDED: &'static str = "unrecorded-schema";

    /// The code of the warning for a schema that keeps to the contract's level, but not to the registry's.
    pub const LEVEL_DIFFERS: &'static str = "level-differs";

    /// The code of the error for a Protobuf or JSON Schema subject that no registry has judged.
    pub const UNJUDGED: &'static str = "unjudged-change";

    /// `schemas` are those that the contract names.
    pub fn new(contract: &'c Contract, schemas: &'c SchemaSet) -> Self {
        Self { contract, schemas }
    }

    /// Checks only that each subject's type exists, for when there is no history.
    pub fn types_only(&self) -> Report {
        self.each_subject(|_, _, _| Ok((Status::Unchecked, None)))
    }

    /// Checks against the crate's lock.
    pub fn against_lock(&self, lock: &Lock) -> Report {
        self.each_subject(|subject, schema, problems| {
            let Some(history) = lock.history(&subject.name) else {
                let remedy = "; otherwise run `cargo avro pull`, or without a registry, `cargo \
                              avro snapshot`";
                return new_or(subject, || {
                    subject.unknown(Contract::LOCK_FILE, lock.subjects(), remedy)
                });
            };
            let verdict = self.against_recorded(subject, schema, lock, history, problems)?;
            if history.origin == Origin::Snapshot
                && subject.role.produces()
                && verdict.0 == Status::Compatible
            {
                let message = format!(
                    "{} does not record this schema of {} yet",
                    Contract::LOCK_FILE,
                    subject.name
                );
                let error = Diagnostic::error(Self::UNRECORDED, message)
                    .at(subject.location.clone())
                    .help("run `cargo avro snapshot`, and commit the lock")
                    .note(
                        "the lock is this subject's only history, and a version that it lacks \
                         would hide later breaks",
                    );
                problems.push(Problem::new(&subject.name, error, Outcome::Incompatible));
            }
            Ok(verdict)
        })
    }

    /// Checks against `live`, which was [fetched](Registry::fetch) from `registry`. A subject
    /// that need not be there yet, but that `lock` has, is checked against that.
    pub fn against_registry(
        &self,
        registry: &dyn Registry,
        live: &Lock,
        lock: Option<&Lock>,
    ) -> Report {
        let mut all_subjects = None;
        self.each_subject(|subject, schema, problems| {
            if let Some(history) = live.history(&subject.name) {
                return match schema {
                    Typed::Avro(schema) => {
                        self.against_history(subject, schema, live, history, problems)
                    }
                    Typed::Foreign(schema) => {
                        let (status, level) =
                            foreign::online(subject, schema, registry, live, problems)?;
                        let (Status::Compatible, Some(latest)) = (status, history.versions.last())
                        else {
                            return Ok((status, level));
                        };
                        let dropped =
                            schema.dropped_tags(&latest.schema, &|each| live.referred(each))?;
                        let findings = dropped.into_iter().map(|(path, tags)| {
                            let (tags, at) = (
                                Vec::from_iter(tags.iter().map(String::as_str)),
                                &subject.type_location,
                            );
                            avro_model::Finding::tags_dropped(path, &tags, at.clone(), at.clone())
                        });
                        let judged = judge::of_tags(findings.collect(), Some(latest.number));
                        Ok((self.settle(subject, judged, false, problems), level))
                    }
                };
            }
            let recorded = lock.and_then(|lock| Some((lock, lock.history(&subject.name)?)));
            if let Some((lock, history)) =
                recorded.filter(|(_, history)| subject.is_new || history.origin == Origin::Snapshot)
            {
                let (status, level) =
                    self.against_recorded(subject, schema, lock, history, problems)?;
                return Ok((
                    if status == Status::Incompatible { status } else { Status::New },
                    level,
                ));
            }
            new_or(subject, || {
                // Listing subjects can need more rights than reading them, and only adds a hint.
                let known =
                    all_subjects.get_or_insert_with(|| registry.subjects().unwrap_or_default());
                subject.unknown("the registry", known.iter().map(String::as_str), "")
            })
        })
    }

    /// Checks against the schemas of an earlier commit, and its contract if it had one. `lock`
    /// gives the levels that the contract does not, and `is_unchanged` all that is known of other formats.
    pub fn against_schemas(
        &self,
        old: &SchemaSet,
        old_contract: Option<&Contract>,
        lock: Option<&Lock>,
        is_unchanged: impl Fn(&ForeignSchema) -> bool,
    ) -> Report {
        // A commit has no version numbers. A waiver that it had already was for an earlier break.
        let mut contract = self.contract.clone();
        let key = |waiver: &Waiver| {
            (waiver.subject.clone(), waiver.rule, waiver.path.clone(), waiver.version)
        };
        contract.waivers.retain(|waiver| {
            old_contract
                .is_none_or(|old| old.waivers.iter().all(|former| key(former) != key(waiver)))
        });
        let (check, pairs) = (Check::new(&contract, self.schemas), diff::pairs(old, self.schemas));
        let mut report = check.each_subject(|subject, typed, problems| {
            let former = old_contract.and_then(|contract| contract.subject(&subject.name));
            let schema = match typed {
                Typed::Avro(schema) => schema,
                Typed::Foreign(schema) if is_unchanged(schema) => {
                    return Ok((Status::Compatible, None));
                }
                Typed::Foreign(_) if subject.is_new && former.is_none() => {
                    return Ok((Status::New, None));
                }
                Typed::Foreign(schema) => return Err(foreign::unjudged(subject, schema).into()),
            };
            let level = subject
                .level
                .or_else(|| Some(lock?.history(&subject.name)?.level))
                .unwrap_or_default();
            let former = former.unwrap_or(subject);
            let paired = || {
                pairs
                    .iter()
                    .find(|(.., new)| {
                        std::ptr::eq(new.graph(), schema.graph()) && new.root() == schema.root()
                    })
                    .map(|(_, former, _)| former.clone())
            };
            let Some(version) = former.schema(old).ok().flatten().or_else(paired) else {
                return Ok((Status::New, None));
            };
            let judged = judge::by_role(subject.role, schema, &[(None, version)], level);
            Ok((
                check.settle(subject, judged, false, problems),
                subject.role.produces().then_some(level),
            ))
        });
        // A waiver is for a registry's versions, and may still be needed there.
        report.problems.retain(|problem| problem.diagnostic.code != STALE_WAIVER);
        report
    }

    fn each_subject(
        &self,
        mut check: impl FnMut(&Subject, &Typed, &mut Vec<Problem>) -> Checked,
    ) -> Report {
        let mut report = Report::default();
        for subject in &self.contract.subjects {
            let checked = self.typed(subject).and_then(|typed| {
                typed.map_or(Ok((Status::Derived, None)), |typed| {
                    check(subject, &typed, &mut report.problems)
                })
            });
            let (status, level) = checked.unwrap_or_else(|error| {
                let problems = error.diagnostics().iter().cloned().map(Problem::from);
                report.problems.extend(
                    problems
                        .map(|problem| Problem { subject: Some(subject.name.clone()), ..problem }),
                );
                (Status::Unchecked, None)
            });
            report.verdicts.push(Verdict { subject: subject.name.clone(), level, status });
        }
        report
    }

    /// `None` for a derived type.
    fn typed(&self, subject: &Subject) -> Result<Option<Typed>> {
        match self.contract.foreign_schema(subject)? {
            Some(schema) => Ok(Some(Typed::Foreign(schema))),
            None => Ok(subject.schema(self.schemas)?.map(Typed::Avro)),
        }
    }

    fn against_recorded(
        &self,
        subject: &Subject,
        typed: &Typed,
        lock: &Lock,
        history: &History,
        problems: &mut Vec<Problem>,
    ) -> Checked {
        match typed {
            Typed::Avro(schema) => self.against_history(subject, schema, lock, history, problems),
            Typed::Foreign(schema) => foreign::offline(subject, schema, lock, history.level),
        }
    }

    fn against_history(
        &self,
        subject: &Subject,
        schema: &Schema,
        lock: &Lock,
        history: &History,
        problems: &mut Vec<Problem>,
    ) -> Result<(Status, Option<Level>)> {
        let level = subject.level.unwrap_or(history.level);
        let parse = |all| -> Result<Vec<_>> {
            Ok(lock
                .parse_versions(&subject.name, all)?
                .into_iter()
                .map(|(number, schema)| (Some(number), schema))
                .collect())
        };
        let is_equal = |version: &&Version| {
            subject.role.produces()
                && lock
                    .parse_version(&subject.name, version)
                    .is_ok_and(|version| version.resolves_like(schema))
        };
        // Nearly every build has the latest version, which spares parsing the others.
        let has_waivers = self.contract.waivers.iter().any(|waiver| waiver.subject == subject.name);
        let latest = history.versions.last().filter(is_equal);
        let tags = dropped_tags(subject, schema, lock, history);
        if let (Some(latest), Role::Producer, false) =
            (latest, subject.role, has_waivers || !tags.is_empty())
        {
            return Ok((Status::Registered(latest.number), Some(level)));
        }
        let versions = parse(
            subject.role != Role::Producer
                || level.is_transitive()
                || history.level.is_transitive(),
        )?;
        let equal_parsed = versions
            .iter()
            .find(|(_, version)| subject.role.produces() && version.resolves_like(schema))
            .and_then(|(number, _)| *number);
        let equal = equal_parsed.or_else(|| {
            Some(history.versions.iter().rev().skip(versions.len()).find(is_equal)?.number)
        });
        if let (Some(number), None, Origin::Snapshot) = (equal, latest, history.origin) {
            let warning = Diagnostic::warning(
                "older-version",
                format!(
                    "this schema of {} is version {number} again, and is not checked against \
                     later ones",
                    subject.name
                ),
            );
            problems.push(Problem::new(
                &subject.name,
                warning
                    .at(subject.location.clone())
                    .help("make sure that no reader with this schema meets their data"),
                Outcome::Compatible,
            ));
        }
        let status = self.settle(
            subject,
            judge::by_role(subject.role, schema, &versions, level)
                .into_iter()
                .chain(tags)
                .collect(),
            equal.is_some(),
            problems,
        );
        if status == Status::Compatible
            && equal.is_none()
            && subject.role.produces()
            && history.origin == Origin::Registry
        {
            problems.extend(registry_would_refuse(subject, schema, &versions, history.level));
        }
        let status =
            equal.filter(|_| status == Status::Compatible).map_or(status, Status::Registered);
        Ok((status, subject.role.produces().then_some(level)))
    }

    /// Applies the waivers, and reports what is left. A schema that `is_live` has already been
    /// accepted, so its level no longer applies.
    fn settle(
        &self,
        subject: &Subject,
        mut judged: Vec<Judged>,
        is_live: bool,
        problems: &mut Vec<Problem>,
    ) -> Status {
        let waivers: Vec<_> =
            self.contract.waivers.iter().filter(|waiver| waiver.subject == subject.name).collect();
        for stale in judge::apply_waivers(&mut judged, &waivers) {
            let message = format!(
                "{} has no finding `{}` at {} to waive",
                subject.name,
                stale.rule.name(),
                stale.path
            );
            let warning = Diagnostic::warning(STALE_WAIVER, message)
                .at(stale.location.clone())
                .help("remove the waiver");
            problems.push(Problem::new(&subject.name, warning, Outcome::Compatible));
        }
        judged.retain(|each| !is_live || each.level.is_none());
        let fails = judged.iter().any(|each| each.fails);
        problems.extend(judge::problems(&subject.name, judged, true));
        if fails { Status::Incompatible } else { Status::Compatible }
    }
}

/// What `schema` would lose as the next version. One that is there exactly adds none.
fn dropped_tags(subject: &Subject, schema: &Schema, lock: &Lock, history: &History) -> Vec<Judged> {
    let parse = |version| lock.parse_version(&subject.name, version).ok();
    let latest = history.versions.last().filter(|_| subject.role.produces());
    let Some((number, old)) = latest.and_then(|latest| Some((latest.number, parse(latest)?)))
    else {
        return Vec::new();
    };
    let findings = avro_model::resolution::dropped_tags(&old, schema);
    let is_there =
        || history.versions.iter().filter_map(parse).any(|each| each.to_json() == schema.to_json());
    if findings.is_empty() || is_there() {
        Vec::new()
    } else {
        judge::of_tags(findings, Some(number))
    }
}

/// A subject's schema.
enum Typed {
    Avro(Schema),
    Foreign(ForeignSchema),
}

type Checked = Result<(Status, Option<Level>)>;

const STALE_WAIVER: &str = "stale-waiver";

fn new_or(
    subject: &Subject,
    unknown: impl FnOnce() -> Diagnostic,
) -> Result<(Status, Option<Level>)> {
    if subject.is_new { Ok((Status::New, None)) } else { Err(unknown().into()) }
}

/// The contract's level decides the check, but the registry applies its own.
fn registry_would_refuse(
    subject: &Subject,
    schema: &Schema,
    versions: Versions<'_>,
    level: Level,
) -> Option<Problem> {
    subject.level.filter(|own| *own != level)?;
    let broken = judge::as_producer(schema, versions, level).into_iter().find(|each| each.fails)?;
    let message = format!(
        "{} is {level} in the registry, which this schema breaks: {}",
        subject.name, broken.finding
    );
    let warning = Diagnostic::warning(Check::LEVEL_DIFFERS, message).at(subject.location.clone());
    Some(Problem::new(
        &subject.name,
        warning.help("raise the level here, or run `cargo avro register --set-level`"),
        Outcome::Compatible,
    ))
}
