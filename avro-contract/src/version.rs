//! A subject's versions, as a registry or a lock stores them.

use avro_model::Json;

/// The language that a schema is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// Apache Avro.
    Avro,
    /// Protocol Buffers.
    Protobuf,
    /// JSON Schema.
    Json,
}

impl Format {
    /// The registries' `schemaType`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Avro => "AVRO",
            Self::Protobuf => "PROTOBUF",
            Self::Json => "JSON",
        }
    }

    #[doc(hidden)]
    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Avro, Self::Protobuf, Self::Json]
            .into_iter()
            .find(|format| format.name().eq_ignore_ascii_case(name))
    }
}

/// A schema as a registry stores it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RawSchema {
    /// Its language.
    pub format: Format,
    /// Its text.
    pub text: String,
    /// The versions of other subjects that define names in it.
    pub references: Vec<Reference>,
    /// Its data contract's `metadata`, as the registry has it.
    pub metadata: Option<Json>,
    /// Its data contract's `ruleSet`, as the registry has it.
    pub rule_set: Option<Json>,
}

impl RawSchema {
    /// A schema without references or a data contract.
    pub fn new(format: Format, text: impl Into<String>) -> Self {
        Self { format, text: text.into(), references: Vec::new(), metadata: None, rule_set: None }
    }

    /// As [`RawSchema::new`], for Avro.
    pub fn avro(text: impl Into<String>) -> Self {
        Self::new(Format::Avro, text)
    }

    /// With the parts of `earlier`'s data contract that this one leaves out, as a registry stores it.
    #[doc(hidden)]
    pub fn inheriting(&self, earlier: &Self) -> Self {
        Self {
            metadata: self.metadata.clone().or_else(|| earlier.metadata.clone()),
            rule_set: self.rule_set.clone().or_else(|| earlier.rule_set.clone()),
            ..self.clone()
        }
    }
}

/// A name that another subject defines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The name as the schema uses it: in Avro, a full name.
    pub name: String,
    /// The subject that defines it.
    pub subject: String,
    /// Its version; `None` for whichever is the latest.
    pub version: Option<u32>,
}

/// One version of a subject.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    /// Its number in the subject. Deleted versions leave gaps.
    pub number: u32,
    /// The id that messages carry.
    pub id: u32,
    /// The GUID that message headers carry, if the registry has those.
    pub guid: Option<String>,
    /// The schema.
    pub schema: RawSchema,
}
