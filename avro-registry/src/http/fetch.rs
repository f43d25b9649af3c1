//! Copying subjects from a server: in waves of concurrent requests, and each version once.

use std::collections::{BTreeMap, BTreeSet};

use avro_model::{Level, Schema};
use futures_util::{StreamExt, TryStreamExt, stream};

use super::Client;
use crate::error::Result;
use crate::{Error, ErrorKind, History, Lock, Origin, RawSchema, Reference, Version};

/// A server could otherwise lead on without end.
const DEEPEST_REFERENCES: usize = 100;

/// What the first wave learns of a subject that exists.
struct Outline {
    level: Option<Level>,
    latest: Version,
    older: Vec<u32>,
}

impl Client {
    /// A copy of the levels and live versions of those `subjects` that exist, with every version
    /// that they refer to.
    pub async fn fetch(&self, subjects: &[&str]) -> Result<Lock> {
        let subjects = BTreeSet::from_iter(subjects.iter().copied());
        let outlines =
            self.together(subjects.iter().map(|subject| self.outline(subject)).collect()).await?;
        let outlines: Vec<_> = subjects
            .into_iter()
            .zip(outlines)
            .filter_map(|(subject, outline)| Some((subject, outline?)))
            .collect();
        let needs_global = outlines.iter().any(|(_, outline)| outline.level.is_none());
        let global = if needs_global { self.global_level().await? } else { Level::default() };

        let older = outlines.iter().flat_map(|(subject, outline)| {
            outline.older.iter().map(|number| self.version(subject, *number))
        });
        let mut older = self.together(older.collect()).await?.into_iter();
        let mut lock = Lock::default();
        for (subject, outline) in outlines {
            let versions =
                older.by_ref().take(outline.older.len()).chain([outline.latest]).collect();
            lock.insert(
                subject,
                History {
                    level: outline.level.unwrap_or(global),
                    origin: Origin::Registry,
                    versions,
                },
            );
        }
        self.fetch_references(&mut lock).await?;
        Ok(lock)
    }

    /// Parses an Avro schema, following its references.
    pub async fn parse(&self, schema: &RawSchema) -> Result<Schema> {
        const SUBJECT: &str = "";
        let mut lock = Lock::default();
        lock.append(SUBJECT, schema, Level::None);
        self.fetch_references(&mut lock).await?;
        lock.parse(&lock.versions(SUBJECT)[0].schema, "schema")
    }

    async fn together<T>(&self, requests: Vec<impl Future<Output = Result<T>>>) -> Result<Vec<T>> {
        let numbered = stream::iter(requests)
            .enumerate()
            .map(async |(index, request)| Ok::<_, Error>((index, request.await?)));
        let replies: BTreeMap<_, _> =
            numbered.buffer_unordered(self.transport.config.concurrency).try_collect::<_>().await?;
        Ok(replies.into_values().collect())
    }

    async fn outline(&self, subject: &str) -> Result<Option<Outline>> {
        let mut numbers = BTreeSet::from_iter(self.versions(subject).await?);
        if numbers.is_empty() {
            return Ok(None);
        }
        // Operators can cap the list, and a check without the newest versions would be wrong.
        let latest = self.latest(subject).await?;
        while !numbers.contains(&latest.number) {
            let known = numbers.len();
            numbers.extend(self.versions_from(subject, known).await?);
            if numbers.len() == known {
                let message = format!(
                    "the versions of {subject} are listed without its latest, {}",
                    latest.number
                );
                return Err(Error::new(ErrorKind::BadReply, message));
            }
        }
        let older = numbers.range(..latest.number).copied().collect();
        Ok(Some(Outline { level: self.own_level(subject).await?, latest, older }))
    }

    /// Adds what the lock's versions refer to, and pins references to "latest" to what that is now.
    async fn fetch_references(&self, lock: &mut Lock) -> Result<()> {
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
            if missing.is_empty() {
                return Ok(());
            }
            // "Latest" may turn out to be one of the numbered ones.
            if missing.iter().any(|(_, number)| number.is_none()) {
                missing.retain(|(_, number)| number.is_none());
            }
            // A version can be soft-deleted and still be referred to.
            let requests = missing.iter().map(|(subject, number)| {
                self.version_at(
                    subject,
                    *number,
                    if number.is_some() { "?deleted=true" } else { "" },
                )
            });
            for ((subject, number), version) in
                missing.iter().zip(self.together(requests.collect()).await?)
            {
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
