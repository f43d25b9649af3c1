//! The walk over a writer's and a reader's types.

use std::collections::{HashMap, VecDeque};

use super::blame::{Blame, Part};
use super::finding::{Class, Difference, Direction, Finding, Rule};
use super::java_view::JavaView;
use super::matching::{Branches, Choice, names_match, names_match_exactly, promotes};
use super::meaning::{self, Conversion, Side};
use super::own_steps::OwnSteps;
use super::path::{PathId, Paths, Segment};
use super::step::{Number, Step, StepId, Steps};
use crate::meaning::Meaning;
use crate::{Field, Graph, Kind, Location, Name, Named, NodeId};

/// A type pairs up with one or two others, unless many share an unqualified name, and then the
/// pairs can be quadratic in number. This many types, fields and symbols may be compared in a walk,
/// and this many more for each node of the two graphs.
const WORK_ALLOWED: (usize, usize) = (1 << 20, 16);

/// What a walk is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Decoding,
    /// Nothing is read then, so no steps are made for dropped fields and for defaults.
    Checking,
}

/// How one of several pairs of types compares.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// What differs, less what was found in a type that an earlier pair also contains.
    pub findings: Vec<Finding>,
    /// Whether all that differs in the pair, whoever found it, is only a warning.
    pub is_compatible: bool,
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
    let is_compatible = |part: Part| !broken.holds(part.0);
    let compared = |(part, findings)| Comparison { findings, is_compatible: is_compatible(part) };
    walked.into_iter().map(compared).collect()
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
    /// For the writer's fields that the reader lacks.
    pub skips: OwnSteps<'w>,
    /// For the reader's fields that the writer lacks, whose defaults are read.
    pub fills: OwnSteps<'r>,
    pub defaults: Vec<(NodeId, usize)>,
    /// Records and unions whose parts line up, so that they are unchanged if their parts are.
    pub aligned: Vec<StepId>,
    pub java: JavaView<'r>,
    /// Whether the top-level types match only by full name or alias.
    pub are_names_exact: bool,
    pub steps: Steps,
    pub findings: Vec<Finding>,
    blame: Blame,
    named_pairs: HashMap<(NodeId, NodeId), (StepId, Part)>,
    unions: HashMap<NodeId, Branches<'r>>,
    /// Records wait here, because references can chain deeper than the call stack allows.
    records: VecDeque<(StepId, Part, NodeId, NodeId, PathId)>,
    work_left: usize,
}

