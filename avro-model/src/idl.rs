//! Avro IDL, which the crate avdl turns into a protocol's JSON.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::Diagnostic;

/// The protocol with every type of an IDL file. Imports are looked for beside it, and then in `folders`.
pub(crate) fn translate(file: &Path, folders: &[PathBuf]) -> Result<String, Box<Diagnostic>> {
    let (mut whole, mut each_type) = (avdl::Idl::new(), avdl::Idl2Schemata::new());
    for folder in folders {
        whole.import_dir(folder);
        each_type.import_dir(folder);
    }
    let main = whole.convert(file).ok().map(|output| output.json);
    if let Some(protocol) = main.as_ref().filter(|json| json.get("protocol").is_some()) {
        return Ok(protocol.to_string());
    }
    // A file without a protocol may have a main schema, and types that this does not use.
    let named = each_type.extract(file).map_err(|report| {
        let label = report.labels().and_then(|mut labels| labels.next());
        let span = label
            .as_ref()
            .and_then(|label| report.source_code()?.read_span(label.inner(), 0, 0).ok());
        let place = span.map_or(file.display().to_string(), |span| {
            format!("{}:{}:{}", span.name().unwrap_or_default(), span.line() + 1, span.column() + 1)
        });
        let causes: Vec<_> = report.chain().map(ToString::to_string).collect();
        let error = Diagnostic::error("invalid-idl", format!("{place}: {}", causes.join(": ")));
        Diagnostic { help: report.help().map(|help| help.to_string()), ..error }
    })?;
    let types: Vec<_> = main
        .iter()
        .chain(named.schemas.iter().map(|named| &named.schema))
        .map(ToString::to_string)
        .collect();
    Ok(format!(r#"{{"protocol":"","types":[{}]}}"#, types.join(",")))
}

/// The files that an IDL file imports, directly or not, which avdl does not tell. An import inside a
/// comment counts too, which costs at most a needless build.
pub(crate) fn imports(file: &Path, folders: &[PathBuf]) -> BTreeSet<PathBuf> {
    let (mut pending, mut found) = (vec![file.to_owned()], BTreeSet::new());
    while let Some(file) = pending.pop() {
        let text = fs::read_to_string(&file).unwrap_or_default();
        for name in text.split("import").skip(1).filter_map(|after| after.split('"').nth(1)) {
            let mut candidates = file
                .parent()
                .into_iter()
                .chain(folders.iter().map(PathBuf::as_path))
                .map(|folder| folder.join(name));
            let imported = candidates
                .find(|candidate| candidate.is_file())
                .and_then(|path| fs::canonicalize(path).ok());
            pending.extend(imported.filter(|path| found.insert(path.clone())));
        }
    }
    found
}
