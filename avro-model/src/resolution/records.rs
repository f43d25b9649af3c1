//! Pairs up the fields of two records.

use std::collections::HashMap;

use super::finding::{Class, Difference, Rule};
use super::own_steps::skipped;
use super::path::{PathId, Segment};
use super::planner::{Place, Planner, Purpose};
use super::step::{FieldStep, RecordStep, Step, StepId};
use crate::{Field, NodeId, closest};

/// Each added field is compared with each dropped one, up to this many pairs in a record.
const RENAMES_TRIED: usize = 400;

impl<'w, 'r> Planner<'w, 'r> {
    pub(super) fn record(
        &mut self,
        id: StepId,
        writer_id: NodeId,
        reader_id: NodeId,
        path: PathId,
    ) -> Step {
        let (writer, reader) = (&self.writer[writer_id], &self.reader[reader_id]);
        let (written, wanted) = (writer.fields(), reader.fields());
        let targets = match match_fields(written, wanted) {
            Ok(targets) => targets,
            Err(ambiguity) => return self.ambiguous(ambiguity, path),
        };
        if written.len() == wanted.len() && targets.iter().copied().eq((0..wanted.len()).map(Some))
        {
            self.aligned.push(id);
        }

        let whole =
            Place { path, writer: &writer.location, reader: &reader.location, fields: None };
        self.check_java_fields((writer_id, reader_id), &targets, whole);

        if reader.is_decimal_record() && !writer.is_decimal_record() {
            let message =
                "the reader's record is a decimal, but nothing says that the writer's is".into();
            let remedy = "make sure that both sides mean the same by it";
            self.report(
                Difference::new(Class::Warning, Rule::LogicalTypeAdded, message, remedy),
                whole,
            );
        }

        let is_in_order = targets.iter().flatten().is_sorted();
        let (mut fields, mut to_skip) = (Vec::with_capacity(wanted.len()), Vec::new());
        let mut is_filled = vec![false; wanted.len()];
        let mut dropped = Vec::new();
        for (index, (field, target)) in written.iter().zip(targets).enumerate() {
            let Some(position) = target else {
                dropped.push((index, field));
                to_skip.extend(skipped(field, self.skip(field)));
                continue;
            };
            let target = &wanted[position];
            let (writer, pair) = (&field.location, Some((field, target)));
            let place = Place { writer, fields: pair, ..self.at_field(whole, target) };
            let step = self.pair(field.node, target.node, place);
            fields.push(FieldStep {
                skip_before: std::mem::take(&mut to_skip),
                skip: if is_in_order { StepId::NULL } else { self.skip(field) },
                ..FieldStep::new(position, step)
            });
            is_filled[position] = true;
        }

        let added: Vec<_> =
            wanted.iter().enumerate().filter(|(position, _)| !is_filled[*position]).collect();
        if added.len() * dropped.len() > RENAMES_TRIED {
            dropped.clear();
        }
        for &(position, field) in &added {
            let former = self.former_self(position, field, &dropped, added.len());
            let writer = former.map_or(&writer.location, |former| &former.location);
            let place = Place { writer, ..self.at_field(whole, field) };
            fields.push(self.absent((reader_id, position), field, former, place));
        }
        if is_in_order {
            fields.sort_by_key(|field| field.position);
        }
        let is_decimal = reader.is_decimal_record();
        Step::Record(RecordStep {
            node: reader_id,
            fields,
            is_in_order,
            is_decimal,
            skip_after: to_skip,
        })
    }

    /// The place of one of the reader's fields in the record at `place`.
    pub(super) fn at_field<'l>(&mut self, place: Place<'l>, field: &'r Field) -> Place<'l>
    where
        'r: 'l,
    {
        let path = self.paths.join(place.path, Segment::Field(&field.name));
        Place { path, reader: &field.location, ..place }
    }

    /// Java's checker throws here, and so does its reader.
    fn ambiguous(&mut self, ambiguity: Ambiguity<'_, 'r>, path: PathId) -> Step {
        let Ambiguity { field, one, other } = ambiguity;
        let path = self.paths.join(path, Segment::Field(&field.name));
        let place = Place { path, writer: &other.location, reader: &field.location, fields: None };
        let both = format!("both the writer's `{}` and its `{}`", one.name, other.name);
        let message = format!("by its name and aliases, this is {both}");
        let remedy = self.direction.choose("remove the alias", "write only one of the two fields");
        self.refusal(Rule::AmbiguousField, message, remedy, place)
    }

