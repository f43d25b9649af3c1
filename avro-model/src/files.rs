//! Schemas from files and folders.

use std::collections::HashSet;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

#[cfg(feature = "idl")]
use crate::idl::translate;
use crate::{Diagnostic, SchemaError, SchemaLimits, SchemaSet, Source};

type Result<T, E = SchemaError> = std::result::Result<T, E>;

impl SchemaSet {
    /// Reads and links the [`schema_files`] of `paths`.
    pub fn load(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        limits: &SchemaLimits,
    ) -> Result<Self, SchemaError> {
        let paths: Vec<_> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        let (files, folders) =
            (schema_files(&paths)?, Vec::from_iter(paths.into_iter().filter(|path| path.is_dir())));
        let sources = all(files.iter().map(|file| read(file, &display(file), &folders, limits)))?;
        #[cfg(feature = "idl")]
        let imports = (files.iter().filter(|file| has_extension(file, "avdl")))
            .flat_map(|file| crate::idl::imports(file, &folders))
            .collect();
        #[cfg(not(feature = "idl"))]
        let imports = Vec::new();
        Ok(Self { files, imports, ..Self::parse_with(sources, limits)? })
    }
}

/// Reads one file under another `name`. IDL is translated, with its imports looked for in `folders` too.
pub fn read_schema_file(file: &Path, name: &str, folders: &[PathBuf]) -> Result<Source> {
    read(file, name, folders, &SchemaLimits::STORED).map_err(|failure| vec![*failure].into())
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// The files among `paths`, and the schema files below the folders, each once. They are sorted,
/// so the order of `paths` makes no difference.
pub fn schema_files(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<PathBuf>> {
    Ok(all_files(paths)?.into_iter().filter(|file| !is_protobuf_or_json(file)).collect())
}

/// As [`schema_files`], for the files that are Protobuf or JSON Schema, and not Avro.
pub fn protobuf_and_json_files(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<Vec<PathBuf>> {
    Ok(all_files(paths)?.into_iter().filter(|file| is_protobuf_or_json(file)).collect())
}

/// `.json` is also the extension of data and of some Avro schemas, so a JSON Schema must say what it is.
fn is_protobuf_or_json(file: &Path) -> bool {
    let declares_draft = || fs::read_to_string(file).is_ok_and(|text| text.contains("\"$schema\""));
    has_extension(file, "proto")
        || (has_extension(file, "json")
            && (has_extension(&file.with_extension(""), "schema") || declares_draft()))
}

fn all_files(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<PathBuf>> {
    let mut files = all(paths.into_iter().map(|path| files_at(path.as_ref())))?.concat();
    if files.is_empty() {
        let error = Diagnostic::error("no-schemas", "no path was given");
        return Err(vec![error.help("name a schema file or a folder of them")].into());
    }
    files.sort_by_cached_key(|file| display(file));
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(fs::canonicalize(file).unwrap_or_else(|_| file.clone())));
    Ok(files)
}

/// Whether a search of a folder takes the file at this path below it. Hidden files and folders,
/// which editors and archivers leave behind, are passed over.
pub fn is_schema_file(relative: &Path) -> bool {
    ["avsc", "avpr", "avdl"].iter().any(|extension| has_extension(relative, extension))
        && !is_hidden(relative)
}

fn is_hidden(relative: &Path) -> bool {
    relative.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Every value, or every failure.
fn all<T>(results: impl Iterator<Item = Result<T, Box<Diagnostic>>>) -> Result<Vec<T>> {
    let mut failures = Vec::new();
    let values = results
        .filter_map(|result| result.map_err(|failure| failures.push(*failure)).ok())
        .collect();
    if failures.is_empty() { Ok(values) } else { Err(failures.into()) }
}

fn files_at(root: &Path) -> Result<Vec<PathBuf>, Box<Diagnostic>> {
    if !fs::metadata(root).map_err(|cause| missing(root, cause))?.is_dir() {
        return Ok(vec![root.to_owned()]);
    }
    let is_hidden = |path: &Path| path.strip_prefix(root).is_ok_and(is_hidden);
    let is_schema = |path: &Path| {
        path.strip_prefix(root).is_ok_and(is_schema_file) || is_protobuf_or_json(path)
    };
    let mut files = Vec::new();
    let walk = WalkDir::new(root).follow_links(true).into_iter();
    // A link that dangles, such as an editor's lock, or one that leads back up.
    let is_stray = |path: &Path| is_hidden(path) || (path.is_symlink() && !is_schema(path));
    for entry in walk.filter_entry(|entry| !is_hidden(entry.path())) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => files.extend(is_schema(entry.path()).then(|| entry.into_path())),
            Err(error) if error.path().is_some_and(is_stray) => {}
            Err(error) => return Err(unreadable(root, error)),
        }
    }
    if files.is_empty() {
        let message = format!("{} has no .avsc or other schema file", display(root));
        let help = "put schemas in it, or name a file with another extension by its own path";
        return Err(Diagnostic::error("no-schemas", message).help(help).into());
    }
    Ok(files)
}

fn read(
    file: &Path,
    name: &str,
    folders: &[PathBuf],
    limits: &SchemaLimits,
) -> Result<Source, Box<Diagnostic>> {
    if fs::metadata(file).is_ok_and(|metadata| metadata.len() > limits.max_bytes as u64) {
        return Err(limits.too_large(&display(file)).into());
    }
    if has_extension(file, "avdl") {
        let json = crate::Json::lay_out(&translate(file, folders)?);
        return Ok(Source::new(format!("{name} as JSON"), &json));
    }
    Ok(Source::new(name, &fs::read_to_string(file).map_err(|cause| unreadable(file, cause))?))
}

#[cfg(not(feature = "idl"))]
fn translate(file: &Path, _: &[PathBuf]) -> Result<String, Box<Diagnostic>> {
    let message = format!("{} is IDL, which needs the feature `idl`", display(file));
    let help = r#"in Cargo.toml, give avro-codegen `features = ["idl"]`"#;
    Err(Diagnostic::error("missing-feature", message).help(help).into())
}

/// The same on every platform, so that the order of files is too.
fn display(path: &Path) -> String {
    let path =
        path.strip_prefix(".").ok().filter(|rest| !rest.as_os_str().is_empty()).unwrap_or(path);
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn unreadable(path: &Path, cause: impl Display) -> Box<Diagnostic> {
    let error =
        Diagnostic::error("unreadable-path", format!("cannot read {}: {cause}", display(path)));
    error.help("a schema is a readable file of UTF-8 text").into()
}

fn missing(path: &Path, cause: impl Display) -> Box<Diagnostic> {
    let here = std::env::current_dir().unwrap_or_default();
    let siblings =
        fs::read_dir(here.join(path).parent().unwrap_or(&here)).into_iter().flatten().flatten();
    let siblings: Vec<_> =
        siblings.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let near = path.file_name().and_then(|name| {
        crate::closest(&name.to_string_lossy(), siblings.iter().map(String::as_str))
    });
    let help = match near {
        Some(near) => format!("did you mean `{}`?", display(&path.with_file_name(near))),
        None => format!("relative paths start from {}", here.display()),
    };
    unreadable(path, cause).help(help).into()
}
