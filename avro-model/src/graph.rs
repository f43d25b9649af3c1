//! The linked form of schemas: nodes that refer to each other by index.

use std::collections::{BTreeMap, HashSet};
use std::ops::Index;
use std::sync::OnceLock;

use crate::{Json, Location, Logical, Name};

/// The position of a [`Node`] in its [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(crate) usize);

impl NodeId {
    /// The position in [`Graph::nodes`].
    pub fn index(self) -> usize {
        self.0
    }
}

/// Linked schemas. A named type is one node, however often it is used.
#[derive(Debug, Default)]
pub struct Graph {
    pub(crate) nodes: Vec<Node>,
    pub(crate) names: BTreeMap<Name, NodeId>,
    aliases: OnceLock<HashSet<Name>>,
    /// Whether Java's reader fails on any default, once a check has asked.
    pub(crate) fails_java: OnceLock<bool>,
}

impl Graph {
    /// Every node, including some that linking left unused.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The position of every node.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = NodeId> + use<> {
        (0..self.nodes.len()).map(NodeId)
    }

    /// The named types, ordered by full name.
    pub fn named_types(&self) -> impl Iterator<Item = (&Name, NodeId)> {
        self.names.iter().map(|(name, id)| (name, *id))
    }

    /// Whether any type has this name as an alias.
    pub(crate) fn is_alias(&self, name: &Name) -> bool {
        let named = self.nodes.iter().filter_map(|node| node.named.as_ref());
        self.aliases
            .get_or_init(|| named.flat_map(|named| named.aliases.clone()).collect())
            .contains(name)
    }

    /// These types, and all that they use.
    pub fn reachable(&self, starts: impl IntoIterator<Item = NodeId>) -> HashSet<NodeId> {
        let (mut pending, mut seen) = (Vec::from_iter(starts), HashSet::new());
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                pending.extend(self[id].kind.children());
            }
        }
        seen
    }

    /// For a union of null and one other branch: null's position, and the other branch.
    pub fn nullable(&self, id: NodeId) -> Option<(usize, NodeId)> {
        let Kind::Union(branches) = &self[id].kind else { return None };
        let null = branches.iter().position(|branch| matches!(self[*branch].kind, Kind::Null))?;
        (branches.len() == 2).then(|| (null, branches[1 - null]))
    }

    pub(crate) fn without_null(&self, id: NodeId) -> NodeId {
        self.nullable(id).map_or(id, |(_, other)| other)
    }

    /// A short description of a type for messages, such as `array of long (timestamp-millis)`.
    pub fn describe(&self, id: NodeId) -> String {
        const BRANCHES_SHOWN: usize = 4;
        let node = &self[id];
        let structure = match (&node.kind, node.name()) {
            (Kind::Fixed(size), Some(name)) => format!("fixed {name} of {size} bytes"),
            (kind, Some(name)) => format!("{} {name}", kind.type_name()),
            (Kind::Array(inner) | Kind::Map(inner), _) => {
                format!("{} of {}", node.kind.type_name(), self.describe(*inner))
            }
            (Kind::Union(branches), _) if branches.len() <= BRANCHES_SHOWN => {
                format!(
                    "[{}]",
                    Vec::from_iter(branches.iter().map(|id| self.describe(*id))).join(", ")
                )
            }
            (Kind::Union(branches), _) => format!("union of {} branches", branches.len()),
            (kind, _) => kind.type_name().to_owned(),
        };
        match node.logical {
            Some(logical) => format!("{structure} ({logical})"),
            None => structure,
        }
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}

/// One type: its structure, and what annotates it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Node {
    /// The structure, which alone decides the bytes.
    pub kind: Kind,
    /// Present exactly for a record, an enum or a fixed.
    pub named: Option<Named>,
    /// The logical type, if it is known and valid.
    pub logical: Option<Logical>,
    /// Whether only `connect.name` states the logical type, so that Java's library does not know of it.
    pub is_connect_type: bool,
    /// Every attribute that is not structure, `logicalType` and its parameters included.
    pub properties: Vec<(String, Json)>,
    /// The name of a named type; all of any other.
    pub location: Location,
}

impl Node {
    /// The full name of a record, an enum or a fixed.
    pub fn name(&self) -> Option<&Name> {
        self.named.as_ref().map(|named| &named.name)
    }

    /// What tells this type from the others in a union: its full name, or else its type's name.
    pub fn branch_name(&self) -> &str {
        self.name().map_or(self.kind.type_name(), Name::full)
    }

