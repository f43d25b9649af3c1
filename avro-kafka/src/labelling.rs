//! Finding the id for what a serializer writes. Whatever gives the id, its schema is compared with
//! ours, so that bytes never carry the id of a schema that they were not written in.

use std::collections::HashMap;
use std::sync::Arc;

use avro_contract::__private::{Access, Check, Outcome};
use avro_registry::{AsyncSchemaSource, ErrorKind as Cause, Id, RawSchema, SubjectSchema, Version};
use avro_wire::confluent::SchemaId;

use crate::counters::{Counting, Tally};
use crate::error::{Error, ErrorKind, Result};
use crate::formats::sealed::Written;
use crate::framing::{Framing, IdPlace, Part};
use crate::message::Strategy;

/// How a serializer comes by its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Policy {
    LookUp,
    AutoRegister,
    Pinned(u32),
}

/// All of a serializer that asking the source needs.
#[derive(Clone)]
pub(crate) struct Labeller {
    pub source: Arc<dyn AsyncSchemaSource>,
    pub topic: Arc<str>,
    pub part: Part,
    pub strategy: Strategy,
    pub policy: Policy,
    pub framing: Framing,
    pub ignored_rules: Vec<String>,
    pub counting: Arc<Counting>,
}

/// An id, as a message carries it.
pub(crate) struct Label {
    pub prefix: Vec<u8>,
    /// What goes into a header in its place, if the framing has one.
    pub in_header: Option<Vec<u8>>,
    pub tally: Tally,
}

/// The room that a payload has for its prefix, until its id is known.
pub(crate) const USUAL_PREFIX: usize = 5;

impl Label {
    /// Fills that room in the payload that starts at `start`.
    #[inline]
    pub fn set(&self, buffer: &mut Vec<u8>, start: usize) {
        let room = start..start + USUAL_PREFIX;
        match <&[u8; USUAL_PREFIX]>::try_from(&self.prefix[..]) {
            Ok(usual) => buffer[room].copy_from_slice(usual),
            Err(_) => drop(buffer.splice(room, self.prefix.iter().copied())),
        }
    }
}

impl Labeller {
    /// Asks the source for a schema's label.
    pub async fn label(&self, written: Written) -> Result<Label> {
        self.counting.miss();
        let label = self.find_label(&written).await;
        #[cfg(feature = "tracing")]
        if let Err(error) = &label {
            tracing::warn!(topic = &*self.topic, kind = ?error.kind(), %error, "a schema has no id");
        }
        label
    }

