//! Checks the options against the schemas. A selector that matches nothing, or text that is not Rust,
//! would otherwise be lost, or be reported inside the generated file.

use std::collections::BTreeSet;

use avro_model::__private::{Mark, Scalar, closest, holds};
use avro_model::{Diagnostic, Graph, Kind, Node, NodeId};
use syn::parse::Parser;

use crate::options::{Options, Rules};

type Paths = BTreeSet<String>;

/// `unnamed` are the paths of unions and of files' types.
pub(super) fn mistakes(
    options: &Options,
    graph: &Graph,
    unnamed: &[(&str, NodeId)],
) -> Vec<Diagnostic> {
    let named = || graph.named_types().map(|(name, id)| (name, &graph[id]));
    let names = Paths::from_iter(named().map(|(name, _)| name.to_string()));
    let namespaces = named().map(|(name, _)| name.namespace().to_owned()).collect();
    let records = named().filter(|(_, node)| matches!(node.kind, Kind::Record { .. }));
    let records = records.map(|(name, _)| name.to_string()).collect();
    let (mut fields, mut members) = (Vec::new(), Paths::new());
    for (name, node) in named() {
        fields.extend(node.fields().iter().map(|it| (format!("{name}.{}", it.name), it.node)));
        members.extend(node.symbols().iter().map(|symbol| format!("{name}.{symbol}")));
    }
    let field_paths = Paths::from_iter(fields.iter().map(|(path, _)| path.clone()));
    members.extend(field_paths.clone());
    let unnamed = Vec::from_iter(unnamed.iter().map(|(path, id)| (path.to_string(), *id)));
    let types = names.iter().chain(unnamed.iter().map(|(path, _)| path)).cloned().collect();
    let holding = |is_wanted: fn(&Node) -> bool| -> Paths {
        let holders = fields.iter().chain(&unnamed).filter(|(_, id)| holds(graph, *id, &is_wanted));
        holders.map(|(path, _)| path.clone()).collect()
    };
    let maps = holding(|node| matches!(node.kind, Kind::Map(_)));
    let strings =
        holding(|it| matches!(it.kind, Kind::Map(_)) || Scalar::raw(it) == Some(Scalar::String));
    let bytes =
        holding(|it| matches!((&it.kind, Scalar::raw(it)), (Kind::Bytes, Some(Scalar::ByteVec))));
    let logical = graph.nodes().iter().filter_map(|node| node.property("logicalType")?.as_str());
    let logical = logical.map(str::to_owned).collect();

    let is_attribute = |text: &str| syn::Attribute::parse_outer.parse_str(text).is_ok();
    let is_type = |text: &str| syn::parse_str::<syn::Type>(text).is_ok();
    let is_path = |text: &str| syn::Path::parse_mod_style.parse_str(text).is_ok();
    let is_module =
        |text: &str| text.split("::").all(|name| syn::parse_str::<syn::Ident>(name).is_ok());
    let Options { derives, extern_paths, type_attributes, field_attributes, .. } = options;
    let mut check = Check { option: "", errors: Vec::new() };
    check.selectors("map_type", &options.maps, "map", &maps);
    check.selectors("string_type", &options.strings, "string", &strings);
    check.selectors("bytes_type", &options.bytes, "bytes", &bytes);
    for (option, is_stripped) in [("strip_namespace", true), ("module", false)] {
        let mut rules = Rules::default();
        let chosen = options.modules.iter().filter(|(_, module)| module.is_empty() == is_stripped);
        chosen.for_each(|(namespace, module)| rules.add(namespace, module.replace('.', "::")));
        check.selectors(option, &rules, "namespace", &namespaces);
        check.texts(
            &rules,
            |module| module.is_empty() || is_module(module),
            "modules below the generated code, such as `fleet::trucks`",
        );
    }
    let connect = holding(|node| node.is_connect_type || node.connect_bits().is_some());
    let fixeds = named().filter(|(_, node)| node.is_connect_type).map(|(name, _)| name.to_string());
    check.selectors(
        "raw",
        &options.raw,
        "field of a Connect type",
        &(&connect | &fixeds.collect::<Paths>()),
    );
    check.selectors("builders", &options.builders, "record", &records);
    check.selectors("derive", derives, "type", &types);
    check.texts(derives, is_path, "a trait, such as `Hash`");
    check.selectors("extern_path", extern_paths, "type", &names);
    check.texts(extern_paths, is_path, "a path, such as `::common::schemas`");
    check.selectors("type_attribute", type_attributes, "type", &types);
    check.texts(type_attributes, is_attribute, "an attribute, such as `#[non_exhaustive]`");
    check.selectors("field_attribute", field_attributes, "field or symbol", &members);
    check.texts(field_attributes, is_attribute, "an attribute, such as `#[deprecated]`");
    check.names("field_type", &options.field_types, "field", &field_paths);
    check.texts(&options.field_types, is_type, "a type, such as `Option<crate::Email>`");
    check.names("logical_type", &options.logical_types, "logical type", &logical);
    check.texts(&options.logical_types, is_type, "a type, such as `crate::Email`");
    check.selectors("redact", &options.redacted, "field or type", &(&field_paths | &types));
    for mark @ Mark(key, value) in &options.redacted_marks {
        let is_in = |node: &Node| {
            mark.is_among(&node.properties)
                || node.fields().iter().any(|it| mark.is_among(&it.properties))
        };
        if !graph.nodes().iter().any(is_in) {
            let message =
                format!("`Config::redact_property` finds no `{key}` with the value `{value}`");
            let help = "spell both as the schemas do";
            check.errors.push(Diagnostic::error("unmatched-selector", message).help(help));
        }
    }
    if options.json_schema && options.without_serde {
        let message = "`Config::json_schema` describes serde impls that `serde(false)` leaves out";
        let help = "derive schemars' `JsonSchema` together with serde's own traits";
        check.errors.push(Diagnostic::error("invalid-option", message).help(help));
    }
    check.errors
}

