//! `avro.toml`: which of a crate's types travel under which subjects.

mod read;
mod subject;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use avro_model::{SchemaLimits, SchemaSet};
pub use subject::{Role, Subject, Waiver};

use crate::{Lock, Result, SubjectSchema};

/// A crate's `avro.toml`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Contract {
    /// The folder that holds the file.
    pub root: PathBuf,
    /// The schema files and folders, relative to `root`.
    pub schemas: Vec<PathBuf>,
    /// The subjects, sorted by name.
    pub subjects: Vec<Subject>,
    /// The findings that are accepted, sorted by subject.
    pub waivers: Vec<Waiver>,
    /// The Protobuf and JSON Schema files by their last name, once a subject has needed one.
    other_files: OnceLock<Result<HashMap<OsString, Vec<PathBuf>>>>,
}

impl Contract {
    /// The name of the file, which is beside `Cargo.toml`.
    pub const FILE: &str = "avro.toml";
    /// The name of the lock, which is beside it.
    pub const LOCK_FILE: &str = "avro.lock";
    /// Where schemas are unless the file says otherwise.
    pub const DEFAULT_SCHEMAS: &str = "schemas";

    /// The paths of the schema files and folders.
    pub fn schema_paths(&self) -> Vec<PathBuf> {
        self.schemas.iter().map(|path| self.root.join(path)).collect()
    }

    /// Reads the schemas. A crate whose types are all derived needs none.
    pub fn load_schemas(&self, limits: &SchemaLimits) -> Result<SchemaSet> {
        let none = SchemaSet::parse([])?;
        if self.subjects.iter().all(|subject| subject.schema(&none).is_ok()) {
            return Ok(none);
        }
        Ok(SchemaSet::load(self.schema_paths(), limits)?)
    }

    /// A subject's schema, if its type is a Protobuf or a JSON Schema file.
    pub fn file_schema(&self, subject: &Subject) -> Result<Option<SubjectSchema>> {
        let Some(name) = subject
            .type_name
            .as_ref()
            .filter(|name| name.ends_with(".proto") || name.ends_with(".json"))
        else {
            return Ok(None);
        };
        let paths = self.schema_paths();
        let last_name = |path: &Path| path.file_name().unwrap_or_default().to_owned();
        let files = self.other_files.get_or_init(|| {
            let mut files = HashMap::<_, Vec<_>>::new();
            for file in avro_model::__private::protobuf_and_json_files(&paths)? {
                files.entry(last_name(&file)).or_default().push(file);
            }
            Ok(files)
        });
        let namesakes = files.as_ref().map_err(Clone::clone)?.get(&last_name(Path::new(name)));
        let mut candidates = namesakes.into_iter().flatten().filter(|file| file.ends_with(name));
        let (Some(file), None) = (candidates.next(), candidates.next()) else { return Ok(None) };
        SubjectSchema::load(file, &Vec::from_iter(paths.into_iter().filter(|path| path.is_dir())))
            .map(Some)
    }

    /// A subject's schema in any format; `None` for a derived type.
    pub fn schema_of(
        &self,
        subject: &Subject,
        schemas: &SchemaSet,
    ) -> Result<Option<SubjectSchema>> {
        match self.file_schema(subject)? {
            None => Ok(subject.schema(schemas)?.map(SubjectSchema::from)),
            in_file => Ok(in_file),
        }
    }

    pub(crate) fn waivers_of(&self, subject: &str) -> &[Waiver] {
        let from = &self.waivers[self.waivers.partition_point(|each| *each.subject < *subject)..];
        &from[..from.partition_point(|each| each.subject == subject)]
    }

    /// The path of the lock.
    pub fn lock_path(&self) -> PathBuf {
        self.root.join(Self::LOCK_FILE)
    }

    /// Reads the lock; `None` if there is none.
    pub fn load_lock(&self) -> Result<Option<Lock>> {
        Lock::load(&self.lock_path())
    }

    /// The subject of this name.
    pub fn subject(&self, name: &str) -> Option<&Subject> {
        let position = self.subjects.binary_search_by_key(&name, |subject| &subject.name).ok()?;
        Some(&self.subjects[position])
    }

    /// The names of the subjects.
    pub fn subject_names(&self) -> Vec<&str> {
        self.subjects.iter().map(|subject| subject.name.as_str()).collect()
    }
}
