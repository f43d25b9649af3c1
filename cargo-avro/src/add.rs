//! `add`. Nothing is written until everything has been fetched and found in order.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::{fs, io};

use avro_contract::__private::{Check, Contract, Report, Subject, write_atomically};
use avro_model::__private::{Case, rust_example, schema_files};
use avro_model::{SchemaSet, Source};
use avro_registry::{Format, Lock, Registry};
use toml_edit::{DocumentMut, InlineTable, Item, Table};

use crate::arguments::Add;
use crate::failure::{Result, failure};
use crate::output::Output;
use crate::pull::{next_lock, no_such_subject, without_type};
use crate::recall::Surroundings;
use crate::saving::{Files, with_line_ends_of};
use crate::subjects::matching;
use crate::workspace::{fetch, save_lock, wake_build};

pub fn add(request: &Add, output: &mut Output) -> Result<Report> {
    let (root, limits) = (request.scope.start()?, request.scope.limits.get());
    let (path, manifest) = (root.join(Contract::FILE), read_toml(&root.join("Cargo.toml"))?.1);
    if manifest.contains_key("workspace") && !manifest.contains_key("package") {
        let help = "go to the folder of the crate that will read them, or pass `--manifest-path`";
        return Err(failure(
            "no-contract",
            "subjects are added to one crate, and this is a workspace",
            help,
        ));
    }
    let contract_of =
        |text: &str| Contract::from_source(&root, Source::new(path.to_string_lossy(), text));
    let old = Contract::load(&root)?.map_or_else(|| contract_of(""), Ok)?;
    // Which names are taken cannot be told from files that do not parse.
    if let Ok(files) = schema_files(old.schema_paths())
        && !files.is_empty()
    {
        SchemaSet::load(old.schema_paths(), &limits)?;
    }

    let registry = request.registry.connect()?;
    let wanted = Vec::from_iter(matching(&registry, &request.patterns)?);
    let live = fetch(&registry, std::slice::from_ref(&old), &wanted, output)?;
    if let Some(subject) = wanted.iter().find(|subject| live.versions(subject).is_empty()) {
        return Err(no_such_subject(subject, &registry.subjects().unwrap_or_default()));
    }

    let (mut files, lacking) = (Files::for_adding(&live, request.force), without_type(&old));
    let needs_file =
        |name: &&str| old.subject(name).is_none() || lacking.iter().any(|it| it.name == *name);
    let mut types = files
        .save(&Vec::from_iter(wanted.iter().map(String::as_str).filter(needs_file)), Some(&old))?;
    types.retain(|subject, _| old.subject(subject).is_none());
    let text =
        with_subjects(&path, &types, !old.schema_paths().contains(&files.folder(Some(&old))))?;
    let (contract, around) = (contract_of(&text)?, Surroundings::of(&request.scope)?);
    let recalled = around.recall_moved(&contract)?;
    let mut lock = next_lock(&contract, &recalled.lock, &live, &registry, false)?;
    files.require_usable(&contract, &limits)?;
    files.require_compiling_protos(&contract)?;

    files.write(output)?;
    if !types.is_empty() {
        write_atomically(&path, &text)?;
        output.action("Wrote", &path.display().to_string());
        Some(root.join("build.rs"))
            .filter(|it| it.exists())
            .map_or(Ok(()), |it| wake_build(&it))?;
    }
    let schemas = contract.load_schemas(&limits)?;
    let check = Check::new(&contract, &schemas);
    check.note_live_versions(&mut lock);
    save_lock(&contract, &lock, output)?;
    around.release(&recalled.moved, output)?;

    let paths = rust_paths(&contract);
    for subject in wanted.iter().filter_map(|name| contract.subject(name)) {
        let verb = if types.contains_key(&*subject.name) { "Added" } else { "Listed" };
        output
            .action(verb, &format!("{} {}", subject.name, whereabouts(subject, &schemas, &paths)));
    }
    next_steps(&contract, &manifest, &lock).iter().for_each(|step| output.action("Next", step));
    // The latest version need not read the earlier ones, and the build would fail on that.
    let mut report = check.against_lock(&lock);
    report.verdicts.clear();
    Ok(report)
}

/// A file that does not exist is empty.
fn read_toml(path: &Path) -> Result<(String, DocumentMut)> {
    let failed = |cause: &dyn std::fmt::Display| {
        failure(
            "unreadable-path",
            format!("cannot read {}: {cause}", path.display()),
            "mend it first",
        )
    };
    let text = match fs::read_to_string(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => String::new(),
        text => text.map_err(|cause| failed(&cause))?,
    };
    let document = text.parse().map_err(|cause: toml_edit::TomlError| failed(&cause.message()))?;
    Ok((text, document))
}

