//! The type of a field or a branch, under the options.

use avro_model::rust::{Form, LARGEST_BYTE_ARRAY, expectation, scalar_type};
use avro_model::{Field, Json, Kind, Logical, Node, NodeId};

use super::Lowering;
use crate::declaration::{Demand, Scalar, Type, Value};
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

    /// The whole numbers and the length of a field's default, for the compiler to check.
    pub(super) fn demand(&self, field: &Field, path: &str) -> Option<Demand> {
        let default = &field.default.as_ref()?.json;
        let (mut numbers, mut pending) = (Vec::new(), vec![default]);
        while let Some(json) = pending.pop() {
            match json {
                Json::Number(digits) => numbers.extend(digits.parse::<i64>()),
                Json::Array(items) => pending.extend(items),
                Json::Object(members) => pending.extend(members.iter().map(|(_, value)| value)),
                _ => {}
            }
        }
        let length = if let Json::Array(items) = default { Some(items.len()) } else { None };
        let complaint = format!(
            "the type that build.rs gives {path} cannot hold the field's default, {default}"
        );
        (!numbers.is_empty() || length.is_some()).then_some(Demand { numbers, length, complaint })
    }

    /// A time library cannot hold a default such as "never", so `Default` and builders go without it.
    pub(super) fn can_hold_default(&self, field: &Field) -> bool {
        self.options.time_library == TimeLibrary::AvroWire
            || field
                .default
                .as_ref()
                .is_none_or(|default| self.is_on_calendar(field.node, &default.json, 0))
    }

    fn is_on_calendar(&self, id: NodeId, json: &Json, depth: usize) -> bool {
        const DAY: i128 = 86_400_000_000_000;
        /// jiff's range, in days, which is within chrono's.
        const CALENDAR: std::ops::RangeInclusive<i128> = -4_371_585 * DAY..=2_932_895 * DAY;
        const DEEPEST: usize = 16;
        let (node, inner) = (&self.graph[id], |id: &NodeId, json| {
            depth < DEEPEST && self.is_on_calendar(*id, json, depth + 1)
        });
        let nanoseconds =
            |count: &str, unit: i64| count.parse::<i64>().map_or(0, i128::from) * i128::from(unit);
        match (node.logical, &node.kind, json) {
            (Some(Logical::Date), _, Json::Number(days)) => {
                CALENDAR.contains(&nanoseconds(days, DAY as i64))
            }
            (Some(Logical::Time(unit)), _, Json::Number(count)) => {
                (0..DAY).contains(&nanoseconds(count, unit.nanoseconds()))
            }
            (
                Some(Logical::Timestamp(unit) | Logical::LocalTimestamp(unit)),
                _,
                Json::Number(count),
            ) => CALENDAR.contains(&nanoseconds(count, unit.nanoseconds())),
            (_, Kind::Union(branches), _) => branches.iter().all(|branch| inner(branch, json)),
            (_, Kind::Array(item), Json::Array(items)) => {
                items.iter().all(|json| inner(item, json))
            }
            (_, Kind::Map(value), Json::Object(entries)) => {
                entries.iter().all(|(_, json)| inner(value, json))
            }
            (_, Kind::Record { fields, .. }, Json::Object(given)) => fields.iter().all(|field| {
                let given =
                    given.iter().find(|(name, _)| *name == field.name).map(|(_, json)| json);
                given
                    .or(field.default.as_ref().map(|default| &default.json))
                    .is_none_or(|json| inner(&field.node, json))
            }),
            _ => true,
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
