//! `avro.toml`: which of a crate's types travel under which subjects.

mod read;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use avro_model::{
    Diagnostic, Level, Location, Name, Rule, Schema, SchemaLimits, SchemaSet, Source, closest,
};

use crate::error::Result;
use crate::{ForeignSchema, Lock, table};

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
    foreign_files: OnceLock<Result<HashMap<OsString, Vec<PathBuf>>>>,
}

/// A subject's schema, in whichever format it has.
#[derive(Clone, Debug)]
pub enum SubjectSchema {
    /// Avro.
    Avro(Schema),
    /// Protobuf or JSON Schema.
    Foreign(ForeignSchema),
}

/// A subject, and what the crate does with it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Subject {
    /// Its name in the registry.
    pub name: String,
    /// A full name, a primitive type, or the path of a file; `None` for a derived type, which a
    /// test checks.
    pub type_name: Option<String>,
    /// The level to check at, in place of the registry's.
    pub level: Option<Level>,
    /// Whether the crate writes or reads.
    pub role: Role,
    /// Whether the subject may be unregistered.
    pub is_new: bool,
    /// The subjects whose types are registered as references, and not inlined.
    pub references: Vec<String>,
    /// The subject's name in the file.
    pub location: Location,
    /// The type's name in the file.
    pub type_location: Location,
}

/// What a crate does with a subject's messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It writes them, so its schema must keep to the subject's level.
    Producer,
    /// It reads them, so its schema must read every version.
    Consumer,
    /// It does both.
    Both,
}

impl Role {
    /// Whether the crate's schema becomes a version of the subject.
    pub fn produces(self) -> bool {
        self != Self::Consumer
    }
}

/// One finding that is accepted, and why.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Waiver {
    /// The subject.
    pub subject: String,
    /// The finding's rule.
    pub rule: Rule,
    /// The finding's path.
    pub path: String,
    /// The newest version that it covers, so that it cannot hide a later break of the same field.
    pub version: u32,
    /// The fingerprint of that version's schema, by which it is found under any number.
    pub schema: Option<u64>,
    /// Why the break is acceptable.
    pub reason: String,
    /// The waiver in the file.
    pub location: Location,
}

impl Waiver {
    /// Whether the two accept the same finding, however they word it.
    pub(crate) fn is(&self, other: &Self) -> bool {
        let is_same_version = self.schema.zip(other.schema).is_none_or(|(one, other)| one == other);
        (self.rule, &self.path, self.version) == (other.rule, &other.path, other.version)
            && is_same_version
    }
}

impl Contract {
    /// The name of the file, which is beside `Cargo.toml`.
    pub const FILE: &str = "avro.toml";
    /// The name of the lock, which is beside it.
    pub const LOCK_FILE: &str = "avro.lock";
    /// Where schemas are unless the file says otherwise.
    pub const DEFAULT_SCHEMAS: &str = "schemas";

    /// Reads the contract in the folder `root`; `None` if there is none.
    pub fn load(root: &Path) -> Result<Option<Self>> {
        table::read_source(&root.join(Self::FILE))?
            .map(|source| Self::from_source(root, source))
            .transpose()
    }

    /// Reads the text of a contract that belongs in the folder `root`.
    pub fn from_source(root: &Path, source: Source) -> Result<Self> {
        table::parse(source, "invalid-contract", |top| read::contract(root, top))
    }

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
    pub fn foreign_schema(&self, subject: &Subject) -> Result<Option<ForeignSchema>> {
        let Some(name) = subject
            .type_name
            .as_ref()
            .filter(|name| name.ends_with(".proto") || name.ends_with(".json"))
        else {
            return Ok(None);
        };
        let paths = self.schema_paths();
        let last_name = |path: &Path| path.file_name().unwrap_or_default().to_owned();
        let files = self.foreign_files.get_or_init(|| {
            let mut files = HashMap::<_, Vec<_>>::new();
            for file in avro_model::foreign_files(&paths)? {
                files.entry(last_name(&file)).or_default().push(file);
            }
            Ok(files)
        });
        let namesakes = files.as_ref().map_err(Clone::clone)?.get(&last_name(Path::new(name)));
        let mut candidates = namesakes.into_iter().flatten().filter(|file| file.ends_with(name));
        let (Some(file), None) = (candidates.next(), candidates.next()) else { return Ok(None) };
        ForeignSchema::load(file, &Vec::from_iter(paths.into_iter().filter(|path| path.is_dir())))
            .map(Some)
    }

    /// A subject's schema in any format; `None` for a derived type.
    pub fn schema_of(
        &self,
        subject: &Subject,
        schemas: &SchemaSet,
    ) -> Result<Option<SubjectSchema>> {
        match self.foreign_schema(subject)? {
            Some(schema) => Ok(Some(SubjectSchema::Foreign(schema))),
            None => Ok(subject.schema(schemas)?.map(SubjectSchema::Avro)),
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

impl Subject {
    /// The subject's type among `schemas`; `None` for a derived type.
    pub fn schema(&self, schemas: &SchemaSet) -> Result<Option<Schema>> {
        let Some(name) = &self.type_name else { return Ok(None) };
        let found = (schemas.get(name))
            .or_else(|| Schema::parse(&format!("{name:?}")).ok())
            .or_else(|| schemas.in_file(Path::new(name)));
        if found.is_some() {
            return Ok(found);
        }
        let graph = schemas.graph();
        let names = || graph.named_types().map(|(name, _)| name);
        let wanted = Name::new(name, "");
        let by_simple_name = closest(wanted.simple(), names().map(Name::simple));
        let namesakes =
            || names().filter(|name| Some(name.simple()) == by_simple_name).map(Name::full);
        let near = closest(name, namesakes()).or(namesakes().next());
        let help = near.map_or(
            "name a type by its full name, a primitive type, or one schema file".into(),
            |near| format!("did you mean `{near}`?"),
        );
        Err(Diagnostic::error("unknown-type", format!("the schemas have no type `{name}`"))
            .at(self.type_location.clone())
            .help(help)
            .into())
    }

    /// The error for a subject that was pulled from a registry, which now says that it has none.
    pub fn vanished(&self) -> Diagnostic {
        let message =
            format!("the registry shows no subject `{}`, but the lock has pulled it", self.name);
        Diagnostic::error("vanished-subject", message)
            .at(self.location.clone())
            .help("check this user's rights; if it was deleted, mark it `new = true` and run `cargo avro pull --force`")
            .note("some registries answer for a forbidden subject as for a missing one")
    }

    /// The error for a subject that `place` lacks although it is not marked as new. A mistyped
    /// name must not pass for a new subject.
    pub fn unknown<'k>(
        &self,
        place: &str,
        known: impl IntoIterator<Item = &'k str>,
        remedy: &str,
    ) -> Diagnostic {
        const NAMES_SHOWN: usize = 3;
        let (mut known, mut near) = (Vec::from_iter(known), Vec::new());
        while let Some(name) =
            closest(&self.name, known.iter().copied()).filter(|_| near.len() < NAMES_SHOWN)
        {
            near.push(format!("`{name}`"));
            known.retain(|other| *other != name);
        }
        let error = Diagnostic::error(
            crate::Check::UNKNOWN_SUBJECT,
            format!("{place} has no subject `{}`", self.name),
        )
        .at(self.location.clone());
        let if_new = format!("if it is not registered yet, mark it `new = true`{remedy}");
        if near.is_empty() {
            error.help(if_new)
        } else {
            error.help(format!("did you mean {}?", near.join(" or "))).note(if_new)
        }
    }
}
