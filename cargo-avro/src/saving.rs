//! The files in which `pull` and `add` save subjects.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use avro_contract::__private::{Contract, Role, write_atomically};
use avro_model::__private::{protobuf_and_json_files, read_schema_file, schema_files};
use avro_model::{Json, Kind, Name, Schema, SchemaLimits, SchemaSet, Source};
use avro_registry::{Format, Lock, RawSchema};
use toml_writer::ToTomlValue;

use crate::failure::{Result, failure};
use crate::namesakes::Namesakes;
use crate::output::Output;
use crate::workspace::nearest_crate;

/// The schema files to write.
pub struct Files<'p> {
    live: &'p Lock,
    out: Option<&'p Path>,
    force: bool,
    /// Whether a subject that the contract does not list is about to be a consumer's.
    is_adding: bool,
    texts: BTreeMap<PathBuf, String>,
}

/// The latest version of an Avro subject.
struct Latest<'s> {
    subject: &'s str,
    schema: Schema,
    path: PathBuf,
    /// What that file holds now.
    former: Option<Schema>,
}

impl<'p> Files<'p> {
    pub fn new(live: &'p Lock, out: Option<&'p Path>, force: bool) -> Self {
        Self { live, out, force, is_adding: false, texts: BTreeMap::new() }
    }

    pub fn for_adding(live: &'p Lock, force: bool) -> Self {
        Self { is_adding: true, ..Self::new(live, None, force) }
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    pub fn write(&self, output: &mut Output) -> Result<()> {
        for (path, text) in &self.texts {
            write_atomically(path, text)?;
            output.action("Wrote", &path.display().to_string());
        }
        Ok(())
    }

    /// Adds each subject's latest version, with its references inlined. Returns what `avro.toml` must
    /// call the types that are new to it or have moved.
    pub fn save<'s>(
        &mut self,
        subjects: &[&'s str],
        owner: Option<&Contract>,
    ) -> Result<BTreeMap<&'s str, String>> {
        let load = |contract: &Contract| {
            SchemaSet::load(contract.schema_paths(), &SchemaLimits::STORED).ok()
        };
        let existing = owner.filter(|_| self.out.is_none() && !subjects.is_empty()).and_then(load);
        let existing = existing.map_or_else(|| SchemaSet::parse([]), Ok)?;
        let roots = existing.source_names().zip(existing.roots());
        let roots =
            Vec::from_iter(roots.map(|(file, root)| (Path::new(file), existing.schema(*root))));
        let replaceable = || {
            roots.iter().rev().filter(|(file, _)| file.extension().is_some_and(|it| it == "avsc"))
        };
        let by_name: HashMap<_, _> =
            replaceable().filter_map(|it| Some((it.1.name()?, it))).collect();
        let by_path: HashMap<_, _> = replaceable().map(|it| (it.0, it)).collect();
        let usual_path = |files: &Self, subject: &str| files.folder(owner).join(file_name(subject));

        let (mut types, mut all, mut seen) = (BTreeMap::new(), Vec::new(), HashSet::new());
        for subject in subjects.iter().copied().filter(|subject| seen.insert(*subject)) {
            let Some(latest) = self.live.versions(subject).last() else { continue };
            if latest.schema.format != Format::Avro {
                let file = self.add_files(subject, &latest.schema, owner)?;
                types.extend(
                    owner.is_none_or(|it| it.subject(subject).is_none()).then_some((subject, file)),
                );
                continue;
            }
            let schema =
                self.live.parse(&latest.schema, &format!("{subject} version {}", latest.number))?;
            // A second file with the same type would conflict with the first.
            let (usual, is_listed) =
                (usual_path(self, subject), owner.and_then(|it| it.subject(subject)).is_some());
            let same = || by_name.get(schema.name()?).filter(|_| is_listed || !self.is_adding);
            let own = by_path.get(&*usual).filter(|_| is_listed || self.is_adding).or_else(same);
            let (path, former) =
                own.map_or((usual.clone(), None), |own| (own.0.to_owned(), Some(own.1.clone())));
            all.push(Latest { subject, schema, path, former });
        }

        let replaced: HashSet<_> = all.iter().map(|latest| &*latest.path).collect();
        let consumed =
            owner.iter().flat_map(|it| &it.subjects).filter(|it| it.role == Role::Consumer);
        let saved: HashSet<_> = consumed.map(|subject| usual_path(self, &subject.name)).collect();
        let staying = roots.iter().filter(|(file, _)| !replaced.contains(file));
        let mut namesakes = Namesakes::among(&Vec::from_iter(
            staying.map(|(file, it)| (it.clone(), !saved.contains(*file))),
        ));
        for Latest { subject, schema, path, former } in all {
            let role = owner.and_then(|contract| contract.subject(subject)).map(|it| it.role);
            let is_new = role.is_none() && self.is_adding;
            // A producer's schema is what gets registered, so its names must stay.
            let moved = match is_new || role == Some(Role::Consumer) {
                true => namesakes.make_room(subject, &schema, former.as_ref(), is_new)?,
                false => schema.clone(),
            };
            let json = moved.to_json();
            let primitive =
                Some(json.trim_matches('"')).filter(|name| Kind::primitive(name).is_some());
            let file = path.file_name().unwrap_or_default().to_string_lossy();
            if is_new || moved.name() != schema.name() {
                types.insert(
                    subject,
                    moved.name().map(Name::full).or(primitive).unwrap_or(&file).to_owned(),
                );
            }
            if !(is_new && primitive.is_some()) {
                namesakes.add(&moved);
                self.insert(subject, path, Json::lay_out(&json), |existing| {
                    Schema::parse_with(existing, &SchemaLimits::STORED)
                        .is_ok_and(|existing| existing.to_json() == json)
                })?;
            }
        }
        Ok(types)
    }

