//! Files as they were in a commit, through links and submodules.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use avro_model::Source;

use crate::failure::{Result, failure};

/// Links can lead in a circle. This is where Linux gives up too.
const MOST_LINKS: usize = 40;

/// The repository that holds a folder.
pub struct Repository {
    /// Its top folder, through no link.
    pub root: PathBuf,
    /// Where its submodules keep their objects, so that one git process can read them all.
    object_folders: OsString,
}

/// One commit's files, by their paths from the top folder.
pub struct Tree<'r> {
    repository: &'r Repository,
    pub name: String,
    entries: BTreeMap<PathBuf, Entry>,
    submodules: Vec<PathBuf>,
    /// Where [`Tree::files_at`] has looked, and the links on its way.
    visited: RefCell<BTreeSet<PathBuf>>,
}

/// A file as one commit had it.
pub struct Revision {
    pub commit: String,
    /// From the top folder.
    pub folder: PathBuf,
    pub source: Source,
}

enum Entry {
    File {
        id: String,
    },
    Link(PathBuf),
    /// A submodule whose commit this clone lacks.
    Absent,
}

impl Repository {
    pub fn around(folder: &Path) -> Result<Self> {
        let here = Self { root: folder.join("."), object_folders: OsString::new() };
        let answer =
            here.text(&["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir"])?;
        let (root, git_folder) = answer.trim_end().split_once('\n').unwrap_or_default();
        let (mut pending, mut folders) = (vec![Path::new(git_folder).join("modules")], Vec::new());
        // A clone that was added as a submodule keeps its own `.git` folder.
        if Path::new(root).join(".gitmodules").is_file() {
            let each = [
                "submodule",
                "foreach",
                "--quiet",
                "--recursive",
                "git rev-parse --absolute-git-dir",
            ];
            pending.extend(here.text(&each).unwrap_or_default().lines().map(PathBuf::from));
        }
        while let Some(folder) = pending.pop() {
            if folder.join("HEAD").is_file() {
                folders.push(folder.join("objects"));
                pending.push(folder.join("modules"));
            } else {
                pending.extend(
                    fs::read_dir(folder).into_iter().flatten().flatten().map(|each| each.path()),
                );
            }
        }
        Ok(Self {
            root: real(Path::new(root)),
            object_folders: env::join_paths(folders).unwrap_or_default(),
        })
    }

    /// A path on disk as the repository spells it, if it is inside.
    pub fn relative(&self, path: &Path) -> Option<PathBuf> {
        Some(real(path).strip_prefix(&self.root).ok()?.to_owned())
    }

    pub fn commit(&self, reference: &str) -> Result<String> {
        let id = self.text(&[
            "rev-parse",
            "--verify",
            "--end-of-options",
            &format!("{reference}^{{commit}}"),
        ]);
        id.map(|id| id.trim().to_owned()).map_err(|cause| {
            let help = "name a commit that this clone has; in CI, fetch it first";
            failure("git", format!("git cannot read `{reference}`: {cause}"), help)
        })
    }

    /// The commits from `first` to `HEAD` that changed one of `paths`, parents before children.
    pub fn commits_since(&self, first: &str, paths: &BTreeSet<PathBuf>) -> Result<Vec<String>> {
        let path = |path| format!("{}\n", Path::new(".").join(path).display());
        let input = format!("HEAD\n^{first}\n--\n{}", String::from_iter(paths.iter().map(path)));
        let listing = [
            "--literal-pathspecs",
            "rev-list",
            "--full-history",
            "--date-order",
            "--reverse",
            "--stdin",
        ];
        let found = self.run(&listing, &input)?;
        Ok([first]
            .into_iter()
            .chain(String::from_utf8_lossy(&found).lines())
            .map(Into::into)
            .collect())
    }

    /// Each text that a file of this name was given up to `HEAD`, oldest first.
    pub fn texts_written(&self, name: &str) -> Result<Vec<Revision>> {
        self.revisions(name, "--diff-filter=AM")
    }

    /// The last text of each file of this name that a commit deleted, oldest first.
    pub fn texts_deleted(&self, name: &str) -> Result<Vec<Revision>> {
        self.revisions(name, "--diff-filter=D")
    }

