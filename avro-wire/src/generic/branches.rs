//! Which branch of a union a value belongs to. The reader and the writer must agree on it.

use avro_model::{Graph, Kind, Logical, Node, NodeId, Schema, TimeUnit};

use super::members::Members;
use super::value::Value;
use crate::primitives::{Error, Excerpt, Result};

/// What a value's variant says of its type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sort {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Bytes,
    String,
    Enum,
    Array,
    Map,
    Record,
    /// Every decimal counts as a big-decimal.
    Logical(Logical),
}

impl Sort {
    pub fn of_type(node: &Node) -> Self {
        match (node.logical, &node.kind) {
            (Some(Logical::Decimal { .. }), _) => Self::Logical(Logical::BigDecimal),
            (Some(Logical::DebeziumUuid), _) => Self::Logical(Logical::Uuid),
            (Some(logical), _) => Self::Logical(logical),
            // No union is a branch.
            (_, Kind::Null | Kind::Union(_)) => Self::Null,
            (_, Kind::Boolean) => Self::Boolean,
            (_, Kind::Int) => Self::Int,
            (_, Kind::Long) => Self::Long,
            (_, Kind::Float) => Self::Float,
            (_, Kind::Double) => Self::Double,
            (_, Kind::Bytes | Kind::Fixed(_)) => Self::Bytes,
            (_, Kind::String) => Self::String,
            (_, Kind::Enum { .. }) => Self::Enum,
            (_, Kind::Array(_)) => Self::Array,
            (_, Kind::Map(_)) => Self::Map,
            (_, Kind::Record { .. }) => Self::Record,
        }
    }

    pub fn of(value: &Value<'_>) -> Self {
        match value.inner() {
            Value::Boolean(_) => Self::Boolean,
            Value::Int(_) => Self::Int,
            Value::Long(_) => Self::Long,
            Value::Float(_) => Self::Float,
            Value::Double(_) => Self::Double,
            Value::Bytes(_) => Self::Bytes,
            Value::String(_) => Self::String,
            Value::Enum(_) => Self::Enum,
            Value::Array(_) => Self::Array,
            Value::Map(_) => Self::Map,
            Value::Record(_) => Self::Record,
            Value::Decimal(_) | Value::BigDecimal(_) => Self::Logical(Logical::BigDecimal),
            Value::Uuid(_) => Self::Logical(Logical::Uuid),
            Value::Duration(_) => Self::Logical(Logical::Duration),
            other => other.time().map_or(Self::Null, |(logical, _)| Self::Logical(logical)),
        }
    }

    /// What the branch of a logical type is called, unless it is a fixed.
    pub fn underlying_name(self) -> Option<&'static str> {
        let Self::Logical(logical) = self else { return None };
        Some(match logical {
            Logical::Date | Logical::Time(TimeUnit::Millis) => "int",
            Logical::BigDecimal => "bytes",
            Logical::Uuid => "string",
            _ => "long",
        })
    }

    /// The specification's word.
    pub fn name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "boolean",
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Bytes => "bytes",
            Self::String => "string",
            Self::Enum => "enum",
            Self::Array => "array",
            Self::Map => "map",
            Self::Record => "record",
            Self::Logical(Logical::BigDecimal) => "decimal",
            Self::Logical(logical) => logical.name(),
        }
    }
}

/// A union's branches.
#[derive(Default)]
pub(super) struct Branches {
    /// The position of null, in a union of that and one other type.
    null: Option<usize>,
    /// Each sort that occurs, and its position if it occurs once.
    sorts: Vec<(Sort, Option<usize>)>,
}

impl Branches {
    pub fn of(graph: &Graph, union: NodeId) -> Self {
        let mut sorts = Vec::<(Sort, _)>::new();
        for (position, branch) in graph[union].branches().iter().enumerate() {
            let sort = Sort::of_type(&graph[*branch]);
            match sorts.iter_mut().find(|(known, _)| *known == sort) {
                Some((_, first)) => *first = None,
                None => sorts.push((sort, Some(position))),
            }
        }
        Self { null: graph.nullable(union).map(|(null, _)| null), sorts }
    }

    fn only(&self, sort: Sort) -> Option<usize> {
        self.sorts.iter().find(|(known, _)| *known == sort)?.1
    }

    /// Whether the values of this branch do not show it, or not its name. A record has its name.
    pub fn needs_name(&self, branch: &Node) -> bool {
        let sort = Sort::of_type(branch);
        sort != Sort::Record
            && self.null.is_none()
            && (branch.named.is_some() || self.only(sort).is_none())
    }

    /// The branch of a value that shows it, as each does that was read. `names` are the branches'.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn shown_by(&self, value: &Value<'_>, names: &Members) -> Option<usize> {
        match (value, self.null) {
            (Value::Branch(name, _), _) => names.position(name),
            (Value::Null, Some(null)) => Some(null),
            (_, Some(null)) => Some(1 - null),
            (Value::Record(record), _) => names.position(record.name()?),
            _ => self.only(Sort::of(value)),
        }
    }
}

/// The branch that `name` stands for, where Rust's spelling of its last part is good enough.
pub(super) fn by_loose_name(name: &str, names: &Members) -> Option<usize> {
    let is_alike = |(_, full): &(usize, &String)| {
        full.rsplit('.').next().is_some_and(|simple| simple.eq_ignore_ascii_case(name))
    };
    let mut alike = names.names.iter().enumerate().filter(is_alike);
    names.position(name).or(alike.next().filter(|_| alike.next().is_none()).map(|it| it.0))
}

/// The branch of a value that does not show it: the only one that it `fits`. A whole number
/// prefers int and long, and of several floating-point types, which all hold it exactly, the first does.
#[cold]
pub(super) fn by_fit(
    value: &Value<'_>,
    union: &Schema,
    names: &Members,
    mut fits: impl FnMut(NodeId) -> bool,
) -> Result<usize> {
    let (graph, sort) = (union.graph(), Sort::of(value));
    let unfit = |problem: &str| {
        Error::malformed(format_args!("expected one of {}, {problem}", names.list()))
    };
    let name = match value {
        Value::Branch(name, _) => Some(&**name),
        Value::Record(record) => record.name(),
        _ => None,
    };
    if let Some(name) = name {
        let other = || unfit("not a value of this name").found(Excerpt(name));
        return by_loose_name(name, names).ok_or_else(other);
    }
    let branches = graph[union.root()].branches().iter().enumerate();
    let fitting = Vec::from_iter(branches.filter(|(_, branch)| fits(**branch)));
    let sorts = Vec::from_iter(fitting.iter().map(|(_, branch)| Sort::of_type(&graph[**branch])));
    let whole = sorts.iter().position(|sort| matches!(sort, Sort::Int | Sort::Long));
    let are_floats = sorts.iter().all(|sort| matches!(sort, Sort::Float | Sort::Double));
    match (fitting.len(), whole) {
        (0, _) => Err(unfit(&format!("and this {} fits none", sort.name()))),
        (_, Some(whole)) => Ok(fitting[whole].0),
        (count, _) if count == 1 || are_floats => Ok(fitting[0].0),
        _ => Err(unfit(&format!("and this {} fits several: use `Value::branch`", sort.name()))),
    }
}
