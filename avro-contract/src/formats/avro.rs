//! Avro. `avro-model` has the rules.

use std::borrow::Cow;

use avro_model::__private::dropped_tags;
use avro_model::{Finding, Level, Location, Schema, SchemaLimits, SchemaSet};

use super::schema_format::{SchemaFile, SchemaFormat, json_fingerprint};
use crate::error::{Error, Result};
use crate::version::Format;

impl SchemaFormat for Schema {
    fn parse(files: Vec<SchemaFile>) -> Result<Self> {
        let set = SchemaSet::parse_with(
            files.iter().rev().map(SchemaFile::source),
            &SchemaLimits::STORED,
        )?;
        Ok(set.schema(set.roots()[0]))
    }

    fn format(&self) -> Format {
        Format::Avro
    }

    /// What it refers to is inlined.
    fn files(&self) -> Cow<'_, [SchemaFile]> {
        vec![SchemaFile { text: self.to_json(), ..SchemaFile::default() }].into()
    }

    fn is(&self, other: &dyn SchemaFormat) -> Result<bool> {
        Ok(other.of::<Self>().is_some_and(|other| other.resolves_like(self)))
    }

    fn is_exactly(&self, other: &dyn SchemaFormat) -> Result<bool> {
        Ok(other.of::<Self>().is_some_and(|other| other.to_json() == self.to_json()))
    }

    /// Avro's own fingerprint would not tell milliseconds from microseconds.
    fn fingerprint(&self) -> u64 {
        json_fingerprint(&self.to_json())
    }

    fn dropped_tags(&self, old: &dyn SchemaFormat, _: &Location) -> Result<Vec<Finding>> {
        Ok(old.of().map(|old| dropped_tags(old, self)).unwrap_or_default())
    }

    fn can_judge(&self) -> bool {
        true
    }

    fn judge(&self, old: &dyn SchemaFormat, level: Level) -> Result<Vec<Finding>> {
        let other_format =
            || Error::invalid(format!("an earlier version is {}, not Avro", old.format().name()));
        let old = old.of::<Self>().ok_or_else(other_format)?;
        let comparisons =
            level.check_pairs(old.graph(), self.graph(), &[(old.root(), self.root())]);
        Ok(comparisons.into_iter().flat_map(|each| each.findings).collect())
    }
}
