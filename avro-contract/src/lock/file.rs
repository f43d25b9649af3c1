//! `avro.lock` on disk. The format is described in docs/contracts.md.

use std::fmt;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use avro_model::{Diagnostic, Json, Source};
use toml_writer::ToTomlValue;

use super::{Group, History, Lock, Origin, RegistryName, checksum};
use crate::error::Result;
use crate::table::{self, Item};
use crate::{Format, RawSchema, Reference, Version};

/// Every release must go on reading each format that an earlier one wrote. Format 1 is
/// format 2 without its optional keys, which a release that knows only format 1 must not drop.
const FORMAT_VERSION: u32 = 2;
const ORIGINS: [(&str, Origin); 2] =
    [("registry", Origin::Registry), ("snapshot", Origin::Snapshot)];
const REPAIR: &str = "restore the file from version control, after a merge conflict from the main branch, and run `cargo avro pull` or `snapshot` again";

impl Lock {
    /// Reads a lock file; `None` if there is no such file.
    pub fn load(path: &Path) -> Result<Option<Self>> {
        table::read_source(path)?.map(Self::from_source).transpose()
    }

    /// Reads what [`Display`](fmt::Display) writes.
    pub fn from_source(source: Source) -> Result<Self> {
        const MISTAKES_SHOWN: usize = 3;
        table::parse(source, "damaged-lock", read_lock).map_err(|error| {
            // Nobody mends a lock by hand, so the remedy is the same for each.
            let mend = |mut mistake: Diagnostic| {
                mistake.help = mistake.help.filter(|help| help == UPGRADE).or(Some(REPAIR.into()));
                mistake
            };
            Vec::from_iter(error.diagnostics().iter().take(MISTAKES_SHOWN).cloned().map(mend))
                .into()
        })
    }

    /// Writes the lock file, unless it would stay the same. Returns whether it changed.
    pub fn save(&self, path: &Path) -> Result<bool> {
        let text = self.to_string();
        let is_changed = !table::read_source(path)
            .is_ok_and(|existing| existing.is_some_and(|source| source.text() == text));
        if is_changed {
            write_atomically(path, &text)?;
        }
        Ok(is_changed)
    }
}

/// Replaces a file in one step, so that a crash or a full disk leaves the old one whole.
pub fn write_atomically(path: &Path, text: &str) -> Result<()> {
    // Renaming over a link would cut it.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let draft = target.with_file_name(format!(
        ".{}.{}",
        target.file_name().unwrap_or_default().display(),
        std::process::id()
    ));
    let write = || {
        fs::create_dir_all(draft.parent().unwrap_or(Path::new("")))?;
        let mut file = File::create(&draft)?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        fs::rename(&draft, &target)
    };
    write().map_err(|cause| {
        // The draft may not exist, and the first failure is the one to report.
        let _ = fs::remove_file(&draft);
        Diagnostic::error("unwritable-path", format!("cannot write {}: {cause}", path.display()))
            .into()
    })
}

const UPGRADE: &str = "upgrade avro-codegen and cargo-avro";

fn read_lock(top: Item<'_>) -> Option<Lock> {
    let format =
        top.entries().into_iter().find(|(key, ..)| *key == "lock-format").map(|(.., value)| value);
    let format = top.require("lock-format", format)?;
    if !(1..=FORMAT_VERSION).contains(&format.number()?) {
        return format
            .reject(format!("this release reads lock formats up to {FORMAT_VERSION}"), UPGRADE);
    }
    let [_, registry, context, subjects, deleted, referenced, end] = top.fields([
        "lock-format",
        "registry",
        "context",
        "subject",
        "deleted",
        "referenced",
        "end",
    ]);
    if end.is_none() {
        return format.reject("the lock is cut short: its last line, `[end]`, is missing", REPAIR);
    }
    let registry = registry
        .and_then(Item::string)
        .map(|urls| RegistryName::new(urls, context.and_then(Item::string)));
    let mut lock = Lock { registry, ..Lock::default() };
    for subject in subjects.map(Item::list).unwrap_or_default() {
        let [name, level, group, origin, live, versions] =
            subject.fields(["name", "level", "group", "origin", "live", "version"]);
        let versions = subject
            .require("version", versions)?
            .list()
            .into_iter()
            .map(|item| Some(read_version(item)?.1));
        let history = History {
            level: level.and_then(Item::level),
            group: group.and_then(read_group),
            live: live.and_then(Item::number),
            origin: subject.require("origin", origin)?.choice("origin", &ORIGINS)?,
            versions: versions.collect::<Option<_>>()?,
        };
        let name = subject.require("name", name)?;
        if history.versions.is_empty()
            || !history.versions.is_sorted_by(|one, next| one.number < next.number)
        {
            return name
                .reject("this subject's versions are missing, repeated or out of order", REPAIR);
        }
        if lock.subjects.insert(name.string()?.to_owned(), history).is_some() {
            return name.reject("this subject appears twice", REPAIR);
        }
    }
    for item in deleted.map(Item::list).unwrap_or_default() {
        let (subject, version) = read_version(item)?;
        lock.deleted
            .entry(item.require("subject", subject)?.string()?.to_owned())
            .or_default()
            .push(version);
    }
    for item in referenced.map(Item::list).unwrap_or_default() {
        let (subject, version) = read_version(item)?;
        lock.referenced.insert(
            (item.require("subject", subject)?.string()?.to_owned(), version.number),
            version,
        );
    }
    Some(lock)
}

