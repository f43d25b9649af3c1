//! A schema, reduced to what transcoding looks at.

use std::collections::HashMap;

use avro_model::{Graph, Json, Kind, Logical, NodeId, closest};

use crate::Schema;
use crate::error::{Error, Excerpt, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    Avro,
    Plain,
    /// As Avro's, with no tags.
    Default,
}

/// Shapes refer to each other by position.
pub(super) enum Shape {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    String,
    /// A uuid on a string. It is checked when it is written, and printed as others wrote it.
    UuidText,
    /// With the size, for a fixed.
    Bytes(Option<usize>),
    /// In plain JSON, and for a decimal's default. It has the size too.
    Logical(Logical, Option<usize>),
    Array(usize),
    Map(usize),
    Enum(Names),
    Record(Record),
    Union(Union),
}

pub(super) struct Record {
    pub name: String,
    pub names: Names,
    pub fields: Vec<Field>,
}

pub(super) struct Union {
    pub names: Names,
    pub branches: Vec<usize>,
    pub is_tagged: bool,
}

pub(super) struct Field {
    pub shape: usize,
    /// What comes before its value in compact JSON, such as `,"name":`.
    pub lead: String,
    /// Encoded.
    pub default: Option<Vec<u8>>,
}

/// Fields, symbols or branches.
pub(super) struct Names {
    pub plain: Vec<String>,
    pub quoted: Vec<String>,
    positions: HashMap<String, usize>,
}

impl Names {
    fn new<'n>(names: impl Iterator<Item = &'n str>) -> Self {
        let plain: Vec<_> = names.map(str::to_owned).collect();
        Self {
            quoted: plain.iter().map(|name| Json::String(name.clone()).to_string()).collect(),
            positions: plain.iter().cloned().zip(0..).collect(),
            plain,
        }
    }

    /// The position of the field, the symbol or the branch `name`.
    pub fn find(&self, name: &str, what: &str) -> Result<usize> {
        self.position_or_hint(name, what)?.ok_or_else(|| unknown(what, name, ""))
    }

    /// As `find`, but an unknown name is an error only if it resembles a known one.
    pub fn position_or_hint(&self, name: &str, what: &str) -> Result<Option<usize>> {
        let known = || self.plain.iter().map(String::as_str);
        let position = match self.plain.len() {
            ..=8 => known().position(|known| known == name),
            _ => self.positions.get(name).copied(),
        };
        if position.is_none()
            && let Some(near) = known()
                .find(|full| full.rsplit('.').next() == Some(name))
                .or_else(|| closest(name, known()))
        {
            return Err(unknown(what, name, &format!("; did you mean {near:?}?")));
        }
        Ok(position)
    }
}

#[cold]
fn unknown(what: &str, name: &str, hint: &str) -> Error {
    Error::malformed(format_args!("the schema has no such {what}{hint}")).found(Excerpt(name))
}

/// The kinds of JSON value, as bits.
pub(super) mod looks {
    pub const NULL: u8 = 1;
    pub const BOOLEAN: u8 = 2;
    pub const NUMBER: u8 = 4;
    pub const STRING: u8 = 8;
    pub const ARRAY: u8 = 16;
    pub const OBJECT: u8 = 32;
}

impl Shape {
    /// What its values can look like.
    pub fn looks(&self) -> u8 {
        match self {
            Self::Null => looks::NULL,
            Self::Boolean => looks::BOOLEAN,
            Self::Int | Self::Long => looks::NUMBER,
            // NaN is a string, and a time beyond the calendar is a number.
            Self::Float | Self::Double => looks::NUMBER | looks::STRING,
            Self::Logical(
                Logical::Date
                | Logical::Time(_)
                | Logical::Timestamp(_)
                | Logical::LocalTimestamp(_),
                _,
            ) => looks::NUMBER | looks::STRING,
            Self::String | Self::UuidText | Self::Bytes(_) | Self::Logical(..) | Self::Enum(_) => {
                looks::STRING
            }
            Self::Array(_) => looks::ARRAY,
            Self::Map(_) | Self::Record(_) | Self::Union(_) => looks::OBJECT,
        }
    }
}

pub(super) fn all(schema: &Schema, dialect: Dialect) -> Vec<Shape> {
    let graph = schema.graph();
    let others = graph.reachable([schema.root()]).into_iter().filter(|id| *id != schema.root());
    let ids: Vec<_> = std::iter::once(schema.root()).chain(others).collect();
    let positions: HashMap<_, _> = ids.iter().copied().zip(0..).collect();
    let mut shapes: Vec<_> = ids.iter().map(|id| shape(graph, *id, dialect, &positions)).collect();
    let looks: Vec<_> = shapes.iter().map(Shape::looks).collect();
    for shape in &mut shapes {
        if let (Shape::Union(Union { branches, is_tagged, .. }), Dialect::Plain) = (shape, dialect)
        {
            *is_tagged = branches
                .iter()
                .try_fold(0, |seen, branch| {
                    (seen & looks[*branch] == 0).then_some(seen | looks[*branch])
                })
                .is_none();
        }
    }
    shapes
}

fn shape(graph: &Graph, id: NodeId, dialect: Dialect, positions: &HashMap<NodeId, usize>) -> Shape {
    let node = &graph[id];
    let size = if let Kind::Fixed(size) = node.kind { Some(size) } else { None };
    let has_own_text = |logical: &Logical| match dialect {
        Dialect::Avro => false,
        Dialect::Plain => true,
        Dialect::Default => matches!(logical, Logical::Decimal { .. }),
    };
    match (&node.kind, node.logical.filter(has_own_text)) {
        (Kind::String, _) if node.logical == Some(Logical::Uuid) => Shape::UuidText,
        (Kind::String, _) => Shape::String,
        (_, Some(logical)) => Shape::Logical(logical, size),
        (Kind::Null, _) => Shape::Null,
        (Kind::Boolean, _) => Shape::Boolean,
        (Kind::Int, _) => Shape::Int,
        (Kind::Long, _) => Shape::Long,
        (Kind::Float, _) => Shape::Float,
        (Kind::Double, _) => Shape::Double,
        (Kind::Bytes | Kind::Fixed(_), _) => Shape::Bytes(size),
        (Kind::Array(item), _) => Shape::Array(positions[item]),
        (Kind::Map(value), _) => Shape::Map(positions[value]),
        (Kind::Enum { symbols, .. }, _) => {
            Shape::Enum(Names::new(symbols.iter().map(String::as_str)))
        }
        (Kind::Record { fields, .. }, _) => {
            let names = Names::new(fields.iter().map(|field| field.name.as_str()));
            let fields =
                fields.iter().zip(&names.quoted).enumerate().map(|(position, (field, quoted))| {
                    Field {
                        lead: format!("{}{quoted}:", if position == 0 { "" } else { "," }),
                        shape: positions[&field.node],
                        default: field.encoded_default().map(<[u8]>::to_vec),
                    }
                });
            let name = node.name().map_or("", |name| name.simple()).to_owned();
            Shape::Record(Record { name, fields: fields.collect(), names })
        }
        (Kind::Union(branches), _) => Shape::Union(Union {
            names: Names::new(branches.iter().map(|branch| graph[*branch].branch_name())),
            branches: branches.iter().map(|branch| positions[branch]).collect(),
            is_tagged: dialect == Dialect::Avro,
        }),
    }
}
