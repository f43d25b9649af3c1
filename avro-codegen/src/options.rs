//! The options that shape the code, and the selectors that say where each applies.

use std::collections::BTreeSet;

use avro_model::{Diagnostic, Graph, Json, Kind, Node, NodeId, closest};
use syn::parse::Parser;

/// Whose types hold dates, times and timestamps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TimeLibrary {
    /// avro-wire's own, such as `TimestampMillis`, which hold every value on the wire.
    #[default]
    AvroWire,
    /// `jiff::Timestamp`, and `jiff::civil`'s `Date`, `Time` and `DateTime`.
    Jiff,
    /// `DateTime<Utc>`, `NaiveDate`, `NaiveTime` and `NaiveDateTime`. It needs avro-wire's feature `chrono`.
    Chrono,
}

/// The Rust type of a map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MapType {
    /// `BTreeMap`.
    #[default]
    BTreeMap,
    /// `HashMap`. Encoding sorts its keys, so that equal values still give equal bytes.
    HashMap,
}

/// The Rust type of a string, and of a map's keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum StringType {
    /// `String`, which decoding in place can reuse.
    #[default]
    String,
    /// `Box<str>`.
    BoxStr,
    /// `Arc<str>`.
    ArcStr,
}

/// The Rust type of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BytesType {
    /// `Vec<u8>`, which decoding in place can reuse.
    #[default]
    Vec,
    /// `bytes::Bytes`. It needs avro-wire's feature `bytes`.
    Bytes,
}

/// Values by selector, in the order given.
#[derive(Clone, Debug)]
pub(crate) struct Rules<T>(Vec<(String, T)>);

impl<T> Default for Rules<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// What is left of `path` below `selector`, if that selects it.
pub(crate) fn below<'p>(selector: &str, path: &'p str) -> Option<&'p str> {
    let rest = path.strip_prefix(selector)?;
    if selector.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
}

impl<T> Rules<T> {
    /// `.` selects everything, and prost's users write a dot before a full name.
    pub fn add(&mut self, selector: &str, value: T) {
        self.0.push((selector.strip_prefix('.').unwrap_or(selector).to_owned(), value));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.0.iter().map(|(selector, value)| (selector.as_str(), value))
    }

    pub fn all(&self, path: &str) -> impl Iterator<Item = (&str, &T)> {
        self.iter().filter(move |(selector, _)| below(selector, path).is_some())
    }

    /// The rule with the narrowest selector, and of equal ones the last.
    pub fn narrowest(&self, path: &str) -> Option<(&str, &T)> {
        self.all(path).max_by_key(|(selector, _)| selector.len())
    }

    pub fn exact(&self, path: &str) -> Option<&T> {
        self.narrowest(path).filter(|(selector, _)| *selector == path).map(|(_, value)| value)
    }

