//! The build's check of `avro.toml`: against the lock, and on request against the registry.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU8, Ordering};
use std::{env, fs};

use avro_contract::__private::{
    Check, Contract, Outcome, Report, Status, UNJUDGED, UNKNOWN_SUBJECT, UNRECORDED, Verdict,
};
use avro_model::__private::schema_files;
use avro_model::{Diagnostic, SchemaLimits, SchemaSet, Severity};

use crate::{Error, cargo};

const URL_VARIABLE: &str = "SCHEMA_REGISTRY_URL";

/// What a build checks against. Each includes the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    Lock = 1,
    Registry,
}

/// Checks the contract of the crate that is being built, which has just compiled `compiled`.
pub(crate) fn check(
    compiled: &SchemaSet,
    limits: &SchemaLimits,
    reach: Reach,
    out_dir: &Path,
) -> Result<(), Error> {
    static REACHED: AtomicU8 = AtomicU8::new(0);

    if reach == Reach::Registry && !cfg!(feature = "registry") {
        let error = Diagnostic::error(
            "missing-feature",
            "`verify_with_registry` needs the feature `registry`",
        );
        return Err(error
            .help(r#"in Cargo.toml, give avro-codegen `features = ["registry"]`"#)
            .into());
    }
    let (root, is_own) = (crate_root(), !is_someone_elses_build());
    if is_own {
        cargo::watch_for(&root.join(Contract::FILE), out_dir)?;
    }
    let Some(contract) = Contract::load(&root)? else {
        if is_own && root.join(Contract::LOCK_FILE).exists() {
            let warning = Diagnostic::warning(
                "nothing-checked",
                "nothing was checked: there is an avro.lock, but no avro.toml",
            );
            cargo::warn(&[warning.help("restore avro.toml, or delete the lock too")]);
        }
        let error = Diagnostic::error(
            "no-contract",
            "`verify_with_registry` needs an avro.toml that names the subjects",
        );
        return if reach == Reach::Lock {
            Ok(())
        } else {
            Err(error.help("run `cargo avro init`").into())
        };
    };
    let is_all = require_listed(compiled, &contract)?;
    // A build script can compile several sets, but has one contract.
    if REACHED.fetch_max(reach as u8, Ordering::Relaxed) >= reach as u8 {
        return Ok(());
    }
    contract.schema_paths().iter().try_for_each(|path| cargo::watch(path))?;
    let schemas = if is_all { compiled.clone() } else { contract.load_schemas(limits)? };
    schemas.imports().iter().try_for_each(|path| cargo::watch(path))?;
    let lock = contract.load_lock()?;
    if is_own {
        cargo::watch_for(&contract.lock_path(), out_dir)?;
    }

    let check = Check::new(&contract, &schemas);
    let mut report =
        lock.as_ref().map_or_else(|| check.types_only(), |lock| check.against_lock(lock));
    report.downgrade(UNRECORDED);
    let live: Option<Report> = match reach {
        #[cfg(feature = "registry")]
        Reach::Registry if is_own => against_registry(&contract, check, lock.as_ref(), out_dir)?,
        _ => None,
    };
    match live {
        Some(live) => {
            // The registry has just said whether the subject exists.
            report.downgrade(UNKNOWN_SUBJECT);
            report.problems.retain(|problem| problem.diagnostic.code != UNJUDGED);
            report.extend(live);
        }
        None => {
            let is_compared = |each: &Verdict| {
                !matches!(each.status, Status::New | Status::Derived | Status::Unchecked)
            };
            let was_in_vain =
                reach == Reach::Registry && is_own && !report.verdicts.iter().any(is_compared);
            let mut skipped = what_was_skipped(&contract, lock.is_some(), reach);
            if let Some(skipped) = skipped.as_mut().filter(|_| was_in_vain && is_ci()) {
                skipped.severity = Severity::Error;
                skipped.notes.push(
                    "with `CI` set, a build that was asked to verify must check something".into(),
                );
            }
            report.problems.extend(skipped.map(Into::into));
        }
    }
    // An import that is not registered yet keeps even a registry from judging.
    report.downgrade(UNJUDGED);
    if report.outcome() != Outcome::Compatible {
        return Err(report.diagnostics().into());
    }
    cargo::warn(&report.diagnostics());
    Ok(())
}

/// Nobody reads warnings there.
fn is_ci() -> bool {
    cargo::watch_variable("CI");
    env::var("CI").is_ok_and(|value| !matches!(&*value.to_lowercase(), "" | "0" | "false"))
}

/// Empty where cargo runs a build script, so that diagnostics show short paths.
fn crate_root() -> PathBuf {
    let manifest = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    manifest.filter(|folder| real(folder) != real(Path::new("."))).unwrap_or_default()
}

fn real(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// Code must not come from other files than the check reads. Returns whether they are the same.
fn require_listed(compiled: &SchemaSet, contract: &Contract) -> Result<bool, Error> {
    let listed = schema_files(contract.schema_paths());
    let listed: HashSet<_> = listed.unwrap_or_default().iter().map(|file| real(file)).collect();
    let Some(file) = compiled.files().iter().find(|file| !listed.contains(&real(file))) else {
        return Ok(listed.len() == compiled.files().len());
    };
    let message = format!(
        "build.rs compiles {}, which is not among avro.toml's schemas, {:?}",
        file.display(),
        contract.schemas
    );
    Err(Diagnostic::error("schemas-differ", message)
        .help("give `schemas` in avro.toml the paths that build.rs compiles")
        .into())
}

/// Whether the crate came from a registry or from git, is vendored, or is on docs.rs.
fn is_someone_elses_build() -> bool {
    let root = real(&crate_root().join("."));
    let cargo_home = env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cargo")));
    env::var_os("DOCS_RS").is_some()
        || root.join(".cargo-checksum.json").exists()
        || cargo_home.is_some_and(|home| root.starts_with(real(&home)))
}

#[cfg(feature = "registry")]
fn against_registry(
    contract: &Contract,
    check: Check<'_>,
    lock: Option<&avro_contract::Lock>,
    out_dir: &Path,
) -> Result<Option<Report>, Error> {
    use avro_registry::{BlockingClient, ClientConfig, Registry};

    cargo::watch_variable(URL_VARIABLE);
    let Some(config) = ClientConfig::from_env()? else { return Ok(None) };
    // The registry can change at any time, and cargo always reruns a script that watches a missing file.
    cargo::watch(&out_dir.join("always-ask-the-registry"))?;
    let registry = BlockingClient::new(config)?;
    let live = registry.fetch(&contract.subject_names())?;
    Ok(Some(check.against_registry(Some(&registry), &live, lock)))
}

fn what_was_skipped(contract: &Contract, has_lock: bool, reach: Reach) -> Option<Diagnostic> {
    let nothing = |cause: &str| {
        Diagnostic::warning("nothing-checked", format!("nothing was checked: {cause}"))
    };
    let fill = "run `cargo avro pull`, or without a registry, `cargo avro snapshot`";
    match (has_lock, reach) {
        _ if contract.subjects.is_empty() => {
            Some(nothing("avro.toml names no subject").help("list them under [subjects]"))
        }
        (true, Reach::Lock) => None,
        (true, Reach::Registry) => Some(Diagnostic::warning(
            "registry-not-checked",
            format!("only avro.lock was checked: {URL_VARIABLE} is not set"),
        )),
        (false, Reach::Lock) => Some(nothing("there is no avro.lock").help(fill)),
        (false, Reach::Registry) => Some(
            nothing(&format!("there is no avro.lock, and {URL_VARIABLE} is not set")).help(fill),
        ),
    }
}
