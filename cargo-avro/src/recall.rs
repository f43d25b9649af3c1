//! History that a crate's own lock lacks. A subject that has moved left it in another lock, and a
//! subject that is marked as new has it in the commits since its first.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use avro_model::Diagnostic;
use avro_registry::{Check, Contract, Lock, Origin, Outcome, Problem, Report, Status, Subject};

use crate::base::Base;
use crate::git::{Repository, real};
use crate::{Result, failure};

/// The locks around the crates that a command covers.
pub struct Surroundings {
    repository: Option<Repository>,
    others: Vec<Other>,
    /// For each subject, the positions of the others that have it.
    holders: HashMap<String, Vec<usize>>,
}

struct Other {
    folder: PathBuf,
    lock: Lock,
    contract: Option<Contract>,
    is_covered: bool,
}

/// A crate's lock, with what was found elsewhere.
pub struct Recalled {
    pub lock: Lock,
    /// The subjects that came from another lock, each with that lock's folder.
    pub moved: BTreeMap<String, PathBuf>,
    /// The subjects whose versions are their commits.
    committed: BTreeSet<String>,
}

impl Surroundings {
    /// `folders` are those of the crates that are covered.
    pub fn new(start: &Path, folders: &[PathBuf]) -> Result<Self> {
        // A crate need not be in a repository.
        let repository = Repository::around(start).ok();
        let locks =
            repository.as_ref().map(|all| all.files_named(Contract::LOCK_FILE)).transpose()?;
        let covered: BTreeSet<_> = folders.iter().map(|folder| real(folder)).collect();
        let found = locks.iter().flatten().filter_map(|file| file.parent()).map(Path::to_owned);
        let (mut others, mut holders) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for folder in BTreeSet::from_iter(found.chain(covered.iter().cloned())) {
            // What is wrong with another crate is for that crate's check to say.
            let (Ok(Some(lock)), Ok(contract)) =
                (Lock::load(&folder.join(Contract::LOCK_FILE)), Contract::load(&folder))
            else {
                continue;
            };
            lock.subjects()
                .for_each(|name| holders.entry(name.to_owned()).or_default().push(others.len()));
            others.push(Other { is_covered: covered.contains(&folder), folder, lock, contract });
        }
        Ok(Self { repository, others, holders })
    }

    /// Adds to `lock` what its crate's subjects have of history in other locks.
    pub fn recall_moved(&self, contract: &Contract, lock: Lock) -> Recalled {
        let mut recalled = Recalled { lock, moved: BTreeMap::new(), committed: BTreeSet::new() };
        let own = real(&contract.root);
        for Subject { name, .. } in &contract.subjects {
            let holders = self.holders.get(name).into_iter().flatten().map(|at| &self.others[*at]);
            // Unrelated crates of one repository, such as examples, may each have a subject of one name.
            for other in holders
                .filter(|other| other.folder != own && (other.is_covered || !other.produces(name)))
            {
                if continues(&other.lock, &recalled.lock, name)
                    && recalled.lock.adopt(name, &other.lock)
                {
                    recalled.moved.insert(name.clone(), other.folder.clone());
                }
            }
        }
        recalled
    }

    /// As [`Surroundings::recall_moved`], and then from commits.
    pub fn recall(&self, contract: &Contract, lock: Lock) -> Result<Recalled> {
        let mut recalled = self.recall_moved(contract, lock);
        let is_lacking = |subject: &&Subject| {
            subject.role.produces() && recalled.lock.history(&subject.name).is_none()
        };
        let lacking: Vec<_> = contract.subjects.iter().filter(is_lacking).collect();
        if let Some(repository) = self.repository.as_ref().filter(|_| !lacking.is_empty()) {
            recalled.add_committed(repository, &contract.root, lacking)?;
        }
        Ok(recalled)
    }

    /// Takes a subject out of the lock in `folder` unless that crate still lists it, so that its
    /// history has one home. Returns the lock's path if it did.
    pub fn release(&self, subject: &str, folder: &Path) -> Result<Option<PathBuf>> {
        let lists_it = |other: &Other| {
            other.contract.as_ref().is_some_and(|all| all.subject(subject).is_some())
        };
        let path = folder.join(Contract::LOCK_FILE);
        if !self.others.iter().any(|other| other.folder == folder && !lists_it(other)) {
            return Ok(None);
        }
        let lock = Lock::load(&path)?.unwrap_or_default();
        let kept: Vec<_> = lock.subjects().filter(|name| *name != subject).collect();
        Ok(lock.subset(&kept).save(&path)?.then_some(path))
    }
}

impl Other {
    fn produces(&self, subject: &str) -> bool {
        let listed = self.contract.as_ref().and_then(|contract| contract.subject(subject));
        listed.is_some_and(|subject| subject.role.produces())
    }
}

/// Whether `other` has all the snapshots of a subject that `own` has, and more.
fn continues(other: &Lock, own: &Lock, subject: &str) -> bool {
    let (theirs, ours) = (other.versions(subject), own.versions(subject));
    own.history(subject).is_none_or(|history| history.origin == Origin::Snapshot)
        && theirs.len() > ours.len()
        && theirs.starts_with(ours)
}

