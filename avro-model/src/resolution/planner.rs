//! The walk over a writer's and a reader's types.

use std::collections::{HashMap, VecDeque};

use super::blame::{Blame, Part};
use super::finding::{Class, Difference, Direction, Finding, Rule};
use super::java::JavaView;
use super::matching::{Branches, Choice, names_match, names_match_exactly, promotes};
use super::meaning::{self, Conversion, Side};
use super::path::{PathId, Paths, Segment};
use super::{Comparison, Number, Plan, Skips, Step, StepId, simplify};
use crate::meaning::Meaning;
use crate::{Field, Graph, Kind, Location, Name, Named, NodeId, Schema};

/// A type pairs up with one or two others, unless many share an unqualified name, and then the
/// pairs can be quadratic in number. This many types, fields and symbols may be compared in a walk,
/// and this many more for each node of the two graphs.
const WORK_ALLOWED: (usize, usize) = (1 << 20, 16);

/// What a walk is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Decoding,
    /// Nothing is skipped then. Skips take time in the size of the writer's whole set.
    Checking,
}

/// What the top-level types are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Top {
    Type,
    /// The events of a topic.
    Events,
}

pub(super) fn plan<'r>(writer: &Schema, reader: &'r Schema, top: Top) -> Plan<'r> {
    let mut planner =
        Planner::new(writer.graph(), reader.graph(), Direction::Backward, Purpose::Decoding);
    planner.are_names_exact = top == Top::Events && is_choice_of_events(writer, reader);
    let (root, _) = planner.walk(writer.root(), reader.root());
    let Planner { mut steps, findings, skips, aligned, .. } = planner;
    let refuses_everything = simplify::refuses_everything(&mut steps, root);
    let root = simplify::mark_unchanged(&mut steps, root, &aligned);
    Plan { steps, root, skips: skips.unwrap_or_default(), findings, refuses_everything }
}

/// A single type, nullable or not, matches by unqualified name, as the specification says, unless
/// the writer has that very type among its events.
fn is_choice_of_events(writer: &Schema, reader: &Schema) -> bool {
    let (written, graph) = (&writer.graph()[writer.root()], reader.graph());
    let wanted = &graph[graph.without_null(reader.root())];
    match (&written.kind, &wanted.kind, &wanted.named) {
        (_, Kind::Union(_), _) => true,
        (Kind::Union(events), _, Some(wanted)) => {
            let mut events =
                events.iter().filter_map(|event| writer.graph()[*event].named.as_ref());
            events.any(|event| names_match_exactly(event, wanted))
        }
        _ => false,
    }
}

/// Compares each pair of a writer's type and a reader's, worded for the side that `direction` says is new.
pub(crate) fn compare(
    writer: &Graph,
    reader: &Graph,
    pairs: impl Iterator<Item = (NodeId, NodeId)>,
    direction: Direction,
) -> Vec<Comparison> {
    let mut planner = Planner::new(writer, reader, direction, Purpose::Checking);
    let walk =
        |(writer, reader)| (planner.walk(writer, reader).1, std::mem::take(&mut planner.findings));
    let walked: Vec<_> = pairs.map(walk).collect();
    let broken = planner.blame.solve();
    walked
        .into_iter()
        .map(|(part, findings)| Comparison { findings, is_compatible: !broken.holds(part.0) })
        .collect()
}

/// Where a pair of types is used: the fields that hold them, or the top-level types.
#[derive(Clone, Copy)]
pub(super) struct Place<'l> {
    pub path: PathId,
    pub writer: &'l Location,
    pub reader: &'l Location,
    /// The writer's field and the reader's, which can state a meaning too.
    pub fields: Option<(&'l Field, &'l Field)>,
}

pub(super) struct Planner<'w, 'r> {
    pub writer: &'w Graph,
    pub reader: &'r Graph,
    pub direction: Direction,
    pub purpose: Purpose,
    pub paths: Paths<'r>,
    /// Made when the first field is skipped.
    pub skips: Option<Skips>,
    /// Records and unions whose parts line up, so that they are unchanged if their parts are.
    pub aligned: Vec<StepId>,
    pub java: JavaView<'r>,
    /// Whether the top-level types match only by full name or alias.
    are_names_exact: bool,
    steps: Vec<Step<'r>>,
    findings: Vec<Finding>,
    blame: Blame,
    named_pairs: HashMap<(NodeId, NodeId), (StepId, Part)>,
    unions: HashMap<NodeId, Branches<'r>>,
    /// Records wait here, because references can chain deeper than the call stack allows.
    records: VecDeque<(StepId, Part, NodeId, NodeId, PathId)>,
    work_left: usize,
}

