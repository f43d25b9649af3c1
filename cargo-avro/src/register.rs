//! `register`. Every crate is checked, and every request worked out, before the first is sent.

use std::collections::HashMap;

use avro_model::{Diagnostic, Schema, SchemaSet};
use avro_registry::{
    BlockingClient, Check, Contract, ErrorKind, ForeignSchema, Level, Lock, Outcome, Problem,
    RawSchema, Reference, Registry, Report, Subject,
};

use crate::Result;
use crate::arguments::{Register, connect};
use crate::check::require_work;
use crate::output::Output;
use crate::recall::Surroundings;
use crate::workspace::{each, fetch};

/// One subject's next version.
struct Registration {
    subject: Subject,
    schema: Schema,
    /// Without the types that `references` define.
    text: String,
    /// Each a full name, and its subject.
    references: Vec<(String, String)>,
}

pub fn register(request: &Register, output: &mut Output) -> Result<Report> {
    let mut contracts = request.scope.contracts()?;
    if let Some(Some(level)) = request.set_level {
        contracts
            .iter_mut()
            .flat_map(|contract| &mut contract.subjects)
            .for_each(|subject| subject.level = Some(level));
    }
    let registry = connect(request.registry.clone().flatten().as_deref())?;
    let live = fetch(&registry, &contracts, &[], output)?;
    let around = Surroundings::of(&request.scope)?;
    let (mut plan, mut foreign) = (Vec::new(), Vec::new());
    let mut report = require_work(each(&contracts, |contract| {
        let schemas = request.scope.schemas_of(contract)?;
        let mut report = Check::new(contract, &schemas).against_registry(
            &registry,
            &live,
            Some(&around.recall_moved(contract)?.lock),
        );
        // The registry judges those as they are sent.
        report.problems.retain(|problem| problem.diagnostic.code != Check::UNJUDGED);
        for subject in contract
            .subjects
            .iter()
            .filter(|subject| subject.role.produces() && report.outcome() == Outcome::Compatible)
        {
            foreign
                .extend(contract.foreign_schema(subject)?.map(|schema| (subject.clone(), schema)));
        }
        if report.outcome() == Outcome::Compatible {
            plan.extend(registrations(contract, &schemas)?);
        }
        Ok(report)
    }))?;
    if report.outcome() != Outcome::Compatible {
        return Ok(report);
    }
    require_agreement(&plan)?;
    if request.set_level.is_some() {
        report.problems.retain(|problem| problem.diagnostic.code != Check::LEVEL_DIFFERS);
    }
    report.verdicts.clear();

    let mut sender = Sender {
        request,
        registry: &registry,
        live: &live,
        numbers: HashMap::new(),
        objections: Vec::new(),
        output,
    };
    let sent =
        plan.iter().try_for_each(|each| sender.send(&each.subject, |sender| sender.register(each)));
    match sent.and_then(|()| {
        foreign.iter().try_for_each(|(subject, schema)| {
            sender.send(subject, |sender| sender.register_foreign(&subject.name, schema))
        })
    }) {
        Err(error) if error.kind() == ErrorKind::Incompatible => {
            sender.objections.extend_from_slice(error.diagnostics())
        }
        Err(error) => report.extend(error.into()),
        Ok(()) => {}
    }
    for mut problem in sender.objections.into_iter().map(Problem::from) {
        problem.outcome = Outcome::Incompatible;
        report.problems.push(problem);
    }
    Ok(report)
}

/// What a crate produces. A type comes after those that it refers to.
fn registrations(contract: &Contract, schemas: &SchemaSet) -> Result<Vec<Registration>> {
    let mut plan = Vec::new();
    for subject in contract.subjects.iter().filter(|subject| subject.role.produces()) {
        if contract.foreign_schema(subject)?.is_some() {
            continue;
        }
        let Some(schema) = subject.schema(schemas)? else { continue };
        let wrong = || {
            let error = Diagnostic::error(
                "invalid-reference",
                format!("{} cannot refer to {}", subject.name, subject.references.join(", ")),
            );
            error
                .at(subject.location.clone())
                .help("refer to subjects whose types this one uses, and that do not use this one")
        };
        let name_of =
            |other: &String| contract.subject(other)?.schema(schemas).ok()??.name().cloned();
        let names: Vec<_> =
            subject.references.iter().map(name_of).collect::<Option<_>>().ok_or_else(wrong)?;
        let text = schema.to_json_referencing(&Vec::from_iter(&names)).ok_or_else(wrong)?;
        let references =
            names.iter().map(ToString::to_string).zip(subject.references.iter().cloned()).collect();
        plan.push(Registration { subject: subject.clone(), schema, text, references });
    }
    plan.sort_by_cached_key(|each| each.schema.graph().reachable([each.schema.root()]).len());
    Ok(plan)
}

