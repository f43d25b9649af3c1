//! The type of a field or a branch, under the options.

use avro_model::__private::{Form, Scalar, expectation};
use avro_model::{Field, Json, Kind, Logical, NodeId};
use syn::{GenericArgument, PathArguments};

use super::Lowering;
use crate::declaration::{Demand, Type, Value};
use crate::options::TimeLibrary;

impl Lowering<'_> {
    /// The type of `id` where `owner` holds it, at the selector `path`. A newtype owns itself.
    pub(super) fn value(&self, owner: NodeId, id: NodeId, path: &str) -> Value {
        let chosen = self.options.field_types.exact(path).and_then(|text| custom(text));
        let ty = match chosen.filter(|_| self.graph[owner].named.is_some()) {
            Some(custom) => custom,
            None if owner == id && self.graph[id].fields().is_empty() => self.structure(id, path),
            None => self.use_of(owner, id, path),
        };
        let form = Form::new(self.graph, id, &Vec::from_iter(ty.layers().flat_map(names)));
        let is_foreign = |layer: &Type| match layer {
            Type::Declared(position) => self.extern_paths[*position].is_some(),
            other => matches!(other, Type::Custom(_)),
        };
        let foreign = ty.layers().any(is_foreign).then(|| {
            let wanted = expectation(self.graph, id);
            let complaint = format!(
                "the type that build.rs gives {path} does not fit: the schema says {wanted}"
            );
            (self.outlines.accepted(id), complaint)
        });
        Value { ty, form, foreign, is_redacted: self.is_redacted(id, path) }
    }

    /// Whether Kafka Connect's attributes make no difference at `path`.
    pub(super) fn is_raw(&self, path: &str) -> bool {
        self.options.raw.narrowest(path).is_some()
    }

    fn use_of(&self, owner: NodeId, id: NodeId, path: &str) -> Type {
        match self.layout.positions.get(&id) {
            _ if self.graph[id].is_decimal_record() && !self.is_raw(path) => {
                self.structure(id, path)
            }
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
        let (options, logical) =
            (self.options, node.property("logicalType").and_then(Json::as_str));
        let chosen = logical.and_then(|name| custom(options.logical_types.exact(name)?));
        let is_raw = self.is_raw(path);
        let logical = node.logical_for_rust(is_raw);
        if let Some(chosen) = chosen.or_else(|| time(options.time_library, logical?)) {
            return chosen;
        }
        let scalar = if is_raw { Scalar::raw(node) } else { Scalar::of(node) };
        match (&node.kind, self.graph.nullable(id), scalar) {
            (.., Some(Scalar::String)) => Type::String(options.strings.choice(path)),
            (Kind::Bytes, _, Some(Scalar::ByteVec)) => Type::Bytes(options.bytes.choice(path)),
            (.., Some(scalar)) => Type::Scalar(scalar),
            (_, Some((_, present)), _) => Type::Option(inner(present)),
            (Kind::Array(item), ..) => Type::Vec(inner(*item)),
            (Kind::Map(value), ..) => {
                Type::Map(options.maps.choice(path), options.strings.choice(path), inner(*value))
            }
            _ => Type::Declared(self.layout.positions[&id]),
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
}

/// The options have been checked, so the text is a type.
fn custom(text: &str) -> Option<Type> {
    syn::parse_str(text).ok().map(Type::Custom)
}

/// The names that a form depends on. A declared type's must not be taken for a library's.
fn names(layer: &Type) -> Vec<String> {
    match layer {
        Type::Option(_) => vec!["Option".into()],
        Type::Scalar(Scalar::Wire(name)) => vec![name.clone()],
        Type::Scalar(Scalar::ByteVec) => vec!["u8".into()],
        Type::Time(_, name) => vec![name.to_string()],
        Type::Custom(custom) => names_in(custom),
        _ => Vec::new(),
    }
}

fn names_in(ty: &syn::Type) -> Vec<String> {
    let syn::Type::Path(syn::TypePath { path, .. }) = ty else { return Vec::new() };
    let Some(last) = path.segments.last() else { return Vec::new() };
    let mut names = vec![last.ident.to_string()];
    if let PathArguments::AngleBracketed(given) = &last.arguments {
        for argument in &given.args {
            if let GenericArgument::Type(inner) = argument {
                names.extend(names_in(inner));
            }
        }
    }
    names
}

fn time(library: TimeLibrary, logical: Logical) -> Option<Type> {
    const CIVIL: &[&str] = &["jiff", "civil"];
    let (jiff, chrono) = match logical {
        Logical::Date => (Type::Time(CIVIL, "Date"), "NaiveDate"),
        Logical::Time(_) => (Type::Time(CIVIL, "Time"), "NaiveTime"),
        Logical::Timestamp(_) => (Type::Time(&["jiff"], "Timestamp"), "DateTime"),
        Logical::LocalTimestamp(_) => (Type::Time(CIVIL, "DateTime"), "NaiveDateTime"),
        _ => return None,
    };
    match library {
        TimeLibrary::AvroWire => None,
        TimeLibrary::Jiff => Some(jiff),
        TimeLibrary::Chrono => Some(Type::Time(&["chrono"], chrono)),
    }
}
