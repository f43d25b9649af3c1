//! The crates of a commit: their contracts, their locks and their schemas.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use avro_contract::__private::{Committed, Contract};
use avro_model::__private::{is_schema_file, read_schema_file, schema_files};
use avro_model::{Diagnostic, SchemaLimits, SchemaSet, Source};
use avro_registry::Lock;
use tempfile::TempDir;

use crate::failure::{Result, failure};
use crate::git::{Found, Tree};

/// A commit's crates. Schemas are read from copies on disk, where imports find each other.
pub struct Base<'r> {
    tree: Tree<'r>,
    copies: TempDir,
    /// Each crate's folder in the repository, sorted.
    folders: Vec<PathBuf>,
    /// For each of the folders. They have no schemas until those are loaded.
    pub crates: Vec<Committed>,
    loaded: HashSet<usize>,
}

impl<'r> Base<'r> {
    /// Finds every folder with a contract or a lock, and adds the `present` ones.
    pub fn new(tree: Tree<'r>, present: &[PathBuf]) -> Result<Self> {
        let names = [Contract::FILE, Contract::LOCK_FILE];
        let marked = tree.paths().filter(|path| names.iter().any(|name| path.ends_with(name)));
        let folders =
            marked.filter_map(Path::parent).map(Path::to_owned).chain(present.iter().cloned());
        let folders = Vec::from_iter(BTreeSet::from_iter(folders));
        let mut files = Vec::new();
        for folder in &folders {
            for name in names {
                match tree.files_at(&folder.join(name)) {
                    Err(error) if present.contains(folder) => return Err(error),
                    found => files.extend(found.unwrap_or_default()),
                }
            }
        }
        let mut texts = files.iter().map(|(path, _)| path).zip(tree.read(&files)?).peekable();
        let copies = tempfile::tempdir().map_err(unwritable)?;
        let mut crates = Vec::new();
        for folder in &folders {
            let [contract, lock] = names.map(|name| {
                let (path, text) = texts.next_if(|(path, _)| **path == folder.join(name))?;
                Some(Source::new(
                    format!("{}:{}", tree.name, path.display()),
                    &String::from_utf8_lossy(&text),
                ))
            });
            let root = copies.path().join(folder);
            // A contract that was invalid then must not stop the commit that mends it.
            let contract = contract.map(|source| Contract::from_source(&root, source));
            crates.push(Committed {
                has_invalid_contract: matches!(contract, Some(Err(_))),
                contract: contract.and_then(Result::ok).map_or_else(
                    || Contract::from_source(&root, Source::new("", "schemas = []")),
                    Ok,
                )?,
                lock: lock.map_or_else(|| Ok(Lock::default()), Lock::from_source),
                schemas: SchemaSet::parse([])?,
                broken: Vec::new(),
            });
        }
        Ok(Self { tree, copies, folders, crates, loaded: HashSet::new() })
    }

    pub fn name(&self) -> &str {
        &self.tree.name
    }

    /// The paths whose change would change what has been read.
    pub fn paths_read(&self) -> Vec<PathBuf> {
        self.tree.paths_visited()
    }

    pub fn position(&self, folder: &Path) -> Option<usize> {
        self.folders.binary_search_by(|each| each.as_path().cmp(folder)).ok()
    }

    pub fn folder(&self, position: usize) -> &Path {
        &self.folders[position]
    }

    /// The paths of a crate's schemas, from the top of the repository.
    fn schema_paths(&self, position: usize) -> Result<Vec<PathBuf>> {
        let paths = self.crates[position]
            .contract
            .schemas
            .iter()
            .map(|path| self.folders[position].join(path));
        paths.map(|path| normal(&path).ok_or_else(|| self.tree.lacks(&path))).collect()
    }

