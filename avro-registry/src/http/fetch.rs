//! Copying subjects from a server: in waves of concurrent requests, and each version once.

use std::collections::{BTreeMap, BTreeSet};

use avro_contract::Result;
use avro_model::{Level, Schema};
use futures_util::{StreamExt, TryStreamExt, stream};

use super::Client;
use super::client::if_found;
use super::settings::{Settings, if_allowed};
use crate::{
    Error, ErrorKind, Format, History, Lock, Origin, RawSchema, Reference, RegistryName,
    SubjectSchema, Version,
};

/// A server could otherwise lead on without end.
const DEEPEST_REFERENCES: usize = 100;

/// What to do about a version that is referred to, and is gone.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Absent {
    Fails,
    /// A registry protects only what live versions refer to. Whoever parses the other one is told.
    IsLeftOut,
}

/// What the first wave learns of a subject.
struct Outline {
    /// Its latest version, and its own settings if this user may read them.
    live: Option<(Version, Option<Settings>)>,
    /// The numbers of its other versions, each with whether it is soft-deleted.
    others: Vec<(u32, bool)>,
}

impl Client {
    /// A copy of the settings and the versions of those `subjects` that exist, with every version
    /// that they refer to.
    pub async fn fetch(&self, subjects: &[&str]) -> Result<Lock> {
        let subjects = BTreeSet::from_iter(subjects.iter().copied());
        let outlines =
            self.together(subjects.iter().map(|subject| self.outline(subject)).collect()).await?;
        let mut settings = outlines.iter().filter_map(|outline| outline.live.as_ref()?.1.as_ref());
        let needs_global = settings.any(|own| own.level.is_none());
        let global = if needs_global { if_allowed(self.global_settings().await)? } else { None };

        let others = subjects.iter().zip(&outlines).flat_map(|(subject, outline)| {
            outline.others.iter().map(|&(number, is_deleted)| {
                self.version_at(
                    subject,
                    Some(number),
                    if is_deleted { "?deleted=true" } else { "" },
                )
            })
        });
        let mut others = self.together(others.collect()).await?.into_iter();
        let config = &self.transport.config;
        let urls = Vec::from_iter(config.servers.iter().map(|server| server.url.as_str()));
        let mut lock = Lock::of(RegistryName::new(&urls.join(","), config.context.as_deref()));
        let mut deleted = Vec::new();
        for (subject, outline) in subjects.into_iter().zip(outlines) {
            let mut versions = Vec::new();
            for ((_, is_deleted), version) in outline.others.into_iter().zip(&mut others) {
                if is_deleted { deleted.push((subject, version)) } else { versions.push(version) }
            }
            let Some((latest, own)) = outline.live else { continue };
            let settings = match own {
                Some(own) if own.level.is_none() => own.or(global.clone().unwrap_or_default()),
                own => own.unwrap_or_default(),
            };
            let (level, group) = (settings.level, settings.group_after(&latest.schema));
            versions.push(latest);
            lock.insert(
                subject,
                History { level, group, origin: Origin::Registry, versions, live: None },
            );
        }
        self.fetch_references(&mut lock, Absent::Fails).await?;
        if !deleted.is_empty() {
            deleted.into_iter().for_each(|(subject, version)| lock.push_deleted(subject, version));
            self.fetch_references(&mut lock, Absent::IsLeftOut).await?;
        }
        Ok(lock)
    }

    /// Parses an Avro schema, following its references.
    pub async fn parse(&self, schema: &RawSchema) -> Result<Schema> {
        let (lock, pinned) = self.with_references(schema).await?;
        lock.parse(&pinned, "schema")
    }

    /// As [`Client::parse`], for a schema of any format.
    pub async fn parse_any(&self, schema: &RawSchema) -> Result<SubjectSchema> {
        let (lock, pinned) = self.with_references(schema).await?;
        SubjectSchema::parse(&pinned, "schema", |reference| lock.referred(reference))
    }

