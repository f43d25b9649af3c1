//! One-line tests for types whose schema is derived, and so is in no file that a build could check.

use std::path::{Path, PathBuf};
use std::{env, fs};

use avro_contract::__private::{
    Check, Contract, Outcome, Report, UNKNOWN_SUBJECT, write_atomically,
};
use avro_contract::Result;
use avro_model::__private::guess;
use avro_model::{Diagnostic, Json, Schema, SchemaLimits, SchemaSet, Source};

const RECORD_VARIABLE: &str = "AVRO_SNAPSHOT";

/// Checks a subject of the crate's `avro.toml` against its lock, with `schema` as its type.
///
/// With `AVRO_SNAPSHOT=1` it records the schema in the lock instead, as `cargo avro snapshot`
/// does for schema files.
///
/// # Panics
///
/// With the findings, unless the schema is compatible.
#[track_caller]
pub fn assert_contract(subject: &str, schema: &Schema) {
    conclude(check(subject, schema, |contract, check| {
        if env::var_os(RECORD_VARIABLE).is_some_and(|value| value == "1") {
            return record(contract, check);
        }
        Ok(check.against_lock(&contract.load_lock()?.unwrap_or_default()))
    }));
}

/// As [`assert_contract`], against the registry that `SCHEMA_REGISTRY_URL` names.
///
/// # Panics
///
/// With the findings, unless the schema is compatible; also if no registry is named or answers.
#[cfg(feature = "http")]
#[track_caller]
pub fn assert_contract_with_registry(subject: &str, schema: &Schema) {
    use crate::{BlockingClient, ClientConfig, Registry};

    conclude(check(subject, schema, |contract, check| {
        let unnamed = || {
            Diagnostic::error("no-registry", format!("{} is not set", ClientConfig::URL_VARIABLE))
        };
        let registry = BlockingClient::new(ClientConfig::from_env()?.ok_or_else(unnamed)?)?;
        let (live, lock) = (registry.fetch(&[subject])?, contract.load_lock()?);
        Ok(check.against_registry(Some(&registry), &live, lock.as_ref()))
    }));
}

/// Writes `schema` to a file, unless that holds it already. A relative path starts from the crate.
///
/// # Panics
///
/// If the file cannot be written.
#[track_caller]
pub fn export_schema(path: impl AsRef<Path>, schema: &Schema) {
    let (path, text) = (crate_root().join(path), Json::lay_out(&schema.to_json()));
    if !fs::read_to_string(&path).is_ok_and(|existing| Source::new("", &existing).text() == text) {
        conclude(write_atomically(&path, &text).map(|()| Report::default()));
    }
}

fn crate_root() -> PathBuf {
    env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default()
}

/// Runs `judge` on this subject alone, with the schema as its type.
fn check(
    name: &str,
    schema: &Schema,
    judge: impl FnOnce(&Contract, Check<'_>) -> Result<Report>,
) -> Result<Report> {
    let contract = Contract::load(&crate_root())?;
    let subject = contract.as_ref().and_then(|contract| contract.subject(name));
    let (Some(contract), Some(subject)) = (&contract, subject) else {
        let known = contract.iter().flat_map(Contract::subject_names);
        let add = format!("under [subjects], add {name:?} = {{ derived = true }}");
        let message = format!("avro.toml has no subject `{name}`");
        return Err(Diagnostic::error(UNKNOWN_SUBJECT, message)
            .help(guess(name, known, &add))
            .into());
    };
    // Laid out, so that a finding shows the field's own line.
    let source = Source::new("derived schema", &Json::lay_out(&schema.to_json()));
    let schemas = SchemaSet::parse_with([source], &SchemaLimits::STORED)?;
    let schema = schemas.schema(schemas.roots()[0]).into();
    judge(contract, Check::new(contract, &schemas).only(subject, &schema))
}

fn record(contract: &Contract, check: Check<'_>) -> Result<Report> {
    // Tests run side by side, in threads or in processes, and each rewrites the whole lock.
    let turn = fs::File::open(contract.root.join("Cargo.toml"));
    let _turn = turn.and_then(|file| file.lock().map(|()| file)).map_err(|cause| {
        Diagnostic::error(
            "unreadable-path",
            format!("cannot lock Cargo.toml to take turns with other tests: {cause}"),
        )
    })?;
    let mut lock = contract.load_lock()?.unwrap_or_default();
    let report = check.snapshot(&mut lock);
    if report.outcome() == Outcome::Compatible {
        lock.save(&contract.lock_path())?;
    }
    Ok(report)
}

#[track_caller]
fn conclude(result: Result<Report>) {
    let report = result.unwrap_or_else(Report::from);
    let text = Diagnostic::render_all(&report.diagnostics(), false)
        .replace("`cargo avro snapshot`", &format!("`{RECORD_VARIABLE}=1 cargo test`"));
    assert!(report.outcome() == Outcome::Compatible, "\n{text}\n");
    eprint!("{text}");
}