    /// Reads a crate's schemas, unless that has been done.
    pub fn load(&mut self, position: usize) -> Result<()> {
        if self.loaded.contains(&position) {
            return Ok(());
        }
        let (paths, mut files) = (self.schema_paths(position)?, Vec::new());
        for path in &paths {
            let is_wanted = |(file, _): &Found<'_>| file == path || is_schema(file);
            files.extend(self.tree.files_at(path)?.into_iter().filter(is_wanted));
        }
        // IDL can import from anywhere.
        if files
            .iter()
            .any(|(file, _)| file.extension().is_some_and(|extension| extension == "avdl"))
        {
            let others = self.tree.paths().filter(|path| is_schema_file(path));
            files.extend(others.flat_map(|path| self.tree.files_at(path).unwrap_or_default()));
        }
        let top = self.copies.path();
        fs::create_dir_all(top.join(&self.folders[position])).map_err(unwritable)?;
        for ((file, _), text) in files.iter().zip(self.tree.read(&files)?) {
            let copy = top.join(normal(file).ok_or_else(|| self.tree.lacks(file))?);
            fs::create_dir_all(copy.parent().unwrap_or(top))
                .and_then(|()| fs::write(&copy, text))
                .map_err(unwritable)?;
        }

        let copies: Vec<_> = paths.iter().map(|path| top.join(path)).collect();
        let folders: Vec<_> = copies.iter().filter(|path| path.is_dir()).cloned().collect();
        let committed = &mut self.crates[position];
        let mut sources = Vec::new();
        for file in BTreeSet::from_iter(
            copies.iter().flat_map(|path| schema_files([path]).unwrap_or_default()),
        ) {
            let name =
                format!("{}:{}", self.tree.name, file.strip_prefix(top).unwrap_or(&file).display());
            match read_schema_file(&file, &name, &folders) {
                Ok(source) => sources.push(source),
                Err(error) => committed.broken.extend_from_slice(error.diagnostics()),
            }
        }
        committed.schemas = without_broken_files(sources, &mut committed.broken)?;
        committed.contract.schemas = copies.into_iter().filter(|path| path.exists()).collect();
        self.loaded.insert(position);
        Ok(())
    }
}

/// Leaves out each file that is wrong, and then those that needed it.
fn without_broken_files(
    mut sources: Vec<Source>,
    broken: &mut Vec<Diagnostic>,
) -> Result<SchemaSet> {
    loop {
        let copies = sources.iter().map(|source| Source::new(source.name(), source.text()));
        let error = match SchemaSet::parse_with(copies, &SchemaLimits::STORED) {
            Ok(schemas) => return Ok(schemas),
            Err(error) => error,
        };
        let errors =
            error.diagnostics().iter().filter(|each| each.severity == avro_model::Severity::Error);
        // Of two definitions that conflict, either may be the one that was in use.
        let places = errors
            .clone()
            .flat_map(|each| each.location.iter().chain(each.related.iter().map(|(at, _)| at)));
        let (wrong, count) =
            (HashSet::<_>::from_iter(places.map(|at| at.source().name())), sources.len());
        sources.retain(|source| !wrong.contains(source.name()));
        if sources.len() == count {
            return Err(error.into());
        }
        broken.extend(errors.cloned());
    }
}

fn is_schema(file: &Path) -> bool {
    let has_extension =
        |extension: &str| file.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    is_schema_file(Path::new(file.file_name().unwrap_or_default()))
        || has_extension("proto")
        || has_extension("json")
}

/// Without `.` and `..`; `None` if it leads out of the repository.
fn normal(path: &Path) -> Option<PathBuf> {
    path.components().try_fold(PathBuf::new(), |mut normal, part| match part {
        Component::CurDir => Some(normal),
        Component::ParentDir => normal.pop().then_some(normal),
        Component::Normal(name) => Some(normal.join(name)),
        _ => None,
    })
}

fn unwritable(cause: std::io::Error) -> avro_registry::Error {
    failure("unwritable-path", format!("cannot write temporary files: {cause}"), "check TMPDIR")
}
