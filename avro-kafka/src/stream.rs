//! The keys or the values of one topic, and asking the registry about their ids. One id can mean
//! different schemas in different streams, because a registry has contexts.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use avro_contract::__private::Access;
use avro_registry::{AsyncSchemaSource, ErrorKind as Cause, Id, RawSchema};

use crate::counters::{Counting, Tally};
use crate::error::Result;
use crate::formats::sealed::{Reading, Reads};
use crate::unknown_ids::{Evidence, UnknownIds};
use crate::writer::Writer;
use crate::{Error, ErrorKind, Part, Strategy};

/// How many subjects are looked at for one that belongs to a stream.
const MOST_SUBJECTS_SEARCHED: usize = 200;

/// All of a deserializer that asking the registry needs.
#[derive(Clone)]
pub(crate) struct Settings {
    pub source: Arc<dyn AsyncSchemaSource>,
    pub topic: Option<(Arc<str>, Part)>,
    pub strategy: Strategy,
    pub reading: Reading,
    pub ignored_rules: Vec<String>,
    pub patience: Duration,
    pub capacity: usize,
    pub counting: Arc<Counting>,
}

/// What is known for good of an id: its reader and its count, or why it can never be read.
pub(crate) type Planned<R> = Result<(R, Tally)>;

pub(crate) struct Stream {
    /// Which of a deserializer's streams it is.
    pub number: u32,
    pub settings: Settings,
    subject: OnceLock<Option<String>>,
    unknown_ids: Mutex<UnknownIds>,
    /// The id that was last found to be the type's, and its schema.
    witness: Mutex<Option<(Id, RawSchema)>>,
    /// It is held while evidence is gathered, so that many unknown ids share one answer.
    evidence: async_lock::Mutex<Option<(Instant, Evidence)>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Stream {
    pub fn new(number: u32, settings: Settings) -> Arc<Self> {
        Arc::new(Self {
            number,
            settings,
            subject: OnceLock::new(),
            unknown_ids: Mutex::default(),
            witness: Mutex::default(),
            evidence: Default::default(),
        })
    }

    /// Asks the registry about an id. An error here may pass.
    pub async fn plan<T, F: Reads<T>>(&self, id: Id) -> Result<Planned<F::Reader>> {
        self.settings.counting.miss();
        let planned = self.try_plan::<T, F>(id).await.inspect_err(|error| {
            if error.kind() == ErrorKind::RegistryUnavailable {
                locked(&self.unknown_ids).restart_clocks();
            }
        });
        #[cfg(feature = "tracing")]
        {
            let topic = self.settings.topic.as_ref().map(|(topic, _)| &**topic);
            match &planned {
                Ok(Ok(_)) => tracing::info!(topic, %id, "fetched a writer's schema"),
                Ok(Err(error)) | Err(error) => {
                    let (kind, action) = (error.kind(), error.action());
                    tracing::warn!(topic, %id, ?kind, ?action, %error, "an id cannot be read");
                }
            }
        }
        Ok(planned?.map(|reader| (reader, self.settings.counting.tally(id))))
    }

    async fn try_plan<T, F: Reads<T>>(&self, id: Id) -> Result<Result<F::Reader>> {
        let writer = self.fetch::<T, F>(id).await?;
        let planned = self.reader_of::<T, F>(id, &writer).await?.and_then(|reader| {
            writer.require_no_rule(Access::Read, &self.settings.ignored_rules)?;
            Ok(reader)
        });
        if planned.is_ok() {
            locked(&self.unknown_ids).record_known(id);
            let is_first = locked(&self.witness).replace((id, writer)).is_none();
            // Evidence that was lacking may be there now.
            if is_first {
                *self.evidence.lock().await = None;
            }
        }
        Ok(planned
            .map_err(|error| Error::caused_by(error.kind(), format_args!("schema {id}: "), error)))
    }

    /// The outer error may pass, and the inner one holds for good.
    async fn reader_of<T, F: Reads<T>>(
        &self,
        id: Id,
        raw: &RawSchema,
    ) -> Result<Result<F::Reader>> {
        let parsed = match self.settings.source.resolve(raw).await {
            Err(cause) if cause.kind() == Cause::Unavailable => return Err(cause.into()),
            parsed => parsed,
        };
        match F::plan(&Writer::new(id, raw.clone(), parsed), &self.settings.reading) {
            Err(error) if error.is_retriable() => Err(error),
            planned => Ok(planned),
        }
    }

    /// The error for one message whose id has no reader.
    #[cold]
    pub fn verdict(&self, id: Id, error: Error) -> Error {
        match error.kind() {
            ErrorKind::UnknownId => locked(&self.unknown_ids).verdict(id, error),
            _ => error,
        }
    }

    async fn fetch<T, F: Reads<T>>(&self, id: Id) -> Result<RawSchema> {
        // Java's ids are positive ints, and servers refuse others in ways of their own.
        if matches!(id, Id::Number(number) | Id::Apicurio(_, number) if number > i32::MAX.unsigned_abs())
        {
            return Err(Error::new(ErrorKind::BadMessage, format!("no schema can have the {id}")));
        }
        let cause = match self.settings.source.schema_of(id, self.subject(F::name()).await?).await {
            Err(cause) if is_unknown(id, &cause) => cause,
            answer => return Ok(answer?),
        };
        let (is_forbidden, evidence) =
            (cause.status() == Some(403), self.evidence::<T, F>().await?);
        let outlook = locked(&self.unknown_ids).record_unknown(
            id,
            is_forbidden,
            evidence,
            self.settings.patience,
        );
        let context = format_args!("the registry has no schema with the {id}: {outlook}: ");
        Err(Error::caused_by(ErrorKind::UnknownId, context, cause))
    }

    async fn subject(&self, record: Option<&str>) -> Result<Option<&str>> {
        if let Some(known) = self.subject.get() {
            return Ok(known.as_deref());
        }
        let subject = match (&self.settings.topic, &self.settings.strategy) {
            (Some((topic, part)), strategy) => {
                strategy.subject((topic, *part), record, &*self.settings.source).await?
            }
            (None, Strategy::Subject(subject)) => Some(subject.clone()),
            (None, Strategy::Record) => record.map(str::to_owned),
            (None, _) => None,
        };
        Ok(self.subject.get_or_init(|| subject).as_deref())
    }

    async fn evidence<T, F: Reads<T>>(&self) -> Result<Evidence> {
        let mut kept = self.evidence.lock().await;
        let witness = locked(&self.witness).clone();
        // A search of the subjects can take many requests, and asking for one id takes two.
        let fresh_for = match witness {
            Some(_) => Duration::from_secs(1).min(self.settings.patience / 4),
            None => self.settings.patience / 4,
        };
        if let Some((_, evidence)) = kept.as_ref().filter(|(at, _)| at.elapsed() < fresh_for) {
            return Ok(evidence.clone());
        }
        let evidence = match witness {
            _ if !self.settings.source.is_loaded().await? => {
                Evidence::Lacking("the registry says that it is still starting".into())
            }
            Some((id, schema)) => {
                match self.settings.source.schema_of(id, self.subject(F::name()).await?).await {
                    Ok(again) if again.text == schema.text => Evidence::Stream,
                    Err(cause) if !is_unknown(id, &cause) => return Err(cause.into()),
                    _ => Evidence::Lacking(format!(
                        "it no longer has the schema with the {id} either"
                    )),
                }
            }
            None if self.has_subject::<T, F>().await? => Evidence::Subject,
            None => Evidence::Lacking(
                "it has no other id or subject of this stream either, as when it is the wrong \
                 registry, is still starting, or hides them from this user"
                    .into(),
            ),
        };
        Ok(kept.insert((Instant::now(), evidence)).1.clone())
    }

    async fn reader_of_latest<T, F: Reads<T>>(&self, subject: &str) -> Result<Option<F::Reader>> {
        match unless_refused(self.settings.source.latest_of(subject).await)? {
            // This reader reads no message, so any id will do.
            Some(latest) => Ok(self.reader_of::<T, F>(Id::Number(0), &latest).await?.ok()),
            None => Ok(None),
        }
    }

    /// Whether a subject that can belong to this stream has a latest version that the type reads.
    async fn has_subject<T, F: Reads<T>>(&self) -> Result<bool> {
        let (Settings { source, topic, .. }, own) =
            (&self.settings, self.subject(F::name()).await?);
        if let Some(own) = own
            && self.reader_of_latest::<T, F>(own).await?.is_some()
        {
            return Ok(true);
        }
        // The producers may name their subjects by another strategy than the one that is set here.
        let mut others = unless_refused(source.all_subjects().await)?.unwrap_or_default();
        others.retain(|subject| match (topic, own) {
            (Some((topic, _)), _) => {
                let is_record = !subject.contains('-');
                is_record
                    || subject.strip_prefix(&**topic).is_some_and(|rest| {
                        rest.strip_prefix('-').is_some_and(|record| !record.contains('-'))
                    })
            }
            (None, named) => named.is_none(),
        });
        let simple =
            F::name().and_then(|name| name.rsplit('.').next()).unwrap_or_default().to_lowercase();
        others.sort_by_cached_key(|subject| !subject.to_lowercase().contains(&simple));
        for subject in others.iter().take(MOST_SUBJECTS_SEARCHED) {
            if self
                .reader_of_latest::<T, F>(subject)
                .await?
                .is_some_and(|reader| F::is_for_type(&reader))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Redpanda answers 403 for an unknown id as for a forbidden one, and a registry without GUIDs has
/// no path for them.
fn is_unknown(id: Id, cause: &avro_registry::Error) -> bool {
    cause.kind() == Cause::NotFound
        || cause.status() == Some(403)
        || (matches!(id, Id::Guid(_)) && cause.status() == Some(404))
}

/// `None` for an answer that shows nothing, and an error for no answer.
fn unless_refused<T>(answer: Result<T, avro_registry::Error>) -> Result<Option<T>> {
    match answer {
        Err(cause) if cause.kind() == Cause::Unavailable => Err(cause.into()),
        answer => Ok(answer.ok()),
    }
}

/// The streams of a deserializer that was given no topic.
#[cfg(feature = "rdkafka")]
#[derive(Default)]
pub(crate) struct Topics {
    /// Most consumers have one, which is then found without writing to memory that threads share.
    pub first: OnceLock<Arc<Stream>>,
    pub all: Mutex<std::collections::HashMap<(String, Part), Arc<Stream>>>,
}
