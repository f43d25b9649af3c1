//! The entries of `avro.toml`: subjects and waivers.

use std::path::Path;

use avro_model::__private::closest;
use avro_model::{Diagnostic, Level, Location, Name, Rule, Schema, SchemaSet};

use crate::{Result, codes};

/// A subject, and what the crate does with it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Subject {
    /// Its name in the registry.
    pub name: String,
    /// A full name, a primitive type, or the path of a file; `None` for a derived type, which a
    /// test checks.
    pub type_name: Option<String>,
    /// The level to check at, in place of the registry's.
    pub level: Option<Level>,
    /// Whether the crate writes or reads.
    pub role: Role,
    /// Whether the subject may be unregistered.
    pub is_new: bool,
    /// The subjects whose types are registered as references, and not inlined.
    pub references: Vec<String>,
    /// The subject's name in the file.
    pub location: Location,
    /// The type's name in the file.
    pub type_location: Location,
}

/// What a crate does with a subject's messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It writes them, so its schema must keep to the subject's level.
    Producer,
    /// It reads them, so its schema must read every version.
    Consumer,
    /// It does both.
    Both,
}

impl Role {
    /// Whether the crate's schema becomes a version of the subject.
    pub fn produces(self) -> bool {
        self != Self::Consumer
    }
}

/// One finding that is accepted, and why.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Waiver {
    /// The subject.
    pub subject: String,
    /// The finding's rule.
    pub rule: Rule,
    /// The finding's path.
    pub path: String,
    /// The newest version that it covers, so that it cannot hide a later break of the same field.
    pub version: u32,
    /// The fingerprint of that version's schema, by which it is found under any number.
    pub schema: Option<u64>,
    /// Why the break is acceptable.
    pub reason: String,
    /// The waiver in the file.
    pub location: Location,
}

impl Waiver {
    /// Whether the two accept the same finding, however they word it.
    pub(crate) fn is(&self, other: &Self) -> bool {
        let is_same_version = self.schema.zip(other.schema).is_none_or(|(one, other)| one == other);
        (self.rule, &self.path, self.version) == (other.rule, &other.path, other.version)
            && is_same_version
    }
}

impl Subject {
    /// The subject's type among `schemas`; `None` for a derived type.
    pub fn schema(&self, schemas: &SchemaSet) -> Result<Option<Schema>> {
        let Some(name) = &self.type_name else { return Ok(None) };
        let found = (schemas.get(name))
            .or_else(|| Schema::parse(&format!("{name:?}")).ok())
            .or_else(|| schemas.in_file(Path::new(name)));
        if found.is_some() {
            return Ok(found);
        }
        let graph = schemas.graph();
        let names = || graph.named_types().map(|(name, _)| name);
        // Its Rust path is an easy slip.
        let wanted = Name::new(&name.replace("::", "."), "");
        let by_simple_name = closest(wanted.simple(), names().map(Name::simple));
        let namesakes =
            || names().filter(|name| Some(name.simple()) == by_simple_name).map(Name::full);
        let near = closest(name, namesakes()).or(namesakes().next());
        let help = near.map_or(
            "name a type by its full name, a primitive type, or one schema file".into(),
            |near| format!("did you mean `{near}`?"),
        );
        Err(Diagnostic::error("unknown-type", format!("the schemas have no type `{name}`"))
            .at(self.type_location.clone())
            .help(help)
            .into())
    }

    /// The error for a subject that was pulled from a registry, which now says that it has none.
    pub fn vanished(&self) -> Diagnostic {
        let message =
            format!("the registry shows no subject `{}`, but the lock has pulled it", self.name);
        Diagnostic::error("vanished-subject", message)
            .at(self.location.clone())
            .help("check this user's rights; if it was deleted, mark it `new = true` and run `cargo avro pull --force`")
            .note("some registries answer for a forbidden subject as for a missing one")
    }

    /// The error for a subject that `place` lacks although it is not marked as new. A mistyped
    /// name must not pass for a new subject.
    pub fn unknown<'k>(
        &self,
        place: &str,
        known: impl IntoIterator<Item = &'k str>,
        remedy: &str,
    ) -> Diagnostic {
        const NAMES_SHOWN: usize = 3;
        let (mut known, mut near) = (Vec::from_iter(known), Vec::new());
        while let Some(name) =
            closest(&self.name, known.iter().copied()).filter(|_| near.len() < NAMES_SHOWN)
        {
            near.push(format!("`{name}`"));
            known.retain(|other| *other != name);
        }
        // A topic's name is an easy slip too.
        let of_topic = known.iter().find(|name| name.strip_suffix("-value") == Some(&self.name));
        near.splice(..0, of_topic.map(|name| format!("`{name}`")));
        let error = Diagnostic::error(
            codes::UNKNOWN_SUBJECT,
            format!("{place} has no subject `{}`", self.name),
        )
        .at(self.location.clone());
        let if_new = format!(
            "if it is not registered yet, mark it `new = true` as in `{{ type = \"..\", new = true }}`{remedy}"
        );
        if near.is_empty() {
            error.help(if_new)
        } else {
            error.help(format!("did you mean {}?", near.join(" or "))).note(if_new)
        }
    }
}
