//! A lock as a registry.

use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use avro_contract::Result;
use avro_model::{Class, Level, Schema};

use crate::{
    Error, ErrorKind, Lock, Origin, RawSchema, Registry, RegistryName, SubjectSchema, Version,
};

/// A registry in memory, which needs no server. It starts empty, or from a [`Lock`].
///
/// It never mixes ids. With a lock that was pulled, it makes up none of its own, and it serves none
/// at all while `SCHEMA_REGISTRY_URL` names another registry than the lock's.
#[derive(Debug, Default)]
pub struct Embedded {
    lock: RwLock<Lock>,
    is_pulled: bool,
    /// Why the lock's ids are wrong for this process.
    mismatch: Option<Error>,
}

impl Embedded {
    /// What it holds now, to be saved.
    pub fn into_lock(self) -> Lock {
        self.lock.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn lock(&self) -> RwLockReadGuard<'_, Lock> {
        self.lock.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// The lock, if the ids of these subjects may go on messages.
    fn ids_of(&self, subjects: &[&str]) -> Result<RwLockReadGuard<'_, Lock>> {
        let lock = self.mismatch.clone().map_or_else(|| Ok(self.lock()), Err)?;
        let is_made_up = |subject: &&&str| {
            self.is_pulled
                && lock.history(subject).is_some_and(|all| all.origin == Origin::Snapshot)
        };
        match subjects.iter().find(is_made_up) {
            Some(subject) => Err(no_real_id(subject)),
            None => Ok(lock),
        }
    }

    fn find(&self, what: String, is_wanted: impl Fn(&Version) -> bool) -> Result<RawSchema> {
        let found = self
            .ids_of(&[])?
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
        let named = RegistryName::from_env();
        let mismatch = lock.registry().zip(named).filter(|(own, named)| !own.is(named)).map(|(own, named)| {
            let message = format!("the lock has the ids of {own}, but SCHEMA_REGISTRY_URL names {named}: pull a lock from that one");
            Error::new(ErrorKind::Invalid, message)
        });
        Self { is_pulled: lock.has_pulled_subjects(), mismatch, lock: RwLock::new(lock) }
    }
}

fn no_real_id(subject: &str) -> Error {
    let message = format!(
        "the lock has a registry's ids, and this schema of {subject} has none there: run `cargo avro register`, and then `cargo avro pull`"
    );
    Error::new(ErrorKind::Refused, message)
}

fn level_of(lock: &Lock, subject: &str) -> Result<Level> {
    let level = lock.history(subject).map_or(Some(Level::default()), |history| history.level);
    level.ok_or_else(|| not_found(format!("level for {subject}")))
}

fn not_found(what: String) -> Error {
    Error::new(ErrorKind::NotFound, format!("the lock has no {what}"))
}

fn objections(lock: &Lock, subject: &str, schema: &RawSchema) -> Result<Vec<String>> {
    let level = lock.history(subject).map_or(Ok(Level::None), |_| level_of(lock, subject))?;
    let new = SubjectSchema::parse(schema, "the new schema", |reference| lock.referred(reference))?;
    if !new.can_judge() && level != Level::None {
        let message =
            format!("only a server can judge a second version of {subject}, which is not Avro");
        return Err(Error::new(ErrorKind::Refused, message));
    }
    let mut objections = Vec::new();
    let count = if level == Level::None { 0 } else { level.reach() };
    for version in lock.versions(subject).iter().rev().take(count) {
        for mut finding in new.judge(&*lock.parse_version(subject, version)?, level)? {
            finding.version = Some(version.number);
            objections.extend((finding.class != Class::Warning).then(|| finding.to_string()));
        }
    }
    Ok(objections)
}

impl Registry for Embedded {
    fn subjects(&self) -> Result<Vec<String>> {
        Ok(self.lock().subjects().map(str::to_owned).collect())
    }

    fn versions(&self, subject: &str) -> Result<Vec<u32>> {
        Ok(self.lock().versions(subject).iter().map(|version| version.number).collect())
    }

    fn version(&self, subject: &str, number: u32) -> Result<Version> {
        let found = self
            .ids_of(&[subject])?
            .versions(subject)
            .iter()
            .find(|version| version.number == number)
            .cloned();
        found.ok_or_else(|| not_found(format!("version {number} of {subject}")))
    }

    fn level(&self, subject: &str) -> Result<Level> {
        level_of(&self.lock(), subject)
    }

    fn set_level(&self, subject: &str, level: Level) -> Result<()> {
        let mut lock = self.lock.write().unwrap_or_else(PoisonError::into_inner);
        lock.history_mut(subject)
            .map(|history| history.level = Some(level))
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
        Ok(self.ids_of(&[subject])?.look_up(subject, schema).cloned())
    }

    fn register(&self, subject: &str, schema: &RawSchema) -> Result<u32> {
        drop(self.ids_of(&[subject])?);
        let mut lock = self.lock.write().unwrap_or_else(PoisonError::into_inner);
        let latest = lock.versions(subject).last();
        let schema =
            &latest.map_or_else(|| schema.clone(), |latest| schema.inheriting(&latest.schema));
        if let Some(version) = lock.look_up(subject, schema) {
            return Ok(version.id);
        } else if self.is_pulled {
            return Err(no_real_id(subject));
        }
        let level = level_of(&lock, subject)?;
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
        Ok(self.ids_of(subjects)?.subset(subjects))
    }
}
