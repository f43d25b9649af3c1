//! Between a lock's versions and parsed schemas.

use std::collections::HashMap;

use avro_model::Schema;

use super::Lock;
use crate::error::{Error, ErrorKind, Result};
use crate::formats::{SchemaFile, SubjectSchema};
use crate::version::{RawSchema, Reference, Version};

impl Lock {
    /// The version that a reference means.
    pub fn referred(&self, reference: &Reference) -> Result<Version> {
        let missing = || format!("a version of {} is referred to, but missing", reference.subject);
        self.referent(reference).cloned().ok_or_else(|| Error::new(ErrorKind::NotFound, missing()))
    }

    /// Parses an Avro schema with the versions that it refers to. Diagnostics call it `name`.
    pub fn parse(&self, schema: &RawSchema, name: &str) -> Result<Schema> {
        let other_format =
            || Error::invalid(format!("{name} is {}, not Avro", schema.format.name()));
        let parsed = SubjectSchema::parse(schema, name, |reference| self.referred(reference))?;
        parsed.avro().cloned().ok_or_else(other_format)
    }

    /// Parses one of a subject's versions, in any format.
    pub fn parse_version(&self, subject: &str, version: &Version) -> Result<SubjectSchema> {
        let name = format!("{subject} version {}", version.number);
        SubjectSchema::parse(&version.schema, &name, |reference| self.referred(reference))
    }

    /// The newest live version of `subject` that parses, and that `is_wanted`.
    #[doc(hidden)]
    pub fn newest(
        &self,
        subject: &str,
        is_wanted: impl Fn(&SubjectSchema) -> Result<bool>,
    ) -> Result<Option<&Version>> {
        for version in self.versions(subject).iter().rev() {
            if self.parse_version(subject, version).map_or(Ok(false), |old| is_wanted(&old))? {
                return Ok(Some(version));
            }
        }
        Ok(None)
    }

    /// `schema` as it is registered, referring to the versions that its imports have here. For an
    /// import that is `missing`, that gives the version to refer to. If it gives none, so does this.
    #[doc(hidden)]
    pub fn to_raw(
        &self,
        schema: &SubjectSchema,
        mut missing: impl FnMut(&str, &RawSchema) -> Result<Option<u32>>,
    ) -> Result<Option<RawSchema>> {
        let (files, mut numbers) = (schema.files(), HashMap::new());
        let raw = |file: &SchemaFile, numbers: &HashMap<&str, u32>| {
            let reference = |name: &String| Reference {
                name: name.clone(),
                subject: name.clone(),
                version: numbers.get(&**name).copied(),
            };
            let references = file.imports.iter().map(reference).collect();
            RawSchema { references, ..RawSchema::new(schema.format(), &file.text) }
        };
        let Some((own, imports)) = files.split_last() else { return Ok(None) };
        for (position, file) in imports.iter().enumerate() {
            let import = SubjectSchema::from_files(schema.format(), files[..=position].to_vec())?;
            let number = match self.newest(&file.name, |old| import.is(&**old))? {
                Some(known) => Some(known.number),
                None => missing(&file.name, &raw(file, &numbers))?,
            };
            let Some(number) = number else { return Ok(None) };
            numbers.insert(file.name.as_str(), number);
        }
        Ok(Some(raw(own, &numbers)))
    }
}
