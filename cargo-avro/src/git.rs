//! Files as they were in a commit.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use avro_model::{SchemaLimits, SchemaSet, Source, is_schema_file, read_schema_file};
use avro_registry::{ForeignSchema, write_atomically};

use crate::{Result, failure};

/// A commit, seen from one folder of its repository.
pub struct Commit<'c> {
    folder: &'c Path,
    reference: &'c str,
    id: String,
}

impl<'c> Commit<'c> {
    pub fn find(folder: &'c Path, reference: &'c str) -> Result<Self> {
        let mut commit = Self { folder, reference, id: String::new() };
        let id = commit.git(
            ["rev-parse", "--verify", "--end-of-options", &format!("{reference}^{{commit}}")],
            "",
        )?;
        commit.id = id.trim().to_owned();
        Ok(commit)
    }

    pub fn file(&self, path: &str) -> Result<Option<Source>> {
        Ok(self.read(&[path])?.pop())
    }

    /// Whether each of a schema's files was as it is now.
    pub fn has(&self, schema: &ForeignSchema) -> bool {
        schema.files.iter().all(|file| {
            let path =
                file.path.as_deref().and_then(|path| path.strip_prefix(self.folder).ok()?.to_str());
            path.and_then(|path| self.file(path).ok()?)
                .is_some_and(|former| former.text() == file.text)
        })
    }

    /// The set is empty if the commit has none of `paths`.
    pub fn schemas(&self, paths: &[PathBuf]) -> Result<SchemaSet> {
        let paths: Vec<_> = paths.iter().map(|path| self.behind_links(path)).collect();
        let options = ["ls-tree", "-r", "-z", &self.id, "--"].map(OsStr::new);
        let listing = self.git(
            options.into_iter().chain(paths.iter().map(|path| {
                if path.as_os_str().is_empty() { OsStr::new(".") } else { path.as_os_str() }
            })),
            "",
        )?;
        let mut files = Vec::new();
        for (mode, file) in
            listing.split_terminator('\0').filter_map(|entry| entry.split_once('\t'))
        {
            let Some(below) = paths.iter().find_map(|path| Path::new(file).strip_prefix(path).ok())
            else {
                continue;
            };
            // A commit holds neither a submodule's files nor those behind a link to a folder.
            if mode.starts_with("160000")
                || (mode.starts_with("120000") && self.folder.join(file).is_dir())
            {
                let message = format!(
                    "{file} is a submodule or a link to a folder, whose schemas {} does not hold",
                    self.reference
                );
                return Err(failure(
                    "git",
                    message,
                    "check against the lock, or list a link's target in `schemas` itself",
                ));
            }
            files.extend((below.as_os_str().is_empty() || is_schema_file(below)).then_some(file));
        }
        let sources = self.read(&files)?;
        let has_idl = files.iter().any(|file| file.ends_with(".avdl"));
        let sources = if has_idl { translated(&files, &sources, &paths)? } else { sources };
        Ok(SchemaSet::parse_with(sources, &SchemaLimits::STORED)?)
    }

    /// The shortest way to a path that leads through no link, as git lists it.
    fn behind_links(&self, path: &Path) -> PathBuf {
        let real = |path: &Path| self.folder.join(path).canonicalize();
        let (Ok(from), Ok(to)) = (real(Path::new(".")), real(path)) else {
            return path.strip_prefix(".").unwrap_or(path).to_owned();
        };
        let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
        from.iter().skip(shared).map(|_| OsStr::new("..")).chain(to.iter().skip(shared)).collect()
    }

    /// Those of `files` that exist.
    fn read(&self, files: &[&str]) -> Result<Vec<Source>> {
        let requests: String = files.iter().map(|file| format!("{}:./{file}\n", self.id)).collect();
        let replies = self.git(["cat-file", "--batch", "--follow-symlinks"], &requests)?;
        let (mut rest, mut sources) = (replies.as_str(), Vec::new());
        for file in files {
            let name = format!("{}:{}", self.reference, self.folder.join(file).display());
            let (header, after) = rest.split_once('\n').unwrap_or_default();
            rest = after;
            if header.ends_with(" missing") {
                continue;
            }
            let content = header
                .split_once(" blob ")
                .and_then(|(_, size)| after.split_at_checked(size.parse().ok()?));
            let (text, after) = content.ok_or_else(|| {
                failure(
                    "git",
                    format!("{name} is not a file in the repository"),
                    "replace the link with the file",
                )
            })?;
            sources.push(Source::new(name, text));
            rest = after.strip_prefix('\n').unwrap_or(after);
        }
        Ok(sources)
    }

    fn git(
        &self,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
        input: &str,
    ) -> Result<String> {
        let failed = |cause: &dyn std::fmt::Display| {
            let message = format!("git cannot read `{}`: {cause}", self.reference);
            failure("git", message, "name a commit that this clone has; in CI, fetch it first")
        };
        let mut git = Command::new("git");
        git.current_dir(self.folder.join(".")).arg("--literal-pathspecs").args(arguments);
        let mut git = git
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|cause| failed(&cause))?;
        let stdin = git.stdin.take();
        // Git answers while it is still being asked, so one thread for both could fill a pipe.
        let result = std::thread::scope(|threads| {
            threads.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            git.wait_with_output()
        });
        match result.map_err(|cause| failed(&cause))? {
            done if done.status.success() => {
                String::from_utf8(done.stdout).map_err(|cause| failed(&cause))
            }
            done => Err(failed(&String::from_utf8_lossy(&done.stderr).trim())),
        }
    }
}

/// IDL is read from disk, beside what it imports.
fn translated(files: &[&str], sources: &[Source], folders: &[PathBuf]) -> Result<Vec<Source>> {
    let failed = |cause: std::io::Error| {
        failure("unwritable-path", format!("cannot write temporary files: {cause}"), "check TMPDIR")
    };
    let scratch = tempfile::tempdir().map_err(failed)?;
    let inside = |path: &Path| {
        scratch.path().join(PathBuf::from_iter(path.iter().filter(|part| *part != "..")))
    };
    let copies: Vec<_> = files.iter().map(|file| inside(Path::new(file))).collect();
    copies
        .iter()
        .zip(sources)
        .try_for_each(|(copy, source)| write_atomically(copy, source.text()))?;
    let folders: Vec<_> = folders.iter().map(|folder| inside(folder)).collect();
    copies
        .iter()
        .zip(sources)
        .map(|(copy, source)| Ok(read_schema_file(copy, source.name(), &folders)?))
        .collect()
}
