//! Two sets of schemas, compared without a contract.

use std::collections::{HashMap, HashSet};

use avro_model::__private::{dropped_tags, has_tags};
use avro_model::{Diagnostic, Level, Name, NodeId, Schema, SchemaSet};

use super::findings::{Judged, of_tags, problems};
use super::report::{Outcome, Problem, Report, Status, Verdict};

/// Checks at `level` each type of `new` that `old` has too.
///
/// Types pair up by full name or alias. The top-level types of files pair up by the file's name
/// otherwise, and always if each side is one file.
pub fn diff(old: &SchemaSet, new: &SchemaSet, level: Level) -> Report {
    let mut report = Report::default();
    let mut compared = HashSet::new();
    let (names, roots): (Vec<_>, Vec<_>) = (pairs(old, new).into_iter())
        .map(|(name, former, schema)| (name, (former.root(), schema.root())))
        .filter(|(_, roots)| compared.insert(*roots))
        .unzip();
    let comparisons = level.check_pairs(old.graph(), new.graph(), &roots);
    let (has_tags, mut tagged_places) = (has_tags(old.graph()), HashSet::new());
    for ((name, comparison), (former, root)) in names.into_iter().zip(comparisons).zip(roots) {
        let mut tags = if has_tags {
            dropped_tags(&old.schema(former), &new.schema(root))
        } else {
            Vec::new()
        };
        let status = if comparison.is_compatible && tags.is_empty() {
            Status::Compatible
        } else {
            Status::Incompatible
        };
        // A type that several others contain is reported once.
        tags.retain(|finding| tagged_places.insert(finding.location.to_string()));
        let findings = comparison.findings.into_iter().map(|finding| Judged::at(level, finding));
        let judged = findings.chain(of_tags(tags)).collect();
        report.problems.extend(problems(&name, judged));
        report.verdicts.push(Verdict { subject: name, level: Some(level), status });
    }
    if report.verdicts.is_empty() {
        let error = Diagnostic::error(
            "nothing-to-check",
            "the two sides have no type and no file in common",
        );
        report.problems.push(error.help("compare two versions of the same schemas").into());
    }
    let kept: HashSet<_> = compared.into_iter().map(|(former, _)| former).collect();
    for (name, root) in old
        .roots()
        .iter()
        .filter(|root| !kept.contains(root))
        .filter_map(|root| Some((old.graph()[*root].name()?, root)))
    {
        let warning = Diagnostic::warning(
            "type-removed",
            format!("{name} is gone, so nothing reads its data"),
        )
        .at(old.graph()[*root].location.clone())
        .help("if it was renamed, give the new type an alias");
        report.problems.push(Problem::new(name.full(), warning, Outcome::Compatible));
    }
    report
}

/// Top-level types come first, so that a finding's path starts from one.
pub(super) fn pairs(old: &SchemaSet, new: &SchemaSet) -> Vec<(String, Schema, Schema)> {
    let name_of = |id: NodeId, file: &str| {
        new.graph()[id].name().map_or(file_name(file), Name::full).to_owned()
    };
    if let ([former], [root], Some(file)) = (old.roots(), new.roots(), new.source_names().next()) {
        return vec![(name_of(*root, file), old.schema(*former), new.schema(*root))];
    }
    let old_files = old.source_names().zip(old.roots());
    let by_ending: HashMap<_, _> =
        old_files.flat_map(|(file, root)| endings(file).map(|ending| (ending, *root))).collect();
    let roots = new.source_names().zip(new.roots()).filter_map(|(file, root)| {
        let schema = new.schema(*root);
        let in_same_file =
            endings(file).find_map(|ending| by_ending.get(ending)).filter(|_| !is_list(file));
        // A type that has merely moved to another file was not replaced by this one.
        let replaced = in_same_file
            .map(|id| old.schema(*id))
            .filter(|former| former.name().is_none_or(|name| new.get(name.full()).is_none()));
        Some((name_of(*root, file), former_self(&schema, old).or(replaced)?, schema))
    });
    let inner = new.graph().named_types().filter_map(|(name, id)| {
        Some((name.to_string(), former_self(&new.schema(id), old)?, new.schema(id)))
    });
    roots.chain(inner).collect()
}

/// The type in `old` that has the name or an alias of `schema`.
fn former_self(schema: &Schema, old: &SchemaSet) -> Option<Schema> {
    let named = schema.graph()[schema.root()].named.as_ref()?;
    std::iter::once(&named.name).chain(&named.aliases).find_map(|name| old.get(name.full()))
}

/// A protocol's types cannot pair up by their file.
fn is_list(file: &str) -> bool {
    file.contains(".avpr") || file.contains(".avdl")
}

/// A colon follows the revision in the name of a file from git.
const SEPARATORS: [char; 3] = ['/', std::path::MAIN_SEPARATOR, ':'];

/// The path, and what is left of it as its leading folders are taken off.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.split_once(SEPARATORS)?.1))
}

fn file_name(path: &str) -> &str {
    endings(path).last().unwrap_or(path)
}