    /// Gives listed subjects the `types` to which their own have moved.
    pub fn retype(
        &mut self,
        contract: &mut Contract,
        types: &BTreeMap<&str, String>,
    ) -> Result<()> {
        let moved = contract.subjects.iter().filter_map(|subject| {
            let name = types
                .get(&*subject.name)
                .filter(|name| subject.type_name.as_ref().is_some_and(|it| it != *name))?;
            Some((&subject.type_location, name))
        });
        let mut moved = Vec::from_iter(moved);
        moved.sort_by_key(|(place, _)| Reverse(place.range().start));
        let Some((place, _)) = moved.first() else { return Ok(()) };
        let (path, mut text) =
            (contract.root.join(Contract::FILE), place.source().text().to_owned());
        moved
            .iter()
            .for_each(|(place, name)| text.replace_range(place.range(), &name.to_toml_value()));
        let edited =
            Contract::from_source(&contract.root, Source::new(path.to_string_lossy(), &text))?;
        if edited.subject_names() != contract.subject_names() {
            let message = "two subjects have different types of one name, and are called after it";
            return Err(failure("conflicting-definition", message, "list them under [subjects]"));
        }
        self.texts.insert(path.clone(), with_line_ends_of(&path, &text));
        *contract = edited;
        Ok(())
    }

    /// Adds a Protobuf schema or a JSON Schema under the name that the contract gives it, and its imports.
    fn add_files(
        &mut self,
        subject: &str,
        schema: &RawSchema,
        owner: Option<&Contract>,
    ) -> Result<String> {
        let extension = if schema.format == Format::Protobuf { "proto" } else { "schema.json" };
        let folder = self.folder(owner);
        let listed = owner.and_then(|contract| contract.subject(subject)?.type_name.as_deref());
        // A file that others import must be there once, under the name that they know.
        let mut references =
            self.live.all_versions().flat_map(|version| &version.schema.references);
        let imported = references.find(|it| it.subject == subject && is_import(&it.name));
        let name = imported
            .map(|it| PathBuf::from(&it.name))
            .or_else(|| Some(Path::new(listed?).file_name()?.into()));
        let name = name.unwrap_or_else(|| {
            file_name(subject.trim_end_matches(".proto")).with_extension(extension)
        });
        let (mut pending, mut seen) = (vec![(name.clone(), schema.clone())], HashSet::new());
        while let Some((name, schema)) = pending.pop() {
            for reference in schema.references.iter().filter(|it| seen.insert(it.name.clone())) {
                let (import, path) = (&reference.name, PathBuf::from(&reference.name));
                if !is_import(import) {
                    let message = format!(
                        "{subject} refers to `{import}`, which is no .proto file below the folder"
                    );
                    return Err(failure("invalid-reference", message, "save this subject by hand"));
                }
                pending.push((path, self.live.referred(reference)?.schema));
            }
            self.insert(subject, folder.join(name), schema.text.clone(), |existing| {
                Source::new("", existing).text() == schema.text
            })?;
        }
        Ok(name.display().to_string())
    }

