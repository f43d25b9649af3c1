//! The files in which `pull` and `add` save subjects.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use avro_contract::__private::{Contract, Role, write_atomically};
use avro_model::__private::{read_schema_file, schema_files};
use avro_model::{Json, Kind, Name, Schema, SchemaLimits, SchemaSet, Source};
use avro_registry::{Format, Lock, RawSchema};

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

    /// Adds each subject's latest version, with its references inlined. Returns what `avro.toml` would
    /// call their types.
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
        let roots = existing
            .source_names()
            .zip(existing.roots())
            .filter(|(file, _)| file.ends_with(".avsc"));
        let roots =
            Vec::from_iter(roots.map(|(file, root)| (Path::new(file), existing.schema(*root))));
        let by_name: HashMap<_, _> =
            roots.iter().rev().filter_map(|it| Some((it.1.name()?, it))).collect();

        let (mut types, mut all, mut seen) = (BTreeMap::new(), Vec::new(), HashSet::new());
        for subject in subjects.iter().copied().filter(|subject| seen.insert(*subject)) {
            let Some(latest) = self.live.versions(subject).last() else { continue };
            if latest.schema.format != Format::Avro {
                types.insert(subject, self.add_files(subject, &latest.schema, owner)?);
                continue;
            }
            let schema =
                self.live.parse(&latest.schema, &format!("{subject} version {}", latest.number))?;
            // A second file with the same type would conflict with the first.
            let listed = owner.and_then(|contract| contract.subject(subject)?.type_name.as_deref());
            let moved = listed
                .and_then(|name| by_name.get(&Name::new(name, "")))
                .filter(|(_, own)| Namesakes::is_moved(own, &schema));
            let same =
                || by_name.get(schema.name()?).filter(|_| listed.is_some() || !self.is_adding);
            let path = moved.or_else(same).map_or_else(
                || self.folder(owner).join(file_name(subject)),
                |own| own.0.to_owned(),
            );
            let former =
                roots.iter().find(|(file, _)| *file == path).map(|(_, former)| former.clone());
            all.push(Latest { subject, schema, path, former });
        }

        let replaced: HashSet<_> = all.iter().map(|latest| latest.path.clone()).collect();
        let mut namesakes = Namesakes::among(&existing, |file| !replaced.contains(Path::new(file)));
        for Latest { subject, schema, path, former } in all {
            let role = owner.and_then(|contract| contract.subject(subject)).map(|it| it.role);
            let is_new = role.is_none() && self.is_adding;
            // A producer's schema is what gets registered, so its names must stay.
            let schema = match is_new || role == Some(Role::Consumer) {
                true => namesakes.make_room(subject, schema, former.as_ref(), is_new)?,
                false => schema,
            };
            let (json, is_there) = (schema.to_json(), is_new && namesakes.has(&schema));
            let primitive =
                Some(json.trim_matches('"')).filter(|name| Kind::primitive(name).is_some());
            let file = path.file_name().unwrap_or_default().to_string_lossy();
            types.insert(
                subject,
                schema.name().map(Name::full).or(primitive).unwrap_or(&file).to_owned(),
            );
            if !(is_there || is_new && primitive.is_some()) {
                namesakes.add(&schema);
                self.insert(subject, path, Json::lay_out(&json), |existing| {
                    Schema::parse_with(existing, &SchemaLimits::STORED)
                        .is_ok_and(|existing| existing.to_json() == json)
                })?;
            }
        }
        Ok(types)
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
        let name = listed
            .and_then(|name| Path::new(name).file_name())
            .map_or_else(|| file_name(subject).with_extension(extension), PathBuf::from);
        let (mut pending, mut seen) = (vec![(name.clone(), schema.clone())], HashSet::new());
        while let Some((name, schema)) = pending.pop() {
            for reference in schema.references.iter().filter(|it| seen.insert(it.name.clone())) {
                let (import, path) = (&reference.name, PathBuf::from(&reference.name));
                let is_below = path.components().all(|part| matches!(part, Component::Normal(_)));
                if !is_below || !import.ends_with(".proto") {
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

    /// Where new files go.
    pub fn folder(&self, owner: Option<&Contract>) -> PathBuf {
        let listed = || owner?.schema_paths().into_iter().find(|path| !path.is_file());
        let root = || owner.map_or_else(nearest_crate, |contract| contract.root.clone());
        let default = || root().join(Contract::DEFAULT_SCHEMAS);
        self.out.map(Path::to_owned).or_else(listed).unwrap_or_else(default)
    }
}

/// A subject's name is the server's text, and must not lead out of the folder or hide the file.
fn file_name(subject: &str) -> PathBuf {
    let safe = subject.replace(|each: char| !each.is_alphanumeric() && !"-_.".contains(each), "_");
    Path::new(&format!("{}.avsc", safe.trim_start_matches('.'))).to_owned()
}
