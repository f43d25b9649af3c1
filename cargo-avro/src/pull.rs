//! `pull`. Nothing is written until everything has been fetched and found in order.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use avro_model::{Diagnostic, Json, SchemaLimits, SchemaSet, Source, closest, schema_files};
use avro_registry::{BlockingClient, Contract, Lock, Origin, Registry, Report, write_atomically};

use crate::arguments::{Pull, connect};
use crate::output::Output;
use crate::workspace::{fetch, nearest_crate, save_lock};
use crate::{Result, failure};

pub fn pull(request: &Pull, output: &mut Output) -> Result<Report> {
    let contracts = if request.subjects.is_empty() {
        request.scope.contracts()?
    } else {
        request.scope.any_contracts()?
    };
    let registry = connect(request.registry.clone().flatten().as_deref())?;
    let live = fetch(&registry, &contracts, &request.subjects, output)?;
    let locks = contracts
        .iter()
        .map(|contract| next_lock(contract, &live, &registry))
        .collect::<Result<Vec<_>>>()?;

    let mut files = Files { request, live: &live, texts: BTreeMap::new() };
    for subject in &request.subjects {
        if live.history(subject).is_none() {
            let known = registry.subjects().unwrap_or_default();
            let help = closest(subject, known.iter().map(String::as_str))
                .map_or("check the name".into(), |near| format!("did you mean `{near}`?"));
            return Err(failure(
                "unknown-subject",
                format!("the registry has no subject `{subject}`"),
                help,
            ));
        }
        let owner = contracts
            .iter()
            .find(|contract| contracts.len() == 1 || contract.subject(subject).is_some());
        files.add(subject, owner)?;
    }
    for contract in &contracts {
        without_type(contract)
            .into_iter()
            .try_for_each(|subject| files.add(subject, Some(contract)))?;
    }

    for (path, text) in &files.texts {
        write_atomically(path, text)?;
        output.action("Wrote", &path.display().to_string());
    }
    contracts
        .iter()
        .zip(&locks)
        .try_for_each(|(contract, lock)| save_lock(contract, lock, output))?;
    Ok(Report::default())
}

fn next_lock(contract: &Contract, live: &Lock, registry: &BlockingClient) -> Result<Lock> {
    // A damaged lock is not replaced, because it may be a subject's only history.
    let (old, mut lock) =
        (contract.load_lock()?.unwrap_or_default(), live.subset(&contract.subject_names()));
    for (subject, history) in
        old.subjects().filter_map(|subject| Some((subject, old.history(subject)?)))
    {
        if history.origin == Origin::Snapshot && lock.history(subject).is_none() {
            lock.insert(subject, history.clone());
        }
    }
    let missing: Vec<_> = contract
        .subjects
        .iter()
        .filter(|subject| !subject.is_new && lock.history(&subject.name).is_none())
        .collect();
    if missing.is_empty() {
        return Ok(lock);
    }
    let known = registry.subjects().unwrap_or_default();
    let errors: Vec<Diagnostic> = missing
        .iter()
        .map(|subject| subject.unknown("the registry", known.iter().map(String::as_str), ""))
        .collect();
    Err(errors.into())
}

/// The subjects whose types no schema file defines yet. Files that do not parse may define any.
fn without_type(contract: &Contract) -> Vec<&str> {
    let schemas = match schema_files(contract.schema_paths()) {
        Ok(files) => SchemaSet::load(files, &SchemaLimits::default()),
        Err(_) if contract.schemas.len() == 1 => SchemaSet::parse([]),
        Err(error) => Err(error),
    };
    let lacking = contract
        .subjects
        .iter()
        .filter(|subject| schemas.as_ref().is_ok_and(|schemas| subject.schema(schemas).is_err()));
    lacking.map(|subject| subject.name.as_str()).collect()
}

/// The schema files to write.
struct Files<'p> {
    request: &'p Pull,
    live: &'p Lock,
    texts: BTreeMap<PathBuf, String>,
}

impl Files<'_> {
    /// Adds a subject's latest version, with its references inlined.
    fn add(&mut self, subject: &str, owner: Option<&Contract>) -> Result<()> {
        let Some(latest) = self.live.versions(subject).last() else { return Ok(()) };
        let json = self.live.parse_version(subject, latest)?.to_json();
        let text = Json::parse(&json).map_or(json, |json| json.pretty());
        let path = self.folder(owner).join(file_name(subject));
        let holds_other =
            |existing: String| Json::parse(Source::new("", &existing).text()) != Json::parse(&text);
        if !self.request.force
            && path.exists()
            && fs::read_to_string(&path).map_or(true, holds_other)
        {
            return Err(failure(
                "file-exists",
                format!("{} holds another schema than {subject}", path.display()),
                "pass `--force` to replace it",
            ));
        }
        if self.texts.insert(path.clone(), text.clone()).is_some_and(|other| other != text) {
            return Err(failure(
                "file-exists",
                format!("two subjects would be saved as {}", path.display()),
                "pull them into different folders with `--out`",
            ));
        }
        Ok(())
    }

    fn folder(&self, owner: Option<&Contract>) -> PathBuf {
        let listed = || owner?.schema_paths().into_iter().find(|path| !path.is_file());
        let default = || {
            owner
                .map_or_else(nearest_crate, |contract| contract.root.clone())
                .join(Contract::DEFAULT_SCHEMAS)
        };
        self.request.out.clone().or_else(listed).unwrap_or_else(default)
    }
}

/// A subject's name is the server's text, and must not lead out of the folder or hide the file.
fn file_name(subject: &str) -> PathBuf {
    let safe = subject.replace(|each: char| !each.is_alphanumeric() && !"-_.".contains(each), "_");
    Path::new(&format!("{}.avsc", safe.trim_start_matches('.'))).to_owned()
}
