//! A lock as a registry.

use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use avro_model::{Class, Level, Schema};

use crate::error::Result;
use crate::{Error, ErrorKind, Format, Lock, RawSchema, Registry, Version};

/// A registry in memory, which needs no server. It starts empty, or from a [`Lock`].
#[derive(Debug, Default)]
pub struct Embedded(RwLock<Lock>);

impl Embedded {
    /// What it holds now, to be saved.
    pub fn into_lock(self) -> Lock {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn lock(&self) -> RwLockReadGuard<'_, Lock> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn find(&self, what: String, is_wanted: impl Fn(&Version) -> bool) -> Result<RawSchema> {
        let found = self
            .lock()
            .all_versions()
            .find(|version| is_wanted(version))
            .map(|version| version.schema.clone());
        // A lock is a copy, and a server may have given out the id since. Its messages are not bad ones.
        found.ok_or_else(|| {
            Error::new(
                ErrorKind::Unavailable,
                format!("the lock has no {what} yet: run `cargo avro pull`"),
            )
        })
    }
}

impl From<Lock> for Embedded {
    fn from(lock: Lock) -> Self {
        Self(RwLock::new(lock))
    }
}

fn not_found(what: String) -> Error {
    Error::new(ErrorKind::NotFound, format!("the lock has no {what}"))
}

fn objections(lock: &Lock, subject: &str, schema: &RawSchema) -> Result<Vec<String>> {
    let level = lock.history(subject).map_or(Level::None, |history| history.level);
    if schema.format != Format::Avro {
        let unjudged = || {
            Error::new(
                ErrorKind::Refused,
                format!("only a server can judge a second version of {subject}, which is not Avro"),
            )
        };
        return if level == Level::None { Ok(Vec::new()) } else { Err(unjudged()) };
    }
    let versions = lock.parse_versions(subject, level.is_transitive())?;
    let findings = level.check(
        &lock.parse(schema, "the new schema")?,
        versions.iter().map(|(number, schema)| (*number, schema)),
    );
    Ok(findings
        .iter()
        .filter(|finding| finding.class != Class::Warning)
        .map(ToString::to_string)
        .collect())
}

impl Registry for Embedded {
    fn subjects(&self) -> Result<Vec<String>> {
        Ok(self.lock().subjects().map(str::to_owned).collect())
    }

    fn versions(&self, subject: &str) -> Result<Vec<u32>> {
        Ok(self.lock().versions(subject).iter().map(|version| version.number).collect())
    }

    fn version(&self, subject: &str, number: u32) -> Result<Version> {
        let found =
            self.lock().versions(subject).iter().find(|version| version.number == number).cloned();
        found.ok_or_else(|| not_found(format!("version {number} of {subject}")))
    }

    fn level(&self, subject: &str) -> Result<Level> {
        Ok(self.lock().history(subject).map(|history| history.level).unwrap_or_default())
    }

    fn set_level(&self, subject: &str, level: Level) -> Result<()> {
        let mut lock = self.0.write().unwrap_or_else(PoisonError::into_inner);
        lock.history_mut(subject)
            .map(|history| history.level = level)
            .ok_or_else(|| not_found(format!("subject {subject}")))
    }

    fn schema_by_id(&self, id: u32, _: Option<&str>) -> Result<RawSchema> {
        self.find(format!("schema with the id {id}"), |version| version.id == id)
    }

    fn schema_by_guid(&self, guid: &str) -> Result<RawSchema> {
        self.find(format!("schema with the GUID {guid}"), |version| {
            version.guid.as_deref() == Some(guid)
        })
    }

    fn look_up(&self, subject: &str, schema: &RawSchema) -> Result<Option<Version>> {
        Ok(self.lock().look_up(subject, schema).cloned())
    }

    fn register(&self, subject: &str, schema: &RawSchema) -> Result<u32> {
        let mut lock = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let latest = lock.versions(subject).last();
        let schema =
            &latest.map_or_else(|| schema.clone(), |latest| schema.inheriting(&latest.schema));
        if let Some(version) = lock.look_up(subject, schema) {
            return Ok(version.id);
        }
        let level = lock.history(subject).map(|history| history.level).unwrap_or_default();
        if let Some(objection) = objections(&lock, subject, schema)?.first() {
            return Err(Error::new(
                ErrorKind::Incompatible,
                format!("{subject} is {level}, but {objection}"),
            ));
        }
        Ok(lock.append(subject, schema, level).id)
    }

    fn objections(&self, subject: &str, schema: &RawSchema) -> Result<Vec<String>> {
        objections(&self.lock(), subject, schema)
    }

    fn parse(&self, schema: &RawSchema) -> Result<Schema> {
        self.lock().parse(schema, "schema")
    }

    fn fetch(&self, subjects: &[&str]) -> Result<Lock> {
        Ok(self.lock().subset(subjects))
    }
}
