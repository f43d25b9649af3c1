//! `check` and `snapshot`.

use avro_registry::{Check, Outcome, Report, Status};

use crate::arguments::{Scope, connect};
use crate::output::Output;
use crate::recall::Surroundings;
use crate::workspace::{each, fetch, save_lock};
use crate::{Result, failure};

pub fn against_lock(scope: &Scope) -> Result<Report> {
    let (contracts, around) =
        (scope.contracts()?, Surroundings::new(&scope.start()?, &scope.folders()?)?);
    require_work(each(&contracts, |contract| {
        let (schemas, lock) = (scope.schemas_of(contract)?, contract.load_lock()?);
        let has_lock = lock.is_some();
        let recalled = around.recall(contract, lock.unwrap_or_default())?;
        if !has_lock && recalled.lock.subjects().next().is_none() {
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
    }))
}

pub fn against_registry(scope: &Scope, url: Option<&str>, output: &Output) -> Result<Report> {
    let (contracts, registry) = (scope.contracts()?, connect(url)?);
    let live = fetch(&registry, &contracts, &[], output)?;
    require_work(each(&contracts, |contract| {
        let (schemas, lock) = (scope.schemas_of(contract)?, contract.load_lock()?);
        Ok(Check::new(contract, &schemas).against_registry(&registry, &live, lock.as_ref()))
    }))
}

pub fn snapshot(scope: &Scope, output: &mut Output) -> Result<Report> {
    let (contracts, around) =
        (scope.contracts()?, Surroundings::new(&scope.start()?, &scope.folders()?)?);
    let mut moved = Vec::new();
    let report = each(&contracts, |contract| {
        let mut recalled = around.recall(contract, contract.load_lock()?.unwrap_or_default())?;
        let report =
            Check::new(contract, &scope.schemas_of(contract)?).snapshot(&mut recalled.lock);
        if report.outcome() == Outcome::Compatible && !contract.subjects.is_empty() {
            save_lock(contract, &recalled.lock, output)?;
            moved.extend(recalled.moved);
        }
        Ok(report)
    });
    for (subject, folder) in moved {
        if let Some(path) = around.release(&subject, &folder)? {
            output.action("Moved", &format!("{subject} out of {}", path.display()));
        }
    }
    require_work(report)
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