    fn revisions(&self, name: &str, filter: &str) -> Result<Vec<Revision>> {
        let pattern = format!(":(glob)**/{name}");
        let commits = self.text(&[
            "rev-list",
            "--full-history",
            "--date-order",
            "--reverse",
            "HEAD",
            "--",
            &pattern,
        ])?;
        let changes = self.run(
            &["diff-tree", "--stdin", "-r", "-m", "-z", "--root", filter, "--", &pattern],
            &commits,
        )?;
        let changes = String::from_utf8_lossy(&changes);
        let (mut parts, mut commit, mut found) = (changes.split_terminator('\0'), "", Vec::new());
        while let Some(part) = parts.next() {
            match part.split(' ').collect::<Vec<_>>()[..] {
                [_, _, object, _, "D"] | [_, _, _, object, _] => {
                    found.push((commit, Path::new(parts.next().unwrap_or_default()), object))
                }
                _ => commit = part,
            }
        }
        let texts = self.blobs(found.iter().map(|(.., object)| *object))?;
        let revision = |((commit, file, _), text): ((&str, &Path, _), Vec<u8>)| Revision {
            commit: commit.to_owned(),
            folder: file.with_file_name(""),
            source: Source::new(file.to_string_lossy(), &String::from_utf8_lossy(&text)),
        };
        Ok(found.into_iter().zip(texts).map(revision).collect())
    }

    /// Whether a commit has a parent that this clone lacks, as the oldest of a shallow one does.
    pub fn is_cut_off(&self, id: &str) -> Result<bool> {
        let commit = self.text(&["cat-file", "commit", id])?;
        let mut headers = commit.lines().take_while(|line| !line.is_empty());
        Ok(headers.any(|line| line.starts_with("parent "))
            && self.commit(&format!("{id}^")).is_err())
    }

    /// The files of this name that are on disk now, and that git does not ignore.
    pub fn files_named(&self, name: &str) -> Result<Vec<PathBuf>> {
        let (pattern, mut files) = (format!(":(glob)**/{name}"), Vec::new());
        for which in [["--cached", "--recurse-submodules"], ["--others", "--exclude-standard"]] {
            let listing = self.text(&["ls-files", "-z", which[0], which[1], "--", &pattern])?;
            files.extend(listing.split_terminator('\0').map(|file| self.root.join(file)));
        }
        files.retain(|file| file.is_file());
        files.dedup();
        Ok(files)
    }

    /// Diagnostics call the commit `name`.
    pub fn tree(&self, id: &str, name: &str) -> Result<Tree<'_>> {
        let (entries, submodules, visited) = Default::default();
        let mut tree =
            Tree { repository: self, name: name.to_owned(), entries, submodules, visited };
        let (mut pending, mut links) = (vec![(PathBuf::new(), id.to_owned())], Vec::new());
        while let Some((folder, id)) = pending.pop() {
            let listing = match self.text(&["ls-tree", "-r", "-z", "--full-tree", &id]) {
                Err(_) if folder != Path::new("") => {
                    tree.entries.insert(folder, Entry::Absent);
                    continue;
                }
                listing => listing?,
            };
            for (about, file) in
                listing.split_terminator('\0').filter_map(|each| each.split_once('\t'))
            {
                let (path, id) =
                    (folder.join(file), about.rsplit(' ').next().unwrap_or_default().to_owned());
                match about.split(' ').next() {
                    Some("160000") => {
                        tree.submodules.push(path.clone());
                        pending.push((path, id));
                    }
                    Some("120000") => links.push((path, id)),
                    _ => _ = tree.entries.insert(path, Entry::File { id }),
                }
            }
        }
        let targets = self.blobs(links.iter().map(|(_, id)| id.as_str()))?;
        for ((path, _), target) in links.into_iter().zip(targets) {
            tree.entries
                .insert(path, Entry::Link(String::from_utf8_lossy(&target).into_owned().into()));
        }
        Ok(tree)
    }

    fn blobs<'i>(&self, ids: impl Iterator<Item = &'i str>) -> Result<Vec<Vec<u8>>> {
        let requests: String = ids.map(|id| format!("{id}\n")).collect();
        if requests.is_empty() {
            return Ok(Vec::new());
        }
        let replies = self.run(&["cat-file", "--batch"], &requests)?;
        let mut rest = &replies[..];
        let mut next = || {
            let header = rest.split_off(..=memchr::memchr(b'\n', rest)?)?;
            let size: usize =
                str::from_utf8(header).ok()?.trim_end().rsplit(' ').next()?.parse().ok()?;
            Some(rest.split_off(..=size)?[..size].to_vec())
        };
        let lacking = |id| failure("git", format!("this clone lacks the object {id}"), "fetch it");
        requests.lines().map(|id| next().ok_or_else(|| lacking(id))).collect()
    }

    fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(arguments, "")?).into_owned())
    }

    fn run(&self, arguments: &[&str], input: &str) -> Result<Vec<u8>> {
        let failed = |cause: &dyn std::fmt::Display| {
            failure("git", cause.to_string(), "run this in a clone, with git installed")
        };
        let mut git = Command::new("git");
        // A hook's variables are relative to the folder that git started it in.
        git.current_dir(&self.root)
            .env_remove("GIT_DIR")
            .env_remove("GIT_INDEX_FILE")
            .args(arguments);
        if !self.object_folders.is_empty() {
            git.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", &self.object_folders);
        }
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut git =
            git.spawn().map_err(|cause| failed(&format_args!("cannot run git: {cause}")))?;
        let stdin = git.stdin.take();
        // Git answers while it is still being asked, so one thread for both could fill a pipe.
        let result = std::thread::scope(|threads| {
            threads.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            git.wait_with_output()
        });
        match result.map_err(|cause| failed(&cause))? {
            done if done.status.success() => Ok(done.stdout),
            done => Err(failed(&String::from_utf8_lossy(&done.stderr).trim())),
        }
    }
}

