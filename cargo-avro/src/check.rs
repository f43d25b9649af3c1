//! `check` and `snapshot`.

use std::collections::HashSet;

use avro_contract::__private::{Check, Contract, Outcome, Report, Role, Status, Subject};
use avro_registry::Lock;

use crate::arguments::{Scope, connect};
use crate::failure::{Result, failure};
use crate::output::Output;
use crate::recall::Surroundings;
use crate::workspace::{each, fetch, save_lock};

pub fn against_lock(scope: &Scope) -> Result<Report> {
    let (contracts, around) = (scope.contracts()?, Surroundings::of(scope)?);
    let mut report = each(&contracts, |contract| {
        let (schemas, recalled) = (scope.schemas_of(contract)?, around.recall(contract)?);
        if !contract.lock_path().exists() && recalled.lock.subjects().next().is_none() {
            let message = format!(
                "there is nothing to check against: {} does not exist",
                contract.lock_path().display()
            );
            let help = "run `cargo avro pull` or `cargo avro snapshot`, or pass `--registry` or `--against GIT_REF`";
            return Err(failure("nothing-to-check", message, help));
        }
        let mut report = Check::new(contract, &schemas).against_lock(&recalled.lock);
        recalled.explain(contract, &mut report);
        Ok(report)
    });
    report.problems.extend(around.dropped(&contracts));
    require_work(report)
}

pub fn against_registry(scope: &Scope, url: Option<&str>, output: &Output) -> Result<Report> {
    let (contracts, registry) = (scope.contracts()?, connect(url)?);
    let (live, around) = (fetch(&registry, &contracts, &[], output)?, Surroundings::of(scope)?);
    require_work(each(&contracts, |contract| {
        let (schemas, lock) = (scope.schemas_of(contract)?, around.recall_moved(contract)?.lock);
        Ok(Check::new(contract, &schemas).against_registry(Some(&registry), &live, Some(&lock)))
    }))
}

/// Writes nothing unless every crate is compatible.
pub fn snapshot(scope: &Scope, output: &mut Output) -> Result<Report> {
    let (contracts, mut around) = (scope.contracts()?, Surroundings::of(scope)?);
    let subjects = contracts.iter().flat_map(|contract| &contract.subjects);
    let consumed = HashSet::from_iter(
        subjects.filter(|each| each.role != Role::Producer).map(|each| &*each.name),
    );
    for contract in contracts.iter().filter(|_| contracts.len() > 1) {
        // An error is reported below, where it comes again.
        if let Ok(Some(lock)) = next_versions(scope, contract, &consumed, &around) {
            around.expect(contract, lock);
        }
    }
    let mut locks = Vec::new();
    let report = each(&contracts, |contract| {
        let mut recalled = around.recall(contract)?;
        let report =
            Check::new(contract, &scope.schemas_of(contract)?).snapshot(&mut recalled.lock);
        locks.push(recalled);
        Ok(report)
    });
    if report.outcome() != Outcome::Compatible {
        return Ok(without_recorded(report));
    }
    for (contract, recalled) in
        contracts.iter().zip(&locks).filter(|(each, _)| !each.subjects.is_empty())
    {
        save_lock(contract, &recalled.lock, output)?;
    }
    locks.iter().try_for_each(|recalled| around.release(&recalled.moved, output))?;
    require_work(report)
}

/// A crate's lock after a snapshot of those of its subjects that are `consumed`, if it has any.
fn next_versions(
    scope: &Scope,
    contract: &Contract,
    consumed: &HashSet<&str>,
    around: &Surroundings,
) -> Result<Option<Lock>> {
    let is_shared = |each: &&Subject| each.role.produces() && consumed.contains(&*each.name);
    if !contract.subjects.iter().any(|each| is_shared(&each)) {
        return Ok(None);
    }
    let (schemas, mut lock) = (scope.schemas_of(contract)?, around.recall(contract)?.lock);
    for subject in contract.subjects.iter().filter(is_shared) {
        if let Some(schema) = contract.schema_of(subject, &schemas)? {
            Check::new(contract, &schemas).only(subject, &schema).snapshot(&mut lock);
        }
    }
    Ok(Some(lock))
}

fn without_recorded(mut report: Report) -> Report {
    for verdict in &mut report.verdicts {
        if let Status::Recorded(_) = verdict.status {
            verdict.status = Status::Compatible;
        }
    }
    report
}

/// A check of nothing is no pass.
pub fn require_work(mut report: Report) -> Result<Report> {
    if report.outcome() == Outcome::Compatible
        && report.verdicts.iter().all(|verdict| verdict.status == Status::Derived)
    {
        let help = "list subjects and their types under [subjects] in avro.toml, which `cargo \
                    avro init` writes";
        let message = "there is no subject with a schema file to check";
        report.extend(failure("nothing-to-check", message, help).into());
    }
    Ok(report)
}
