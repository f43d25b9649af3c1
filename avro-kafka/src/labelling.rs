//! Finding the id for what a serializer writes. Whatever gives the id, its schema is compared with
//! ours, so that bytes never carry the id of a schema that they were not written in.

use std::sync::Arc;

use avro_registry::{Access, ErrorKind as Cause, RawSchema, Registry, Version};

use crate::error::Result;
use crate::formats::refused;
use crate::formats::sealed::Written;
use crate::{Error, ErrorKind, Framing, IdPlace, Part, SchemaId, Strategy};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Source {
    LookUp,
    AutoRegister,
    Pinned(u32),
}

/// All of a serializer that asking the registry needs.
#[derive(Clone)]
pub(crate) struct Labeller {
    pub registry: Arc<dyn Registry>,
    pub topic: Arc<str>,
    pub part: Part,
    pub strategy: Strategy,
    pub source: Source,
    pub framing: Framing,
    pub ignored_rules: Vec<String>,
    pub schemas: Arc<[Box<dyn Written>]>,
}

pub(crate) struct Label {
    pub id: u32,
    /// What goes into a header, if the framing has one.
    pub in_header: Option<Vec<u8>>,
}

fn unregistered(message: String) -> Error {
    Error::new(ErrorKind::Unregistered, message)
}

impl Labeller {
    /// The label of the schema at this position.
    pub fn label(&self, position: usize) -> Result<Label> {
        let schema = &*self.schemas[position];
        if self.framing.apicurio_id().is_some() && !schema.is_avro() {
            return Err(Error::new(
                ErrorKind::Unsupported,
                "Apicurio's framing is written only for Avro",
            ));
        }
        let id = match self.source {
            Source::Pinned(id) => self.verified(id, self.framing, schema)?,
            Source::LookUp => self.in_framing(self.look_up(schema)?, schema)?,
            Source::AutoRegister => self.in_framing(self.register(schema)?, schema)?,
        };
        let as_bytes = |id: SchemaId| {
            let mut bytes = Vec::new();
            id.write(&mut bytes);
            Some(bytes)
        };
        let in_header = match self.framing {
            Framing::Apicurio(_, IdPlace::Header) => Some(u64::from(id).to_be_bytes().into()),
            Framing::Prefix | Framing::Apicurio(..) => None,
            Framing::IdInHeader => as_bytes(SchemaId::Id(id)),
            Framing::GuidInHeader => {
                let subject = self.subject(schema)?;
                let guid = self
                    .newest(&subject, |version| Ok(version.id == id))?
                    .and_then(|version| version.guid?.parse().ok());
                as_bytes(SchemaId::Guid(guid.ok_or_else(|| {
                    unregistered(format!(
                        "the registry gives no GUID for the id {id} in {subject}: use another \
                         `Framing`"
                    ))
                })?))
            }
        };
        Ok(Label { id, in_header })
    }

    /// The number that the framing has for a schema that is registered with this id.
    fn in_framing(&self, id: u32, schema: &dyn Written) -> Result<u32> {
        let Some(kind) = self.framing.apicurio_id() else { return Ok(id) };
        let subject = self.subject(schema)?;
        for own in self.registry.apicurio_ids(kind, &subject)?.into_iter().rev() {
            if schema.is(&self.registry.schema_by_apicurio_id(kind, own)?, &*self.registry)? {
                return Ok(own);
            }
        }
        Err(unregistered(format!(
            "Apicurio's default group has no artifact {subject} with this schema"
        )))
    }

    fn subject(&self, schema: &dyn Written) -> Result<String> {
        let subject =
            self.strategy.subject((&self.topic, self.part), schema.name(), &*self.registry)?;
        subject.ok_or_else(|| {
            unregistered(
                "a record strategy needs a named type, and this value has none: use \
                 `Strategy::Topic`"
                    .into(),
            )
        })
    }

    fn require_no_rule(&self, schema: &RawSchema) -> Result<()> {
        Ok(schema.require_no_rule(Access::Write, &self.ignored_rules)?)
    }

    /// The subject, unless its latest version has a rule. A new version would inherit that, and
    /// under an older one we would write in the clear what its owner now has encrypted.
    fn subject_without_rule(&self, schema: &dyn Written) -> Result<String> {
        let subject = self.subject(schema)?;
        match self.registry.latest(&subject) {
            Err(cause) if cause.kind() == Cause::NotFound => {}
            Err(cause) if cause.kind() == Cause::Invalid => return Err(refused(cause)),
            latest => self.require_no_rule(&latest?.schema)?,
        }
        Ok(subject)
    }

    fn verified(&self, id: u32, framing: Framing, schema: &dyn Written) -> Result<u32> {
        // The subject says only which context the id is in.
        let subject =
            self.strategy.subject((&self.topic, self.part), schema.name(), &*self.registry)?;
        let stored = match framing.schema(SchemaId::Id(id), subject.as_deref(), &*self.registry) {
            Err(cause) if cause.kind() == Cause::NotFound => {
                return Err(unregistered(format!("the registry has no schema with the id {id}")));
            }
            stored => stored?,
        };
        let is_ours = schema.is(&stored, &*self.registry)?;
        if is_ours {
            self.require_no_rule(&stored).map(|()| id)
        } else {
            Err(unregistered(format!(
                "the schema with the id {id} is not the one that this value is written in"
            )))
        }
    }

    fn look_up(&self, schema: &dyn Written) -> Result<u32> {
        let subject = self.subject_without_rule(schema)?;
        let missing = || {
            unregistered(format!(
                "{subject} has no version with this schema: run `cargo avro register`, or choose \
                 `auto_register`"
            ))
        };
        self.find(&subject, schema, false)?.ok_or_else(missing)
    }

    /// Java registers extra properties, and not every server can look up, so a miss proves nothing.
    fn find(&self, subject: &str, schema: &dyn Written, may_register: bool) -> Result<Option<u32>> {
        let is_ours = |version: &Version| schema.is(&version.schema, &*self.registry);
        let usable = |version: Version| self.require_no_rule(&version.schema).map(|()| version.id);
        match schema
            .raw(&*self.registry, may_register)?
            .map_or(Ok(None), |raw| self.registry.look_up(subject, &raw))
        {
            Ok(Some(version)) if is_ours(&version)? => return usable(version).map(Some),
            Err(cause) if cause.kind() == Cause::Invalid => {
                return Err(Error::caused_by(ErrorKind::Unregistered, "", cause));
            }
            Err(cause) if matches!(cause.kind(), Cause::Unavailable | Cause::BadReply) => {
                return Err(cause.into());
            }
            _ => {}
        }
        self.newest(subject, is_ours)?.map(usable).transpose()
    }

    fn newest(
        &self,
        subject: &str,
        is_wanted: impl Fn(&Version) -> Result<bool>,
    ) -> Result<Option<Version>> {
        for version in self.registry.fetch(&[subject])?.versions(subject).iter().rev() {
            if is_wanted(version)? {
                return Ok(Some(version.clone()));
            }
        }
        Ok(None)
    }

    fn register(&self, schema: &dyn Written) -> Result<u32> {
        let subject = self.subject_without_rule(schema)?;
        if let Some(id) = self.find(&subject, schema, true)? {
            return Ok(id);
        }
        schema.check(&subject, &*self.registry)?;
        let raw = schema.raw(&*self.registry, true)?.ok_or_else(|| {
            unregistered(format!("{subject} refers to a schema that is not registered"))
        })?;
        let id = self.registry.register(&subject, &raw).map_err(refused)?;
        self.verified(id, Framing::Prefix, schema)
    }
}
