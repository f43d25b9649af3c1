//! The keys or the values of one topic, and asking the registry about their ids. One id can mean
//! different schemas in different streams, because a registry has contexts.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use avro_registry::{Access, ErrorKind as Cause, RawSchema, Registry};

use crate::error::Result;
use crate::formats::sealed::{Reading, Reads};
use crate::unknown_ids::{Evidence, UnknownIds};
use crate::{Error, ErrorKind, Part, SchemaId, Strategy};

/// How many subjects are looked at for one that belongs to a stream.
const MOST_SUBJECTS_SEARCHED: usize = 200;

/// All of a deserializer that asking the registry needs.
#[derive(Clone)]
pub(crate) struct Settings {
    pub registry: Arc<dyn Registry>,
    pub topic: Option<(Arc<str>, Part)>,
    pub strategy: Strategy,
    pub reading: Reading,
    pub ignored_rules: Vec<String>,
    pub patience: Duration,
    pub capacity: usize,
}

pub(crate) struct Stream {
    /// Which of a deserializer's streams it is.
    pub number: u32,
    pub settings: Settings,
    subject: OnceLock<Option<String>>,
    unknown_ids: Mutex<UnknownIds>,
    /// The id that was last found to be the type's, and its schema.
    witness: Mutex<Option<(SchemaId, RawSchema)>>,
    /// It is held while evidence is gathered, so that many unknown ids share one answer.
    evidence: Mutex<Option<(Instant, Evidence)>>,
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
            evidence: Mutex::default(),
        })
    }

    /// The reader for an id. The outer error may pass, and the inner one holds for good.
    pub fn plan<T, F: Reads<T>>(&self, id: SchemaId) -> Result<Result<F::Reader>> {
        let planned = self.fetch::<T, F>(id).and_then(|writer| {
            let Settings { registry, reading, ignored_rules, .. } = &self.settings;
            let planned = F::plan(&writer, &**registry, *reading).and_then(|reader| {
                writer.require_no_rule(Access::Read, ignored_rules)?;
                Ok(reader)
            });
            match planned {
                Err(error) if error.is_retriable() => Err(error),
                Err(error) => {
                    Ok(Err(Error::caused_by(error.kind(), format_args!("schema {id}: "), error)))
                }
                Ok(reader) => {
                    locked(&self.unknown_ids).record_known(id);
                    // Evidence that was lacking may be there now.
                    if locked(&self.witness).replace((id, writer)).is_none() {
                        *locked(&self.evidence) = None;
                    }
                    Ok(Ok(reader))
                }
            }
        });
        if planned.as_ref().is_err_and(|error| error.kind() == ErrorKind::RegistryUnavailable) {
            locked(&self.unknown_ids).restart_clocks();
        }
        planned
    }

    /// The error for one message whose id has no reader.
    #[cold]
    pub fn verdict(&self, id: SchemaId, error: Error) -> Error {
        match error.kind() {
            ErrorKind::UnknownId => locked(&self.unknown_ids).verdict(id, error),
            _ => error,
        }
    }

    fn fetch<T, F: Reads<T>>(&self, id: SchemaId) -> Result<RawSchema> {
        // Java's ids are positive ints, and servers refuse others in ways of their own.
        if matches!(id, SchemaId::Id(number) if number > i32::MAX.unsigned_abs()) {
            return Err(Error::new(ErrorKind::BadMessage, format!("no schema can have the {id}")));
        }
        let cause = match self.look_up(id, self.subject(F::name())?) {
            Err(cause) if is_unknown(id, &cause) => cause,
            answer => return Ok(answer?),
        };
        let (is_forbidden, evidence) = (cause.status() == Some(403), self.evidence::<T, F>()?);
        let outlook = locked(&self.unknown_ids).record_unknown(
            id,
            is_forbidden,
            evidence,
            self.settings.patience,
        );
        let context = format_args!("the registry has no schema with the {id}: {outlook}: ");
        Err(Error::caused_by(ErrorKind::UnknownId, context, cause))
    }

    fn look_up(
        &self,
        id: SchemaId,
        subject: Option<&str>,
    ) -> Result<RawSchema, avro_registry::Error> {
        self.settings.reading.framing.schema(id, subject, &*self.settings.registry)
    }

    fn subject(&self, record: Option<&str>) -> Result<Option<&str>> {
        if let Some(known) = self.subject.get() {
            return Ok(known.as_deref());
        }
        let subject = match (&self.settings.topic, &self.settings.strategy) {
            (Some((topic, part)), strategy) => {
                strategy.subject((topic, *part), record, &*self.settings.registry)?
            }
            (None, Strategy::Subject(subject)) => Some(subject.clone()),
            (None, Strategy::Record) => record.map(str::to_owned),
            (None, _) => None,
        };
        Ok(self.subject.get_or_init(|| subject).as_deref())
    }

    fn evidence<T, F: Reads<T>>(&self) -> Result<Evidence> {
        let (mut kept, witness) = (locked(&self.evidence), locked(&self.witness).clone());
        // A search of the subjects can take many requests, and asking for one id takes two.
        let fresh_for = match witness {
            Some(_) => Duration::from_secs(1).min(self.settings.patience / 4),
            None => self.settings.patience / 4,
        };
        if let Some((_, evidence)) = kept.as_ref().filter(|(at, _)| at.elapsed() < fresh_for) {
            return Ok(evidence.clone());
        }
        let evidence = match witness {
            _ if !self.settings.registry.is_ready()? => {
                Evidence::Lacking("the registry says that it is still starting".into())
            }
            Some((id, schema)) => match self.look_up(id, self.subject(F::name())?) {
                Ok(again) if again.text == schema.text => Evidence::Stream,
                Err(cause) if !is_unknown(id, &cause) => return Err(cause.into()),
                _ => Evidence::Lacking(format!("it no longer has the schema with the {id} either")),
            },
            None if self.has_subject::<T, F>()? => Evidence::Subject,
            None => Evidence::Lacking(
                "it has no other id or subject of this stream either, as when it is the wrong \
                 registry, is still starting, or hides them from this user"
                    .into(),
            ),
        };
        Ok(kept.insert((Instant::now(), evidence)).1.clone())
    }

    /// Whether a subject that can belong to this stream has a latest version that the type reads.
    fn has_subject<T, F: Reads<T>>(&self) -> Result<bool> {
        let Settings { registry, topic, reading, .. } = &self.settings;
        let reads = |subject: &str, must_be_own: bool| {
            let Some(latest) = unless_refused(registry.latest(subject))? else { return Ok(false) };
            match F::plan(&latest.schema, &**registry, *reading) {
                Err(error) if error.is_retriable() => Err(error),
                planned => Ok(planned.is_ok_and(|reader| !must_be_own || F::is_for_type(&reader))),
            }
        };
        let own = self.subject(F::name())?;
        if own.map_or(Ok(false), |subject| reads(subject, false))? {
            return Ok(true);
        }
        // The producers may name their subjects by another strategy than the one that is set here.
        let mut others = unless_refused(registry.subjects())?.unwrap_or_default();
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
            if reads(subject, true)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Redpanda answers 403 for an unknown id as for a forbidden one, and a registry without GUIDs has
/// no path for them.
fn is_unknown(id: SchemaId, cause: &avro_registry::Error) -> bool {
    cause.kind() == Cause::NotFound
        || cause.status() == Some(403)
        || (matches!(id, SchemaId::Guid(_)) && cause.status() == Some(404))
}

/// `None` for an answer that shows nothing, and an error for no answer.
fn unless_refused<T>(answer: Result<T, avro_registry::Error>) -> Result<Option<T>> {
    match answer {
        Err(cause) if cause.kind() == Cause::Unavailable => Err(cause.into()),
        answer => Ok(answer.ok()),
    }
}
