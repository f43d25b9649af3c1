//! Subjects with their histories, in memory. `avro.lock` holds one, and so does a copy of a
//! server's.

mod file;
mod registry_name;
mod schemas;

use std::collections::BTreeMap;

use avro_model::__private::crc64_avro;
use avro_model::{Json, Level};

use crate::{Format, RawSchema, Reference, Version};
pub use file::write_atomically;
pub use registry_name::RegistryName;

/// Subjects with their levels and versions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lock {
    /// Where the subjects of [`Origin::Registry`] came from. Format 1 does not say.
    registry: Option<RegistryName>,
    subjects: BTreeMap<String, History>,
    /// Soft-deleted versions, ascending. Their ids still work, and their messages are still there.
    deleted: BTreeMap<String, Vec<Version>>,
    /// Versions that others refer to, and that are not live versions of `subjects`.
    referenced: BTreeMap<(String, u32), Version>,
}

/// What is known of one subject.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct History {
    /// The level in force, unless the registry does not let this user read it.
    pub level: Option<Level>,
    /// Which versions the level applies to, if not to all.
    pub group: Option<Group>,
    /// Where the versions came from.
    pub origin: Origin,
    /// The versions that are not deleted, ascending. There is at least one.
    pub versions: Vec<Version>,
    /// The number of the version that the crate produces, if that is not the registry's latest.
    pub live: Option<u32>,
}

/// A registry's `compatibilityGroup`: a new version is compared only with those that have the same
/// value for one property of their metadata.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    /// The name of the property.
    pub property: String,
    /// The value that a new version gets.
    pub value: Option<String>,
}

impl Group {
    #[doc(hidden)]
    pub fn value_in<'m>(metadata: Option<&'m Json>, property: &str) -> Option<&'m str> {
        metadata?.get("properties")?.get(property)?.as_str()
    }

    #[doc(hidden)]
    pub fn has(&self, schema: &RawSchema) -> bool {
        Self::value_in(schema.metadata.as_ref(), &self.property) == self.value.as_deref()
    }
}

/// Where a [`History`] came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A registry, which stays the authority.
    Registry,
    /// Snapshots of the crate's own schemas, so the lock is the only history.
    Snapshot,
}

impl Lock {
    /// The registry whose ids these are, if the lock says.
    pub fn registry(&self) -> Option<&RegistryName> {
        self.registry.as_ref()
    }

    /// Whether both locks name their registry, and it is not the same one.
    pub fn is_from_another_registry_than(&self, other: &Self) -> bool {
        self.registry().zip(other.registry()).is_some_and(|(one, other)| !one.is(other))
    }

    #[doc(hidden)]
    pub fn has_pulled_subjects(&self) -> bool {
        !self.deleted.is_empty()
            || self.subjects.values().any(|history| history.origin == Origin::Registry)
    }

    #[doc(hidden)]
    pub fn of(registry: RegistryName) -> Self {
        Self { registry: Some(registry), ..Self::default() }
    }

    /// The names of the subjects, sorted.
    pub fn subjects(&self) -> impl Iterator<Item = &str> {
        self.subjects.keys().map(String::as_str)
    }

    /// What is known of a subject.
    pub fn history(&self, subject: &str) -> Option<&History> {
        self.subjects.get(subject)
    }

    /// As [`Lock::history`], to change it.
    pub fn history_mut(&mut self, subject: &str) -> Option<&mut History> {
        self.subjects.get_mut(subject)
    }

    /// A subject's live versions, ascending; none if there is no such subject.
    pub fn versions(&self, subject: &str) -> &[Version] {
        self.history(subject).map_or(&[], |history| &history.versions)
    }

    /// A subject's soft-deleted versions, ascending.
    pub fn deleted(&self, subject: &str) -> &[Version] {
        self.deleted.get(subject).map_or(&[], Vec::as_slice)
    }

    #[doc(hidden)]
    pub fn all_versions(&self) -> impl Iterator<Item = &Version> {
        let live = self.subjects.values().flat_map(|history| &history.versions);
        live.chain(self.deleted.values().flatten()).chain(self.referenced.values())
    }

    #[doc(hidden)]
    pub fn all_versions_mut(&mut self) -> impl Iterator<Item = &mut Version> {
        let live = self.subjects.values_mut().flat_map(|history| &mut history.versions);
        live.chain(self.deleted.values_mut().flatten()).chain(self.referenced.values_mut())
    }

    #[doc(hidden)]
    pub fn push_deleted(&mut self, subject: &str, mut version: Version) {
        lay_out(&mut version.schema);
        self.deleted.entry(subject.to_owned()).or_default().push(version);
    }

