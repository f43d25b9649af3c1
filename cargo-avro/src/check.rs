//! `check` and `snapshot`.

use std::path::PathBuf;

use avro_model::SchemaSet;
use avro_registry::{Check, Contract, Level, Outcome, Report, Status};

use crate::arguments::{Scope, connect};
use crate::git::Commit;
use crate::output::Output;
use crate::workspace::{each, fetch, save_lock};
use crate::{Result, failure};

pub fn against_lock(scope: &Scope) -> Result<Report> {
    require_work(each(&scope.contracts()?, |contract| {
        let schemas = scope.schemas_of(contract)?;
        let message = format!(
            "there is nothing to check against: {} does not exist",
            contract.lock_path().display()
        );
        let help = "run `cargo avro pull` or `cargo avro snapshot`, or pass `--registry` or \
                    `--against GIT_REF`";
        let lock =
            contract.load_lock()?.ok_or_else(|| failure("nothing-to-check", message, help))?;
        Ok(Check::new(contract, &schemas).against_lock(&lock))
    }))
}

pub fn against_registry(scope: &Scope, url: Option<&str>, output: &Output) -> Result<Report> {
    let (contracts, registry) = (scope.contracts()?, connect(url)?);
    let live = fetch(&registry, &contracts, &[], output)?;
    require_work(each(&contracts, |contract| {
        Ok(Check::new(contract, &scope.schemas_of(contract)?).against_registry(
            &registry,
            &live,
            contract.load_lock()?.as_ref(),
        ))
    }))
}

pub fn against_commit(scope: &Scope, reference: &str) -> Result<Report> {
    let contracts = scope.any_contracts()?;
    if contracts.is_empty() {
        return diff_folders(scope, reference);
    }

    let report = each(&contracts, |contract| {
        let commit = Commit::find(&contract.root, reference)?;
        // A contract that was invalid then must not stop the commit that mends it.
        let former = commit
            .file(Contract::FILE)?
            .and_then(|source| Contract::from_source(&contract.root, source).ok());
        let old = commit.schemas(&former.as_ref().unwrap_or(contract).schemas)?;

        Ok(Check::new(contract, &scope.schemas_of(contract)?).against_schemas(
            &old,
            former.as_ref(),
            contract.load_lock()?.as_ref(),
            |schema| commit.has(schema),
        ))
    });
    let is_compared = report
        .verdicts
        .iter()
        .any(|verdict| !matches!(verdict.status, Status::New | Status::Derived));
    let expects_history = contracts
        .iter()
        .flat_map(|contract| &contract.subjects)
        .any(|subject| !subject.is_new && subject.type_name.is_some());
    if expects_history && !is_compared && report.outcome() == Outcome::Compatible {
        return Err(failure(
            "nothing-to-check",
            format!("{reference} has none of these schemas"),
            "name a commit that has them, or mark the subjects `new = true`",
        ));
    }
    require_work(report)
}

/// Without a contract, every type in each crate's default folder is compared.
fn diff_folders(scope: &Scope, reference: &str) -> Result<Report> {
    let mut report = Report::default();
    for folder in
        scope.folders()?.iter().filter(|folder| folder.join(Contract::DEFAULT_SCHEMAS).is_dir())
    {
        let old = Commit::find(folder, reference)?
            .schemas(&[PathBuf::from(Contract::DEFAULT_SCHEMAS)])?;
        let new = SchemaSet::load([folder.join(Contract::DEFAULT_SCHEMAS)], &scope.limits.get())?;
        report.extend(avro_registry::diff(&old, &new, Level::default()));
    }
    require_work(report)
}

pub fn snapshot(scope: &Scope, output: &mut Output) -> Result<Report> {
    require_work(each(&scope.contracts()?, |contract| {
        let mut lock = contract.load_lock()?.unwrap_or_default();
        let report = Check::new(contract, &scope.schemas_of(contract)?).snapshot(&mut lock);
        if report.outcome() == Outcome::Compatible && !contract.subjects.is_empty() {
            save_lock(contract, &lock, output)?;
        }
        Ok(report)
    }))
}

/// A check of nothing is no pass.
pub fn require_work(report: Report) -> Result<Report> {
    if report.outcome() == Outcome::Compatible
        && report.verdicts.iter().all(|verdict| verdict.status == Status::Derived)
    {
        let help = "list subjects and their types under [subjects] in avro.toml, which `cargo \
                    avro init` writes";
        return Err(failure(
            "nothing-to-check",
            "there is no subject with a schema file to check",
            help,
        ));
    }
    Ok(report)
}
