//! A linked set of schemas to Rust declarations.

mod abilities;
mod boxes;
mod envelopes;
mod layout;
mod mistakes;
mod types;

use std::collections::{HashMap, HashSet};

use avro_model::__private::{Case, Outlines, Scope, holds};
use avro_model::{Diagnostic, Graph, Kind, Logical, Node, NodeId, SchemaSet};
use boxes::Boxes;
use layout::{Layout, Place};
use syn::Attribute;
use syn::parse::Parser;

use crate::declaration::{Abilities, Body, Declaration, Field, Member, View};
use crate::options::{Options, Rules, below};

pub(crate) fn lower(
    schemas: &SchemaSet,
    options: &Options,
) -> Result<Vec<Declaration>, Vec<Diagnostic>> {
    let (graph, layout) = (schemas.graph(), Layout::new(schemas, &options.modules));
    let unnamed = layout.places.iter().filter(|place| graph[place.node].named.is_none());
    let unnamed = Vec::from_iter(unnamed.map(|place| (place.selector.as_str(), place.node)));
    let mistakes = mistakes::mistakes(options, graph, &unnamed);
    if !mistakes.is_empty() {
        return Err(mistakes);
    }
    let paths = layout.places.iter().map(|place| extern_path(graph, place, &options.extern_paths));
    let (extern_paths, boxes, outlines) =
        (paths.collect(), Boxes::new(graph), Outlines::new(graph));
    let lowering = Lowering { graph, options, layout, extern_paths, boxes, outlines };
    let positions = 0..lowering.layout.places.len();
    let mut declarations = Vec::from_iter(positions.map(|at| lowering.declare(schemas, at)));
    lowering.mark_envelopes(&mut declarations);
    abilities::work_out(&mut declarations);
    require_room_for_builders(&declarations)?;

    let mut layout = lowering.layout;
    for declaration in declarations.iter_mut().filter(|_| options.views) {
        let view = match declaration.body {
            _ if declaration.abilities.borrows => View::Borrowing,
            Body::Record(_) => View::Alias,
            _ => continue,
        };
        let name = format!("{}Ref", declaration.name.trim_end_matches('_'));
        declaration.view = view(layout.claim(&declaration.module, &name));
    }
    Ok(declarations)
}

/// bon's code names `Option` and `Some` without a path, and declares a type and a module beside the
/// record.
fn require_room_for_builders(declarations: &[Declaration]) -> Result<(), Vec<Diagnostic>> {
    let taken: HashSet<_> =
        declarations.iter().map(|each| (&each.module, each.name.clone())).collect();
    let modules: HashSet<_> = (declarations.iter())
        .flat_map(|each| (1..=each.module.len()).map(|depth| &each.module[..depth]))
        .collect();
    let clashes = declarations.iter().filter(|each| each.has_builder).filter_map(|each| {
        let needed = ["Option".into(), "Some".into(), format!("{}Builder", each.name)];
        let module = [&each.module[..], &[Case::Snake.apply(&needed[2])]].concat();
        let clash = (needed.into_iter().find(|name| taken.contains(&(&each.module, name.clone()))))
            .or_else(|| modules.get(&module[..])?.last().cloned())?;
        let error = Diagnostic::error(
            "invalid-option",
            format!("`{}` cannot have a builder beside anything called `{clash}`", each.name),
        );
        Some(error.help("give `Config::builders` narrower selectors"))
    });
    Some(Vec::from_iter(clashes)).filter(|errors| !errors.is_empty()).map_or(Ok(()), Err)
}

/// What lies below a selector is at the same place below its Rust path.
fn extern_path(graph: &Graph, place: &Place, rules: &Rules<String>) -> Option<syn::Path> {
    let (selector, path) = rules.narrowest(&place.selector)?;
    let mut path: syn::Path = syn::parse_str(path).ok()?;
    if let Some(deeper) =
        below(selector, graph[place.node].name().map_or("", |name| name.namespace()))
    {
        let parts = deeper.split('.').filter(|_| !deeper.is_empty());
        let modules = parts.flat_map(|part| Scope::default().claim_all(&[part], Case::Snake));
        let names = modules.chain([place.name.clone()]);
        path.segments
            .extend(names.filter_map(|name| syn::parse_str::<syn::PathSegment>(&name).ok()));
    }
    Some(path)
}

struct Lowering<'g> {
    graph: &'g Graph,
    options: &'g Options,
    layout: Layout,
    /// By position in the layout.
    extern_paths: Vec<Option<syn::Path>>,
    boxes: Boxes,
    outlines: Outlines<'g>,
}

/// The options have been checked, so each text parses.
fn attributes(rules: &Rules<String>, path: &str) -> Vec<Attribute> {
    rules.all(path).flat_map(|(_, text)| Attribute::parse_outer.parse_str(text)).flatten().collect()
}

