//! What the check, the lock and Kafka ask of a schema, whatever its format.

use std::any::Any;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::{Path, PathBuf};

use avro_model::__private::{crc64_avro, read_schema_file};
use avro_model::{Finding, Json, Level, Location};

use crate::error::Result;
use crate::version::Format;

/// A parsed schema of one format. A schema of another format is never the same, and has no tags
/// that this one could drop.
pub trait SchemaFormat: Any + Debug + Send + Sync {
    /// Parses a schema from its own file, which is last, and all that it refers to.
    fn parse(files: Vec<SchemaFile>) -> Result<Self>
    where
        Self: Sized;

    /// Its language.
    fn format(&self) -> Format;

    /// What is registered: the schema's own file, after those that get subjects of their own.
    fn files(&self) -> Cow<'_, [SchemaFile]>;

    /// Whether `other` differs in nothing that a reader or a verdict depends on.
    fn is(&self, other: &dyn SchemaFormat) -> Result<bool>;

    /// Whether a registry that has `other` would add no version for this.
    fn is_exactly(&self, other: &dyn SchemaFormat) -> Result<bool> {
        self.is(other)
    }

    /// What a waiver knows the schema by, in any registry. Users store it, so it must not change.
    fn fingerprint(&self) -> u64;

    /// The tags of `old` that this lacks. `at` stands for places that have no location.
    fn dropped_tags(&self, old: &dyn SchemaFormat, at: &Location) -> Result<Vec<Finding>>;

    /// Whether a change can be judged here. Otherwise only a server can do that.
    fn can_judge(&self) -> bool {
        false
    }

    /// What this changes for `old`, in the directions of `level`. It needs `can_judge`.
    fn judge(&self, _old: &dyn SchemaFormat, _level: Level) -> Result<Vec<Finding>> {
        Ok(Vec::new())
    }
}

impl dyn SchemaFormat {
    /// The schema as its own type, if it is of that format.
    pub fn of<S: SchemaFormat>(&self) -> Option<&S> {
        (self as &dyn Any).downcast_ref()
    }
}

/// One file of a schema.
#[derive(Clone, Debug, Default)]
pub struct SchemaFile {
    /// Its path, as others import it. That is also its subject, as in Confluent's clients.
    pub name: String,
    /// Its text.
    pub text: String,
    /// The names of what it imports.
    pub imports: Vec<String>,
    /// Where it was read from.
    pub path: Option<PathBuf>,
}

impl SchemaFile {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let source = read_schema_file(path, &path.to_string_lossy(), &[])?;
        let (name, text) = (source.name().into(), source.text().into());
        Ok(Self { name, text, imports: Vec::new(), path: Some(path.into()) })
    }

    pub(super) fn source(&self) -> avro_model::Source {
        let name =
            self.path.as_ref().map_or(self.name.as_str().into(), |path| path.to_string_lossy());
        avro_model::Source::new(name, &self.text)
    }
}

/// Each place that can have tags, with those that it has.
pub(super) type Tags = BTreeMap<String, Vec<String>>;

/// The places that `new` keeps from `old` without some of their tags, each with those.
pub(super) fn lost_tags<'t>(
    old: &'t Tags,
    new: &'t Tags,
) -> impl Iterator<Item = (&'t str, Vec<&'t str>)> {
    old.iter().filter_map(|(place, tags)| {
        let kept = new.get(place)?;
        let lost =
            Vec::from_iter(tags.iter().filter(|tag| !kept.contains(tag)).map(String::as_str));
        (!lost.is_empty()).then_some((&**place, lost))
    })
}

pub(super) fn tag_findings(old: &Tags, new: &Tags, at: &Location) -> Vec<Finding> {
    let lost = lost_tags(old, new);
    lost.map(|(place, tags)| Finding::tags_dropped(place.into(), &tags, at.clone(), at.clone()))
        .collect()
}

/// A hash of a text that the layout and the order of members do not change, if it is JSON.
pub(crate) fn json_fingerprint(text: &str) -> u64 {
    let essence = Json::parse(text).map(|json| sorted(json).to_string());
    crc64_avro(essence.as_deref().unwrap_or(text).as_bytes())
}

pub(super) fn sorted(json: Json) -> Json {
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