/// A file of a [`Tree`]: the path that leads to it, and its object.
pub type Found<'t> = (PathBuf, &'t str);

impl Tree<'_> {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.entries.keys().map(PathBuf::as_path)
    }

    /// The file at `path`, or all those below it. Hidden ones below it are passed over, as on disk.
    pub fn files_at(&self, path: &Path) -> Result<Vec<Found<'_>>> {
        let (mut pending, mut files, mut seen) = (vec![path.to_owned()], Vec::new(), Vec::new());
        while let Some(path) = pending.pop() {
            let Some(real) = self.resolve(&path)?.filter(|real| !seen.contains(real)) else {
                continue;
            };
            let inside = self
                .entries
                .range(real.clone()..)
                .map_while(|(file, entry)| Some((file.strip_prefix(&real).ok()?, entry)));
            for (below, entry) in inside.filter(|(below, _)| !is_hidden(below)) {
                let file = path.iter().chain(below).collect::<PathBuf>();
                match entry {
                    Entry::File { id } => files.push((file, id.as_str())),
                    Entry::Link(_) => pending.push(file),
                    Entry::Absent => return Err(self.lacks(&file)),
                }
            }
            seen.push(real);
        }
        Ok(files)
    }

    pub fn read(&self, files: &[Found<'_>]) -> Result<Vec<Vec<u8>>> {
        self.repository.blobs(files.iter().map(|(_, id)| *id))
    }

    /// The same place through no link; `None` if the links never end.
    fn resolve(&self, path: &Path) -> Result<Option<PathBuf>> {
        let (mut real, mut links) = (PathBuf::new(), 0);
        let mut pending: Vec<_> = path.components().rev().collect();
        while let Some(part) = pending.pop() {
            match part {
                Component::CurDir => continue,
                Component::ParentDir if real.pop() => continue,
                Component::Normal(name) => real.push(name),
                _ => return Err(self.lacks(path)),
            }
            match self.entries.get(&real) {
                Some(Entry::Link(_)) if links == MOST_LINKS => return Ok(None),
                Some(Entry::Link(target)) => {
                    links += 1;
                    self.visited.borrow_mut().insert(real.clone());
                    real.pop();
                    pending.extend(target.components().rev());
                }
                Some(Entry::Absent) => return Err(self.lacks(&real)),
                _ => {}
            }
        }
        self.visited.borrow_mut().insert(real.clone());
        Ok(Some(real))
    }

    /// The paths whose change would change a file that was asked for.
    pub fn paths_visited(&self) -> Vec<PathBuf> {
        let outermost = |path: &PathBuf| {
            self.submodules.iter().find(|folder| path.starts_with(folder)).unwrap_or(path).clone()
        };
        self.visited.borrow().iter().map(outermost).collect()
    }

    pub fn lacks(&self, path: &Path) -> avro_registry::Error {
        let message = format!(
            "this clone does not have {} as it was at {}: it is outside the repository, or in a submodule that was not fetched",
            path.display(),
            self.name
        );
        failure(
            "git",
            message,
            "run `git submodule update --init --recursive` and fetch there, or check against the lock",
        )
    }
}

fn is_hidden(path: &Path) -> bool {
    path.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// An absolute path through no link, as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let found = path
        .ancestors()
        .find_map(|start| Some(fs::canonicalize(start).ok()?.join(path.strip_prefix(start).ok()?)));
    found.map_or(path, |found| found.components().collect())
}
