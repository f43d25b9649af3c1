//! What the commits up to `HEAD` know of a subject that is in no lock.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use avro_contract::__private::{Check, Contract, Subject};
use avro_registry::Lock;

use crate::base::Base;
use crate::failure::{Result, failure};
use crate::git::{Repository, real};

pub struct Commits {
    /// Each valid contract that a commit wrote, with that commit, oldest first.
    contracts: Vec<(String, Contract)>,
    /// The locks that are no longer on disk, each with its folder, oldest first.
    deleted_locks: Vec<(PathBuf, Lock)>,
}

impl Commits {
    /// `None` before the first commit.
    pub fn of(repository: &Repository) -> Result<Option<Self>> {
        let Ok(head) = repository.commit("HEAD") else { return Ok(None) };
        let on_disk = |folder: &Path| real(&repository.root.join(folder));
        let contracts = repository.texts_written(Contract::FILE)?.into_iter().filter_map(|each| {
            Some((each.commit, Contract::from_source(&on_disk(&each.folder), each.source).ok()?))
        });
        let deleted = repository.texts_deleted(Contract::LOCK_FILE)?.into_iter();
        let deleted = deleted.map(|each| (on_disk(&each.folder), Lock::from_source(each.source)));
        let head = Base::new(repository.tree(&head, "HEAD")?, &[])?;
        let committed = (0..head.crates.len())
            .map(|at| (on_disk(head.folder(at)), head.crates[at].lock.clone()));
        let deleted_locks = (deleted.chain(committed))
            .filter(|(folder, _)| !folder.join(Contract::LOCK_FILE).exists())
            .filter_map(|(folder, lock)| Some((folder, lock.ok()?)));
        Ok(Some(Self { contracts: contracts.collect(), deleted_locks: deleted_locks.collect() }))
    }

    /// The last deleted lock that had the subject, and its folder.
    pub fn deleted_lock(&self, subject: &str) -> Option<(&Path, &Lock)> {
        let (folder, lock) =
            self.deleted_locks.iter().rfind(|(_, lock)| lock.history(subject).is_some())?;
        Some((folder, lock))
    }

    /// Takes a snapshot of each commit in turn, for those of `subjects` that are or were marked as
    /// new. A commit that broke one is thereby no version. Returns those that any commit had.
    pub fn replay(
        &self,
        repository: &Repository,
        own: &Path,
        subjects: &[&Subject],
        lock: &mut Lock,
    ) -> Result<BTreeSet<String>> {
        let owners = Owners::new(own, self.contracts.iter().map(|(_, contract)| &*contract.root));
        let was_new = |name: &str| {
            let has_it_as_new = |(_, each): &(_, Contract)| {
                owners.owns(&each.root, each, name)
                    && each.subject(name).is_some_and(|then| then.is_new)
            };
            self.deleted_lock(name).is_none() && self.contracts.iter().any(has_it_as_new)
        };
        let sought = subjects.iter().filter(|each| each.is_new || was_new(&each.name));
        let sought: Vec<&str> = sought.map(|each| &*each.name).collect();
        let first = self.contracts.iter().find_map(|(commit, each)| {
            Some((commit, sought.iter().find(|name| owners.owns(&each.root, each, name))?))
        });
        let Some((first, subject)) = first else { return Ok(BTreeSet::new()) };
        if repository.is_cut_off(first)? {
            return Err(too_shallow(subject));
        }

        // Which commits matter depends on the paths that they read, such as a link's target.
        let folders = self.contracts.iter().filter_map(|(_, each)| repository.relative(&each.root));
        let mut paths = BTreeSet::from_iter(folders.map(|folder| folder.join(Contract::FILE)));
        let mut bases = HashMap::new();
        let commits = loop {
            let (commits, known) = (repository.commits_since(first, &paths)?, paths.len());
            for id in &commits {
                if !bases.contains_key(id) {
                    let mut base =
                        Base::new(repository.tree(id, id.get(..10).unwrap_or(id))?, &[])?;
                    let found = owners.in_commit(repository, &base, &sought);
                    found.iter().try_for_each(|(_, position)| base.load(*position))?;
                    paths.extend(base.paths_read());
                    bases.insert(id.clone(), (base, found));
                }
            }
            if paths.len() == known {
                break commits;
            }
        };

        let mut committed = BTreeSet::new();
        for (base, found) in commits.iter().map(|id| &bases[id]) {
            for (name, position) in found {
                let (contract, schemas) =
                    (&base.crates[*position].contract, &base.crates[*position].schemas);
                let Some(mut subject) = contract.subject(name).cloned() else { continue };
                subject.is_new = true;
                if let Ok(Some(schema)) = contract.schema_of(&subject, schemas) {
                    Check::new(contract, schemas).only(&subject, &schema).snapshot(lock);
                    committed.insert(subject.name);
                }
            }
        }
        Ok(committed)
    }
}

/// Tells a crate's former selves from unrelated crates, which still produce their subject.
struct Owners {
    own: PathBuf,
    present: HashMap<PathBuf, Contract>,
}

impl Owners {
    fn new<'f>(own: &Path, folders: impl Iterator<Item = &'f Path>) -> Self {
        let present = BTreeSet::from_iter(folders).into_iter();
        let present =
            present.filter_map(|folder| Some((folder.to_owned(), Contract::load(folder).ok()??)));
        Self { own: real(own), present: present.collect() }
    }

    /// `former` is a contract that `folder` once had.
    fn owns(&self, folder: &Path, former: &Contract, subject: &str) -> bool {
        let produces = |contract: &Contract| {
            contract.subject(subject).is_some_and(|each| each.role.produces())
        };
        produces(former) && (folder == self.own || !self.present.get(folder).is_some_and(produces))
    }

    /// The subjects that `base` has, each with the position of its crate.
    fn in_commit<'s>(
        &self,
        repository: &Repository,
        base: &Base<'_>,
        subjects: &[&'s str],
    ) -> Vec<(&'s str, usize)> {
        let folders =
            (0..base.crates.len()).map(|at| (at, real(&repository.root.join(base.folder(at)))));
        let mut folders = Vec::from_iter(folders);
        folders.sort_by_key(|(_, folder)| *folder != self.own);
        let position = |name| {
            folders.iter().find(|(at, folder)| self.owns(folder, &base.crates[*at].contract, name))
        };
        subjects.iter().filter_map(|name| Some((*name, position(name)?.0))).collect()
    }
}

fn too_shallow(subject: &str) -> avro_registry::Error {
    failure(
        "shallow-clone",
        format!("{subject} is in no lock, and this shallow clone may lack its first commit"),
        "run `cargo avro snapshot` in a whole clone and commit the lock, or fetch with `fetch-depth: 0`",
    )
}
