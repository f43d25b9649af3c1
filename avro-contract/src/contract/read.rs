//! TOML to a [`Contract`]. A key or a value that means nothing is an error, because a typo must
//! not turn a check off.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use avro_model::__private::guess;
use avro_model::{Location, Rule, Source};

use super::{Contract, Role, Subject, Waiver};
use crate::Result;
use crate::table::{self, Item};

const ROLES: [(&str, Role); 3] =
    [("producer", Role::Producer), ("consumer", Role::Consumer), ("both", Role::Both)];

/// How Kafka serializers name a topic's subjects.
#[derive(Clone, Copy)]
enum Strategy {
    Topic,
    Record,
    TopicRecord,
}

const STRATEGIES: [(&str, Strategy); 3] = [
    ("topic", Strategy::Topic),
    ("record", Strategy::Record),
    ("topic-record", Strategy::TopicRecord),
];

impl Contract {
    /// Reads the contract in the folder `root`; `None` if there is none.
    pub fn load(root: &Path) -> Result<Option<Self>> {
        table::read_source(&root.join(Self::FILE))?
            .map(|source| Self::from_source(root, source))
            .transpose()
    }

    /// Reads the text of a contract that belongs in the folder `root`.
    pub fn from_source(root: &Path, source: Source) -> Result<Self> {
        table::parse(source, "invalid-contract", |top| contract(root, top))
    }
}

fn contract(root: &Path, top: Item<'_>) -> Option<Contract> {
    let [schemas, subjects, topics, waivers] =
        top.fields(["schemas", "subjects", "topics", "waivers"]);
    let schemas = match schemas {
        Some(paths) => {
            paths.list().into_iter().filter_map(Item::string).map(PathBuf::from).collect()
        }
        None => vec![Contract::DEFAULT_SCHEMAS.into()],
    };
    let mut entries = Vec::new();
    for (name, location, item) in subjects.map(Item::entries).unwrap_or_default() {
        entries.extend(subject(item, location, |_| Some(name.to_owned())));
    }
    for (name, location, item) in topics.map(Item::entries).unwrap_or_default() {
        entries.extend(topic(name, &location, item));
    }

    let mut by_name: BTreeMap<String, Subject> = BTreeMap::new();
    let settings = |it: Subject| (it.type_name, it.level, it.role, it.is_new, it.references);
    for (subject @ Subject { name, .. }, item) in &entries {
        // Under the record strategy, several topics share a subject.
        let first = by_name.entry(name.clone()).or_insert_with(|| subject.clone());
        if settings(first.clone()) != settings(subject.clone()) {
            let help = "keep one entry; several types in a topic need the `record` or the \
                        `topic-record` strategy";
            let message = format!("the subject `{name}` is given twice, and differently");
            item.reject::<()>(message, help);
        }
    }
    let require_listed = |name: &str, item: Item<'_>| {
        let help = || guess(name, by_name.keys().map(String::as_str), "list it under [subjects]");
        let missing = || item.reject(format!("this file has no subject `{name}`"), help());
        by_name.get(name).or_else(missing)
    };
    for (subject, item) in &entries {
        subject.references.iter().for_each(|name| _ = require_listed(name, *item));
    }
    let waivers = waivers.map(Item::list).unwrap_or_default().into_iter();
    let listed = |item| waiver(item).filter(|it| require_listed(&it.subject, item).is_some());
    let mut waivers = Vec::from_iter(waivers.filter_map(listed));
    waivers.sort_by(|one, other| one.subject.cmp(&other.subject));
    let (root, subjects) = (root.to_owned(), by_name.into_values().collect());
    Some(Contract { root, schemas, subjects, waivers, other_files: Default::default() })
}

fn topic<'t>(topic: &str, location: &Location, item: Item<'t>) -> Vec<(Subject, Item<'t>)> {
    let [key, value, strategy, key_strategy] =
        item.fields(["key", "value", "strategy", "key-strategy"]);
    if key.is_none() {
        item.require("value", value);
    }
    let mut subjects = Vec::new();
    for (part, types, strategy) in [("key", key, key_strategy), ("value", value, strategy)] {
        let strategy = strategy
            .and_then(|strategy| strategy.choice("strategy", &STRATEGIES))
            .unwrap_or(Strategy::Topic);
        for entry in types.map(Item::list).unwrap_or_default() {
            let name = |type_name: Option<&str>| match (strategy, type_name) {
                (Strategy::Topic, _) => Some(format!("{topic}-{part}")),
                (Strategy::Record, Some(record)) => Some(record.to_owned()),
                (Strategy::TopicRecord, Some(record)) => Some(format!("{topic}-{record}")),
                (_, None) => entry
                    .reject("this strategy needs the type's name", "add `type = \"full.Name\"`"),
            };
            subjects.extend(subject(entry, location.clone(), name));
        }
    }
    subjects
}

/// Reads a type's name, or a table with one. `name` gives the subject's name from the type's.
fn subject(
    item: Item<'_>,
    location: Location,
    name: impl FnOnce(Option<&str>) -> Option<String>,
) -> Option<(Subject, Item<'_>)> {
    let [type_item, level, role, new, derived, references] = match item.is_table() {
        true => item.fields(["type", "level", "role", "new", "derived", "references"]),
        false => [Some(item), None, None, None, None, None],
    };
    let is_derived = derived.and_then(Item::boolean) == Some(true);
    let type_name = match type_item {
        Some(type_item) => Some(type_item.string()?),
        None if is_derived => None,
        // `com.example.Order = ".."` without quotes is a table `com` to TOML.
        None => {
            let help = "add `type = \"full.Name\"`; a subject with dots goes in quotes";
            return item.reject("`type` is missing", help);
        }
    };
    let references = references.map(Item::list).unwrap_or_default().into_iter();
    let subject = Subject {
        name: name(type_name)?,
        type_name: type_name.filter(|_| !is_derived).map(str::to_owned),
        level: level.and_then(Item::level),
        role: role.and_then(|role| role.choice("role", &ROLES)).unwrap_or(Role::Producer),
        is_new: new.and_then(Item::boolean) == Some(true),
        references: references.filter_map(Item::string).map(str::to_owned).collect(),
        location,
        type_location: type_item.unwrap_or(item).location(),
    };
    Some((subject, item))
}

fn waiver(item: Item<'_>) -> Option<Waiver> {
    const KEYS: [&str; 6] = ["subject", "rule", "path", "version", "reason", "schema"];
    let values = item.fields(KEYS);
    let [subject, rule, path, version, reason] =
        std::array::from_fn(|position| item.require(KEYS[position], values[position]));
    let rules: Vec<_> = Rule::ALL.iter().map(|rule| (rule.name(), *rule)).collect();
    if reason?.string()?.trim_matches([' ', '.']).is_empty() {
        return reason?.reject("a waiver needs a reason", "say why no reader is harmed");
    }
    Some(Waiver {
        subject: subject?.string()?.to_owned(),
        rule: rule?.choice("rule", &rules)?,
        path: path?.string()?.to_owned(),
        version: version?.number()?,
        schema: values[5].and_then(|schema| {
            let help = "copy it from the error that the waiver is for";
            let fingerprint = u64::from_str_radix(schema.string()?, 16).ok();
            fingerprint.or_else(|| schema.reject("this is no fingerprint", help))
        }),
        reason: reason?.string()?.to_owned(),
        location: item.location(),
    })
}
