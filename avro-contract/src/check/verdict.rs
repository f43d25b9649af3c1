//! One subject's schema against its history. The lock, a commit and a registry differ only in how
//! they fill a [`Past`].

use avro_model::{Diagnostic, Level, Rule};

use super::findings::{self, Judged};
use super::past::{Earlier, Past, Source};
use super::report::{Outcome, Problem, Status};
use super::server;
use super::waivers::Waivers;
use crate::contract::{Contract, Role, Subject};
use crate::{History, Origin, Result, SubjectSchema, codes};

/// Where a subject stands, and the level that was applied.
pub(super) type Checked = Result<(Status, Option<Level>)>;

/// The state of one subject's check.
struct Trial<'t> {
    subject: &'t Subject,
    schema: &'t SubjectSchema,
    past: &'t Past<'t>,
    history: Option<&'t History>,
    /// Oldest first, and a commit's schemas last.
    earlier: &'t [Earlier<'t>],
    waivers: Waivers<'t>,
}

pub(super) fn judge(
    contract: &Contract,
    subject: &Subject,
    schema: &SubjectSchema,
    past: &Past<'_>,
    problems: &mut Vec<Problem>,
) -> Checked {
    let (name, history) = (&subject.name, past.lock.history(&subject.name));
    let mut earlier = Earlier::all_in(past.lock, name);
    if let Source::Commit { schemas, .. } = past.source {
        for committed in schemas {
            let number = registered_as(committed, &earlier, history)?.and_then(Earlier::number);
            let twin = past
                .lock
                .versions(name)
                .iter()
                .find(|each| Some(each.number) == number)
                .map(|each| (past.lock, each));
            earlier.push(Earlier::new(name, twin, Some(committed)));
        }
    }
    let waivers = Waivers::new(name, contract.waivers_of(name), &earlier, past);
    let mut trial = Trial { subject, schema, past, history, earlier: &earlier, waivers };
    let verdict = trial.run(problems)?;
    problems.extend(trial.waivers.problems());
    Ok(verdict)
}

/// A registry takes any of its versions again without a check, and several producers may each be at
/// another. Snapshots are of one producer, so going back to an older one is a change like any other.
pub(super) fn registered_as<'e>(
    schema: &SubjectSchema,
    earlier: &'e [Earlier<'e>],
    history: Option<&History>,
) -> Result<Option<&'e Earlier<'e>>> {
    let is_pulled = history.is_some_and(|history| history.origin == Origin::Registry);
    let stored = earlier.iter().rev().filter(|each| each.committed.is_none() && !each.is_deleted);
    for each in stored.take(if is_pulled { usize::MAX } else { 1 }) {
        if each.is(schema)? {
            return Ok(Some(each));
        }
    }
    Ok(None)
}

impl<'t> Trial<'t> {
    fn run(&mut self, problems: &mut Vec<Problem>) -> Checked {
        let (subject, schema) = (self.subject, self.schema);
        let registered = match !subject.role.produces() && schema.can_judge() {
            true => None,
            false => registered_as(schema, self.earlier, self.history)?.and_then(Earlier::number),
        };
        let mut is_live = registered.is_some() && self.committed().next().is_none();
        for committed in self.committed() {
            is_live |= committed.is(schema)?;
        }

        // Where only a server judges, a version that it has is taken as it is.
        let mut judged =
            if is_live && !schema.can_judge() { Vec::new() } else { self.lost_tags()? };
        let level = if schema.can_judge() {
            let level = subject.role.produces().then(|| self.level()).transpose()?;
            if let Some(level) = level {
                judged.extend(self.as_producer(level, registered.is_some(), is_live)?);
            }
            if subject.role != Role::Producer {
                judged.extend(self.as_consumer()?);
            }
            level
        } else {
            let pulled = self.history.filter(|_| self.is_pulled());
            let level = pulled.map_or_else(|| self.level().map(Some), |all| Ok(all.level))?;
            match self.past.source {
                _ if is_live || (registered.is_some() && self.is_pulled()) => {}
                Source::Registry(None) => {}
                Source::Registry(Some(server)) => {
                    problems.extend(server::objections(subject, schema, server)?)
                }
                _ if level == Some(Level::None) && !self.is_pulled() => {}
                _ => return Err(server::unjudged(subject, schema).into()),
            }
            level
        };
        problems.extend(findings::problems(&subject.name, judged));
        if problems.iter().any(|problem| problem.outcome == Outcome::Incompatible) {
            return Ok((Status::Incompatible, level));
        }
        let is_commit = matches!(self.past.source, Source::Commit { .. });
        if subject.role.produces() && !is_commit {
            problems.extend(match registered {
                Some(number) => self.unrecorded_rollback(number),
                None => self.refusal_by_registry(),
            });
        }
        Ok((
            registered.filter(|_| !is_commit).map_or(Status::Compatible, Status::Registered),
            level,
        ))
    }

    fn is_pulled(&self) -> bool {
        self.history.is_some_and(|history| history.origin == Origin::Registry)
    }

