//! `pull`. Nothing is written until everything has been fetched and found in order.

use avro_contract::__private::{Check, Contract, Report, Subject, UNKNOWN_SUBJECT};
use avro_model::__private::{guess, schema_files};
use avro_model::{SchemaLimits, SchemaSet};
use avro_registry::{BlockingClient, Error, Lock, Origin, Registry};

use crate::arguments::Pull;
use crate::failure::{Result, failure};
use crate::output::Output;
use crate::recall::{Recalled, Surroundings};
use crate::saving::Files;
use crate::workspace::{fetch, save_lock};

pub fn pull(request: &Pull, output: &mut Output) -> Result<Report> {
    let (scope, is_named) = (&request.scope, !request.subjects.is_empty());
    let mut contracts = if is_named { scope.any_contracts()? } else { scope.contracts()? };
    let registry = request.registry.connect()?;
    let live = fetch(&registry, &contracts, &request.subjects, output)?;
    let (around, mut locks) = (Surroundings::of(&request.scope)?, Vec::new());
    for contract in &contracts {
        // A damaged lock is not replaced, because it may be a subject's only history.
        let mut recalled = around.recall_moved(contract)?;
        recalled.lock = next_lock(contract, &recalled.lock, &live, &registry, request.force)?;
        locks.push(recalled);
    }

    if let Some(subject) = request.subjects.iter().find(|subject| live.history(subject).is_none()) {
        return Err(no_such_subject(subject, &registry.subjects().unwrap_or_default()));
    }
    let mut files = Files::new(&live, request.out.as_deref(), request.force);
    let mut named = Vec::from_iter(request.subjects.iter().map(String::as_str));
    let is_alone = contracts.len() == 1;
    for contract in &mut contracts {
        let owns = |subject: &mut &str| is_alone || contract.subject(subject).is_some();
        let (mut subjects, lacking) =
            (Vec::from_iter(named.extract_if(.., owns)), without_type(contract));
        let lacking = Vec::from_iter(lacking.into_iter().cloned());
        subjects.extend(lacking.iter().map(|subject| subject.name.as_str()));
        let types = files.save(&subjects, Some(contract))?;
        files.retype(contract, &types)?;
        // The file was there already, so the type's name is wrong.
        for subject in
            lacking.iter().filter(|it| files.is_empty() && live.history(&it.name).is_some())
        {
            subject.schema(&request.scope.schemas_of(contract)?)?;
        }
    }
    files.save(&named, None)?;

    contracts
        .iter()
        .try_for_each(|contract| files.require_usable(contract, &scope.limits.get()))?;
    files.write(output)?;
    for (contract, Recalled { lock, .. }) in contracts.iter().zip(&mut locks) {
        // Schemas that do not parse are for the check to report, and are no version.
        if let Ok(schemas) = request.scope.schemas_of(contract) {
            Check::new(contract, &schemas).note_live_versions(lock);
        }
        save_lock(contract, lock, output)?;
    }
    locks.iter().try_for_each(|recalled| around.release(&recalled.moved, output))?;
    Ok(Report::default())
}

pub fn no_such_subject(subject: &str, known: &[String]) -> Error {
    let help = guess(subject, known.iter().map(String::as_str), "`cargo avro subjects` lists them");
    failure(UNKNOWN_SUBJECT, format!("the registry has no subject `{subject}`"), help)
}

/// The lock of `contract` once it has pulled `live`.
pub fn next_lock(
    contract: &Contract,
    old: &Lock,
    live: &Lock,
    registry: &BlockingClient,
    force: bool,
) -> Result<Lock> {
    let mut lock = live.subset(&contract.subject_names());
    if let Some((from, to)) =
        old.registry().zip(live.registry()).filter(|(from, to)| !force && !from.is(to))
    {
        let message =
            format!("{} has the ids of {from}, and this is {to}", contract.lock_path().display());
        let help = "pull from that registry, or pass `--force` to replace all that came from it";
        return Err(failure("other-registry", message, help));
    }
    for subject in old.subjects() {
        let Some(history) = old.history(subject) else { continue };
        let is_snapshot = history.origin == Origin::Snapshot;
        if let Some(pulled) =
            lock.history_mut(subject).filter(|pulled| pulled.versions == history.versions)
        {
            pulled.live = history.live;
        } else if lock.history(subject).is_none() {
            match contract.subject(subject) {
                _ if is_snapshot => _ = lock.adopt(subject, old),
                Some(listed) if !force => return Err(listed.vanished().into()),
                _ => {}
            }
        } else if is_snapshot && !force {
            for version in old.versions(subject) {
                let recorded = old.parse_version(subject, version)?;
                if lock.newest(subject, |registered| recorded.is(&**registered))?.is_some() {
                    continue;
                }
                let number = version.number;
                let message = format!(
                    "the registry lacks version {number} of {subject}, which only a snapshot in the lock records"
                );
                let help = "register that schema too, or pass `--force` to drop it";
                return Err(failure("history-lost", message, help));
            }
        }
    }
    let is_missing = |each: &&Subject| !each.is_new && lock.history(&each.name).is_none();
    let missing = Vec::from_iter(contract.subjects.iter().filter(is_missing));
    if missing.is_empty() {
        return Ok(lock);
    }
    let known = registry.subjects().unwrap_or_default();
    let error = |each: &Subject| each.unknown("the registry", known.iter().map(String::as_str), "");
    Err(Vec::from_iter(missing.into_iter().map(error)).into())
}

/// The subjects whose types no schema file defines yet. Files that do not parse may define any.
pub fn without_type(contract: &Contract) -> Vec<&Subject> {
    let schemas = match schema_files(contract.schema_paths()) {
        Ok(files) => SchemaSet::load(files, &SchemaLimits::STORED),
        Err(_) if contract.schemas.len() == 1 => SchemaSet::parse([]),
        Err(error) => Err(error),
    };
    let lacking = contract.subjects.iter().filter(|subject| {
        schemas.as_ref().is_ok_and(|schemas| subject.schema(schemas).is_err())
            && !matches!(contract.file_schema(subject), Ok(Some(_)))
    });
    lacking.collect()
}