    /// Sets a subject's history, with its schemas laid out for reading.
    pub fn insert(&mut self, subject: &str, mut history: History) {
        history.versions.iter_mut().for_each(|version| lay_out(&mut version.schema));
        history.versions.sort_by_key(|version| version.number);
        self.subjects.insert(subject.to_owned(), history);
    }

    #[doc(hidden)]
    pub fn insert_referenced(&mut self, subject: &str, mut version: Version) {
        lay_out(&mut version.schema);
        self.referenced.insert((subject.to_owned(), version.number), version);
    }

    /// Copies a subject from another lock, with what it refers to, unless that would mix the ids of
    /// two registries. Returns whether it did.
    pub fn adopt(&mut self, subject: &str, other: &Self) -> bool {
        let copy = other.subset(&[subject]);
        if self.is_from_another_registry_than(&copy) {
            return false;
        }
        let Self { registry, subjects, deleted, referenced } = copy;
        self.registry = self.registry.take().or(registry);
        self.subjects.extend(subjects);
        self.deleted.extend(deleted);
        for (key, version) in referenced {
            self.referenced.entry(key).or_insert(version);
        }
        true
    }

    /// Adds the next version of a subject without checking it, and sets the subject's level.
    pub fn append(&mut self, subject: &str, schema: &RawSchema, level: Level) -> &Version {
        let mut schema = schema.clone();
        lay_out(&mut schema);
        // An id that follows from the content cannot clash when two branches are merged.
        let mut id = checksum(&schema) as u32 >> 1;
        while self.all_versions().any(|version| version.id == id && version.schema != schema) {
            id = (id + 1) & (u32::MAX >> 1);
        }
        let history = self.subjects.entry(subject.to_owned()).or_insert(History {
            level: None,
            group: None,
            live: None,
            origin: Origin::Snapshot,
            versions: Vec::new(),
        });
        let number = history.versions.last().map_or(1, |latest| latest.number.saturating_add(1));
        history.level = Some(level);
        history.versions.push(Version { number, id, guid: None, schema });
        &history.versions[history.versions.len() - 1]
    }

    /// The newest version that is `schema`. A part of the data contract that it leaves out matches any.
    #[doc(hidden)]
    pub fn look_up(&self, subject: &str, schema: &RawSchema) -> Option<&Version> {
        let mut schema = schema.clone();
        lay_out(&mut schema);
        self.versions(subject)
            .iter()
            .rfind(|version| version.schema == schema.inheriting(&version.schema))
    }

    /// These subjects alone, with what they refer to.
    pub fn subset(&self, subjects: &[&str]) -> Self {
        let histories = subjects
            .iter()
            .filter_map(|subject| Some(((*subject).to_owned(), self.history(subject)?.clone())));
        let deleted = subjects.iter().filter_map(|subject| {
            Some(((*subject).to_owned(), self.deleted.get(*subject)?.clone()))
        });
        let mut subset =
            Self { subjects: histories.collect(), deleted: deleted.collect(), ..Self::default() };
        subset.registry = self.registry.clone().filter(|_| subset.has_pulled_subjects());
        let mut pending: Vec<_> =
            subset.all_versions().flat_map(|version| version.schema.references.clone()).collect();
        while let Some(reference) = pending.pop() {
            if let (None, Some(version)) = (subset.referent(&reference), self.referent(&reference))
            {
                pending.extend(version.schema.references.iter().cloned());
                subset.referenced.insert((reference.subject, version.number), version.clone());
            }
        }
        subset
    }

    /// The version that a reference means.
    #[doc(hidden)]
    pub fn referent(&self, reference: &Reference) -> Option<&Version> {
        let live = self.versions(&reference.subject);
        let Some(number) = reference.version else { return live.last() };
        let position = live.binary_search_by_key(&number, |version| version.number).ok();
        position
            .map(|position| &live[position])
            .or_else(|| self.deleted(&reference.subject).iter().find(|each| each.number == number))
            .or_else(|| self.referenced.get(&(reference.subject.clone(), number)))
    }
}

/// Registries return one long line, of which neither a diff nor an excerpt shows much.
fn lay_out(schema: &mut RawSchema) {
    if schema.format != Format::Protobuf {
        schema.text = Json::lay_out(&schema.text);
    }
}

fn checksum(schema: &RawSchema) -> u64 {
    let references = schema
        .references
        .iter()
        .map(|each| format!("{} {} {}\n", each.name, each.subject, each.version.unwrap_or(0)));
    let contract = [("metadata", &schema.metadata), ("rule-set", &schema.rule_set)];
    let contract =
        contract.into_iter().filter_map(|(key, json)| Some(format!("{key} {}\n", json.as_ref()?)));
    crc64_avro((references.chain(contract).collect::<String>() + &schema.text).as_bytes())
}
