//! Where a Kafka serializer or deserializer gets its schemas.

use std::fmt;
use std::pin::Pin;

use avro_contract::{Error, ErrorKind, Lock, RawSchema, Result, SubjectSchema};
use uuid::Uuid;

use crate::registry::{ApicurioId, Registry};

/// What a message carries in place of its writer's schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Id {
    /// A number, as in Confluent's registry.
    Number(u32),
    /// A GUID.
    Guid(Uuid),
    /// One of Apicurio's own numbers.
    Apicurio(ApicurioId, u32),
    /// An id that only your own source and framing understand. Pad a shorter one with zeros.
    Own([u8; 16]),
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) | Self::Apicurio(_, number) => write!(f, "id {number}"),
            Self::Guid(guid) => write!(f, "GUID {guid}"),
            Self::Own(bytes) => write!(f, "id {:032x}", u128::from_be_bytes(*bytes)),
        }
    }
}

/// What the methods of an [`AsyncSchemaSource`] return: `Box::pin(async move { .. })`.
pub type Answer<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + Send + 'a>>;

/// Declares both forms of the trait from one list, in which a method may have a default.
macro_rules! both_forms {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty $(= $default:expr)?;)+) => {
        /// The schemas of ids, and the ids of schemas. Every [`Registry`] is one.
        ///
        /// Only `schema_of` and `id_of` are required. Return [`ErrorKind::NotFound`] for an id that
        /// does not exist, and [`ErrorKind::Unavailable`] where trying later may help.
        #[allow(unused_variables, clippy::extra_unused_lifetimes)]
        pub trait SchemaSource: Send + Sync {
            $(both_forms!(@method $(#[$doc])* [fn $name<'a>(&self, $($argument: $type),*) -> Result<$output>] $($default)?);)+
        }

        /// As [`SchemaSource`], for a source that is awaited, such as `Client`.
        #[allow(unused_variables)]
        pub trait AsyncSchemaSource: Send + Sync {
            $(both_forms!(@method $(#[$doc])* [fn $name<'a>(&'a self, $($argument: $type),*) -> Answer<'a, $output>] $(Box::pin(async move { $default }))?);)+

            /// Whether its futures block when they are polled.
            #[doc(hidden)]
            fn blocks(&self) -> bool {
                false
            }
        }

        impl<S: SchemaSource> AsyncSchemaSource for S {
            $(fn $name<'a>(&'a self, $($argument: $type),*) -> Answer<'a, $output> {
                Box::pin(async move { SchemaSource::$name(self, $($argument),*) })
            })+

            fn blocks(&self) -> bool {
                true
            }
        }
    };
    (@method $(#[$doc:meta])* [$($signature:tt)+]) => { $(#[$doc])* $($signature)+; };
    (@method $(#[$doc:meta])* [$($signature:tt)+] $default:expr) => { $(#[$doc])* $($signature)+ { $default } };
}

both_forms! {
    /// The schema that an id stands for. `subject` is that of the topic, if it is known.
    fn schema_of(id: Id, subject: Option<&'a str>) -> RawSchema;

    /// The id that `schema` has under `subject`, if it has one.
    fn id_of(subject: &'a str, schema: &'a RawSchema) -> Option<Id>;

    /// Adds `schema` to `subject`, for a serializer with `auto_register`.
    fn add(subject: &'a str, schema: &'a RawSchema) -> Id = Err(Error::new(ErrorKind::Refused, "this source registers nothing"));

    /// Parses a schema. A source whose schemas refer to each other must follow the references.
    fn resolve(schema: &'a RawSchema) -> SubjectSchema = SubjectSchema::parse(schema, "schema", |each| Lock::default().referred(each));

    /// The versions of subjects. `auto_register` checks a new schema against them.
    fn histories(subjects: &'a [&'a str]) -> Lock = Ok(Lock::default());

    /// A subject's latest schema, whose rules bind a serializer.
    fn latest_of(subject: &'a str) -> RawSchema = Err(Error::new(ErrorKind::NotFound, "this source has no subjects"));

    /// All subjects. One that fits the topic shows that an unknown id is not the source's fault.
    fn all_subjects() -> Vec<String> = Ok(Vec::new());

    /// False while the source is still loading, and so lacks ids that exist.
    fn is_loaded() -> bool = Ok(true);

    #[doc(hidden)]
    fn subjects_of_topic(cluster: Option<&'a str>, topic: &'a str, part: &'a str) -> Vec<String> = Ok(Vec::new());

    #[doc(hidden)]
    fn ids_in_apicurio(kind: ApicurioId, subject: &'a str) -> Vec<u32> = Err(ApicurioId::unavailable());
}

/// A registry's answers, written once for `Registry` and for `Client`, which `$method` awaits.
macro_rules! answers {
    ($method:ident $(.$wait:tt)?) => {
        $method!(self.schema_of(id: Id, subject: Option<&'a str>) -> RawSchema = match id {
            Id::Number(number) => self.schema_by_id(number, subject)$(.$wait)?,
            Id::Guid(guid) => self.schema_by_guid(&guid.to_string())$(.$wait)?,
            Id::Apicurio(kind, number) => self.schema_by_apicurio_id(kind, number)$(.$wait)?,
            Id::Own(_) => Err(Error::new(ErrorKind::Refused, format!("the {id} is of another registry's kind"))),
        });
        $method!(self.id_of(subject: &'a str, schema: &'a RawSchema) -> Option<Id> = Ok(self.look_up(subject, schema)$(.$wait)??.map(|version| Id::Number(version.id))));
        $method!(self.add(subject: &'a str, schema: &'a RawSchema) -> Id = self.register(subject, schema)$(.$wait)?.map(Id::Number));
        $method!(self.resolve(schema: &'a RawSchema) -> SubjectSchema = self.parse_any(schema)$(.$wait)?);
        $method!(self.histories(subjects: &'a [&'a str]) -> Lock = self.fetch(subjects)$(.$wait)?);
        $method!(self.latest_of(subject: &'a str) -> RawSchema = self.latest(subject)$(.$wait)?.map(|version| version.schema));
        $method!(self.all_subjects() -> Vec<String> = self.subjects()$(.$wait)?);
        $method!(self.is_loaded() -> bool = self.is_ready()$(.$wait)?);
        $method!(self.subjects_of_topic(cluster: Option<&'a str>, topic: &'a str, part: &'a str) -> Vec<String> = self.associated_subjects(cluster, topic, part)$(.$wait)?);
        $method!(self.ids_in_apicurio(kind: ApicurioId, subject: &'a str) -> Vec<u32> = self.apicurio_ids(kind, subject)$(.$wait)?);
    };
}

macro_rules! blocking {
    ($self:ident.$name:ident($($argument:ident: $type:ty),*) -> $output:ty = $body:expr) => {
        fn $name<'a>(&$self, $($argument: $type),*) -> Result<$output> { $body }
    };
}

impl<R: Registry> SchemaSource for R {
    answers!(blocking);
}

#[cfg(feature = "http")]
macro_rules! awaited {
    ($self:ident.$name:ident($($argument:ident: $type:ty),*) -> $output:ty = $body:expr) => {
        fn $name<'a>(&'a $self, $($argument: $type),*) -> Answer<'a, $output> { Box::pin(async move { $body }) }
    };
}

#[cfg(feature = "http")]
impl AsyncSchemaSource for crate::http::Client {
    answers!(awaited.await);
}