/// Two crates' schemas for one subject were each checked, but not against each other.
fn require_agreement(plan: &[Registration]) -> Result<()> {
    let mut firsts = HashMap::new();
    for each in plan {
        let first: &Registration = firsts.entry(&each.subject.name).or_insert(each);
        if first.schema.to_json() != each.schema.to_json() {
            let error = Diagnostic::error(
                "conflicting-subject",
                format!("two crates produce different schemas for {}", each.subject.name),
            );
            let error = error
                .at(each.subject.location.clone())
                .related(first.subject.location.clone(), "the other one");
            return Err(error.help("register one crate at a time, from its own folder").into());
        }
    }
    Ok(())
}

struct Sender<'s> {
    request: &'s Register,
    registry: &'s BlockingClient,
    live: &'s Lock,
    /// The version that each subject's schema has become; none in a dry run.
    numbers: HashMap<String, Option<u32>>,
    /// What the server said against the schemas in a dry run.
    objections: Vec<Diagnostic>,
    output: &'s mut Output,
}

impl Sender<'_> {
    fn send(
        &mut self,
        subject: &Subject,
        register: impl FnOnce(&mut Self) -> Result<Option<u32>>,
    ) -> Result<()> {
        let name = &subject.name;
        if self.numbers.contains_key(name) {
            return Ok(());
        }
        let known_level = self.live.history(name).map(|history| history.level);
        let level = subject
            .level
            .filter(|level| self.request.set_level.is_some() && known_level != Some(Some(*level)));
        // The level decides whether the schema is accepted, but some servers set none on a new subject.
        if known_level.is_some() {
            self.set_level(name, level)?;
        }
        let number = register(self)?;
        self.numbers.insert(name.clone(), number);
        if known_level.is_none() { self.set_level(name, level) } else { Ok(()) }
    }

    fn register(
        &mut self,
        Registration { subject, schema, text, references }: &Registration,
    ) -> Result<Option<u32>> {
        let (name, json) = (&subject.name, schema.to_json());
        let mut versions = self.live.versions(name).iter().rev();
        if let Some(version) = versions.find(|version| {
            self.live.parse_version(name, version).is_ok_and(|known| known.to_json() == json)
        }) {
            self.output.action(
                "Unchanged",
                &format!("{name}, version {}, id {}", version.number, version.id),
            );
            return Ok(Some(version.number));
        }
        if self.request.dry_run {
            // The server's verdict holds only at its present level, and for references that it has.
            let can_ask = self.request.set_level.is_none() && references.is_empty();
            let objections = if can_ask {
                self.registry.objections(name, &RawSchema::avro(text))?
            } else {
                Vec::new()
            };
            self.objections.extend(objections.iter().map(|objection| {
                Diagnostic::error(
                    "incompatible",
                    format!("the registry would refuse {name}: {objection}"),
                )
            }));
            self.output
                .action(if objections.is_empty() { "Would register" } else { "Would fail" }, name);
            return Ok(None);
        }
        let reference = |(name, subject): &(String, String)| {
            // Another team's subject, which this crate only consumes, is taken at its latest.
            let latest = || Some(self.live.versions(subject).last()?.number);
            Reference {
                name: name.clone(),
                subject: subject.clone(),
                version: self.numbers.get(subject).copied().flatten().or_else(latest),
            }
        };
        self.post(
            name,
            &RawSchema {
                references: references.iter().map(reference).collect(),
                ..RawSchema::avro(text)
            },
        )
    }

    /// Imports go first, each under its path.
    fn register_foreign(&mut self, name: &str, schema: &ForeignSchema) -> Result<Option<u32>> {
        if let Some(number) = schema.version_in(self.live, name)? {
            self.output.action("Unchanged", &format!("{name}, version {number}"));
            return Ok(Some(number));
        }
        if self.request.dry_run {
            self.output.action("Would register", name);
            return Ok(None);
        }
        schema
            .raw(self.registry, |import, raw| self.post(import, raw))?
            .map_or(Ok(None), |raw| self.post(name, &raw))
    }

    fn post(&mut self, name: &str, raw: &RawSchema) -> Result<Option<u32>> {
        let version = self.registry.register_version(name, raw)?;
        self.output.action(
            "Registered",
            &format!("{name}, version {}, id {}", version.number, version.id),
        );
        Ok(Some(version.number))
    }

    fn set_level(&mut self, subject: &str, level: Option<Level>) -> Result<()> {
        let Some(level) = level else { return Ok(()) };
        if !self.request.dry_run {
            self.registry.set_level(subject, level)?;
        }
        self.output.action(
            if self.request.dry_run { "Would set" } else { "Set" },
            &format!("{subject} to {level}"),
        );
        Ok(())
    }
}
