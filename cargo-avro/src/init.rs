//! `init`.

use std::collections::{BTreeMap, HashSet};

use avro_contract::__private::{Contract, Report, write_atomically};
use avro_model::__private::schema_files;
use avro_model::{Name, SchemaLimits, SchemaSet};
use heck::ToKebabCase;
use toml_writer::{ToTomlKey, ToTomlValue};

use crate::failure::{Result, failure};
use crate::output::Output;
use crate::workspace::{nearest_crate, wake_build};

pub fn init(schemas: &[String], limits: &SchemaLimits, output: &mut Output) -> Result<Report> {
    let root = nearest_crate();
    let path = root.join(Contract::FILE);
    if path.exists() {
        let message = format!("{} exists already", path.display());
        return Err(failure("file-exists", message, "edit it, or delete it first"));
    }
    // A crate that starts by pulling has no schemas yet.
    let set = match schema_files(schemas.iter().map(|path| root.join(path))) {
        Err(_) if schemas == [Contract::DEFAULT_SCHEMAS] => SchemaSet::parse([])?,
        files => SchemaSet::load(files?, limits)?,
    };
    let mut subjects = BTreeMap::new();
    for name in outermost_types(&set) {
        let choices = [name.simple(), name.full()].map(|it| it.to_kebab_case() + "-value");
        let free = choices.into_iter().find(|subject| !subjects.contains_key(subject));
        subjects.insert(free.unwrap_or(name.to_string()), name.full().to_toml_value());
    }
    let line = |(subject, name): (String, String)| format!("{} = {name}\n", subject.to_toml_key());
    let subjects = String::from_iter(subjects.into_iter().map(line));
    let text = format!(
        "# Which types travel under which subjects. build.rs and `cargo avro` check \
         them.\nschemas = {}\n\n[subjects]\n# A subject is usually its topic's name and `-value`. \
         Rename these to match.\n{subjects}# payments-value = {{ type = \"com.example.Payment\", \
         role = \"consumer\" }}\n# tips-value = {{ type = \"com.example.Tip\", level = \"FULL\", \
         new = true }}\n",
        schemas.to_toml_value()
    );
    write_atomically(&path, &text)?;
    output.action("Wrote", &path.display().to_string());
    let build_script = root.join("build.rs");
    if build_script.exists() {
        wake_build(&build_script)?;
    } else {
        output.action("Next", &format!("call `avro_codegen::compile({schemas:?})` from build.rs"));
    }
    let edit = if subjects.is_empty() {
        "no file has a named type at its top, so list the subjects yourself"
    } else {
        "check the subjects' names"
    };
    let fill = "run `cargo avro pull`, or without a registry, `cargo avro snapshot`";
    output.action("Next", &format!("{edit}; then {fill}"));
    Ok(Report::default())
}

/// The top-level types of files that no other such type holds.
fn outermost_types(schemas: &SchemaSet) -> Vec<&Name> {
    let graph = schemas.graph();
    let inside = |root| graph.reachable([root]).into_iter().filter(move |id| *id != root);
    let held: HashSet<_> = schemas.roots().iter().copied().flat_map(inside).collect();
    let outermost = schemas.roots().iter().filter(|root| !held.contains(root));
    let mut names = Vec::from_iter(outermost.filter_map(|root| graph[*root].name()));
    names.sort();
    names.dedup();
    names
}