impl<'w, 'r> Planner<'w, 'r> {
    fn new(writer: &'w Graph, reader: &'r Graph, direction: Direction, purpose: Purpose) -> Self {
        Self {
            writer,
            reader,
            direction,
            purpose,
            steps: vec![Step::Same],
            skips: None,
            aligned: Vec::new(),
            java: JavaView::default(),
            are_names_exact: false,
            findings: Vec::new(),
            paths: Paths::new(""),
            blame: Blame::default(),
            named_pairs: HashMap::new(),
            unions: HashMap::new(),
            records: VecDeque::new(),
            work_left: 0,
        }
    }

    /// Plans a pair of top-level types, and what they contain that no earlier walk has reached.
    fn walk(&mut self, writer: NodeId, reader: NodeId) -> (StepId, Part) {
        let allowed = WORK_ALLOWED.0
            + WORK_ALLOWED.1 * (self.writer.nodes().len() + self.reader.nodes().len());
        // A walk that was given up leaves its pairs unfinished, and many long ones would add up.
        if self.work_left == 0 || self.steps.len() > allowed {
            self.steps.truncate(1);
            self.aligned.clear();
            self.named_pairs.clear();
        }
        self.work_left = allowed;
        let (writer_root, reader_root, part) =
            (&self.writer[writer], &self.reader[reader], self.blame.add_part());
        self.paths =
            Paths::new(reader_root.name().map_or(reader_root.kind.type_name(), Name::simple));
        self.blame.current = part;
        let place = Place {
            path: PathId::ROOT,
            writer: &writer_root.location,
            reader: &reader_root.location,
            fields: None,
        };
        self.java = JavaView::new(writer, reader);
        let mut root = self.pair(writer, reader, place);
        while let Some((id, record, writer, reader, path)) = self.records.pop_front() {
            if self.spend(self.writer[writer].fields().len() + self.reader[reader].fields().len()) {
                self.blame.current = record;
                self.steps[id.0] = self.record(id, writer, reader, path);
            }
        }
        if self.work_left == 0 {
            self.findings.clear();
            self.blame.current = part;
            let message =
                "too many pairs of types match by unqualified name to compare them all".into();
            root = self.refuse(Rule::TooComplex, message, "give the types distinct names", place);
        }
        (root, part)
    }

    fn push(&mut self, step: Step<'r>) -> StepId {
        self.steps.push(step);
        StepId(self.steps.len() - 1)
    }

    /// Once this is false, steps no longer matter, because the whole pair is refused.
    pub fn spend(&mut self, work: usize) -> bool {
        self.work_left = self.work_left.saturating_sub(work);
        self.work_left > 0
    }

    pub fn report(&mut self, difference: Difference, place: Place<'_>) {
        let Difference { class, rule, message, remedy } = difference;
        if class != Class::Warning {
            self.blame.add_break();
        }
        let (writer, reader) = (place.writer.clone(), place.reader.clone());
        let (location, other_location) = match self.direction {
            Direction::Backward => (reader, writer),
            Direction::Forward => (writer, reader),
        };
        let (path, direction) = (self.paths.spell(place.path), self.direction);
        self.findings.push(Finding {
            class,
            rule,
            path,
            message,
            remedy,
            location,
            other_location,
            direction,
            version: None,
        });
    }

    pub fn refuse(
        &mut self,
        rule: Rule,
        message: String,
        remedy: impl Into<String>,
        place: Place<'_>,
    ) -> StepId {
        let step = self.refusal(rule, message, remedy, place);
        self.push(step)
    }

