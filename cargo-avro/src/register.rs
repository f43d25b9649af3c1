//! `register`. Every crate is checked, and every request worked out, before the first is sent.

use std::collections::HashMap;

use avro_contract::__private::{
    Check, Contract, LEVEL_DIFFERS, Outcome, Problem, Report, Subject, UNJUDGED,
};
use avro_model::{Diagnostic, SchemaSet};
use avro_registry::{
    BlockingClient, ErrorKind, Level, Lock, RawSchema, Reference, Registry, SubjectSchema, Version,
};

use crate::arguments::Register;
use crate::check::require_work;
use crate::failure::Result;
use crate::output::Output;
use crate::recall::Surroundings;
use crate::workspace::{each, fetch};

/// One subject's next version.
struct Registration {
    subject: Subject,
    schema: SubjectSchema,
    /// For Avro that refers to other subjects: its text without their types, and each type's full
    /// name with its subject.
    referring: Option<(String, Vec<(String, String)>)>,
}

pub fn register(request: &Register, output: &mut Output) -> Result<Report> {
    let mut contracts = request.scope.contracts()?;
    if let Some(Some(level)) = request.set_level {
        let subjects = contracts.iter_mut().flat_map(|contract| &mut contract.subjects);
        subjects.for_each(|subject| subject.level = Some(level));
    }
    let registry = request.registry.connect()?;
    let live = fetch(&registry, &contracts, &[], output)?;
    let around = Surroundings::of(&request.scope)?;
    let mut plan = Vec::new();
    let mut report = require_work(each(&contracts, |contract| {
        let schemas = request.scope.schemas_of(contract)?;
        let (check, lock) = (Check::new(contract, &schemas), around.recall_moved(contract)?.lock);
        let mut report = check.against_registry(Some(&registry), &live, Some(&lock));
        // The registry judges those as they are sent.
        report.problems.retain(|problem| problem.diagnostic.code != UNJUDGED);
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
        report.problems.retain(|problem| problem.diagnostic.code != LEVEL_DIFFERS);
    }
    report.verdicts.clear();

    let (numbers, objections, registry, live) = (HashMap::new(), Vec::new(), &registry, &live);
    let mut sender = Sender { request, registry, live, numbers, objections, output };
    match plan.iter().try_for_each(|each| sender.send(each)) {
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
        let Some(schema) = contract.schema_of(subject, schemas)? else { continue };
        let Some(avro) = schema.avro().filter(|_| !subject.references.is_empty()) else {
            plan.push(Registration { subject: subject.clone(), schema, referring: None });
            continue;
        };
        let wrong = || {
            let (name, others) = (&subject.name, subject.references.join(", "));
            let error =
                Diagnostic::error("invalid-reference", format!("{name} cannot refer to {others}"));
            let help = "refer to subjects whose types this one uses, and that do not use this one";
            error.at(subject.location.clone()).help(help)
        };
        let name_of =
            |other: &String| contract.subject(other)?.schema(schemas).ok()??.name().cloned();
        let names: Vec<_> =
            subject.references.iter().map(name_of).collect::<Option<_>>().ok_or_else(wrong)?;
        let text = avro.to_json_referencing(&Vec::from_iter(&names)).ok_or_else(wrong)?;
        let references =
            names.iter().map(ToString::to_string).zip(subject.references.iter().cloned()).collect();
        plan.push(Registration {
            subject: subject.clone(),
            schema,
            referring: Some((text, references)),
        });
    }
    let size = |schema: &avro_model::Schema| schema.graph().reachable([schema.root()]).len();
    plan.sort_by_cached_key(|each| each.schema.avro().map_or(usize::MAX, size));
    Ok(plan)
}

/// Two crates' schemas for one subject were each checked, but not against each other.
fn require_agreement(plan: &[Registration]) -> Result<()> {
    let mut firsts = HashMap::new();
    for each in plan {
        let first: &Registration = firsts.entry(&each.subject.name).or_insert(each);
        if !first.schema.is_exactly(&*each.schema)? {
            let Subject { name, location, .. } = &each.subject;
            let message = format!("two crates produce different schemas for {name}");
            let error = Diagnostic::error("conflicting-subject", message).at(location.clone());
            let error = error.related(first.subject.location.clone(), "the other one");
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
    fn send(&mut self, registration: &Registration) -> Result<()> {
        let subject = &registration.subject;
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
        let number = self.register(registration)?;
        self.numbers.insert(name.clone(), number);
        if known_level.is_none() { self.set_level(name, level) } else { Ok(()) }
    }

    fn register(
        &mut self,
        Registration { subject, schema, referring }: &Registration,
    ) -> Result<Option<u32>> {
        let name = &subject.name;
        if let Some(version) = self.live.newest(name, |known| schema.is_exactly(&**known))? {
            return Ok(announce("Unchanged", name, version, self.output));
        }
        if self.request.dry_run {
            // The server's verdict holds only at its present level, and for references that it has.
            // It has already been asked about a change that only it can judge.
            let can_ask = self.request.set_level.is_none() && referring.is_none();
            let objections = if let Some(avro) = schema.avro().filter(|_| can_ask) {
                self.registry.objections(name, &RawSchema::avro(avro.to_json()))?
            } else {
                Vec::new()
            };
            let refusal = |objection| format!("the registry would refuse {name}: {objection}");
            let refusals = objections.iter().map(refusal);
            self.objections.extend(refusals.map(|it| Diagnostic::error("incompatible", it)));
            self.output
                .action(if objections.is_empty() { "Would register" } else { "Would fail" }, name);
            return Ok(None);
        }
        let Some((text, references)) = referring else {
            // Imports go first, each under its path.
            let imports = self.registry.fetch(&schema.imports())?;
            let raw = imports.to_raw(schema, |import, raw| self.post(import, raw))?;
            return raw.map_or(Ok(None), |raw| self.post(name, &raw));
        };
        let reference = |(name, subject): &(String, String)| {
            // Another team's subject, which this crate only consumes, is taken at its latest.
            let latest = || Some(self.live.versions(subject).last()?.number);
            let version = self.numbers.get(subject).copied().flatten().or_else(latest);
            Reference { name: name.clone(), subject: subject.clone(), version }
        };
        let references = references.iter().map(reference).collect();
        self.post(name, &RawSchema { references, ..RawSchema::avro(text) })
    }

    fn post(&mut self, name: &str, raw: &RawSchema) -> Result<Option<u32>> {
        Ok(announce("Registered", name, &self.registry.register_version(name, raw)?, self.output))
    }

    fn set_level(&mut self, subject: &str, level: Option<Level>) -> Result<()> {
        let Some(level) = level else { return Ok(()) };
        if !self.request.dry_run {
            self.registry.set_level(subject, level)?;
        }
        let verb = if self.request.dry_run { "Would set" } else { "Set" };
        self.output.action(verb, &format!("{subject} to {level}"));
        Ok(())
    }
}

/// Returns the version's number.
fn announce(verb: &str, subject: &str, version: &Version, output: &mut Output) -> Option<u32> {
    output.action(verb, &format!("{subject}, version {}, id {}", version.number, version.id));
    Some(version.number)
}