/// Also returns the `subject`, which only a deleted or a referenced version has.
fn read_version(item: Item<'_>) -> Option<(Option<Item<'_>>, Version)> {
    let [subject, number, id, guid, format, references, metadata, rule_set, sum, text] = item
        .fields([
            "subject",
            "number",
            "id",
            "guid",
            "format",
            "references",
            "metadata",
            "rule-set",
            "checksum",
            "schema",
        ]);
    let format = item.require("format", format)?;
    let schema = RawSchema {
        format: Format::from_name(format.string()?)
            .or_else(|| format.reject("unknown format", UPGRADE))?,
        text: item.require("schema", text)?.string()?.to_owned(),
        references: references
            .map(Item::list)
            .unwrap_or_default()
            .into_iter()
            .map(read_reference)
            .collect::<Option<_>>()?,
        metadata: metadata.and_then(read_json),
        rule_set: rule_set.and_then(read_json),
    };
    let sum = item.require("checksum", sum)?;
    if u64::from_str_radix(sum.string()?, 16) != Ok(checksum(&schema)) {
        return sum.reject("this schema has changed since it was recorded", REPAIR);
    }
    let (number, id) =
        (item.require("number", number)?.number()?, item.require("id", id)?.number()?);
    Some((
        subject,
        Version { number, id, guid: guid.and_then(Item::string).map(str::to_owned), schema },
    ))
}

fn read_group(item: Item<'_>) -> Option<Group> {
    let [property, value] = item.fields(["property", "value"]);
    Some(Group {
        property: item.require("property", property)?.string()?.to_owned(),
        value: value.and_then(Item::string).map(str::to_owned),
    })
}

fn read_json(item: Item<'_>) -> Option<Json> {
    Json::parse(item.string()?).or_else(|| item.reject("this is not JSON", REPAIR))
}

fn read_reference(item: Item<'_>) -> Option<Reference> {
    let [name, subject, version] = item.fields(["name", "subject", "version"]);
    Some(Reference {
        name: item.require("name", name)?.string()?.to_owned(),
        subject: item.require("subject", subject)?.string()?.to_owned(),
        version: version.and_then(Item::number),
    })
}

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "# The history that builds check schemas against. `cargo avro` writes it; commit it."
        )?;
        writeln!(f, "lock-format = {FORMAT_VERSION}")?;
        if let Some(RegistryName { urls, context }) = &self.registry {
            writeln!(f, "registry = {}", urls.join(",").to_toml_value())?;
            context
                .iter()
                .try_for_each(|context| writeln!(f, "context = {}", context.to_toml_value()))?;
        }
        for (name, History { level, group, origin, versions, live }) in &self.subjects {
            writeln!(f, "\n[[subject]]\nname = {}", name.to_toml_value())?;
            level.iter().try_for_each(|level| writeln!(f, "level = \"{level}\""))?;
            if let Some(Group { property, value }) = group {
                writeln!(f, "group.property = {}", property.to_toml_value())?;
                value
                    .iter()
                    .try_for_each(|value| writeln!(f, "group.value = {}", value.to_toml_value()))?;
            }
            let origin =
                ORIGINS.iter().find(|(_, known)| known == origin).map_or("", |(name, _)| name);
            writeln!(f, "origin = \"{origin}\"")?;
            live.iter().try_for_each(|number| writeln!(f, "live = {number}"))?;
            for version in versions {
                writeln!(f, "\n[[subject.version]]")?;
                write_version(version, f)?;
            }
        }
        for (subject, versions) in &self.deleted {
            for version in versions {
                writeln!(f, "\n[[deleted]]\nsubject = {}", subject.to_toml_value())?;
                write_version(version, f)?;
            }
        }
        for ((subject, _), version) in &self.referenced {
            writeln!(f, "\n[[referenced]]\nsubject = {}", subject.to_toml_value())?;
            write_version(version, f)?;
        }
        writeln!(f, "\n[end]")
    }
}

fn write_version(
    Version { number, id, guid, schema }: &Version,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    writeln!(f, "number = {number}\nid = {id}")?;
    if let Some(guid) = guid {
        writeln!(f, "guid = {}", guid.to_toml_value())?;
    }
    writeln!(f, "format = \"{}\"", schema.format.name())?;
    if !schema.references.is_empty() {
        writeln!(f, "references = [")?;
        for Reference { name, subject, version } in &schema.references {
            let version = version.map(|number| format!(", version = {number}")).unwrap_or_default();
            writeln!(
                f,
                "    {{ name = {}, subject = {}{version} }},",
                name.to_toml_value(),
                subject.to_toml_value()
            )?;
        }
        writeln!(f, "]")?;
    }
    for (key, json) in [("metadata", &schema.metadata), ("rule-set", &schema.rule_set)] {
        if let Some(json) = json {
            writeln!(f, "{key} = {}", json.to_string().to_toml_value())?;
        }
    }
    writeln!(
        f,
        "checksum = \"{:016x}\"\nschema = {}",
        checksum(schema),
        schema.text.to_toml_value()
    )
}
