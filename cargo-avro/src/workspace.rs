//! Finding the crates that a command covers.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;
use std::{env, fs};

use avro_contract::__private::{Contract, DROPPED, Problem, Report};
use avro_model::SchemaSet;
use avro_registry::{BlockingClient, Lock, Registry};
use serde_json::Value;

use crate::arguments::Scope;
use crate::failure::{Result, failure};
use crate::git::real;
use crate::output::Output;

const MANIFEST: &str = "Cargo.toml";

impl Scope {
    /// The folder of the crate or the workspace that the command was given.
    pub fn start(&self) -> Result<PathBuf> {
        match &self.manifest_path {
            Some(manifest) if !manifest.is_file() => {
                let message = format!("{} is not a file", manifest.display());
                Err(failure("unreadable-path", message, "name a Cargo.toml"))
            }
            Some(manifest) => Ok(manifest.with_file_name("")),
            None => Ok(nearest_crate()),
        }
    }

    /// The folders of the crates, relative to the current one where that is possible.
    pub fn folders(&self) -> Result<Vec<PathBuf>> {
        if let Some(known) = self.folders.get() {
            return Ok(known.clone());
        }
        let start = self.start()?;
        let manifest = start.join(MANIFEST);
        let mut folders =
            if self.workspace || may_be_root(&manifest) { members(&manifest)? } else { Vec::new() };
        if !folders.iter().any(|folder| real(folder) == real(&start)) {
            folders.insert(0, start);
        }
        Ok(self.folders.get_or_init(|| folders).clone())
    }

    pub fn schemas_of(&self, contract: &Contract) -> Result<SchemaSet> {
        contract.load_schemas(&self.limits.get())
    }

    /// The contracts of the crates, of which there may be none.
    pub fn any_contracts(&self) -> Result<Vec<Contract>> {
        let loaded = self.folders()?.into_iter().filter_map(|it| Contract::load(&it).transpose());
        let mut contracts: Vec<_> = loaded.collect::<Result<_>>()?;
        if contracts.iter().any(|contract| !contract.subjects.is_empty()) {
            contracts
                .retain(|contract| !contract.subjects.is_empty() || contract.lock_path().exists());
        }
        Ok(contracts)
    }

    /// The contracts of the crates, of which there is at least one.
    pub fn contracts(&self) -> Result<Vec<Contract>> {
        let help =
            "go to the folder of the crate that has one, or write one with `cargo avro init`";
        let none = || failure("no-contract", "there is no avro.toml here", help);
        Some(self.any_contracts()?).filter(|found| !found.is_empty()).ok_or_else(none)
    }
}

pub fn nearest_crate() -> PathBuf {
    let here = env::current_dir().unwrap_or_default();
    let levels_up = here.ancestors().position(|folder| {
        folder.join(MANIFEST).is_file() || folder.join(Contract::FILE).is_file()
    });
    std::iter::repeat_n("..", levels_up.unwrap_or(0)).collect()
}

/// A manifest without the table `workspace` is no workspace's root, and cargo need not be asked.
fn may_be_root(manifest: &Path) -> bool {
    let text = fs::read_to_string(manifest).unwrap_or_default();
    text.parse::<toml_edit::DocumentMut>().map_or(true, |top| top.contains_key("workspace"))
}

fn members(manifest: &Path) -> Result<Vec<PathBuf>> {
    let failed = |cause: &str| {
        let message = format!("cargo cannot list the workspace: {}", cause.trim());
        failure("unreadable-workspace", message, "mend the manifest first")
    };
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    let listing = cargo
        .args(["metadata", "--no-deps", "--offline", "--format-version=1", "--manifest-path"])
        .arg(manifest)
        .output();
    let listing = listing.map_err(|cause| failed(&cause.to_string()))?;
    let metadata: Value = serde_json::from_slice(&listing.stdout)
        .map_err(|_| failed(&String::from_utf8_lossy(&listing.stderr)))?;
    let here = env::current_dir().unwrap_or_default();
    let packages = metadata["packages"].as_array().into_iter().flatten();
    let folders = packages.filter_map(|each| Path::new(each["manifest_path"].as_str()?).parent());
    let mut folders: Vec<_> =
        folders.map(|folder| folder.strip_prefix(&here).unwrap_or(folder).to_owned()).collect();
    folders.sort();
    Ok(folders)
}

/// Runs `command` on each contract, so that one crate's error hides nothing of another's.
pub fn each(
    contracts: &[Contract],
    mut command: impl FnMut(&Contract) -> Result<Report>,
) -> Report {
    let mut report = Report::default();
    contracts
        .iter()
        .for_each(|contract| report.extend(command(contract).unwrap_or_else(Report::from)));
    // A subject that one crate has dropped and another lists has only moved.
    report.problems.retain(|Problem { subject, diagnostic, .. }| {
        let is_listed = |name: &String| contracts.iter().any(|each| each.subject(name).is_some());
        diagnostic.code != DROPPED || !subject.as_ref().is_some_and(is_listed)
    });
    report
}

/// The subjects of all contracts and the `extra` ones, in one fetch.
pub fn fetch(
    registry: &BlockingClient,
    contracts: &[Contract],
    extra: &[String],
    output: &Output,
) -> Result<Lock> {
    let mut subjects = Vec::from_iter(contracts.iter().flat_map(Contract::subject_names));
    subjects.extend(extra.iter().map(String::as_str));
    output.progress("Fetching", &format!("{} subjects", subjects.len()));
    registry.fetch(&subjects)
}

pub fn save_lock(contract: &Contract, lock: &Lock, output: &mut Output) -> Result<()> {
    let path = contract.lock_path();
    let is_first = !path.exists();
    output
        .action(if lock.save(&path)? { "Wrote" } else { "Unchanged" }, &path.display().to_string());
    if is_first { wake_build(&contract.root.join(Contract::FILE)) } else { Ok(()) }
}

/// Has cargo take a file for changed. Only on Unix can a build watch for a file that does not exist yet.
pub fn wake_build(file: &Path) -> Result<()> {
    if cfg!(unix) {
        return Ok(());
    }
    let opened = fs::File::options().append(true).open(file);
    opened.and_then(|file| file.set_modified(SystemTime::now())).map_err(|cause| {
        let message = format!("cannot touch {}: {cause}", file.display());
        failure("unwritable-path", message, "run `cargo clean`, so that the next build checks")
    })
}