    fn insert(
        &mut self,
        subject: &str,
        path: PathBuf,
        text: String,
        is_same: impl FnOnce(&str) -> bool,
    ) -> Result<()> {
        let shown = path.display();
        if path.exists() && !self.force {
            if !fs::read_to_string(&path).is_ok_and(|existing| is_same(&existing)) {
                let message = format!("{shown} holds another schema than {subject}");
                return Err(failure("file-exists", message, "pass `--force` to replace it"));
            }
        } else if self.texts.insert(path.clone(), text.clone()).is_some_and(|other| other != text) {
            let (message, help) = (
                format!("two subjects would be saved as {shown}"),
                "pull them into different folders with `--out`",
            );
            return Err(failure("file-exists", message, help));
        }
        Ok(())
    }

    /// The crate's schemas must still fit together, and have each subject's type.
    pub fn require_usable(&self, contract: &Contract, limits: &SchemaLimits) -> Result<()> {
        let folders = contract.schema_paths();
        let is_read = |path: &Path| {
            path.extension().is_some_and(|extension| extension == "avsc")
                && folders.iter().any(|folder| path.starts_with(folder))
        };
        let added = self.texts.iter().filter(|(path, _)| is_read(path));
        let added = Vec::from_iter(added.map(|(at, text)| Source::new(at.to_string_lossy(), text)));
        if added.is_empty() {
            return Ok(());
        }
        let mut kept = schema_files(&folders).unwrap_or_default();
        kept.retain(|file| !self.texts.contains_key(file));
        let read = |file: PathBuf| read_schema_file(&file, &file.to_string_lossy(), &folders).ok();
        let sources = kept.into_iter().filter_map(read).chain(added);
        let schemas = SchemaSet::parse_with(sources, limits)?;
        let format = |name| Some(self.live.versions(name).last()?.schema.format);
        let mut avro = contract.subjects.iter().filter(|it| format(&it.name) == Some(Format::Avro));
        avro.try_for_each(|subject| subject.schema(&schemas).map(drop))
    }

    /// Protobuf has no aliases, so files that define one name twice cannot be saved side by side.
    pub fn require_compiling_protos(&self, contract: &Contract) -> Result<()> {
        let is_proto = |path: &&PathBuf| path.extension().is_some_and(|it| it == "proto");
        if !self.texts.keys().any(|path| is_proto(&path)) {
            return Ok(());
        }
        let failed = |cause: std::io::Error| {
            failure(
                "unwritable-path",
                format!("cannot try the files out: {cause}"),
                "check the temporary folder",
            )
        };
        let (scratch, folder) = (tempfile::tempdir().map_err(failed)?, self.folder(Some(contract)));
        let kept = protobuf_and_json_files([&folder]).unwrap_or_default();
        for path in kept.iter().chain(self.texts.keys()).filter(is_proto) {
            let text = self
                .texts
                .get(path)
                .cloned()
                .map_or_else(|| fs::read_to_string(path), Ok)
                .map_err(failed)?;
            write_atomically(
                &scratch
                    .path()
                    .join(path.strip_prefix(&folder).unwrap_or(Path::new("other.proto"))),
                &text,
            )?;
        }
        avro_codegen::Config::new().generate([scratch.path()]).map(drop).map_err(|error| {
            let causes = Vec::from_iter(error.diagnostics().iter().map(|it| &*it.message));
            let message =
                format!("these .proto files do not compile together: {}", causes.join("; "));
            failure(
                "conflicting-definition",
                message,
                "add subjects that define one name to different crates",
            )
        })
    }

    /// Where new files go.
    pub fn folder(&self, owner: Option<&Contract>) -> PathBuf {
        let listed = || owner?.schema_paths().into_iter().find(|path| !path.is_file());
        let root = || owner.map_or_else(nearest_crate, |contract| contract.root.clone());
        let default = || root().join(Contract::DEFAULT_SCHEMAS);
        self.out.map(Path::to_owned).or_else(listed).unwrap_or_else(default)
    }
}

/// Whether a reference's name, which is the server's text, is that of a .proto file below the folder.
fn is_import(name: &str) -> bool {
    name.ends_with(".proto")
        && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

/// `text` as the new content of `file`.
pub fn with_line_ends_of(file: &Path, text: &str) -> String {
    let (text, old) = (Source::new("", text).text().to_owned(), fs::read_to_string(file));
    if old.is_ok_and(|old| old.contains("\r\n")) { text.replace('\n', "\r\n") } else { text }
}

/// A subject's name is the server's text, and must not lead out of the folder or hide the file.
fn file_name(subject: &str) -> PathBuf {
    let safe = subject.replace(|each: char| !each.is_alphanumeric() && !"-_.".contains(each), "_");
    Path::new(&format!("{}.avsc", safe.trim_start_matches('.'))).to_owned()
}