/// The text of `avro.toml` with these subjects as a consumer's.
fn with_subjects(
    path: &Path,
    types: &BTreeMap<&str, String>,
    lacks_folder: bool,
) -> Result<String> {
    let (text, mut document) = read_toml(path)?;
    let lacks_heading = |table: &Table| table.is_implicit() && !table.is_dotted();
    if document.get("subjects").is_none_or(|it| it.as_table().is_some_and(lacks_heading)) {
        // As text, the heading comes after every comment.
        let gap = if text.is_empty() { "" } else { "\n\n" };
        document = format!("{}{gap}[subjects]\n", text.trim_end()).parse().unwrap_or(document);
    }
    if let Some(schemas) =
        document.get_mut("schemas").and_then(Item::as_value_mut).filter(|_| lacks_folder)
    {
        let mut all =
            schemas.as_array().cloned().unwrap_or_else(|| schemas.as_str().into_iter().collect());
        all.push(Contract::DEFAULT_SCHEMAS);
        *all.decor_mut() = schemas.decor().clone();
        *schemas = all.into();
    }
    if let Some(subjects) =
        document.entry("subjects").or_insert(toml_edit::table()).as_table_like_mut()
    {
        for (subject, name) in types {
            let entry = InlineTable::from_iter([("type", &**name), ("role", "consumer")]);
            subjects.insert(subject, toml_edit::value(entry));
        }
    }
    Ok(with_line_ends_of(path, &document.to_string()))
}

/// Such as `as fleet::Envelope`, or for a file with several types, `in order.proto`.
fn whereabouts(subject: &Subject, schemas: &SchemaSet, paths: &HashMap<String, String>) -> String {
    let Some(name) = &subject.type_name else { return "as a derived type".into() };
    let of_file = || Some(Case::UpperCamel.apply(name.strip_suffix(".avsc")?));
    let primitive = || {
        let schema = subject.schema(schemas).ok()??;
        Some(rust_example(schema.graph(), schema.root())).filter(|_| schema.name().is_none())
    };
    let path = paths.get(name).cloned().or_else(of_file).or_else(primitive);
    path.map_or_else(|| format!("in {name}"), |path| format!("as {path}"))
}

/// By full name, as the default options have them.
fn rust_paths(contract: &Contract) -> HashMap<String, String> {
    let generated = avro_codegen::Config::new().generate(contract.schema_paths());
    let types = generated.iter().flat_map(|generated| generated.types());
    types.map(|each| (each.avro_name().into(), each.rust_path().into())).collect()
}

/// What the crate lacks in order to read its subjects.
fn next_steps(contract: &Contract, manifest: &DocumentMut, lock: &Lock) -> Vec<String> {
    let has = |format| lock.all_versions().any(|version| version.schema.format == format);
    let formats = [(Format::Protobuf, "protobuf"), (Format::Json, "json-schema")];
    let formats = Vec::from_iter(formats.into_iter().filter(|it| has(it.0)).map(|it| it.1));
    let with_rdkafka = [&["rdkafka"], &formats[..]].concat();
    let needed = [
        ("dependencies", "avro-wire", &[][..], &[][..]),
        ("dependencies", "avro-kafka", &formats, &with_rdkafka),
        ("build-dependencies", "avro-codegen", &formats, &formats),
    ];
    let mut steps = Vec::new();
    for (table, name, required, suggested) in needed {
        let entry = manifest.get(table).and_then(|all| all.get(name));
        let features = entry.and_then(|entry| entry.get("features")).and_then(Item::as_array);
        let lacks =
            |wanted: &&str| !features.into_iter().flatten().any(|it| it.as_str() == Some(wanted));
        let wanted = Vec::from_iter(
            if entry.is_some() { required } else { suggested }.iter().copied().filter(lacks),
        );
        let features = if wanted.is_empty() {
            String::new()
        } else {
            format!(" with `features = {wanted:?}`")
        };
        if entry.is_none() || !wanted.is_empty() {
            steps.push(format!("in Cargo.toml, put `{name}`{features} under [{table}]"));
        }
    }
    if !fs::read_to_string(contract.root.join("build.rs"))
        .is_ok_and(|code| code.contains("avro_codegen"))
    {
        steps.push(format!("in build.rs, call `avro_codegen::compile({:?})?`", contract.schemas));
        steps.push("in your code, write `avro_wire::include_avro!();`".into());
    }
    steps
}
