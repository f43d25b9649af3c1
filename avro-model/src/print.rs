//! Schemas back to JSON.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Write;

use crate::json::Quoted;
use crate::meaning::Meaning;
use crate::{Field, Graph, Json, Kind, Name, Node, NodeId};

/// What a printed schema includes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// Everything, in the order Java writes it, with each named type inlined at its first use.
    Complete,
    /// Everything about the root, with other named types left as references.
    Definition,
    /// The specification's Parsing Canonical Form.
    Canonical,
    /// The canonical form with what values mean, which tells whether two schemas are the same.
    Identity,
    /// The identity with aliases and valid defaults: all that resolution looks at.
    Resolution,
    /// That of the root, with other named types left as references.
    OwnResolution,
}

impl Style {
    /// Whether a named type is left as a reference, also at its first use.
    fn refers_to(self, node: &Node) -> bool {
        match self {
            // Its Rust type is a library's, which cannot bring the definition along.
            Self::Definition => !node.is_decimal_record(),
            other => other == Self::OwnResolution,
        }
    }
}

/// What is still to be written. References can chain deeper than the call stack allows.
enum Piece<'g> {
    Text(String),
    Type { id: NodeId, namespace: &'g str },
}

pub(crate) fn print(graph: &Graph, root: NodeId, style: Style) -> String {
    print_after(graph, root, style, HashSet::new())
}

/// Prints as if the `defined` types had been printed before.
pub(crate) fn print_after(
    graph: &Graph,
    root: NodeId,
    style: Style,
    mut defined: HashSet<NodeId>,
) -> String {
    let mut printer = Printer { graph, style, pieces: Vec::new() };
    let mut pending = vec![Piece::Type { id: root, namespace: "" }];
    let mut json = String::new();
    while let Some(piece) = pending.pop() {
        match piece {
            Piece::Text(text) => json.push_str(&text),
            Piece::Type { id, namespace } => match graph[id].name() {
                Some(name)
                    if !defined.insert(id) || (id != root && style.refers_to(&graph[id])) =>
                {
                    json.push_str(&printer.reference(name, namespace));
                }
                _ => {
                    printer.expand(&graph[id], namespace);
                    pending.extend(printer.pieces.drain(..).rev());
                }
            },
        }
    }
    json
}

struct Printer<'g> {
    graph: &'g Graph,
    style: Style,
    pieces: Vec<Piece<'g>>,
}

impl<'g> Printer<'g> {
    fn is_canonical(&self) -> bool {
        !matches!(self.style, Style::Complete | Style::Definition)
    }

    fn is_for_resolution(&self) -> bool {
        matches!(self.style, Style::Resolution | Style::OwnResolution)
    }

    fn text(&mut self, text: impl Into<String>) {
        self.pieces.push(Piece::Text(text.into()));
    }

    /// Java fingerprints odd names without escaping them.
    fn quoted(&self, name: &str) -> String {
        if self.style == Style::Canonical {
            format!("\"{name}\"")
        } else {
            Quoted(name).to_string()
        }
    }

    fn list<S: AsRef<str>>(&self, names: impl IntoIterator<Item = S>) -> String {
        let quoted: Vec<_> = names.into_iter().map(|name| self.quoted(name.as_ref())).collect();
        format!("[{}]", quoted.join(","))
    }

    fn reference(&self, name: &Name, namespace: &str) -> String {
        let is_keyword = Kind::primitive(name.simple()).is_some();
        if self.is_canonical() {
            self.quoted(name.full())
        } else if name.namespace() == namespace && !is_keyword {
            self.quoted(name.simple())
        } else if name.namespace().is_empty()
            && self.graph.names.contains_key(&Name::new(name.simple(), namespace))
        {
            self.quoted(&format!(".{name}"))
        } else {
            self.quoted(name.full())
        }
    }

