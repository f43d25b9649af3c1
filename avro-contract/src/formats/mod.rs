//! The formats of a registry, behind one trait. This is the only place that lists them.

mod avro;
mod json_schema;
#[cfg(feature = "protobuf")]
pub mod protobuf;
mod schema_format;

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use avro_model::Schema;
pub(crate) use schema_format::json_fingerprint;
pub use schema_format::{SchemaFile, SchemaFormat};

use crate::error::{Error, ErrorKind, Result};
use crate::version::{Format, RawSchema, Reference, Version};

/// A server could otherwise lead on without end.
const MOST_REFERENCES: usize = 10_000;

/// A parsed schema, in whichever format it has. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct SubjectSchema(Arc<dyn SchemaFormat>);

impl From<Schema> for SubjectSchema {
    fn from(schema: Schema) -> Self {
        Self(Arc::new(schema))
    }
}

#[doc(hidden)]
impl Deref for SubjectSchema {
    type Target = dyn SchemaFormat;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl SubjectSchema {
    /// The schema, if it is Avro.
    pub fn avro(&self) -> Option<&Schema> {
        self.of()
    }

    /// Parses a stored schema, which diagnostics call `name`. `referent` finds what it refers to.
    pub fn parse(
        schema: &RawSchema,
        name: &str,
        referent: impl Fn(&Reference) -> Result<Version>,
    ) -> Result<Self> {
        let file = |name: &str, place: String, text| SchemaFile {
            name: name.into(),
            text,
            imports: Vec::new(),
            path: Some(place.into()),
        };
        let mut files = vec![file("schema.proto", name.into(), schema.text.clone())];
        // A JSON Schema's references are not followed.
        let references = schema.references.iter().filter(|_| schema.format != Format::Json);
        // As in Confluent's registry, the first reference to a name is the one that counts.
        let (mut pending, mut seen) = (Vec::from_iter(references.rev().cloned()), HashSet::new());
        while let Some(reference) = pending.pop() {
            if seen.len() > MOST_REFERENCES {
                let message = format!("{name} refers to more than {MOST_REFERENCES} other schemas");
                return Err(Error::new(ErrorKind::BadReply, message));
            } else if seen.insert(reference.name.clone()) {
                let Version { number, schema, .. } = referent(&reference)?;
                files.push(file(
                    &reference.name,
                    format!("{} version {number}", reference.subject),
                    schema.text,
                ));
                pending.extend(schema.references.into_iter().rev());
            }
        }
        files.reverse();
        Self::from_files(schema.format, files)
    }

    /// As [`SchemaFormat::parse`].
    #[doc(hidden)]
    pub fn from_files(format: Format, files: Vec<SchemaFile>) -> Result<Self> {
        Ok(Self(match format {
            Format::Avro => Arc::new(<Schema as SchemaFormat>::parse(files)?),
            Format::Json => Arc::new(json_schema::JsonSchema::parse(files)?),
            #[cfg(feature = "protobuf")]
            Format::Protobuf => Arc::new(protobuf::Protobuf::parse(files)?),
            #[cfg(not(feature = "protobuf"))]
            Format::Protobuf => {
                let error = avro_model::Diagnostic::error(
                    "missing-feature",
                    "a .proto file needs the feature `protobuf`",
                );
                return Err(error
                    .help(r#"in Cargo.toml, give avro-codegen `features = ["protobuf"]`"#)
                    .into());
            }
        }))
    }

    /// The subjects of the files that it imports.
    #[doc(hidden)]
    pub fn imports(&self) -> Vec<&str> {
        let Cow::Borrowed([imports @ .., _]) = self.files() else { return Vec::new() };
        imports.iter().map(|file| file.name.as_str()).collect()
    }

    /// Reads a `.proto` file, whose imports are below `folders`, or a JSON Schema.
    #[doc(hidden)]
    #[cfg_attr(not(feature = "protobuf"), allow(unused_variables))]
    pub fn load(file: &Path, folders: &[PathBuf]) -> Result<Self> {
        match file.extension().is_some_and(|extension| extension == "proto") {
            #[cfg(feature = "protobuf")]
            true => Self::from_files(Format::Protobuf, protobuf::load(file, folders)?),
            is_proto => Self::from_files(
                if is_proto { Format::Protobuf } else { Format::Json },
                vec![SchemaFile::read(file)?],
            ),
        }
    }
}
