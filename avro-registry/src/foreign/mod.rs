//! Protobuf and JSON Schema. We can tell whether two schemas are the same, but only a registry can
//! judge a change.

#[cfg(feature = "protobuf")]
mod built_in;
#[cfg(feature = "protobuf")]
mod essence;
#[cfg(feature = "protobuf")]
pub mod protobuf;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use avro_model::{Diagnostic, Json, Source, crc64_avro, read_schema_file};

use crate::error::Result;
use crate::{Error, ErrorKind, Format, Lock, RawSchema, Reference, Registry};

/// A Protobuf schema or a JSON Schema, from source.
#[derive(Clone, Debug)]
pub struct ForeignSchema {
    /// Its language.
    pub format: Format,
    /// The schema's own file, after all that it imports.
    pub files: Vec<ForeignFile>,
}

/// One file of a [`ForeignSchema`].
#[derive(Clone, Debug)]
pub struct ForeignFile {
    /// Its path, as others import it. That is also its subject, as in Confluent's clients.
    pub name: String,
    /// Its text.
    pub text: String,
    /// The names of what it imports.
    pub imports: Vec<String>,
    /// Where it was read from.
    pub path: Option<PathBuf>,
}

/// Finds the schema that a reference means.
pub type Referent<'r> = &'r dyn Fn(&Reference) -> Result<RawSchema>;

impl ForeignSchema {
    /// Reads a `.proto` file, whose imports are below `folders`, or a JSON Schema.
    pub fn load(file: &Path, folders: &[PathBuf]) -> Result<Self> {
        if file.extension().is_some_and(|extension| extension == "proto") {
            return protobuf::load(file, folders);
        }
        let source = read(file)?;
        let only = ForeignFile {
            name: source.name().into(),
            text: source.text().into(),
            imports: Vec::new(),
            path: Some(file.into()),
        };
        Json::from_source(source)?;
        Ok(Self { format: Format::Json, files: vec![only] })
    }

    /// The schema's own file.
    pub fn main(&self) -> &ForeignFile {
        &self.files[self.files.len() - 1]
    }

    /// The schema of one of the files, by its position.
    pub fn up_to(&self, position: usize) -> Self {
        Self { format: self.format, files: self.files[..=position].to_vec() }
    }

    /// Whether `other` is this schema, however it is laid out. Registries lay schemas out anew.
    pub fn is(&self, other: &RawSchema, referent: Referent<'_>) -> Result<bool> {
        match (self.format, other.format) {
            (Format::Protobuf, Format::Protobuf) => protobuf::are_same(self, other, referent),
            (Format::Json, Format::Json) => {
                Ok(Json::parse(&self.main().text).map(sorted)
                    == Json::parse(&other.text).map(sorted))
            }
            _ => Ok(false),
        }
    }

    /// The places that this schema keeps from `old` without some of their tags, each with those.
    pub fn dropped_tags(
        &self,
        old: &RawSchema,
        referent: Referent<'_>,
    ) -> Result<Vec<(String, Vec<String>)>> {
        Ok(match (self.format, old.format) {
            (Format::Protobuf, Format::Protobuf) => {
                dropped(&protobuf::registered_tags(old, referent)?, &protobuf::tags(self)?)
            }
            (Format::Json, Format::Json) => {
                dropped(&json_tags(&old.text)?, &json_tags(&self.main().text)?)
            }
            _ => Vec::new(),
        })
    }

    /// The number of the newest live version of `subject` that is this schema.
    pub fn version_in(&self, lock: &Lock, subject: &str) -> Result<Option<u32>> {
        for version in lock.versions(subject).iter().rev() {
            if self.is(&version.schema, &|reference| lock.referred(reference))? {
                return Ok(Some(version.number));
            }
        }
        Ok(None)
    }

    /// The schema with references to its imports. For an import that the registry lacks, `missing` gives
    /// the version to refer to; if it gives none, so does this.
    pub fn raw(
        &self,
        registry: &dyn Registry,
        missing: impl FnMut(&str, &RawSchema) -> Result<Option<u32>>,
    ) -> Result<Option<RawSchema>> {
        self.raw_with(&registry.fetch(&self.import_names())?, missing)
    }

    pub(crate) fn import_names(&self) -> Vec<&str> {
        self.files[..self.files.len() - 1].iter().map(|file| file.name.as_str()).collect()
    }

    /// One of the files, whose references name no version.
    pub(crate) fn unregistered(&self, file: &ForeignFile) -> RawSchema {
        let reference =
            |name: &String| Reference { name: name.clone(), subject: name.clone(), version: None };
        RawSchema {
            references: file.imports.iter().map(reference).collect(),
            ..RawSchema::new(self.format, &file.text)
        }
    }