    fn skip(&mut self, field: &Field) -> StepId {
        match self.purpose {
            Purpose::Decoding => self.skips.add(field.node, &mut self.steps),
            Purpose::Checking => StepId::NULL,
        }
    }

    fn absent(
        &mut self,
        (record, position): (NodeId, usize),
        field: &'r Field,
        former: Option<&Field>,
        place: Place<'_>,
    ) -> FieldStep {
        let name = &field.name;
        let undo_rename = former.map(|former| {
            self.direction.choose(
                format!("if `{}` was renamed, give `{name}` \"aliases\": [\"{0}\"]", former.name),
                format!(
                    "if `{name}` was renamed, keep writing it until every reader knows `{}`",
                    former.name
                ),
            )
        });
        if field.encoded_default().is_some() {
            self.check_java_default(field, place);
            if let Some((former, remedy)) = former.zip(undo_rename) {
                let former = &former.name;
                let message = format!(
                    "the writer's `{former}` is dropped, and `{name}` reads as its default"
                );
                let rename = Difference::new(Class::Warning, Rule::LikelyRename, message, remedy);
                self.report(rename, place);
            }
            if self.purpose == Purpose::Checking {
                return FieldStep::new(position, StepId::NULL);
            }
            let step = self.fills.add(field.node, &mut self.steps);
            self.defaults.push((record, position));
            let default = Some(self.defaults.len() - 1);
            return FieldStep { default, ..FieldStep::new(position, step) };
        }
        let lack = if field.default.is_some() {
            "the reader's default is invalid"
        } else {
            "the reader has no default"
        };
        let remedy = self.direction.choose(
            "give the field a valid default, so that older data stays readable",
            "keep the field until every reader has a default for it",
        );
        let spelling = field.default.as_ref().and_then(|default| default.remedy.clone());
        let remedy =
            Vec::from_iter([remedy.to_owned()].into_iter().chain(spelling).chain(undo_rename))
                .join("; ");
        let message = format!("the writer lacks this field, and {lack}");
        FieldStep::new(position, self.refuse(Rule::MissingDefault, message, &remedy, place))
    }

    /// The dropped field that `field` probably renames: one of the same type, nullable or not,
    /// with a similar name, in the same position, or the only one that could be.
    fn former_self(
        &self,
        position: usize,
        field: &Field,
        dropped: &[(usize, &'w Field)],
        added: usize,
    ) -> Option<&'w Field> {
        if dropped.is_empty() {
            return None;
        }
        let wanted = self.reader.describe(self.reader.without_null(field.node));
        let has_same_type = |(_, former): &&(usize, &Field)| {
            self.writer.describe(self.writer.without_null(former.node)) == wanted
        };
        let candidates: Vec<_> = dropped.iter().filter(has_same_type).collect();
        let near = closest(&field.name, candidates.iter().map(|(_, former)| former.name.as_str()));
        let by_name = candidates.iter().find(|(_, former)| Some(former.name.as_str()) == near);
        let by_place = || {
            candidates
                .iter()
                .find(|(index, _)| *index == position || (added, dropped.len()) == (1, 1))
        };
        by_name.or_else(by_place).map(|(_, former)| *former)
    }
}

/// A reader's field, and two of the writer's that it could take.
struct Ambiguity<'w, 'r> {
    field: &'r Field,
    one: &'w Field,
    other: &'w Field,
}

/// For each of the writer's fields, the position of the reader's field that takes it.
///
/// An alias takes a field even from the reader's field of that name, because Java renames the
/// writer's fields first.
fn match_fields<'w, 'r>(
    written: &'w [Field],
    wanted: &'r [Field],
) -> Result<Vec<Option<usize>>, Ambiguity<'w, 'r>> {
    if written.iter().map(|field| &field.name).eq(wanted.iter().map(|field| &field.name)) {
        return Ok((0..wanted.len()).map(Some).collect());
    }
    let sources: HashMap<_, usize> = written.iter().map(|field| &field.name).zip(0..).collect();
    let mut targets = vec![None; written.len()];
    for (position, field) in wanted.iter().enumerate() {
        let mut matches = std::iter::once(&field.name)
            .chain(&field.aliases)
            .filter_map(|name| sources.get(name).copied());
        let Some(source) = matches.next() else { continue };
        if let Some(second) = matches.find(|second| *second != source) {
            return Err(Ambiguity { field, one: &written[source], other: &written[second] });
        }
        if targets[source].is_none() || written[source].name != field.name {
            targets[source] = Some(position);
        }
    }
    Ok(targets)
}
