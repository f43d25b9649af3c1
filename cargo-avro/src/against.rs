//! `check --against`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use avro_contract::__private::{Check, Contract, Outcome, Problem, Report, Status};
use avro_model::SchemaSet;
use avro_registry::Level;

use crate::arguments::Scope;
use crate::base::Base;
use crate::check::require_work;
use crate::failure::{Result, failure};
use crate::git::Repository;
use crate::recall::Surroundings;
use crate::workspace::each;

pub fn against_commit(scope: &Scope, reference: &str) -> Result<Report> {
    let (contracts, folders) = (scope.any_contracts()?, scope.folders()?);
    let repository = Repository::around(&scope.start()?)?;
    let tree = repository.tree(&repository.commit(reference)?, reference)?;
    let inside = |folder: &Path| {
        repository.relative(folder).ok_or_else(|| {
            let message = format!("{} is outside this repository", folder.display());
            failure("git", message, "run the check in that folder")
        })
    };
    let has_schemas = |folder: &&PathBuf| folder.join(Contract::DEFAULT_SCHEMAS).is_dir();
    let checked: Vec<_> = match contracts.is_empty() {
        true => folders.iter().filter(has_schemas).collect(),
        false => contracts.iter().map(|contract| &contract.root).collect(),
    };
    let present: Vec<_> = checked.iter().map(|folder| inside(folder)).collect::<Result<_>>()?;
    let mut base = Base::new(tree, &present)?;
    let same: Vec<_> = present.iter().filter_map(|folder| base.position(folder)).collect();

    let dropped = dropped(&repository, &base)?;
    let mut report = if contracts.is_empty() {
        diff_folders(scope, &checked, &same, &mut base)?
    } else {
        // One of them may have moved here under another name. If not, nothing needs its schemas.
        for position in BTreeSet::from_iter(dropped.values().filter(|at| !same.contains(at))) {
            _ = base.load(*position);
        }
        check_contracts(scope, &contracts, &same, &mut base)?
    };
    // A crate that is gone is no member any more, so a workspace answers for all that was below it.
    let below: Vec<_> = folders.iter().filter_map(|folder| repository.relative(folder)).collect();
    let is_covered = |at: usize| below.iter().any(|folder| base.folder(at).starts_with(folder));
    let covered = dropped.iter().filter(|(_, at)| is_covered(**at));
    report.problems.extend(covered.map(|(name, _)| Problem::dropped(name, base.name())));
    require_work(report)
}

fn check_contracts(
    scope: &Scope,
    contracts: &[Contract],
    same: &[usize],
    base: &mut Base<'_>,
) -> Result<Report> {
    let mut needed = BTreeSet::new();
    for (contract, &same) in contracts.iter().zip(same) {
        let former = &mut base.crates[same].contract;
        if former.schemas.is_empty() {
            former.schemas.clone_from(&contract.schemas);
        }
        needed.insert(same);
        let former = &base.crates[same].contract;
        let is_elsewhere =
            |name: &&str| former.subject(name).is_none_or(|each| !each.role.produces());
        let sought: HashSet<_> =
            contract.subject_names().into_iter().filter(is_elsewhere).collect();
        let lists_one = |at: &usize| {
            base.crates[*at].contract.subjects.iter().any(|each| sought.contains(&*each.name))
        };
        needed.extend((0..base.crates.len()).filter(lists_one));
    }
    needed.into_iter().try_for_each(|position| base.load(position))?;

    let (mut same, around) = (same.iter(), Surroundings::of(scope)?);
    let report = each(contracts, |contract| {
        let same = same.next().map_or(0, |position| *position);
        let (schemas, lock) = (scope.schemas_of(contract)?, around.recall_moved(contract)?.lock);
        Ok(Check::new(contract, &schemas).against_commit(&base.crates, &base.crates[same], &lock))
    });
    let is_compared = report
        .verdicts
        .iter()
        .any(|verdict| !matches!(verdict.status, Status::New | Status::Derived));
    let mut subjects = contracts.iter().flat_map(|contract| &contract.subjects);
    let expects_history = subjects.any(|subject| !subject.is_new && subject.type_name.is_some());
    if expects_history && !is_compared && report.outcome() == Outcome::Compatible {
        return Err(failure(
            "nothing-to-check",
            format!("{} has none of these schemas", base.name()),
            "name a commit that has them, or mark the subjects `new = true`",
        ));
    }
    Ok(report)
}

/// Without a contract, every type in each crate's default folder is compared.
fn diff_folders(
    scope: &Scope,
    folders: &[&PathBuf],
    same: &[usize],
    base: &mut Base<'_>,
) -> Result<Report> {
    let mut report = Report::default();
    for (folder, &same) in folders.iter().zip(same) {
        base.crates[same].contract.schemas = vec![Contract::DEFAULT_SCHEMAS.into()];
        base.load(same)?;
        let old = &base.crates[same];
        if !old.broken.is_empty() {
            return Err(old.broken.clone().into());
        }
        let new = SchemaSet::load([folder.join(Contract::DEFAULT_SCHEMAS)], &scope.limits.get())?;
        report.extend(avro_contract::__private::diff(&old.schemas, &new, Level::default()));
    }
    Ok(report)
}

/// The subjects that the base listed and that no contract lists now, each with its crate's position.
fn dropped(repository: &Repository, base: &Base<'_>) -> Result<BTreeMap<String, usize>> {
    let files = repository.files_named(Contract::FILE)?;
    let contracts: Vec<_> =
        files.iter().filter_map(|file| Contract::load(file.parent()?).ok()?).collect();
    let listed: HashSet<_> = contracts.iter().flat_map(Contract::subject_names).collect();
    let former = base.crates.iter().enumerate().flat_map(|(position, each)| {
        each.contract.subjects.iter().map(move |subject| (subject.name.clone(), position))
    });
    Ok(former.filter(|(name, _)| !listed.contains(name.as_str())).collect())
}