impl Lowering<'_> {
    fn declare(&self, schemas: &SchemaSet, position: usize) -> Declaration {
        let Place { node, module, name, stands_alone, selector } = &self.layout.places[position];
        let (named, body) = (self.graph[*node].named.as_ref(), self.body(*node, selector));
        Declaration {
            module: module.clone(),
            name: name.clone(),
            avro_name: named
                .map(|named| (named.name.to_string(), self.outlines.schema_hash(*node))),
            definition: stands_alone.then(|| schemas.definition(*node)),
            doc: named
                .and_then(|named| named.doc.clone())
                .or_else(|| (!stands_alone).then(|| format!("A union in {selector}."))),
            extern_path: self.extern_paths[position].clone(),
            has_values: self.boxes.has_values(*node),
            has_serde: !self.options.without_serde,
            has_json_schema: self.options.json_schema,
            has_builder: matches!(body, Body::Record(_))
                && self.options.builders.narrowest(selector).is_some(),
            is_envelope: false,
            long_columns: None,
            abilities: Abilities::default(),
            view: View::None,
            derives: self
                .options
                .derives
                .all(selector)
                .flat_map(|(_, path)| syn::parse_str(path))
                .collect(),
            attributes: attributes(&self.options.type_attributes, selector),
            body,
        }
    }

    fn body(&self, id: NodeId, selector: &str) -> Body {
        let attributes =
            |name| attributes(&self.options.field_attributes, &format!("{selector}.{name}"));
        match &self.graph[id].kind {
            Kind::Record { fields, .. } => {
                let names = Vec::from_iter(fields.iter().map(|field| field.name.as_str()));
                let names = Scope::default().claim_all(&names, Case::Snake);
                let fields = names.into_iter().zip(fields).map(|(name, field)| {
                    let path = format!("{selector}.{}", field.name);
                    let mut value = self.value(id, field.node, &path);
                    let mut marks = self.options.redacted_marks.iter();
                    value.is_redacted |= marks.any(|mark| mark.is_on(self.graph, id, field));
                    let demand = value.foreign.as_ref().and_then(|_| self.demand(field, &path));
                    let default = field.encoded_default().filter(|_| self.can_hold_default(field));
                    let content = Field { demand, value, encoded_default: default.map(Vec::from) };
                    let (avro_name, doc) = (field.name.clone(), field.doc.clone());
                    Member { name, avro_name, doc, attributes: attributes(&field.name), content }
                });
                Body::Record(fields.collect())
            }
            Kind::Enum { symbols, default } => {
                let names = Vec::from_iter(symbols.iter().map(String::as_str));
                let names = Scope::default().claim_all(&names, Case::UpperCamel);
                let symbols = names.into_iter().zip(symbols).map(|(name, symbol)| {
                    let (avro_name, attributes) = (symbol.clone(), attributes(symbol));
                    Member { name, avro_name, doc: None, attributes, content: () }
                });
                Body::Enum { symbols: symbols.collect(), default: *default }
            }
            Kind::Union(branches) if self.graph.nullable(id).is_none() => {
                self.union(id, branches, selector)
            }
            _ => Body::Newtype(self.value(id, id, selector)),
        }
    }

    /// Whether `Debug` hides the value at `path`, whose type is `id`.
    fn is_redacted(&self, id: NodeId, path: &str) -> bool {
        let Options { redacted, redacted_marks, .. } = self.options;
        let is_selected = |path: &str| redacted.narrowest(path).is_some();
        let is_secret = |node: &Node| {
            node.name().is_some_and(|name| is_selected(name.full()))
                || redacted_marks.iter().any(|mark| mark.is_among(&node.properties))
        };
        is_selected(path) || holds(self.graph, id, &is_secret)
    }

    fn union(&self, id: NodeId, branches: &[NodeId], selector: &str) -> Body {
        let nodes: Vec<_> = branches.iter().map(|branch| &self.graph[*branch]).collect();
        let is_raw = self.is_raw(selector);
        let short_names: Vec<_> =
            nodes.iter().map(|node| Case::UpperCamel.apply(short_name(node, is_raw))).collect();
        let mut uses = HashMap::new();
        short_names.iter().for_each(|name| *uses.entry(name).or_insert(0) += 1);
        // `billing.Address` beside `shipping.Address` becomes `BillingAddress`.
        let distinct = nodes.iter().zip(&short_names).map(|(node, short)| match node.name() {
            Some(name) if uses[short] > 1 => {
                format!("{} {}", name.namespace().rsplit('.').next().unwrap_or(""), name.simple())
            }
            _ => short_name(node, is_raw).to_owned(),
        });
        let distinct: Vec<_> = distinct.collect();
        let names = Scope::default()
            .claim_all(&Vec::from_iter(distinct.iter().map(String::as_str)), Case::UpperCamel);
        let member = |(name, branch): (_, &NodeId)| Member {
            name,
            avro_name: self.graph[*branch].branch_name().to_owned(),
            doc: None,
            attributes: Vec::new(),
            content: self.value(id, *branch, selector),
        };
        let has_null = nodes.iter().any(|node| matches!(node.kind, Kind::Null));
        let blank =
            self.boxes.blank_branch(id, branches).filter(|position| *position > 0 && !has_null);
        Body::Union { branches: names.into_iter().zip(branches).map(member).collect(), blank }
    }
}

fn short_name(node: &Node, is_raw: bool) -> &str {
    let logical = node.logical_for_rust(is_raw);
    node.name()
        .map_or_else(|| logical.map_or(node.kind.type_name(), Logical::name), |name| name.simple())
}
