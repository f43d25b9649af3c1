//! History that a crate's own lock lacks. A subject that has moved left it in another lock, and a
//! subject that is marked as new has it in the commits since its first.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use avro_contract::__private::{Contract, Outcome, Problem, Report, Status, Subject, UNRECORDED};
use avro_model::Diagnostic;
use avro_registry::{Lock, Origin};

use crate::arguments::Scope;
use crate::commits::Commits;
use crate::failure::Result;
use crate::git::{Repository, real};
use crate::output::Output;

/// The locks around the crates that a command covers.
pub struct Surroundings {
    repository: Option<Repository>,
    others: Vec<Other>,
    /// For each subject, the positions of the others that have it.
    holders: HashMap<String, Vec<usize>>,
    /// Read once a subject is in no lock.
    commits: OnceCell<Option<Commits>>,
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
    pub fn of(scope: &Scope) -> Result<Self> {
        // A crate need not be in a repository.
        let repository = Repository::around(&scope.start()?).ok();
        let locks =
            repository.as_ref().map(|all| all.files_named(Contract::LOCK_FILE)).transpose()?;
        let covered: BTreeSet<_> = scope.folders()?.iter().map(|folder| real(folder)).collect();
        let found = locks.iter().flatten().filter_map(|file| file.parent()).map(Path::to_owned);
        let (others, holders, commits) = Default::default();
        let folders = BTreeSet::from_iter(found.chain(covered.iter().cloned()));
        let mut around = Self { repository, others, holders, commits };
        for folder in folders {
            // What is wrong with another crate is for that crate's check to say.
            if let (Ok(Some(lock)), Ok(contract)) =
                (Lock::load(&folder.join(Contract::LOCK_FILE)), Contract::load(&folder))
            {
                around.add(Other { is_covered: covered.contains(&folder), folder, lock, contract });
            }
        }
        Ok(around)
    }

    fn add(&mut self, other: Other) {
        for name in other.lock.subjects() {
            self.holders.entry(name.to_owned()).or_default().push(self.others.len());
        }
        self.others.push(other);
    }

    /// Lets other crates see the lock that a covered crate is about to save.
    pub fn expect(&mut self, contract: &Contract, lock: Lock) {
        let (folder, contract) = (real(&contract.root), Some(contract.clone()));
        self.add(Other { folder, lock, contract, is_covered: true });
    }

    /// A crate's lock, with what its subjects have of history in other locks.
    pub fn recall_moved(&self, contract: &Contract) -> Result<Recalled> {
        let lock = contract.load_lock()?.unwrap_or_default();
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
        for Subject { name, .. } in recalled.lacking(contract) {
            let Some((_, commits)) = self.commits()? else { break };
            // A crate's own lock is not brought back, so that deleting it starts afresh.
            if let Some((folder, lock)) = commits.deleted_lock(name).filter(|(at, _)| *at != own) {
                recalled.lock.adopt(name, lock);
                recalled.moved.insert(name.clone(), folder.to_owned());
            }
        }
        Ok(recalled)
    }

    /// As [`Surroundings::recall_moved`], and then from commits.
    pub fn recall(&self, contract: &Contract) -> Result<Recalled> {
        let mut recalled = self.recall_moved(contract)?;
        let lacking = recalled.lacking(contract);
        if !lacking.is_empty()
            && let Some((repository, commits)) = self.commits()?
        {
            recalled.committed =
                commits.replay(repository, &contract.root, &lacking, &mut recalled.lock)?;
        }
        Ok(recalled)
    }

    fn commits(&self) -> Result<Option<(&Repository, &Commits)>> {
        let Some(repository) = &self.repository else { return Ok(None) };
        if self.commits.get().is_none() {
            _ = self.commits.set(Commits::of(repository)?);
        }
        Ok(self.commits.get().and_then(|commits| Some((repository, commits.as_ref()?))))
    }

    /// Takes the subjects that have `moved` out of the locks of crates that no longer list them, so
    /// that a history has one home.
    pub fn release(&self, moved: &BTreeMap<String, PathBuf>, output: &mut Output) -> Result<()> {
        for other in &self.others {
            let has_left = |name: &&str| {
                moved.get(*name) == Some(&other.folder) && other.listed(name).is_none()
            };
            let path = other.folder.join(Contract::LOCK_FILE);
            if !other.lock.subjects().any(|name| has_left(&name)) {
                continue;
            }
            let lock = Lock::load(&path)?.unwrap_or_default();
            let (left, kept): (Vec<_>, Vec<_>) = lock.subjects().partition(has_left);
            if lock.subset(&kept).save(&path)? {
                output.action("Moved", &format!("{} out of {}", left.join(", "), path.display()));
            }
        }
        Ok(())
    }

    /// For the locks of covered crates that have no contract any more.
    pub fn dropped(&self, contracts: &[Contract]) -> Vec<Problem> {
        let is_listed = |name: &str| {
            self.others.iter().any(|other| other.listed(name).is_some())
                || contracts.iter().any(|contract| contract.subject(name).is_some())
        };
        let orphans =
            self.others.iter().filter(|other| other.is_covered && other.contract.is_none());
        let problems = orphans.flat_map(|other| {
            let place = other.folder.join(Contract::LOCK_FILE).display().to_string();
            other
                .lock
                .subjects()
                .filter(|name| !is_listed(name))
                .map(move |name| Problem::dropped(name, &place))
        });
        problems.collect()
    }
}

impl Other {
    fn listed(&self, subject: &str) -> Option<&Subject> {
        self.contract.as_ref()?.subject(subject)
    }

    fn produces(&self, subject: &str) -> bool {
        self.listed(subject).is_some_and(|subject| subject.role.produces())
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
    /// The produced subjects that have no history yet.
    fn lacking<'c>(&self, contract: &'c Contract) -> Vec<&'c Subject> {
        let is_lacking =
            |each: &&Subject| each.role.produces() && self.lock.history(&each.name).is_none();
        contract.subjects.iter().filter(is_lacking).collect()
    }

    /// Words the report of a check that has recorded nothing.
    pub fn explain(&self, contract: &Contract, report: &mut Report) {
        report.problems.retain(|problem| {
            let is_committed =
                problem.subject.as_ref().is_some_and(|name| self.committed.contains(name));
            !is_committed || problem.diagnostic.code != UNRECORDED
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
