//! A commit as the source of history. A subject is looked for in every crate that the commit has.

use std::cell::OnceCell;
use std::collections::HashMap;

use avro_model::{Diagnostic, NodeId, Schema, SchemaSet};

use super::past::{Past, Source};
use super::verdict::judge;
use super::{Check, Report, Status, diff};
use crate::contract::{Contract, Role, Subject};
use crate::error::Result;
use crate::{Lock, Origin, SubjectSchema};

/// One crate as a commit has it.
#[derive(Debug)]
pub struct Committed {
    /// Its contract, which has no subjects if the commit has no valid one.
    pub contract: Contract,
    /// Whether it has a contract that could not be read, and so may have listed any subject.
    pub has_invalid_contract: bool,
    /// Its lock, which is empty if it has none.
    pub lock: Result<Lock>,
    /// Its Avro schemas, without the files that are broken.
    pub schemas: SchemaSet,
    /// What is wrong with those.
    pub broken: Vec<Diagnostic>,
}

impl Committed {
    fn role(&self, subject: &str) -> Option<Role> {
        Some(self.contract.subject(subject)?.role)
    }

    /// The schema that `subject` names. One that is missing may have been in a broken file.
    fn schema(&self, subject: &Subject, has_versions: bool) -> Result<Option<SubjectSchema>> {
        match self.contract.schema_of(subject, &self.schemas) {
            Err(_) if has_versions => Ok(None),
            Err(_) if !self.broken.is_empty() => Err(self.broken.clone().into()),
            Err(error) if error.diagnostics().iter().all(|each| MISSING.contains(&each.code)) => {
                Ok(None)
            }
            schema => schema,
        }
    }
}

const MISSING: [&str; 3] = ["unknown-type", "no-schemas", "unreadable-path"];

fn latest_in(lock: &Lock, subject: &str) -> Option<u32> {
    Some(lock.versions(subject).last()?.number)
}

impl Check<'_> {
    /// Checks against the `crates` of an earlier commit, of which `same` was in this crate's folder.
    /// `lock` is this crate's present one.
    pub fn against_commit(&self, crates: &[Committed], same: &Committed, lock: &Lock) -> Report {
        let (no_lock, pairs) = (Lock::default(), OnceCell::new());
        self.each_subject(|subject, schema, problems| {
            let name = &subject.name;
            let produces = |each: &&Committed| each.role(name).is_some_and(Role::produces);
            let producers: Vec<_> =
                if produces(&same) { vec![same] } else { crates.iter().filter(produces).collect() };
            let nearest = || producers.iter().copied().chain([same]);
            let longest = |among: &mut dyn Iterator<Item = &'_ Committed>| -> Option<usize> {
                let latest = |each: &Committed| latest_in(each.lock.as_ref().ok()?, name);
                let best = among
                    .filter_map(|each| Some((latest(each)?, each)))
                    .max_by_key(|(latest, _)| *latest)?
                    .1;
                crates.iter().position(|each| std::ptr::eq(each, best))
            };
            let holder = longest(&mut nearest()).or_else(|| longest(&mut crates.iter()));
            let former = holder.and_then(|at| crates[at].lock.as_ref().ok());
            // What has been pulled since is history too, but this crate's own snapshots are the change.
            let is_newer = lock.history(name).is_some_and(|history| match history.origin {
                Origin::Registry => former.is_none_or(|former| {
                    former.history(name).is_some_and(|old| old.origin == Origin::Snapshot)
                        || latest_in(former, name) <= latest_in(lock, name)
                }),
                Origin::Snapshot => former.is_none() && !subject.role.produces(),
            });
            let versions = if is_newer { Some(lock) } else { former };
            let needs_all = subject.role != Role::Producer
                || subject.level.is_some_and(|level| level.is_transitive());
            if let Some(damage) = nearest()
                .find_map(|each| each.lock.as_ref().err())
                .filter(|_| needs_all && !is_newer)
            {
                return Err(damage.clone());
            }

            let listed = |each: &Committed| {
                let former = each.contract.subject(name);
                former
                    .map_or(Ok(None), |former| each.schema(former, versions.is_some()))
                    .transpose()
            };
            let mut schemas: Vec<_> =
                producers.iter().copied().filter_map(listed).collect::<Result<_>>()?;
            let is_unknown = producers.is_empty() && versions.is_none();
            let consumer = [same].into_iter().chain(crates).find(|each| each.role(name).is_some());
            match consumer.filter(|_| is_unknown) {
                Some(consumer) if !subject.role.produces() => {
                    schemas.extend(listed(consumer).transpose()?)
                }
                // The subject is being listed for the first time, or under another name.
                None if is_unknown && (!subject.is_new || same.has_invalid_contract) => {
                    let renamed = || {
                        let schema = schema.avro()?;
                        let pairs = pairs.get_or_init(|| self.former_selves(&same.schemas));
                        pairs
                            .get(&schema.root())
                            .filter(|_| std::ptr::eq(schema.graph(), self.schemas.graph()))
                            .cloned()
                            .map(SubjectSchema::from)
                    };
                    let had_its_type = |each: &&Committed| {
                        each.contract.subjects.iter().any(|former| {
                            former.type_name == subject.type_name && former.role.produces()
                        })
                    };
                    // A broken file that had nothing to do with it must not stop a new subject.
                    let in_crate = |each: &Committed| each.schema(subject, false).ok()?;
                    let moved = || crates.iter().filter(had_its_type).find_map(in_crate);
                    schemas.extend(in_crate(same).or_else(renamed).or_else(moved));
                }
                _ => {}
            }
            if schemas.is_empty() && versions.is_none() {
                return Ok((Status::New, None));
            }
            let waivers =
                Vec::from_iter(crates.iter().flat_map(|each| each.contract.waivers_of(name)));
            let are_written = !is_unknown || subject.role.produces();
            let source = Source::Commit { schemas: &schemas, are_written, waivers: &waivers };
            let past = Past { source, lock: versions.unwrap_or(&no_lock), own_lock: Some(lock) };
            judge(self.contract, subject, schema, &past, problems)
        })
    }

    /// For the types of this crate, what they were by name, alias or file.
    fn former_selves(&self, old: &SchemaSet) -> HashMap<NodeId, Schema> {
        let pairs = diff::pairs(old, self.schemas).into_iter().rev();
        pairs.map(|(_, former, schema)| (schema.root(), former)).collect()
    }
}