    pub fn choice(&self, path: &str) -> T
    where
        T: Copy + Default,
    {
        self.narrowest(path).map(|(_, value)| *value).unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub views: bool,
    pub without_serde: bool,
    pub time_library: TimeLibrary,
    pub maps: Rules<MapType>,
    pub strings: Rules<StringType>,
    pub bytes: Rules<BytesType>,
    pub derives: Rules<String>,
    pub type_attributes: Rules<String>,
    pub field_attributes: Rules<String>,
    pub field_types: Rules<String>,
    /// By the logical type's name.
    pub logical_types: Rules<String>,
    pub extern_paths: Rules<String>,
    pub stripped: Rules<()>,
    pub builders: Rules<()>,
    #[cfg(feature = "protobuf")]
    pub prost: crate::foreign::Tuning,
}

impl Options {
    /// A selector that matches nothing, or text that is not Rust, would otherwise be lost or be
    /// reported inside the generated file. `unnamed` are the paths of unions and of files' types.
    pub fn mistakes(&self, graph: &Graph, unnamed: &[(&str, NodeId)]) -> Vec<Diagnostic> {
        let named = || graph.named_types().map(|(name, id)| (name, &graph[id]));
        let names: BTreeSet<_> = named().map(|(name, _)| name.to_string()).collect();
        let namespaces = named().map(|(name, _)| name.namespace().to_owned()).collect();
        let records = named()
            .filter(|(_, node)| matches!(node.kind, Kind::Record { .. }))
            .map(|(name, _)| name.to_string())
            .collect();
        let fields: BTreeSet<_> = named()
            .flat_map(|(name, node)| {
                node.fields().iter().map(move |field| format!("{name}.{}", field.name))
            })
            .collect();
        let symbols = named().flat_map(|(name, node)| {
            if let Kind::Enum { symbols, .. } = &node.kind { &symbols[..] } else { &[] }
                .iter()
                .map(move |symbol| format!("{name}.{symbol}"))
        });
        let members = symbols.chain(fields.iter().cloned()).collect();
        let types: BTreeSet<_> =
            names.iter().cloned().chain(unnamed.iter().map(|(path, _)| path.to_string())).collect();
        // The fields and files with such a type outside any named one. `.` is fine without any.
        let holding = |is_wanted: fn(&Node) -> bool| {
            let holds = |id: &NodeId| {
                let mut pending = vec![*id];
                std::iter::from_fn(|| {
                    pending.pop().map(|id| &graph[id]).inspect(|node| {
                        pending.extend(
                            node.named
                                .is_none()
                                .then(|| node.kind.children())
                                .into_iter()
                                .flatten(),
                        )
                    })
                })
                .any(is_wanted)
            };
            let fields = named().flat_map(|(name, node)| {
                node.fields()
                    .iter()
                    .filter(|field| holds(&field.node))
                    .map(move |field| format!("{name}.{}", field.name))
            });
            fields
                .chain(unnamed.iter().filter(|(_, id)| holds(id)).map(|(path, _)| path.to_string()))
                .collect()
        };
        let logical = graph
            .nodes()
            .iter()
            .filter_map(|node| node.property("logicalType").and_then(Json::as_str))
            .map(str::to_owned)
            .collect();

        let is_attribute = |text: &String| syn::Attribute::parse_outer.parse_str(text).is_ok();
        let is_type = |text: &String| syn::parse_str::<syn::Type>(text).is_ok();
        let is_path = |text: &String| syn::Path::parse_mod_style.parse_str(text).is_ok();
        let mut check = Check(Vec::new());
        check.selectors(
            "map_type",
            &self.maps,
            "map",
            &holding(|node| matches!(node.kind, Kind::Map(_))),
        );
        check.selectors(
            "string_type",
            &self.strings,
            "string",
            &holding(|node| {
                matches!((&node.kind, node.logical), (Kind::String | Kind::Map(_), None))
            }),
        );
        check.selectors(
            "bytes_type",
            &self.bytes,
            "bytes",
            &holding(|node| matches!((&node.kind, node.logical), (Kind::Bytes, None))),
        );
        check.selectors("strip_namespace", &self.stripped, "namespace", &namespaces);
        check.selectors("builders", &self.builders, "record", &records);
        check.selectors("derive", &self.derives, "type", &types).texts(
            "derive",
            &self.derives,
            is_path,
            "a trait, such as `Hash`",
        );
        check.selectors("extern_path", &self.extern_paths, "type", &names).texts(
            "extern_path",
            &self.extern_paths,
            is_path,
            "a path, such as `::common::schemas`",
        );
        check.selectors("type_attribute", &self.type_attributes, "type", &types).texts(
            "type_attribute",
            &self.type_attributes,
            is_attribute,
            "an attribute, such as `#[non_exhaustive]`",
        );
        check
            .selectors("field_attribute", &self.field_attributes, "field or symbol", &members)
            .texts(
                "field_attribute",
                &self.field_attributes,
                is_attribute,
                "an attribute, such as `#[deprecated]`",
            );
        check.names("field_type", &self.field_types, "field", &fields).texts(
            "field_type",
            &self.field_types,
            is_type,
            "a type, such as `Option<crate::Email>`",
        );
        check.names("logical_type", &self.logical_types, "logical type", &logical).texts(
            "logical_type",
            &self.logical_types,
            is_type,
            "a type, such as `crate::Email`",
        );
        check.0
    }
}

struct Check(Vec<Diagnostic>);

impl Check {
    fn selectors<T>(
        &mut self,
        option: &str,
        rules: &Rules<T>,
        what: &str,
        paths: &BTreeSet<String>,
    ) -> &mut Self {
        let with_parents = paths.iter().flat_map(|path| {
            path.match_indices('.').map(|(at, _)| &path[..at]).chain([path.as_str()])
        });
        let known = with_parents.chain([""]).map(str::to_owned);
        if rules.0.is_empty() { self } else { self.names(option, rules, what, &known.collect()) }
    }

    fn names<T>(
        &mut self,
        option: &str,
        rules: &Rules<T>,
        what: &str,
        known: &BTreeSet<String>,
    ) -> &mut Self {
        for (selector, _) in rules.iter().filter(|(selector, _)| !known.contains(*selector)) {
            let qualified = || {
                known
                    .iter()
                    .map(String::as_str)
                    .find(|path| path.ends_with(&format!(".{selector}")))
            };
            let near = qualified().or_else(|| closest(selector, known.iter().map(String::as_str)));
            let help = near
                .map_or("use Avro's names, as in `com.example.Order.amount`".into(), |near| {
                    format!("did you mean `{near}`?")
                });
            self.0.push(
                Diagnostic::error(
                    "unmatched-selector",
                    format!("`{selector}` in `Config::{option}` matches no {what}"),
                )
                .help(help),
            );
        }
        self
    }

    fn texts(
        &mut self,
        option: &str,
        rules: &Rules<String>,
        is_valid: impl Fn(&String) -> bool,
        example: &str,
    ) {
        for (_, text) in rules.iter().filter(|(_, text)| !is_valid(text)) {
            self.0.push(
                Diagnostic::error(
                    "invalid-option",
                    format!("`Config::{option}` cannot take `{text}`"),
                )
                .help(format!("give it {example}")),
            );
        }
    }
}