impl<'w, 'r> Planner<'w, 'r> {
    pub fn new(
        writer: &'w Graph,
        reader: &'r Graph,
        direction: Direction,
        purpose: Purpose,
    ) -> Self {
        Self {
            writer,
            reader,
            direction,
            purpose,
            steps: Steps::new(),
            skips: OwnSteps::skipping(writer),
            fills: OwnSteps::reading(reader),
            defaults: Vec::new(),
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
    pub fn walk(&mut self, writer: NodeId, reader: NodeId) -> (StepId, Part) {
        let allowed = WORK_ALLOWED.0
            + WORK_ALLOWED.1 * (self.writer.nodes().len() + self.reader.nodes().len());
        // A walk that was given up leaves its pairs unfinished, and many long ones would add up.
        if !self.named_pairs.is_empty() && self.work_left == 0 || self.steps.0.len() > allowed {
            self.steps = Steps::new();
            self.aligned.clear();
            self.named_pairs.clear();
        }
        self.work_left = allowed;
        let (from, to, part) = (&self.writer[writer], &self.reader[reader], self.blame.add_part());
        self.paths = Paths::new(to.name().map_or(to.kind.type_name(), Name::simple));
        self.blame.current = part;
        let (path, fields) = (PathId::ROOT, None);
        let place = Place { path, writer: &from.location, reader: &to.location, fields };
        self.java = JavaView::new(writer, reader);
        let mut root = self.pair(writer, reader, place);
        while let Some((id, record, writer, reader, path)) = self.records.pop_front() {
            if self.spend(self.writer[writer].fields().len() + self.reader[reader].fields().len()) {
                self.blame.current = record;
                self.steps[id] = self.record(id, writer, reader, path);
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

    pub fn refuse(&mut self, rule: Rule, message: String, remedy: &str, at: Place<'_>) -> StepId {
        let step = self.refusal(rule, message, remedy, at);
        self.steps.push(step)
    }

    pub fn refusal(&mut self, rule: Rule, message: String, remedy: &str, at: Place<'_>) -> Step {
        self.report(Difference::new(Class::Unreadable, rule, message, remedy), at);
        Step::Refuse(self.findings.len() - 1)
    }

    pub fn pair(&mut self, writer_id: NodeId, reader_id: NodeId, place: Place<'_>) -> StepId {
        let (writer, reader) = (&self.writer[writer_id], &self.reader[reader_id]);
        let same_kind = writer.kind.type_name() == reader.kind.type_name();
        match (&writer.kind, &reader.kind) {
            _ if !self.spend(1) => StepId::NULL,
            (Kind::Union(_), _) => self.writer_union(writer_id, reader_id, place),
            (_, Kind::Union(_)) => {
                let step = self.reader_union(writer_id, reader_id, place);
                let chosen = [(writer_id, self.branch_of(step))];
                self.check_java_branches((writer_id, reader_id), &chosen, place);
                step
            }
            (Kind::Array(from), Kind::Array(to)) | (Kind::Map(from), Kind::Map(to)) => {
                let path = self.paths.join(place.path, Segment::Items);
                let items = self.pair(*from, *to, Place { path, ..place });
                let is_array = matches!(reader.kind, Kind::Array(_));
                self.steps.push(if is_array { Step::Array(items) } else { Step::Map(items) })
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
        let message = format!("the writer's {from} cannot be read as {to}");
        self.refuse(Rule::TypeMismatch, message, remedy, place)
    }

    /// Reads one of the reader's types that contain no other, as itself.
    fn unchanged(&mut self, reader: NodeId) -> StepId {
        self.steps.scalar(reader, &self.reader[reader]).unwrap_or(StepId::NULL)
    }

    fn scalar(&mut self, writer: NodeId, reader_id: NodeId, place: Place<'_>) -> StepId {
        let (writer, reader) = (&self.writer[writer], &self.reader[reader_id]);
        let (conversion, difference) = meaning::compare(
            &Side::new(writer, place.fields.map(|(field, _)| field)),
            &Side::new(reader, place.fields.map(|(_, field)| field)),
        );
        match difference {
            Some(found) if found.class == Class::Unreadable => {
                return self.refuse(found.rule, found.message, &found.remedy, place);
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
        let reader = self.unchanged(reader_id);
        let step = match (conversion, number) {
            (Conversion::RescaleFrom(writer_scale), _) => Step::Rescale { writer_scale, reader },
            (Conversion::Multiply(factor), Some(writer)) => Step::Widen { writer, factor, reader },
            (_, Some(writer)) if is_promoted => Step::Widen { writer, factor: 1, reader },
            _ => return reader,
        };
        self.steps.push(step)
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
            let (name, alias) = (&to.name, from.name.as_alias_of(&to.name));
            let add = format!("if it was renamed, give {name} \"aliases\": [\"{alias}\"]");
            let keep = "keep the name: readers know no alias for the new one";
            let remedy = self.direction.choose(&*add, keep);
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
                let remedy = "keep the size, and add a new field for the new one";
                self.refuse(Rule::FixedSize, message, remedy, place)
            }
            (Kind::Enum { .. }, _) => self.symbols(writer_id, reader_id, place),
            _ => {
                let id = self.steps.push(Step::Null);
                self.records.push_back((id, part, writer_id, reader_id, place.path));
                id
            }
        };
        self.blame.current = user;
        self.named_pairs.insert((writer_id, reader_id), (id, part));
        id
    }

    fn symbols(&mut self, writer: NodeId, reader_id: NodeId, place: Place<'_>) -> StepId {
        const SYMBOLS_SHOWN: usize = 20;
        let (writer, node) = (self.writer[writer].symbols(), &self.reader[reader_id]);
        let Kind::Enum { symbols: ref reader, default } = node.kind else { return StepId::NULL };
        if writer == reader || !self.spend((writer.len() + reader.len()) / 4) {
            return self.unchanged(reader_id);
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
            self.refusal(Rule::MissingSymbol, message, remedy, place);
        }
        self.steps.push(Step::Symbols(reader_id, symbols))
    }

    fn branch_of(&self, step: StepId) -> Option<usize> {
        if let Step::IntoBranch { branch, .. } = self.steps[step] { Some(branch) } else { None }
    }

    fn writer_union(&mut self, writer: NodeId, reader: NodeId, place: Place<'_>) -> StepId {
        let branches = self.writer[writer].branches();
        let kind = &self.reader[reader].kind;
        let plan = |branch: &NodeId| match kind {
            Kind::Union(_) if self.spend(1) => self.reader_union(*branch, reader, place),
            _ => self.pair(*branch, reader, place),
        };
        let steps: Vec<_> = branches.iter().map(plan).collect();
        let chosen: Vec<_> =
            branches.iter().zip(&steps).map(|(id, step)| (*id, self.branch_of(*step))).collect();
        self.check_java_branches((writer, reader), &chosen, place);
        let is_aligned = matches!(kind, Kind::Union(to) if to.len() == steps.len())
            && chosen.iter().enumerate().all(|(index, (_, branch))| *branch == Some(index));
        let id = self.steps.push(Step::FromUnion(steps));
        self.aligned.extend(is_aligned.then_some(id));
        id
    }

    fn reader_union(&mut self, writer: NodeId, union: NodeId, mut place: Place<'_>) -> StepId {
        let (graph, branches) = (self.reader, self.reader[union].branches());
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
                self.steps.push(Step::IntoBranch { union, branch, step })
            }
            Some(Choice::Ambiguous(one, other)) => {
                let name = self.writer[writer].branch_name();
                let [one, other] = [one, other].map(|branch| graph[branches[branch]].branch_name());
                let alias = Name::new(name, "").as_alias_of(&Name::new(one, ""));
                let message =
                    format!("the writer's {name} could be the reader's {one} or its {other}");
                let remedy = format!("give exactly one of them \"aliases\": [\"{alias}\"]");
                self.refuse(Rule::AmbiguousBranch, message, &remedy, place)
            }
            None => {
                let (from, to) = (self.writer.describe(writer), graph.describe(union));
                let remedy = self.direction.choose(
                    "keep the branch; if its type was renamed, give that an alias",
                    "add the branch to the readers' union before any writer's",
                );
                let message = format!("the writer's {from} is no branch of the reader's {to}");
                self.refuse(Rule::MissingBranch, message, remedy, place)
            }
        }
    }
}
