//! One schema that came before a subject's present one, in any format and from any source.

use std::cell::OnceCell;

use avro_model::resolution::dropped_tags;
use avro_model::{Finding, Json, Location, Schema, crc64_avro};

use crate::error::Result;
use crate::foreign::{fingerprint, sorted};
use crate::{Error, ErrorKind, Format, Lock, SubjectSchema, Version};

pub(super) struct Earlier<'p> {
    subject: &'p str,
    /// The version that it is, and the lock that has that. A commit's schema may be in none.
    pub stored: Option<(&'p Lock, &'p Version)>,
    pub committed: Option<&'p SubjectSchema>,
    pub is_deleted: bool,
    parsed: OnceCell<Result<Schema>>,
    fingerprint: OnceCell<u64>,
}

impl<'p> Earlier<'p> {
    pub fn new(
        subject: &'p str,
        stored: Option<(&'p Lock, &'p Version)>,
        committed: Option<&'p SubjectSchema>,
    ) -> Self {
        let (parsed, fingerprint) = Default::default();
        Self { subject, stored, committed, is_deleted: false, parsed, fingerprint }
    }

    /// A subject's versions, soft-deleted ones too, oldest first.
    pub fn all_in(lock: &'p Lock, subject: &'p str) -> Vec<Self> {
        let stored = |version| Self::new(subject, Some((lock, version)), None);
        let deleted =
            lock.deleted(subject).iter().map(|each| Self { is_deleted: true, ..stored(each) });
        let mut all: Vec<_> = lock.versions(subject).iter().map(stored).chain(deleted).collect();
        all.sort_by_key(Self::number);
        all
    }

    pub fn number(&self) -> Option<u32> {
        self.stored.map(|(_, version)| version.number)
    }

    pub fn avro(&self) -> Result<&Schema> {
        let parse = || match (self.committed, self.stored) {
            (Some(SubjectSchema::Avro(schema)), _) => Ok(schema.clone()),
            (None, Some((lock, version))) => lock.parse_version(self.subject, version),
            _ => Err(Error::new(ErrorKind::Invalid, format!("{} was not Avro", self.subject))),
        };
        self.parsed.get_or_init(parse).as_ref().map_err(Error::clone)
    }

    /// Whether `schema` differs from this in nothing that a reader or a verdict depends on.
    pub fn is(&self, schema: &SubjectSchema) -> Result<bool> {
        match (schema, self.committed, self.stored) {
            (SubjectSchema::Avro(schema), ..) => {
                Ok(self.avro().is_ok_and(|old| old.resolves_like(schema)))
            }
            (SubjectSchema::Foreign(schema), Some(SubjectSchema::Foreign(old)), _) => {
                schema.is(&old.unregistered(old.main()), &|import| old.imported(import))
            }
            (SubjectSchema::Foreign(schema), None, Some((lock, version))) => {
                schema.is(&version.schema, &|reference| lock.referred(reference))
            }
            _ => Ok(false),
        }
    }

    /// The tags of this that `schema` lacks. `at` stands for places that have no location.
    pub fn tags_lost_in(&self, schema: &SubjectSchema, at: &Location) -> Result<Vec<Finding>> {
        let dropped = match (schema, self.stored) {
            (SubjectSchema::Avro(schema), _) => {
                return Ok(self.avro().map(|old| dropped_tags(old, schema)).unwrap_or_default());
            }
            (SubjectSchema::Foreign(schema), Some((lock, version))) => {
                schema.dropped_tags(&version.schema, &|reference| lock.referred(reference))?
            }
            (SubjectSchema::Foreign(_), None) => Vec::new(),
        };
        let finding = |(path, tags): (String, Vec<String>)| {
            let tags = Vec::from_iter(tags.iter().map(String::as_str));
            Finding::tags_dropped(path, &tags, at.clone(), at.clone())
        };
        Ok(dropped.into_iter().map(finding).collect())
    }

    /// What a waiver knows this schema by, in any registry. Users store it, so it must not change.
    /// Avro's own fingerprint would not tell milliseconds from microseconds.
    pub fn fingerprint(&self) -> u64 {
        let of_avro = |schema: &Schema| {
            let json = Json::parse(&schema.to_json()).map(sorted);
            crc64_avro(json.map(|json| json.to_string()).unwrap_or_default().as_bytes())
        };
        *self.fingerprint.get_or_init(|| match (self.stored, self.committed) {
            (Some((lock, version)), _) if version.schema.format == Format::Avro => lock
                .parse_version(self.subject, version)
                .map_or_else(|_| fingerprint(&version.schema), |schema| of_avro(&schema)),
            (Some((_, version)), _) => fingerprint(&version.schema),
            (None, Some(SubjectSchema::Foreign(schema))) => {
                fingerprint(&schema.unregistered(schema.main()))
            }
            (None, _) => self.avro().map_or(0, of_avro),
        })
    }
}