impl Recalled {
    /// Walks back from `HEAD` for as long as a new subject is listed, and then takes a snapshot of
    /// each commit in turn. One that broke the subject is thereby no version.
    fn add_committed(
        &mut self,
        repository: &Repository,
        own: &Path,
        mut sought: Vec<&Subject>,
    ) -> Result<()> {
        let (mut next, mut commits) = (repository.commit("HEAD").ok(), Vec::new());
        let own = repository.relative(own).unwrap_or_default();
        while let Some(id) = next.take() {
            let mut base = Base::new(repository.tree(&id, id.get(..10).unwrap_or(&id))?, &[])?;
            if commits.is_empty() {
                sought.retain(|subject| {
                    !self.adopt_from_removed_lock(repository, &base, &own, &subject.name)
                        && subject.is_new
                });
            }
            let owner = |subject: &Subject| {
                let produces = |at: &usize| {
                    base.crates[*at]
                        .contract
                        .subject(&subject.name)
                        .is_some_and(|each| each.role.produces())
                };
                let still_lists = |at: &usize| {
                    let present = Contract::load(&repository.root.join(base.folder(*at)));
                    present.is_ok_and(|all| {
                        all.is_some_and(|all| all.subject(&subject.name).is_some())
                    })
                };
                let elsewhere =
                    || (0..base.crates.len()).filter(produces).find(|at| !still_lists(at));
                base.position(&own).filter(produces).or_else(elsewhere)
            };
            let owners: Vec<_> =
                sought.iter().filter_map(|subject| Some((*subject, owner(subject)?))).collect();
            let Some((first, _)) = owners.first() else { break };
            let mut paths = Vec::new();
            for position in BTreeSet::from_iter(owners.iter().map(|(_, position)| *position)) {
                paths.push(base.folder(position).join(Contract::FILE));
                paths.extend(base.schema_paths(position)?);
                base.load(position)?;
            }
            let change = repository.last_change(&id, &paths)?;
            if repository.has_parent(&change)? {
                next =
                    Some(repository.commit(&format!("{change}^")).map_err(|_| too_shallow(first))?);
            }
            sought = owners.iter().map(|(subject, _)| *subject).collect();
            commits.push((base, owners));
        }
        for (base, owners) in commits.iter().rev() {
            for (Subject { name, .. }, position) in owners {
                let (contract, schemas) =
                    (&base.crates[*position].contract, &base.crates[*position].schemas);
                let Some(mut subject) = contract.subject(name).cloned() else { continue };
                subject.is_new = true;
                if let Ok(Some(schema)) = contract.schema_of(&subject, schemas) {
                    Check::new(contract, schemas).only(&subject, &schema).snapshot(&mut self.lock);
                    self.committed.insert(name.clone());
                }
            }
        }
        Ok(())
    }

    /// A crate's own lock is not brought back, so that deleting it starts afresh.
    fn adopt_from_removed_lock(
        &mut self,
        repository: &Repository,
        base: &Base<'_>,
        own: &Path,
        subject: &str,
    ) -> bool {
        (0..base.crates.len()).any(|at| {
            let folder = repository.root.join(base.folder(at));
            let is_adopted = base.folder(at) != own
                && base.crates[at].lock.as_ref().is_ok_and(|lock| {
                    lock.history(subject).is_some()
                        && !folder.join(Contract::LOCK_FILE).exists()
                        && self.lock.adopt(subject, lock)
                });
            self.moved.extend(is_adopted.then(|| (subject.to_owned(), folder)));
            is_adopted
        })
    }

    /// Words the report of a check that has recorded nothing.
    pub fn explain(&self, contract: &Contract, report: &mut Report) {
        report.problems.retain(|problem| {
            let is_committed =
                problem.subject.as_ref().is_some_and(|name| self.committed.contains(name));
            !is_committed || problem.diagnostic.code != Check::UNRECORDED
        });
        for verdict in
            report.verdicts.iter_mut().filter(|each| self.committed.contains(&each.subject))
        {
            if matches!(verdict.status, Status::Registered(_) | Status::Compatible) {
                verdict.status = Status::New;
            }
        }
        for subject in self.moved.keys().filter_map(|name| contract.subject(name)) {
            let message = format!(
                "the history of {} is in another crate's lock, where builds do not look",
                subject.name
            );
            let warning = Diagnostic::warning("moved-subject", message)
                .at(subject.location.clone())
                .help("run `cargo avro snapshot`, or with a registry, `cargo avro pull`");
            let mut problem = Problem::from(warning);
            (problem.subject, problem.outcome) = (Some(subject.name.clone()), Outcome::Compatible);
            report.problems.push(problem);
        }
    }
}

fn too_shallow(subject: &Subject) -> avro_registry::Error {
    let message =
        format!("{} is in no lock, and this shallow clone may lack its first commit", subject.name);
    failure(
        "shallow-clone",
        message,
        "run `cargo avro snapshot` in a whole clone and commit the lock, or fetch with `fetch-depth: 0`",
    )
}