    pub fn refusal(
        &mut self,
        rule: Rule,
        message: String,
        remedy: impl Into<String>,
        place: Place<'_>,
    ) -> Step<'r> {
        self.report(Difference::new(Class::Unreadable, rule, message, remedy), place);
        Step::Refuse(self.findings.len() - 1)
    }

    pub fn pair(&mut self, writer_id: NodeId, reader_id: NodeId, place: Place<'_>) -> StepId {
        let (writer, reader) = (&self.writer[writer_id], &self.reader[reader_id]);
        let same_kind = writer.kind.type_name() == reader.kind.type_name();
        match (&writer.kind, &reader.kind) {
            _ if !self.spend(1) => StepId::SAME,
            (Kind::Union(branches), _) => self.writer_union(writer_id, branches, reader_id, place),
            (_, Kind::Union(branches)) => {
                let step = self.reader_union(writer_id, reader_id, branches, place);
                let chosen = [(writer_id, self.branch_of(step))];
                self.check_java_branches((writer_id, reader_id), &chosen, place);
                step
            }
            (Kind::Array(from), Kind::Array(to)) | (Kind::Map(from), Kind::Map(to)) => {
                let path = self.paths.join(place.path, Segment::Items);
                let items = self.pair(*from, *to, Place { path, ..place });
                self.push(Step::Items(items))
            }
            _ if same_kind && writer.named.is_some() => self.named(writer_id, reader_id, place),
            (from, to) if same_kind || promotes(from, to) => {
                self.scalar(writer_id, reader_id, place)
            }
            _ => self.mismatch(writer_id, reader_id, place),
        }
    }

    fn mismatch(&mut self, writer: NodeId, reader: NodeId, place: Place<'_>) -> StepId {
        let remedy = match self.writer[writer].kind {
            Kind::Null => self.direction.choose(
                "keep the field nullable: data that is already written may hold null",
                "make the readers' field nullable before any writer's",
            ),
            _ => "keep the type, and add a new field with a default for the new one",
        };
        let (from, to) = (self.writer.describe(writer), self.reader.describe(reader));
        self.refuse(
            Rule::TypeMismatch,
            format!("the writer's {from} cannot be read as {to}"),
            remedy,
            place,
        )
    }

    fn scalar(&mut self, writer: NodeId, reader: NodeId, place: Place<'_>) -> StepId {
        let (writer, reader) = (&self.writer[writer], &self.reader[reader]);
        let (conversion, difference) = meaning::compare(
            &Side::new(writer, place.fields.map(|(field, _)| field)),
            &Side::new(reader, place.fields.map(|(_, field)| field)),
        );
        match difference {
            Some(found) if found.class == Class::Unreadable => {
                return self.refuse(found.rule, found.message, found.remedy, place);
            }
            Some(found) => self.report(found, place),
            None => {}
        }
        let number = match writer.kind {
            Kind::Int => Some(Number::Int),
            Kind::Long => Some(Number::Long),
            Kind::Float => Some(Number::Float),
            _ => None,
        };
        let is_promoted = promotes(&writer.kind, &reader.kind);
        match (conversion, number) {
            (Conversion::RescaleFrom(writer_scale), _) => self.push(Step::Rescale { writer_scale }),
            (Conversion::Multiply(factor), Some(writer)) => {
                self.push(Step::Number { writer, factor })
            }
            (Conversion::None, Some(writer)) if is_promoted => {
                self.push(Step::Number { writer, factor: 1 })
            }
            _ => StepId::SAME,
        }
    }

    fn names_match(&self, writer: &Named, reader: &Named, place: Place<'_>) -> bool {
        if self.are_names_exact && place.path == PathId::ROOT {
            names_match_exactly(writer, reader)
        } else {
            names_match(writer, reader)
        }
    }

    fn named(&mut self, writer_id: NodeId, reader_id: NodeId, place: Place<'_>) -> StepId {
        let (writer, reader) = (&self.writer[writer_id], &self.reader[reader_id]);
        if let (Some(from), Some(to)) = (&writer.named, &reader.named)
            && !self.names_match(from, to, place)
        {
            let message = format!("the writer's {} is not the reader's {}", from.name, to.name);
            let alias = format!(
                "if it was renamed, give {} \"aliases\": [\"{}\"]",
                to.name,
                from.name.as_alias_of(&to.name)
            );
            let remedy = self
                .direction
                .choose(alias, "keep the name: readers know no alias for the new one".into());
            return self.refuse(Rule::NameMismatch, message, remedy, place);
        }
        // What a field states of a fixed holds for that use alone.
        if let (Kind::Fixed(from), Kind::Fixed(to), Some((one, other))) =
            (&writer.kind, &reader.kind, place.fields)
            && from == to
            && [one, other].iter().any(|field| !Meaning::stated_on(field).is_empty())
        {
            self.check_java_name(writer_id, reader_id, place);
            return self.scalar(writer_id, reader_id, place);
        }
        if let Some(&(planned, part)) = self.named_pairs.get(&(writer_id, reader_id)) {
            self.blame.add_use(part);
            return planned;
        }
        let part = self.blame.add_part();
        self.blame.add_use(part);
        let user = std::mem::replace(&mut self.blame.current, part);
        let place = Place { writer: &writer.location, reader: &reader.location, ..place };
        if !matches!(writer.kind, Kind::Record { .. }) {
            self.check_java_name(writer_id, reader_id, place);
        }
        let id = match (&writer.kind, &reader.kind) {
            (Kind::Fixed(from), Kind::Fixed(to)) if from == to => {
                self.scalar(writer_id, reader_id, place)
            }
            (Kind::Fixed(from), Kind::Fixed(to)) => {
                let message = format!("the writer's fixed has {from} bytes and the reader's {to}");
                self.refuse(
                    Rule::FixedSize,
                    message,
                    "keep the size, and add a new field for the new one",
                    place,
                )
            }
            (Kind::Enum { symbols: from, .. }, Kind::Enum { symbols: to, default }) => {
                self.symbols(from, to, *default, place)
            }
            _ => {
                let id = self.push(Step::Same);
                self.records.push_back((id, part, writer_id, reader_id, place.path));
                id
            }
        };
        self.blame.current = user;
        self.named_pairs.insert((writer_id, reader_id), (id, part));
        id
    }

    fn symbols(
        &mut self,
        writer: &[String],
        reader: &[String],
        default: Option<usize>,
        place: Place<'_>,
    ) -> StepId {
        const SYMBOLS_SHOWN: usize = 20;
        if writer == reader || !self.spend((writer.len() + reader.len()) / 4) {
            return StepId::SAME;
        }
        let positions: HashMap<_, _> = reader.iter().zip(0..).collect();
        let position = |symbol: &String| {
            positions.get(symbol).copied().or(default).ok_or_else(|| symbol.clone())
        };
        let symbols: Vec<_> = writer.iter().map(position).collect();
        let mut missing: Vec<&str> =
            symbols.iter().filter_map(|symbol| Some(symbol.as_ref().err()?.as_str())).collect();
        if missing.len() > SYMBOLS_SHOWN {
            missing.splice(SYMBOLS_SHOWN.., [".."]);
        }
        if !missing.is_empty() {
            let message =
                format!("the reader's enum has no default, and lacks {}", missing.join(", "));
            let remedy = self.direction.choose(
                "keep every symbol, or give the enum a \"default\" symbol",
                "give the readers' enum a \"default\" symbol before adding symbols",
            );
            self.report(
                Difference::new(Class::Unreadable, Rule::MissingSymbol, message, remedy),
                place,
            );
        }
        self.push(Step::Symbols(symbols))
    }

    fn branch_of(&self, step: StepId) -> Option<usize> {
        if let Step::IntoBranch { branch, .. } = self.steps[step.0] { Some(branch) } else { None }
    }

    fn writer_union(
        &mut self,
        writer: NodeId,
        branches: &[NodeId],
        reader: NodeId,
        place: Place<'_>,
    ) -> StepId {
        let kind = &self.reader[reader].kind;
        let plan = |branch: &NodeId| match kind {
            Kind::Union(to) if self.spend(1) => self.reader_union(*branch, reader, to, place),
            _ => self.pair(*branch, reader, place),
        };
        let steps: Vec<_> = branches.iter().map(plan).collect();
        let chosen: Vec<_> =
            branches.iter().zip(&steps).map(|(id, step)| (*id, self.branch_of(*step))).collect();
        self.check_java_branches((writer, reader), &chosen, place);
        let is_aligned = matches!(kind, Kind::Union(to) if to.len() == steps.len())
            && chosen.iter().enumerate().all(|(index, (_, branch))| *branch == Some(index));
        let id = self.push(Step::FromUnion(steps));
        self.aligned.extend(is_aligned.then_some(id));
        id
    }

    fn reader_union(
        &mut self,
        writer: NodeId,
        union: NodeId,
        branches: &[NodeId],
        mut place: Place<'_>,
    ) -> StepId {
        let graph = self.reader;
        let index = self.unions.entry(union).or_insert_with(|| Branches::new(graph, branches));
        let choice = if self.are_names_exact && place.path == PathId::ROOT {
            index.choose_exactly(&self.writer[writer])
        } else {
            index.choose(&self.writer[writer])
        };
        match choice {
            Some(Choice::Branch(branch)) => {
                if let Some(name) =
                    graph[branches[branch]].name().filter(|_| index.has_several_named())
                {
                    place.path = self.paths.join(place.path, Segment::Branch(name.simple()));
                }
                let step = self.pair(writer, branches[branch], place);
                self.push(Step::IntoBranch { branch, step })
            }
            Some(Choice::Ambiguous(one, other)) => {
                let name = self.writer[writer].branch_name();
                let [one, other] = [one, other].map(|branch| graph[branches[branch]].branch_name());
                let alias = Name::new(name, "").as_alias_of(&Name::new(one, ""));
                let message =
                    format!("the writer's {name} could be the reader's {one} or its {other}");
                let remedy = format!("give exactly one of them \"aliases\": [\"{alias}\"]");
                self.refuse(Rule::AmbiguousBranch, message, remedy, place)
            }
            None => {
                let (from, to) = (self.writer.describe(writer), graph.describe(union));
                let remedy = self.direction.choose(
                    "keep the branch; if its type was renamed, give that an alias",
                    "add the branch to the readers' union before any writer's",
                );
                self.refuse(
                    Rule::MissingBranch,
                    format!("the writer's {from} is no branch of the reader's {to}"),
                    remedy,
                    place,
                )
            }
        }
    }
}