    /// What `schema` refers to, and the schema with its references to "latest" pinned.
    async fn with_references(&self, schema: &RawSchema) -> Result<(Lock, RawSchema)> {
        let mut lock = Lock::default();
        lock.append("", schema, Level::None);
        if schema.format != Format::Json {
            self.fetch_references(&mut lock, Absent::Fails).await?;
        }
        let pinned = lock.versions("")[0].schema.clone();
        Ok((lock, pinned))
    }

    async fn together<T>(&self, requests: Vec<impl Future<Output = Result<T>>>) -> Result<Vec<T>> {
        let numbered = stream::iter(requests)
            .enumerate()
            .map(async |(index, request)| Ok::<_, Error>((index, request.await?)));
        let replies: BTreeMap<_, _> =
            numbered.buffer_unordered(self.transport.config.concurrency).try_collect::<_>().await?;
        Ok(replies.into_values().collect())
    }

    async fn outline(&self, subject: &str) -> Result<Outline> {
        let mut numbers = self.version_numbers(subject, None).await?;
        let mut live = None;
        if !numbers.is_empty() {
            // A server that caps the list and ignores the offset must not pass for having no newer ones.
            let latest = self.latest(subject).await?;
            if !numbers.contains(&latest.number) {
                // It may have been registered a moment ago.
                numbers = self.version_numbers(subject, None).await?;
            }
            if !numbers.contains(&latest.number) {
                let message = format!(
                    "the versions of {subject} are listed without its latest, {}",
                    latest.number
                );
                return Err(Error::new(ErrorKind::BadReply, message));
            }
            live = Some((latest, if_allowed(self.own_settings(subject).await)?));
        }
        let with_deleted = self.version_numbers(subject, Some("deleted=true")).await?;
        let latest = live.as_ref().map(|(latest, _)| latest.number);
        let others = numbers.union(&with_deleted).filter(|number| Some(**number) != latest);
        Ok(Outline {
            others: others.map(|number| (*number, !numbers.contains(number))).collect(),
            live,
        })
    }

    /// Adds what the lock's versions refer to, and pins references to "latest" to what that is now.
    async fn fetch_references(&self, lock: &mut Lock, absent: Absent) -> Result<()> {
        let mut left_out = BTreeSet::new();
        let mut latest = BTreeMap::from_iter(lock.subjects().filter_map(|subject| {
            Some((subject.to_owned(), lock.versions(subject).last()?.number))
        }));
        for _ in 0..DEEPEST_REFERENCES {
            for reference in
                lock.all_versions_mut().flat_map(|version| &mut version.schema.references)
            {
                reference.version =
                    reference.version.or_else(|| latest.get(&reference.subject).copied());
            }
            let references = lock.all_versions().flat_map(|version| &version.schema.references);
            let missing = references.filter(|reference| lock.referent(reference).is_none());
            let mut missing = BTreeSet::from_iter(
                missing.map(|Reference { subject, version, .. }| (subject.clone(), *version)),
            );
            missing.retain(|each| !left_out.contains(each));
            if missing.is_empty() {
                return Ok(());
            }
            // "Latest" may turn out to be one of the numbered ones.
            if missing.iter().any(|(_, number)| number.is_none()) {
                missing.retain(|(_, number)| number.is_none());
            }
            // A version can be soft-deleted and still be referred to.
            let requests = missing.iter().map(async |(subject, number)| {
                let query = if number.is_some() { "?deleted=true" } else { "" };
                let version = self.version_at(subject, *number, query).await;
                if absent == Absent::IsLeftOut { if_found(version) } else { version.map(Some) }
            });
            for ((subject, number), version) in
                missing.iter().zip(self.together(requests.collect()).await?)
            {
                let Some(version) = version else {
                    left_out.insert((subject.clone(), *number));
                    continue;
                };
                if number.is_none() {
                    latest.insert(subject.clone(), version.number);
                }
                lock.insert_referenced(subject, version);
            }
        }
        Err(Error::new(
            ErrorKind::BadReply,
            format!("references are nested more than {DEEPEST_REFERENCES} deep"),
        ))
    }
}
