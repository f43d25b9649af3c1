//! What every registry holds and offers.

use avro_contract::Result;
use avro_model::{Level, Schema};

use crate::{Error, ErrorKind, Format, Lock, RawSchema, Reference, SubjectSchema, Version};

/// The two numbers that Apicurio has for a schema. Nothing in a message's prefix tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ApicurioId {
    /// One per version of an artifact. It is the default of Apicurio's serializers 2.
    Global,
    /// One per text. It is the default of Apicurio's serializers 3.
    Content,
}

impl ApicurioId {
    pub(crate) fn unavailable() -> Error {
        let message =
            "Apicurio's own ids need its server, with a URL that ends in `/apis/ccompat/v7`";
        Error::new(ErrorKind::Refused, message)
    }
}

/// A store of subjects: a server, or a lock. An `Arc` of one, or any other pointer, is one too.
pub trait Registry: Send + Sync {
    /// The names of all subjects.
    fn subjects(&self) -> Result<Vec<String>>;

    /// The numbers of a subject's live versions, ascending; none if there is no such subject.
    fn versions(&self, subject: &str) -> Result<Vec<u32>>;

    /// One live version.
    fn version(&self, subject: &str, number: u32) -> Result<Version>;

    /// The latest live version.
    fn latest(&self, subject: &str) -> Result<Version> {
        let missing = || Error::new(ErrorKind::NotFound, format!("there is no subject {subject}"));
        self.version(subject, self.versions(subject)?.pop().ok_or_else(missing)?)
    }

    /// The level in force for a subject: its own, or else the registry's.
    fn level(&self, subject: &str) -> Result<Level>;

    /// Gives a subject a level of its own.
    fn set_level(&self, subject: &str, level: Level) -> Result<()>;

    /// The schema with this id. Ids are per context: `subject` names one, or is looked for in each.
    fn schema_by_id(&self, id: u32, subject: Option<&str>) -> Result<RawSchema>;

    /// The schema with this GUID.
    fn schema_by_guid(&self, guid: &str) -> Result<RawSchema>;

    /// The live version of `subject` that is `schema`, if any.
    fn look_up(&self, subject: &str, schema: &RawSchema) -> Result<Option<Version>>;

    /// Adds `schema` to `subject` unless it is there, and returns its id.
    fn register(&self, subject: &str, schema: &RawSchema) -> Result<u32>;

    /// As [`Registry::register`], returning the version. Older servers reply with the id alone.
    fn register_version(&self, subject: &str, schema: &RawSchema) -> Result<Version> {
        let id = self.register(subject, schema)?;
        let mut newest_first =
            self.versions(subject)?.into_iter().rev().map(|number| self.version(subject, number));
        let unlisted = || {
            Err(Error::new(
                ErrorKind::BadReply,
                format!("the registry gave {subject} the id {id}, but lists no such version"),
            ))
        };
        newest_first
            .find(|version| version.as_ref().map_or(true, |version| version.id == id))
            .unwrap_or_else(unlisted)
    }

    /// The registry's objections to `schema` as the next version; none if it would accept it.
    fn objections(&self, subject: &str, schema: &RawSchema) -> Result<Vec<String>>;

    /// Parses an Avro schema, following its references.
    fn parse(&self, schema: &RawSchema) -> Result<Schema>;

    /// As [`Registry::parse`], for a schema of any format.
    fn parse_any(&self, schema: &RawSchema) -> Result<SubjectSchema> {
        if schema.format == Format::Avro {
            return self.parse(schema).map(Into::into);
        }
        SubjectSchema::parse(schema, "schema", |Reference { subject, version, .. }| {
            version.map_or_else(|| self.latest(subject), |number| self.version(subject, number))
        })
    }

    /// A copy of the levels and live versions of those `subjects` that exist, with every version
    /// that they refer to.
    fn fetch(&self, subjects: &[&str]) -> Result<Lock>;

    /// The subjects that are associated with a topic's `part`, which is `key` or `value`. `cluster`
    /// is the id of the topic's Kafka cluster. A registry without associations has none.
    fn associated_subjects(
        &self,
        _cluster: Option<&str>,
        _topic: &str,
        _part: &str,
    ) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// The Avro schema with one of Apicurio's own ids, with all that it refers to inlined.
    fn schema_by_apicurio_id(&self, _kind: ApicurioId, _id: u32) -> Result<RawSchema> {
        Err(ApicurioId::unavailable())
    }

    /// Apicurio's own id for each of a subject's versions, oldest first.
    fn apicurio_ids(&self, _kind: ApicurioId, _subject: &str) -> Result<Vec<u32>> {
        Err(ApicurioId::unavailable())
    }

    /// False while the registry says that it is still loading, and so lacks ids that exist.
    fn is_ready(&self) -> Result<bool> {
        Ok(true)
    }
}

/// Calls a macro with the signature of each of `Registry`'s methods.
macro_rules! forward {
    ($forward:ident) => {
        $forward!(subjects() -> Vec<String>);
        $forward!(versions(subject: &str) -> Vec<u32>);
        $forward!(version(subject: &str, number: u32) -> Version);
        $forward!(latest(subject: &str) -> Version);
        $forward!(associated_subjects(cluster: Option<&str>, topic: &str, part: &str) -> Vec<String>);
        $forward!(is_ready() -> bool);
        $forward!(level(subject: &str) -> Level);
        $forward!(set_level(subject: &str, level: Level) -> ());
        $forward!(schema_by_id(id: u32, subject: Option<&str>) -> RawSchema);
        $forward!(schema_by_guid(guid: &str) -> RawSchema);
        $forward!(schema_by_apicurio_id(kind: $crate::ApicurioId, id: u32) -> RawSchema);
        $forward!(apicurio_ids(kind: $crate::ApicurioId, subject: &str) -> Vec<u32>);
        $forward!(look_up(subject: &str, schema: &RawSchema) -> Option<Version>);
        $forward!(register(subject: &str, schema: &RawSchema) -> u32);
        $forward!(objections(subject: &str, schema: &RawSchema) -> Vec<String>);
        $forward!(parse(schema: &RawSchema) -> Schema);
        $forward!(parse_any(schema: &RawSchema) -> $crate::SubjectSchema);
        $forward!(fetch(subjects: &[&str]) -> Lock);
    };
}
#[cfg(feature = "http")]
pub(crate) use forward;

macro_rules! dereference {
    ($method:ident($($argument:ident: $type:ty),*) -> $output:ty) => {
        fn $method(&self, $($argument: $type),*) -> Result<$output> {
            (**self).$method($($argument),*)
        }
    };
}

impl<P: std::ops::Deref<Target: Registry> + Send + Sync> Registry for P {
    forward!(dereference);
}