struct Check {
    /// The one that was named last.
    option: &'static str,
    errors: Vec<Diagnostic>,
}

impl Check {
    /// A selector is one of the `paths`, or stands above one. `.` is fine without any.
    fn selectors<T>(&mut self, option: &'static str, rules: &Rules<T>, what: &str, paths: &Paths) {
        let mut known = Paths::from([String::new()]);
        for path in paths.iter().take_while(|_| rules.iter().next().is_some()) {
            let ends = path.match_indices('.').map(|(at, _)| at).chain([path.len()]);
            known.extend(ends.map(|end| path[..end].to_owned()));
        }
        self.names(option, rules, what, &known);
    }

    fn names<T>(&mut self, option: &'static str, rules: &Rules<T>, what: &str, known: &Paths) {
        self.option = option;
        for (selector, _) in rules.iter().filter(|(selector, _)| !known.contains(*selector)) {
            let known = || known.iter().map(String::as_str);
            let qualified = known().find(|path| path.ends_with(&format!(".{selector}")));
            let help = match qualified.or_else(|| closest(selector, known())) {
                Some(near) => format!("did you mean `{near}`?"),
                None => "use Avro's names, as in `com.example.Order.amount`".into(),
            };
            let message = format!("`{selector}` in `Config::{option}` matches no {what}");
            self.errors.push(Diagnostic::error("unmatched-selector", message).help(help));
        }
    }

    fn texts(&mut self, rules: &Rules<String>, is_valid: impl Fn(&str) -> bool, example: &str) {
        for (_, text) in rules.iter().filter(|(_, text)| !is_valid(text)) {
            let message = format!("`Config::{}` cannot take `{text}`", self.option);
            let error = Diagnostic::error("invalid-option", message);
            self.errors.push(error.help(format!("give it {example}")));
        }
    }
}