    /// The value of a property.
    pub fn property(&self, key: &str) -> Option<&Json> {
        self.properties.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// A union's branches; nothing for other types.
    pub fn branches(&self) -> &[NodeId] {
        if let Kind::Union(branches) = &self.kind { branches } else { &[] }
    }

    /// An enum's symbols; nothing for other types.
    pub fn symbols(&self) -> &[String] {
        if let Kind::Enum { symbols, .. } = &self.kind { symbols } else { &[] }
    }

    /// A record's fields; nothing for other types.
    pub fn fields(&self) -> &[Field] {
        if let Kind::Record { fields, .. } = &self.kind { fields } else { &[] }
    }
}

/// What records, enums and fixed types have in common.
#[derive(Debug)]
#[non_exhaustive]
pub struct Named {
    /// The full name.
    pub name: Name,
    /// Other names that a writer may know the type by.
    pub aliases: Vec<Name>,
    /// The `doc` attribute.
    pub doc: Option<String>,
}

/// The structure of a type.
#[derive(Debug)]
pub enum Kind {
    /// No value.
    Null,
    /// True or false.
    Boolean,
    /// A 32-bit signed integer.
    Int,
    /// A 64-bit signed integer.
    Long,
    /// A 32-bit floating-point number.
    Float,
    /// A 64-bit floating-point number.
    Double,
    /// Any number of bytes.
    Bytes,
    /// Unicode text.
    String,
    /// An array of this type.
    Array(NodeId),
    /// A map from strings to this type.
    Map(NodeId),
    /// One of these branches.
    Union(Vec<NodeId>),
    /// A record or an error.
    Record {
        /// The fields, in wire order.
        fields: Vec<Field>,
        /// Whether it was declared as `error`.
        is_error: bool,
    },
    /// One of several symbols.
    Enum {
        /// The symbols, in wire order.
        symbols: Vec<String>,
        /// The position of the symbol that stands in for those this enum lacks.
        default: Option<usize>,
    },
    /// Exactly this many bytes.
    Fixed(usize),
}

impl Kind {
    /// The primitive type of this name.
    pub fn primitive(name: &str) -> Option<Self> {
        Self::PRIMITIVES.into_iter().find(|kind| kind.type_name() == name)
    }

    pub(crate) const PRIMITIVES: [Self; 8] = [
        Self::Null,
        Self::Boolean,
        Self::Int,
        Self::Long,
        Self::Float,
        Self::Double,
        Self::Bytes,
        Self::String,
    ];

    /// The specification's word for this kind of type.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "boolean",
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Bytes => "bytes",
            Self::String => "string",
            Self::Array(_) => "array",
            Self::Map(_) => "map",
            Self::Union(_) => "union",
            Self::Record { .. } => "record",
            Self::Enum { .. } => "enum",
            Self::Fixed(_) => "fixed",
        }
    }

    /// The types directly inside this one.
    pub fn children(&self) -> Vec<NodeId> {
        match self {
            Self::Array(inner) | Self::Map(inner) => vec![*inner],
            Self::Union(branches) => branches.clone(),
            Self::Record { fields, .. } => fields.iter().map(|field| field.node).collect(),
            _ => Vec::new(),
        }
    }
}

/// A field of a record.
#[derive(Debug)]
#[non_exhaustive]
pub struct Field {
    /// The name.
    pub name: String,
    /// The type.
    pub node: NodeId,
    /// Other names that a writer may know the field by.
    pub aliases: Vec<String>,
    /// The `doc` attribute.
    pub doc: Option<String>,
    /// The `default` attribute, valid or not.
    pub default: Option<FieldDefault>,
    /// Every other attribute, `order` included.
    pub properties: Vec<(String, Json)>,
    /// The field's name in the source.
    pub location: Location,
}

impl Field {
    /// The default in Avro's binary encoding, if the field has a valid one.
    pub fn encoded_default(&self) -> Option<&[u8]> {
        self.default.as_ref()?.encoded.as_deref()
    }
}

/// The `default` attribute of a field.
#[derive(Debug)]
#[non_exhaustive]
pub struct FieldDefault {
    /// As it was written.
    pub json: Json,
    /// In Avro's binary encoding; `None` if it does not fit the field's type.
    pub encoded: Option<Vec<u8>>,
    /// What to write in its place, if it does not fit.
    pub remedy: Option<String>,
    /// The value in the source.
    pub location: Location,
}
