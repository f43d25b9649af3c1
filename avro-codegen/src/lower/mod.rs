//! The type mapping: a linked set of schemas to Rust declarations.

mod contents;
mod layout;
mod names;

use std::collections::HashMap;

use avro_model::{Field, Graph, Kind, Logical, Node, NodeId, SchemaSet};

use crate::declaration::{Body, Declaration, Member, Type, View};
use contents::{Contents, LARGEST_BYTE_ARRAY};
use layout::Layout;
use names::{Case, Scope};

pub(crate) fn lower(schemas: &SchemaSet, views: bool) -> Vec<Declaration> {
    let graph = schemas.graph();
    let mut lowering =
        Lowering { graph, layout: Layout::new(schemas), contents: Contents::new(graph) };
    let views: Vec<_> = (0..lowering.layout.places.len())
        .map(|position| if views { lowering.view(position) } else { View::None })
        .collect();
    let declare = |(place, view): (&layout::Place, View)| {
        let named = graph[place.node].named.as_ref();
        let union_doc = || place.origin.as_ref().map(|origin| format!("A union in {origin}."));
        Declaration {
            module: place.module.clone(),
            name: place.name.clone(),
            avro_name: named.map(|named| named.name.full().to_owned()),
            definition: place.stands_alone.then(|| schemas.definition(place.node)),
            doc: named.and_then(|named| named.doc.clone()).or_else(union_doc),
            abilities: lowering.contents.abilities(place.node),
            view,
            body: lowering.body(place.node),
        }
    };
    lowering.layout.places.iter().zip(views).map(declare).collect()
}

struct Lowering<'g> {
    graph: &'g Graph,
    layout: Layout,
    contents: Contents,
}

impl Lowering<'_> {
    fn view(&mut self, position: usize) -> View {
        let place = &self.layout.places[position];
        let view = match self.graph[place.node].kind {
            _ if self.contents.borrows(place.node) => View::Borrowing,
            Kind::Record { .. } => View::Alias,
            _ => return View::None,
        };
        let (module, wanted) =
            (place.module.clone(), format!("{}Ref", place.name.trim_end_matches('_')));
        view(self.layout.claim(&module, &wanted))
    }

    fn body(&self, id: NodeId) -> Body {
        match &self.graph[id].kind {
            Kind::Record { fields, .. } => self.record(id, fields),
            Kind::Enum { symbols, default } => {
                let names = Scope::default().claim_all(
                    &Vec::from_iter(symbols.iter().map(String::as_str)),
                    Case::UpperCamel,
                );
                let member = |(name, symbol): (_, &String)| Member {
                    name,
                    avro_name: symbol.clone(),
                    doc: None,
                    value: (),
                };
                Body::Enum {
                    symbols: names.into_iter().zip(symbols).map(member).collect(),
                    default: *default,
                }
            }
            Kind::Union(branches) if self.graph.nullable(id).is_none() => self.union(id, branches),
            _ => Body::Newtype(self.structure(id)),
        }
    }

    fn record(&self, id: NodeId, fields: &[Field]) -> Body {
        let names = Scope::default().claim_all(
            &Vec::from_iter(fields.iter().map(|field| field.name.as_str())),
            Case::Snake,
        );
        let member = |(name, field): (_, &Field)| Member {
            name,
            avro_name: field.name.clone(),
            doc: field.doc.clone(),
            value: self.use_of(id, field.node),
        };
        let defaults: Option<Vec<_>> = fields.iter().map(Field::encoded_default).collect();
        Body::Record {
            fields: names.into_iter().zip(fields).map(member).collect(),
            encoded_default: defaults.map(|each| each.concat()),
        }
    }

    fn union(&self, id: NodeId, branches: &[NodeId]) -> Body {
        let nodes: Vec<_> = branches.iter().map(|branch| &self.graph[*branch]).collect();
        let short_names: Vec<_> =
            nodes.iter().map(|node| Case::UpperCamel.apply(short_name(node))).collect();
        let mut uses = HashMap::new();
        short_names.iter().for_each(|name| *uses.entry(name).or_insert(0) += 1);
        // `billing.Address` beside `shipping.Address` becomes `BillingAddress`.
        let distinct = nodes.iter().zip(&short_names).map(|(node, short)| match node.name() {
            Some(name) if uses[short] > 1 => {
                format!("{} {}", name.namespace().rsplit('.').next().unwrap_or(""), name.simple())
            }
            _ => short_name(node).to_owned(),
        });
        let distinct: Vec<_> = distinct.collect();
        let names = Scope::default()
            .claim_all(&Vec::from_iter(distinct.iter().map(String::as_str)), Case::UpperCamel);
        let member = |(name, branch): (_, &NodeId)| Member {
            name,
            avro_name: self.graph[*branch].branch_name().to_owned(),
            doc: None,
            value: self.use_of(id, *branch),
        };
        let has_null = nodes.iter().any(|node| matches!(node.kind, Kind::Null));
        let blank =
            self.contents.blank_branch(id, branches).filter(|position| *position > 0 && !has_null);
        Body::Union { branches: names.into_iter().zip(branches).map(member).collect(), blank }
    }

    /// The type of `id` where `owner` holds it.
    fn use_of(&self, owner: NodeId, id: NodeId) -> Type {
        match self.layout.positions.get(&id) {
            Some(&position) if self.contents.is_boxed(owner, id) => {
                Type::Box(Box::new(Type::Declared(position)))
            }
            Some(&position) => Type::Declared(position),
            None => self.structure(id),
        }
    }

    /// The type of a node that is no record, enum or union with an enum of its own.
    fn structure(&self, id: NodeId) -> Type {
        let node = &self.graph[id];
        let inner = |inner| Box::new(self.use_of(id, inner));
        if let Some((null, present)) = self.graph.nullable(id) {
            return Type::Option { null_is_last: null == 1, present: inner(present) };
        }
        match (node.logical, &node.kind) {
            (Some(logical), Kind::Fixed(size)) => Type::Logical(logical, Some(*size)),
            (Some(logical), _) => Type::Logical(logical, None),
            (_, Kind::Boolean) => Type::Bool,
            (_, Kind::Int) => Type::I32,
            (_, Kind::Long) => Type::I64,
            (_, Kind::Float) => Type::F32,
            (_, Kind::Double) => Type::F64,
            (_, Kind::String) => Type::String,
            (_, Kind::Bytes) => Type::Bytes,
            (_, Kind::Fixed(size @ ..=LARGEST_BYTE_ARRAY)) => Type::ByteArray(*size),
            (_, Kind::Fixed(size)) => Type::ByteVec(*size),
            (_, Kind::Array(item)) => Type::Vec(inner(*item)),
            (_, Kind::Map(value)) => Type::Map(inner(*value)),
            (_, Kind::Null) => Type::Null,
            (_, Kind::Union(_) | Kind::Record { .. } | Kind::Enum { .. }) => {
                Type::Declared(self.layout.positions[&id])
            }
        }
    }
}

fn short_name(node: &Node) -> &str {
    node.name().map_or_else(
        || node.logical.map_or(node.kind.type_name(), Logical::name),
        |name| name.simple(),
    )
}