    async fn find_label(&self, Written { name, schema }: &Written) -> Result<Label> {
        let schema = schema.as_ref().map_err(|cause| refused(cause.clone()))?;
        if self.framing.apicurio_id().is_some() && schema.avro().is_none() {
            let message = "Apicurio's framing is written only for Avro";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let subject =
            self.strategy.subject((&self.topic, self.part), name.as_deref(), &*self.source).await?;
        let named = || {
            let message = "a record strategy needs a named type, and this value has none: use `Strategy::Topic`";
            subject.as_deref().ok_or_else(|| unregistered(message.into()))
        };
        let id = match self.policy {
            // The subject says only which context the id is in.
            Policy::Pinned(number) => {
                self.verified(self.framing.id(SchemaId::Id(number)), subject.as_deref(), schema)
                    .await?
            }
            _ => {
                self.in_framing(self.registered(named()?, schema).await?, named()?, schema).await?
            }
        };
        let prefix = self.framing.prefix(id)?;
        let in_header = match (self.framing, id) {
            (Framing::Apicurio(_, IdPlace::Header), _) => Some(prefix[1..].to_vec()),
            (Framing::GuidInHeader, Id::Number(number)) => {
                Some(self.framing.prefix(self.guid(number, named()?).await?)?)
            }
            (Framing::IdInHeader | Framing::GuidInHeader, _) => Some(prefix.clone()),
            _ => None,
        };
        #[cfg(feature = "tracing")]
        tracing::info!(topic = &*self.topic, subject, %id, "found a schema's id");
        Ok(Label { prefix, in_header, tally: self.counting.tally(id) })
    }

    async fn version(&self, subject: &str, id: Id) -> Result<Option<Version>> {
        let live = self.source.histories(&[subject]).await?;
        Ok(live.versions(subject).iter().rfind(|version| Id::Number(version.id) == id).cloned())
    }

    async fn guid(&self, number: u32, subject: &str) -> Result<Id> {
        let version = self.version(subject, Id::Number(number)).await?;
        let guid = version.and_then(|version| version.guid?.parse().ok());
        guid.map(Id::Guid).ok_or_else(|| {
            unregistered(format!(
                "the registry gives no GUID for the id {number} in {subject}: use another `Framing`"
            ))
        })
    }

    /// The id that the framing has for a schema that is registered with this one.
    async fn in_framing(&self, id: Id, subject: &str, schema: &SubjectSchema) -> Result<Id> {
        let Some(kind) = self.framing.apicurio_id() else { return Ok(id) };
        for number in self.source.ids_in_apicurio(kind, subject).await?.into_iter().rev() {
            let own = Id::Apicurio(kind, number);
            if self.is_ours(&self.source.schema_of(own, None).await?, schema).await? {
                return Ok(own);
            }
        }
        Err(unregistered(format!(
            "Apicurio's default group has no artifact {subject} with this schema"
        )))
    }

    fn require_no_rule(&self, schema: &RawSchema) -> Result<()> {
        Ok(schema.require_no_rule(Access::Write, &self.ignored_rules)?)
    }

    /// A stored schema that does not parse is not ours.
    async fn is_ours(&self, stored: &RawSchema, schema: &SubjectSchema) -> Result<bool> {
        match self.source.resolve(stored).await.and_then(|stored| writes_like(schema, &stored)) {
            Err(cause) if cause.kind() == Cause::Invalid => Ok(false),
            compared => Ok(compared?),
        }
    }

    async fn verified(&self, id: Id, subject: Option<&str>, schema: &SubjectSchema) -> Result<Id> {
        let stored = match self.source.schema_of(id, subject).await {
            Err(cause) if cause.kind() == Cause::NotFound => {
                return Err(unregistered(format!("the registry has no schema with the {id}")));
            }
            stored => stored?,
        };
        if !self.is_ours(&stored, schema).await? {
            return Err(unregistered(format!(
                "the schema with the {id} is not the one that this value is written in"
            )));
        }
        self.require_no_rule(&stored).map(|()| id)
    }

    /// The id that `subject` has for the schema, or gives it now.
    async fn registered(&self, subject: &str, schema: &SubjectSchema) -> Result<Id> {
        // A new version would inherit the latest one's rules, and under an older version we would
        // write in the clear what the subject's owner now has encrypted.
        match self.source.latest_of(subject).await {
            Err(cause) if cause.kind() == Cause::NotFound => {}
            Err(cause) if cause.kind() == Cause::Invalid => return Err(refused(cause)),
            latest => self.require_no_rule(&latest?)?,
        }
        let raw = self.with_imports(schema).await?;
        if let Some(raw) = &raw
            && let Some(id) = self.look_up(subject, raw, schema).await?
        {
            return Ok(id);
        }
        // Java registers extra properties, and not every server can look up, so a miss proves nothing.
        let live = self.source.histories(&[subject]).await?;
        if let Some(version) = live.newest(subject, |stored| writes_like(schema, stored))? {
            return self.require_no_rule(&version.schema).map(|()| Id::Number(version.id));
        }
        let Some(raw) = raw.filter(|_| self.policy == Policy::AutoRegister) else {
            return Err(unregistered(format!(
                "{subject} has no version with this schema: run `cargo avro register`, or choose `auto_register`; \
                 if a lock stands in for the registry, run `cargo avro snapshot` or `pull`"
            )));
        };
        // Registries ignore logical types and tags, and would take microseconds after milliseconds.
        let problems = Check::next_version(&live, subject, schema)?.problems;
        if let Some(problem) = problems.iter().find(|each| each.outcome != Outcome::Compatible) {
            let cause = &problem.diagnostic.message;
            return Err(unregistered(format!(
                "this schema is not registered under {subject}, because its check failed: {cause}"
            )));
        }
        let id = self.source.add(subject, &raw).await.map_err(refused)?;
        self.verified(id, Some(subject), schema).await
    }

    async fn look_up(
        &self,
        subject: &str,
        raw: &RawSchema,
        schema: &SubjectSchema,
    ) -> Result<Option<Id>> {
        match self.source.id_of(subject, raw).await {
            Ok(Some(id)) => match self.verified(id, Some(subject), schema).await {
                Err(other) if other.kind() == ErrorKind::Unregistered => Ok(None),
                verified => verified.map(Some),
            },
            Err(cause)
                if matches!(
                    cause.kind(),
                    Cause::Invalid | Cause::Unavailable | Cause::BadReply
                ) =>
            {
                Err(refused(cause))
            }
            _ => Ok(None),
        }
    }

    /// The schema as it is registered. There is none while an import is missing, unless the policy
    /// registers that.
    async fn with_imports(&self, schema: &SubjectSchema) -> Result<Option<RawSchema>> {
        let (imports, mut added) = (schema.imports(), HashMap::new());
        let live = self.source.histories(&imports).await.map_err(refused)?;
        loop {
            let mut missing = None;
            let raw = live.to_raw(schema, |import, raw| {
                missing = (!added.contains_key(import)).then(|| (import.to_owned(), raw.clone()));
                Ok(added.get(import).copied().flatten())
            });
            let Some((import, raw)) = missing.filter(|_| self.policy == Policy::AutoRegister)
            else {
                return raw.map_err(refused);
            };
            let id = self.source.add(&import, &raw).await.map_err(refused)?;
            let version = self.version(&import, id).await?;
            added.insert(import, version.map(|version| version.number));
        }
    }
}

/// Whether a value has the same bytes and the same meaning under both. In Avro, defaults and aliases
/// may differ then.
fn writes_like(ours: &SubjectSchema, stored: &SubjectSchema) -> Result<bool, avro_registry::Error> {
    ours.avro().map_or_else(|| ours.is(&**stored), |ours| Ok(stored.avro() == Some(ours)))
}

fn unregistered(message: String) -> Error {
    Error::new(ErrorKind::Unregistered, message)
}

/// A failure to register.
fn refused(cause: avro_registry::Error) -> Error {
    use avro_registry::ErrorKind::{Incompatible, Invalid, Refused};
    if matches!(cause.kind(), Incompatible | Refused | Invalid) {
        Error::caused_by(ErrorKind::Unregistered, "", cause)
    } else {
        cause.into()
    }
}