    /// The file that a reference of [`ForeignSchema::unregistered`] means.
    pub(crate) fn imported(&self, import: &Reference) -> Result<RawSchema> {
        let file = self.files.iter().find(|file| file.name == import.name);
        let missing = || Error::new(ErrorKind::NotFound, format!("{} is missing", import.name));
        file.map(|file| self.unregistered(file)).ok_or_else(missing)
    }

    /// As [`ForeignSchema::raw`], where `live` has the imports' subjects.
    pub(crate) fn raw_with(
        &self,
        live: &Lock,
        mut missing: impl FnMut(&str, &RawSchema) -> Result<Option<u32>>,
    ) -> Result<Option<RawSchema>> {
        let imports = &self.files[..self.files.len() - 1];
        let mut versions = HashMap::new();
        let raw = |file: &ForeignFile, versions: &HashMap<&str, u32>| {
            let mut raw = self.unregistered(file);
            raw.references
                .iter_mut()
                .for_each(|each| each.version = versions.get(&*each.name).copied());
            raw
        };
        for (position, file) in imports.iter().enumerate() {
            let known = self.up_to(position).version_in(live, &file.name)?;
            let Some(number) = known.map_or_else(
                || missing(&file.name, &raw(file, &versions)),
                |number| Ok(Some(number)),
            )?
            else {
                return Ok(None);
            };
            versions.insert(file.name.as_str(), number);
        }
        Ok(Some(raw(self.main(), &versions)))
    }
}

/// Each place that can have tags, with those that it has.
type Tags = BTreeMap<String, Vec<String>>;

fn dropped(old: &Tags, new: &Tags) -> Vec<(String, Vec<String>)> {
    let lacking = |(place, tags): (&String, &Vec<String>)| {
        let kept = new.get(place)?;
        let lost = Vec::from_iter(tags.iter().filter(|tag| !kept.contains(tag)).cloned());
        (!lost.is_empty()).then(|| (place.clone(), lost))
    };
    old.iter().filter_map(lacking).collect()
}

/// Every object of a JSON Schema, by its pointer.
fn json_tags(text: &str) -> Result<Tags> {
    let root = Json::from_source(Source::new("the JSON Schema", text))?;
    let (mut tags, mut pending) = (Tags::new(), vec![("#".to_owned(), &root)]);
    while let Some((pointer, json)) = pending.pop() {
        pending.extend(
            json.items().iter().enumerate().map(|(at, item)| (format!("{pointer}/{at}"), item)),
        );
        if let Json::Object(members) = json {
            pending.extend(members.iter().map(|(key, value)| (format!("{pointer}/{key}"), value)));
            let listed = json.get("confluent:tags").map_or(&[][..], Json::items);
            tags.insert(
                pointer,
                listed.iter().filter_map(|tag| Some(tag.as_str()?.to_owned())).collect(),
            );
        }
    }
    Ok(tags)
}

fn read(file: &Path) -> Result<Source> {
    Ok(read_schema_file(file, &file.to_string_lossy(), &[])?)
}

/// A hash of a schema's own text that a registry's layout does not change.
pub(crate) fn fingerprint(schema: &RawSchema) -> u64 {
    let essence = match schema.format {
        Format::Protobuf => protobuf::own_essence(&schema.text).ok(),
        _ => Json::parse(&schema.text).map(|json| sorted(json).to_string().into_bytes()),
    };
    crc64_avro(essence.as_deref().unwrap_or(schema.text.as_bytes()))
}

pub(crate) fn sorted(json: Json) -> Json {
    match json {
        Json::Array(items) => Json::Array(items.into_iter().map(sorted).collect()),
        Json::Object(members) => Json::Object(
            BTreeMap::from_iter(members)
                .into_iter()
                .map(|(key, value)| (key, sorted(value)))
                .collect(),
        ),
        Json::Escaped(text) => Json::String(text),
        scalar => scalar,
    }
}

#[cfg(not(feature = "protobuf"))]
mod protobuf {
    use super::*;

    fn is_off<T>() -> Result<T> {
        Err(Diagnostic::error("missing-feature", "a .proto file needs the feature `protobuf`")
            .help(r#"in Cargo.toml, give avro-codegen `features = ["protobuf"]`"#)
            .into())
    }

    pub fn load(_: &Path, _: &[PathBuf]) -> Result<ForeignSchema> {
        is_off()
    }

    pub fn own_essence(_: &str) -> Result<Vec<u8>> {
        is_off()
    }

    pub fn tags(_: &ForeignSchema) -> Result<Tags> {
        is_off()
    }

    pub fn registered_tags(_: &RawSchema, _: Referent<'_>) -> Result<Tags> {
        is_off()
    }

    pub fn are_same(_: &ForeignSchema, _: &RawSchema, _: Referent<'_>) -> Result<bool> {
        is_off()
    }
}
