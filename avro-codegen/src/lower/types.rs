//! The type of a field or a branch, under the options.

use avro_model::rust::{Form, LARGEST_BYTE_ARRAY, expectation, scalar_type};
use avro_model::{Json, Kind, Logical, Node, NodeId};

use super::Lowering;
use crate::declaration::{Scalar, Type, Value};
use crate::options::{BytesType, MapType, StringType, TimeLibrary};

impl Lowering<'_> {
    /// The type of `id` where `owner` holds it, at the selector `path`. A newtype owns itself.
    pub(super) fn value(&self, owner: NodeId, id: NodeId, path: &str) -> Value {
        let ty = match self
            .options
            .field_types
            .exact(path)
            .filter(|_| self.graph[owner].named.is_some())
        {
            Some(custom) => Type::Custom(custom.clone()),
            None if owner == id && self.graph[id].fields().is_empty() => self.structure(id, path),
            None => self.use_of(owner, id, path),
        };
        // A declared type's name must not be taken for a library's.
        let words = ty.layers().map(|layer| match layer {
            Type::Option(_) => "Option",
            Type::Scalar(Scalar { path, .. }) | Type::Custom(path) => path,
            _ => "",
        });
        let form = Form::new(self.graph, id, &Vec::from_iter(words).join(" "));
        let is_foreign = |layer: &Type| {
            matches!(layer, Type::Custom(_))
                || matches!(layer, Type::Declared(position) if self.extern_paths[*position].is_some())
        };
        let foreign = ty.layers().any(is_foreign).then(|| {
            (
                self.outlines.accepted(id),
                format!(
                    "the type that build.rs gives {path} does not fit: the schema says {}",
                    expectation(self.graph, id)
                ),
            )
        });
        Value { ty, form, foreign }
    }

    fn use_of(&self, owner: NodeId, id: NodeId, path: &str) -> Type {
        match self.layout.positions.get(&id) {
            Some(&position) if self.boxes.is_boxed(owner, id) => {
                Type::Box(Box::new(Type::Declared(position)))
            }
            Some(&position) => Type::Declared(position),
            None => self.structure(id, path),
        }
    }

    /// The type of a node that is no record, enum or union with an enum of its own.
    fn structure(&self, id: NodeId, path: &str) -> Type {
        let (node, inner) = (&self.graph[id], |inner| Box::new(self.use_of(id, inner, path)));
        if let Some(custom) = node
            .property("logicalType")
            .and_then(Json::as_str)
            .and_then(|name| self.options.logical_types.exact(name))
        {
            return Type::Custom(custom.clone());
        }
        match (&node.kind, self.graph.nullable(id), scalar_type(node)) {
            (Kind::Null, ..) => Type::Null,
            (.., Some(usual)) => Type::Scalar(self.scalar(node, usual, path)),
            (_, Some((_, present)), _) => Type::Option(inner(present)),
            (Kind::Array(item), ..) => Type::Vec(inner(*item)),
            (Kind::Map(value), ..) => Type::Map {
                is_hashed: self.options.maps.choice(path) == MapType::HashMap,
                key: self.string(path),
                value: inner(*value),
            },
            _ => Type::Declared(self.layout.positions[&id]),
        }
    }

    fn scalar(&self, node: &Node, usual: String, path: &str) -> Scalar {
        let (chosen, borrowed) = match (node.logical, &node.kind) {
            (None, Kind::String) => (Some(self.string(path).to_owned()), Some("&'a str")),
            (None, Kind::Bytes) => (
                (self.options.bytes.choice(path) == BytesType::Bytes)
                    .then(|| "::avro_wire::bytes::Bytes".into()),
                Some("&'a [u8]"),
            ),
            (logical, _) => {
                (logical.and_then(|logical| time(self.options.time_library, logical)), None)
            }
        };
        let is_on_heap = match (node.logical, &node.kind) {
            (Some(Logical::Decimal { precision, .. }), _) => precision > Logical::COMPACT_PRECISION,
            (logical, kind) => {
                logical == Some(Logical::BigDecimal)
                    || matches!(kind, Kind::Fixed(size) if *size > LARGEST_BYTE_ARRAY)
            }
        };
        Scalar {
            path: chosen.unwrap_or(usual),
            borrowed,
            is_ordered: !matches!(node.kind, Kind::Float | Kind::Double),
            is_on_heap,
        }
    }

    fn string(&self, path: &str) -> &'static str {
        match self.options.strings.choice(path) {
            StringType::String => "::std::string::String",
            StringType::BoxStr => "::std::boxed::Box<str>",
            StringType::ArcStr => "::std::sync::Arc<str>",
        }
    }
}

fn time(library: TimeLibrary, logical: Logical) -> Option<String> {
    let (jiff, chrono) = match logical {
        Logical::Date => ("civil::Date", "NaiveDate"),
        Logical::Time(_) => ("civil::Time", "NaiveTime"),
        Logical::Timestamp(_) => ("Timestamp", "DateTime<::avro_wire::chrono::Utc>"),
        Logical::LocalTimestamp(_) => ("civil::DateTime", "NaiveDateTime"),
        _ => return None,
    };
    match library {
        TimeLibrary::AvroWire => None,
        TimeLibrary::Jiff => Some(format!("::avro_wire::jiff::{jiff}")),
        TimeLibrary::Chrono => Some(format!("::avro_wire::chrono::{chrono}")),
    }
}