    fn expand(&mut self, node: &'g Node, enclosing: &'g str) {
        let type_name = node.kind.type_name();
        let annotations = self.annotations(node);
        if let Kind::Union(branches) = &node.kind {
            self.text("[");
            for (index, &id) in branches.iter().enumerate() {
                self.text(if index == 0 { "" } else { "," });
                self.pieces.push(Piece::Type { id, namespace: enclosing });
            }
            return self.text("]");
        }
        if annotations.is_empty() && Kind::primitive(type_name).is_some() {
            return self.text(self.quoted(type_name));
        }
        self.text(self.opening(node, enclosing));
        let namespace = node.name().map_or(enclosing, Name::namespace);
        match &node.kind {
            Kind::Array(id) | Kind::Map(id) => {
                self.text(if type_name == "array" { ",\"items\":" } else { ",\"values\":" });
                self.pieces.push(Piece::Type { id: *id, namespace });
            }
            Kind::Record { fields, .. } => {
                self.text(",\"fields\":[");
                for (index, field) in fields.iter().enumerate() {
                    let separator = if index == 0 { "" } else { "," };
                    self.text(format!(
                        "{separator}{{\"name\":{},\"type\":",
                        self.quoted(&field.name)
                    ));
                    self.pieces.push(Piece::Type { id: field.node, namespace });
                    self.text(self.field_attributes(field) + "}");
                }
                self.text("]");
            }
            Kind::Enum { symbols, .. } => self.text(format!(",\"symbols\":{}", self.list(symbols))),
            Kind::Fixed(size) => self.text(format!(",\"size\":{size}")),
            _ => {}
        }
        self.text(annotations + "}");
    }

    fn opening(&self, node: &Node, enclosing: &str) -> String {
        let type_name = node.kind.type_name();
        let Some(named) = &node.named else { return format!("{{\"type\":\"{type_name}\"") };
        if self.is_canonical() {
            return format!(
                "{{\"name\":{},\"type\":\"{type_name}\"",
                self.quoted(named.name.full())
            );
        }
        let is_error = matches!(node.kind, Kind::Record { is_error: true, .. });
        let mut json = format!("{{\"type\":\"{}\"", if is_error { "error" } else { type_name });
        member(&mut json, "name", Quoted(named.name.simple()));
        if named.name.namespace() != enclosing {
            member(&mut json, "namespace", Quoted(named.name.namespace()));
        }
        if let Some(doc) = &named.doc {
            member(&mut json, "doc", Quoted(doc));
        }
        json
    }

    fn annotations(&self, node: &Node) -> String {
        let mut json = String::new();
        if self.style == Style::Identity || self.is_for_resolution() {
            let meaning = Meaning::of(node, None);
            if !meaning.is_empty() {
                member(&mut json, "logicalType", Quoted(&meaning.to_string()));
            }
            if let (true, Some(named)) = (self.is_for_resolution(), &node.named) {
                member(
                    &mut json,
                    "aliases",
                    self.list(BTreeSet::from_iter(named.aliases.iter().map(Name::full))),
                );
                if let Kind::Enum { default: Some(position), .. } = node.kind {
                    member(&mut json, "default", position);
                }
            }
        } else if self.style != Style::Canonical {
            members(&mut json, &node.properties);
            if let Some(named) = node.named.as_ref().filter(|named| !named.aliases.is_empty()) {
                let aliases = named.aliases.iter().map(|alias| match alias.namespace() {
                    namespace if namespace == named.name.namespace() => alias.simple().to_owned(),
                    namespace => format!("{namespace}.{}", alias.simple()),
                });
                member(&mut json, "aliases", self.list(aliases));
            }
        }
        json
    }

    fn field_attributes(&self, field: &Field) -> String {
        let mut json = String::new();
        if self.is_for_resolution() {
            member(&mut json, "aliases", self.list(BTreeSet::from_iter(&field.aliases)));
            member(&mut json, "default", format_args!("{:?}", field.encoded_default()));
        }
        if self.style == Style::Identity || self.is_for_resolution() {
            json.push_str(&Meaning::stated_on(field));
        }
        if self.is_canonical() {
            return json;
        }
        if let Some(doc) = &field.doc {
            member(&mut json, "doc", Quoted(doc));
        }
        if let Some(default) = &field.default {
            member(&mut json, "default", &default.json);
        }
        if !field.aliases.is_empty() {
            member(&mut json, "aliases", self.list(&field.aliases));
        }
        members(&mut json, &field.properties);
        json
    }
}

fn member(json: &mut String, key: &str, value: impl std::fmt::Display) {
    // Writing to a `String` cannot fail.
    let _ = write!(json, ",{}:{value}", Quoted(key));
}

fn members(json: &mut String, properties: &[(String, Json)]) {
    properties.iter().for_each(|(key, value)| member(json, key, value));
}
