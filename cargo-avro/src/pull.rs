//! `pull`. Nothing is written until everything has been fetched and found in order.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use avro_contract::__private::{
    Check, Contract, Report, Subject, UNKNOWN_SUBJECT, write_atomically,
};
use avro_model::__private::{guess, read_schema_file, schema_files};
use avro_model::{Json, Schema, SchemaLimits, SchemaSet, Source};
use avro_registry::{BlockingClient, Format, Lock, Origin, RawSchema, Registry};

use crate::arguments::{Pull, connect};
use crate::failure::{Result, failure};
use crate::output::Output;
use crate::recall::{Recalled, Surroundings};
use crate::workspace::{fetch, nearest_crate, save_lock};

pub fn pull(request: &Pull, output: &mut Output) -> Result<Report> {
    let (scope, is_named) = (&request.scope, !request.subjects.is_empty());
    let contracts = if is_named { scope.any_contracts()? } else { scope.contracts()? };
    let registry = connect(request.registry.clone().flatten().as_deref())?;
    let live = fetch(&registry, &contracts, &request.subjects, output)?;
    let (around, mut locks) = (Surroundings::of(&request.scope)?, Vec::new());
    for contract in &contracts {
        // A damaged lock is not replaced, because it may be a subject's only history.
        let mut recalled = around.recall_moved(contract)?;
        recalled.lock = next_lock(contract, &recalled.lock, &live, &registry, request.force)?;
        locks.push(recalled);
    }

    let mut files = Files { request, live: &live, texts: BTreeMap::new() };
    for subject in &request.subjects {
        if live.history(subject).is_none() {
            let known = registry.subjects().unwrap_or_default();
            let help = guess(subject, known.iter().map(String::as_str), "check the name");
            let message = format!("the registry has no subject `{subject}`");
            return Err(failure(UNKNOWN_SUBJECT, message, help));
        }
        let owns = |each: &&Contract| contracts.len() == 1 || each.subject(subject).is_some();
        files.add(subject, contracts.iter().find(owns))?;
    }
    for contract in &contracts {
        for subject in without_type(contract) {
            files.add(&subject.name, Some(contract))?;
            // The file was there already, so the type's name is wrong.
            if files.texts.is_empty() && live.history(&subject.name).is_some() {
                subject.schema(&request.scope.schemas_of(contract)?)?;
            }
        }
    }

    if !files.texts.is_empty() {
        contracts.iter().try_for_each(|contract| files.require_usable(contract))?;
    }
    for (path, text) in &files.texts {
        write_atomically(path, text)?;
        output.action("Wrote", &path.display().to_string());
    }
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

fn next_lock(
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
fn without_type(contract: &Contract) -> Vec<&Subject> {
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
        if latest.schema.format != Format::Avro {
            return self.add_files(subject, &latest.schema, owner);
        }
        let schema =
            self.live.parse(&latest.schema, &format!("{subject} version {}", latest.number))?;
        let text = Json::lay_out(&schema.to_json());
        // A second file with the same type would conflict with the first.
        let existing = owner.filter(|_| self.request.out.is_none()).and_then(|contract| {
            SchemaSet::load(contract.schema_paths(), &SchemaLimits::STORED).ok()
        });
        let own_file = existing.filter(|_| schema.name().is_some()).and_then(|set| {
            let mut files = set.source_names().zip(set.roots());
            let is_own = |root| set.graph()[root].name() == schema.name();
            files
                .find(|(file, root)| file.ends_with(".avsc") && is_own(**root))
                .map(|own| own.0.into())
        });
        let path = own_file.unwrap_or_else(|| self.folder(owner).join(file_name(subject)));
        self.insert(subject, path, text, |existing| {
            Schema::parse_with(existing, &SchemaLimits::STORED)
                .is_ok_and(|existing| existing.to_json() == schema.to_json())
        })
    }

    /// Adds a Protobuf schema or a JSON Schema under the name that the contract gives it, and its imports.
    fn add_files(
        &mut self,
        subject: &str,
        schema: &RawSchema,
        owner: Option<&Contract>,
    ) -> Result<()> {
        let extension = if schema.format == Format::Protobuf { "proto" } else { "schema.json" };
        let folder = self.folder(owner);
        let listed = owner.and_then(|contract| contract.subject(subject)?.type_name.as_deref());
        let name = listed
            .and_then(|name| Path::new(name).file_name())
            .map_or_else(|| file_name(subject).with_extension(extension), PathBuf::from);
        let (mut pending, mut seen) = (vec![(name, schema.clone())], HashSet::new());
        while let Some((name, schema)) = pending.pop() {
            for reference in schema.references.iter().filter(|it| seen.insert(it.name.clone())) {
                let (import, path) = (&reference.name, PathBuf::from(&reference.name));
                let is_below = path.components().all(|part| matches!(part, Component::Normal(_)));
                if !is_below || !import.ends_with(".proto") {
                    let message = format!(
                        "{subject} refers to `{import}`, which is no .proto file below the folder"
                    );
                    return Err(failure("invalid-reference", message, "save this subject by hand"));
                }
                pending.push((path, self.live.referred(reference)?.schema));
            }
            self.insert(subject, folder.join(name), schema.text.clone(), |existing| {
                Source::new("", existing).text() == schema.text
            })?;
        }
        Ok(())
    }

    fn insert(
        &mut self,
        subject: &str,
        path: PathBuf,
        text: String,
        is_same: impl FnOnce(&str) -> bool,
    ) -> Result<()> {
        let shown = path.display();
        if path.exists() && !self.request.force {
            if !fs::read_to_string(&path).is_ok_and(|existing| is_same(&existing)) {
                let message = format!("{shown} holds another schema than {subject}");
                return Err(failure("file-exists", message, "pass `--force` to replace it"));
            }
        } else if self.texts.insert(path.clone(), text.clone()).is_some_and(|other| other != text) {
            let (message, help) = (
                format!("two subjects would be saved as {shown}"),
                "pull them into different folders with `--out`",
            );
            return Err(failure("file-exists", message, help));
        }
        Ok(())
    }

    /// The crate's schemas must still fit together, and have each subject's type.
    fn require_usable(&self, contract: &Contract) -> Result<()> {
        let folders = contract.schema_paths();
        let is_read = |path: &Path| {
            path.extension().is_some_and(|extension| extension == "avsc")
                && folders.iter().any(|folder| path.starts_with(folder))
        };
        let added = self.texts.iter().filter(|(path, _)| is_read(path));
        let added = Vec::from_iter(added.map(|(at, text)| Source::new(at.to_string_lossy(), text)));
        if added.is_empty() {
            return Ok(());
        }
        let mut kept = schema_files(&folders).unwrap_or_default();
        kept.retain(|file| !self.texts.contains_key(file));
        let read = |file: PathBuf| read_schema_file(&file, &file.to_string_lossy(), &folders).ok();
        let sources = kept.into_iter().filter_map(read).chain(added);
        let schemas = SchemaSet::parse_with(sources, &self.request.scope.limits.get())?;
        let format = |name| Some(self.live.versions(name).last()?.schema.format);
        let mut avro = contract.subjects.iter().filter(|it| format(&it.name) == Some(Format::Avro));
        avro.try_for_each(|subject| subject.schema(&schemas).map(drop))
    }

    fn folder(&self, owner: Option<&Contract>) -> PathBuf {
        let listed = || owner?.schema_paths().into_iter().find(|path| !path.is_file());
        let root = || owner.map_or_else(nearest_crate, |contract| contract.root.clone());
        let default = || root().join(Contract::DEFAULT_SCHEMAS);
        self.request.out.clone().or_else(listed).unwrap_or_else(default)
    }
}

/// A subject's name is the server's text, and must not lead out of the folder or hide the file.
fn file_name(subject: &str) -> PathBuf {
    let safe = subject.replace(|each: char| !each.is_alphanumeric() && !"-_.".contains(each), "_");
    Path::new(&format!("{}.avsc", safe.trim_start_matches('.'))).to_owned()
}