    fn committed(&self) -> impl Iterator<Item = &'t Earlier<'t>> + use<'t> {
        self.earlier.iter().filter(|each| each.committed.is_some())
    }

    /// Newest first.
    fn stored(&self) -> impl Iterator<Item = &'t Earlier<'t>> + use<'t> {
        self.earlier.iter().rev().filter(|each| each.committed.is_none() && !each.is_deleted)
    }

    /// A snapshot's level was only the contract's at the time, and does not outlast it.
    fn level(&self) -> Result<Level> {
        let name = &self.subject.name;
        let pulled = [Some(self.past.lock), self.past.own_lock].into_iter().flatten();
        let mut pulled = pulled
            .filter_map(|lock| lock.history(name))
            .filter(|all| all.origin == Origin::Registry);
        let registrys = pulled.next().map_or(Some(Level::default()), |history| history.level);
        self.subject.level.or(registrys).ok_or_else(|| {
            let message = format!("the registry does not let this user read the level of {name}");
            Diagnostic::error(codes::UNKNOWN_LEVEL, message)
                .at(self.subject.location.clone())
                .help("give the subject its level here, such as `level = \"BACKWARD\"`")
                .into()
        })
    }

    /// The older version that this crate writes, if its lock says so and knows the latest one.
    fn rolled_back_to(&self) -> Option<&'t Earlier<'t>> {
        let (name, own) = (&self.subject.name, self.past.own_lock.unwrap_or(self.past.lock));
        let number = own.history(name)?.live?;
        let fingerprint = |version| Earlier::new(name, Some((own, version)), None).fingerprint();
        let live = fingerprint(own.versions(name).iter().find(|each| each.number == number)?);
        let is_current =
            self.stored().next()?.fingerprint() == fingerprint(own.versions(name).last()?);
        self.stored().find(|each| is_current && each.fingerprint() == live)
    }

    /// The stored versions that a registry compares a new one with.
    fn covered_by(&self, level: Level) -> impl Iterator<Item = &'t Earlier<'t>> + use<'t> {
        let group = self.history.and_then(|history| history.group.as_ref());
        let is_in_group = move |each: &&Earlier<'_>| {
            group.zip(each.stored).is_none_or(|(group, (_, version))| group.has(&version.schema))
        };
        self.stored().filter(is_in_group).take(level.reach())
    }

    /// A schema that `is_live` has been accepted, and is compared only to see which waivers it needs.
    fn as_producer(
        &mut self,
        level: Level,
        is_registered: bool,
        is_live: bool,
    ) -> Result<Vec<Judged>> {
        if level == Level::None || (is_live && self.waivers.is_empty()) {
            return Ok(Vec::new());
        }
        let mut others: Vec<_> = self.committed().collect();
        let needs_stored = if self.is_pulled() { !is_registered } else { level.is_transitive() };
        if others.is_empty() {
            others.extend(self.covered_by(level).chain(self.rolled_back_to()));
        } else if needs_stored {
            others.extend(self.covered_by(level));
        }
        let mut judged = Vec::new();
        for other in others {
            match other.schema().and_then(|old| findings::as_producer(self.schema, old, level)) {
                Err(_) if is_live => {}
                found => judged.extend(self.waivers.apply(found?, other)),
            }
        }
        Ok(if is_live { Vec::new() } else { judged })
    }

    /// The messages of a soft-deleted version are still in the topic.
    fn as_consumer(&mut self) -> Result<Vec<Judged>> {
        let are_written = !matches!(self.past.source, Source::Commit { are_written: false, .. });
        let mut judged = Vec::new();
        for other in self.earlier.iter().rev() {
            let mut found = findings::as_consumer(self.schema, other.schema()?)?;
            // A consumer's former schema does not show which other fields are written.
            for each in &mut found {
                each.fails &= are_written || each.finding.rule != Rule::MissingDefault;
            }
            judged.extend(self.waivers.apply(found, other));
        }
        Ok(judged)
    }

    /// What the schema would lose as the next version. One that is there exactly adds none.
    fn lost_tags(&mut self) -> Result<Vec<Judged>> {
        let latest = self.committed().next().or_else(|| self.stored().next());
        let Some((latest, Ok(old))) =
            latest.filter(|_| self.subject.role.produces()).map(|latest| (latest, latest.schema()))
        else {
            return Ok(Vec::new());
        };
        let lost = self.schema.dropped_tags(&**old, &self.subject.type_location)?;
        let is_there = |each: &Earlier<'_>| {
            each.schema().and_then(|old| self.schema.is_exactly(&**old)).unwrap_or(false)
        };
        if lost.is_empty() || (self.is_pulled() && self.stored().any(is_there)) {
            return Ok(Vec::new());
        }
        Ok(self.waivers.apply(findings::of_tags(lost), latest))
    }

    /// A registry does not learn that a producer has gone back, so only the lock can.
    fn unrecorded_rollback(&self, number: u32) -> Option<Problem> {
        let (name, history) = (&self.subject.name, self.history?);
        let live = history.live.or(self.stored().next()?.number())?;
        if live == number || !matches!(self.past.source, Source::Lock) {
            return None;
        }
        let message =
            format!("this schema is version {number} of {name}, and the lock has {live} as live");
        let warning =
            Diagnostic::warning("older-version", message).at(self.subject.location.clone()).help(
                "run `cargo avro pull` or `snapshot`, so that the next change is judged against it",
            );
        Some(Problem::new(name, warning, Outcome::Compatible))
    }

    /// The contract's level decides the check, but the registry applies its own.
    fn refusal_by_registry(&self) -> Option<Problem> {
        let subject = self.subject;
        let level = self
            .history?
            .level
            .filter(|level| self.is_pulled() && subject.level.is_some_and(|own| own != *level))?;
        let broken = (self.covered_by(level))
            .filter_map(|other| {
                findings::as_producer(self.schema, other.schema().ok()?, level).ok()
            })
            .flatten()
            .find(|each| each.fails)?;
        let message = format!(
            "{} is {level} in the registry, which this schema breaks: {}",
            subject.name, broken.finding
        );
        let warning = Diagnostic::warning(codes::LEVEL_DIFFERS, message)
            .at(subject.location.clone())
            .help("raise the level here, or run `cargo avro register --set-level`");
        Some(Problem::new(&subject.name, warning, Outcome::Compatible))
    }
}
