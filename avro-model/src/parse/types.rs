//! JSON to nodes. A type that is wrong still gets a node, so that checking can go on around it.

use std::collections::btree_map::Entry;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use jsonc_parser::ast::{Object, StringLit, Value};

use super::attributes::{Attributes, locate};
use super::draft::{Draft, Reference};
use crate::annotation::Ignored;
use crate::suggest::guess;
use crate::{
    Diagnostic, Field, FieldDefault, Json, Kind, Location, Logical, Name, Named, Node, NodeId,
    Source,
};

pub(super) const COMPLEX_TYPES: [&str; 6] = ["record", "error", "enum", "array", "map", "fixed"];

/// Every type and alias inside a namespace repeats it, so a long one would cost quadratic memory.
const LONGEST_NAME: usize = 1024;

/// A record below this many types has its fields built after the types around it.
const DEEPEST_RECORD_IN_PLACE: usize = 32;

/// Adds the types of one source to the draft, and returns those at its top level.
pub(super) fn add(draft: &mut Draft, source: &Arc<Source>, json: &Value<'_>) -> Vec<NodeId> {
    let mut builder = Builder { draft, source, depth: 0, postponed: VecDeque::new() };
    let roots = match json {
        Value::Object(protocol) if source.is_protocol && protocol.get("protocol").is_some() => {
            builder.protocol(protocol)
        }
        _ => vec![builder.schema(json, &"".into())],
    };
    while let Some((record, declared, namespace)) = builder.postponed.pop_front() {
        let built = builder.fields(declared, &namespace);
        if let Kind::Record { fields, .. } = &mut builder.draft.graph.nodes[record.0].kind {
            *fields = built;
        }
    }
    roots
}

/// The fields or the symbols so far, by name.
type Siblings<'j> = HashMap<&'j str, Location>;

struct Builder<'j> {
    draft: &'j mut Draft,
    source: &'j Arc<Source>,
    /// How many types are being built around the type in hand.
    depth: usize,
    /// Records whose fields wait here, with their namespace, because records can nest deeper than
    /// the call stack allows.
    postponed: VecDeque<(NodeId, Vec<&'j Object<'j>>, Rc<str>)>,
}

impl<'j> Builder<'j> {
    fn error(&mut self, code: &'static str, at: Location, message: String, help: &str) {
        self.draft.diagnostics.push(Diagnostic::error(code, message).at(at).help(help));
    }

    fn warn(&mut self, code: &'static str, at: Location, message: String, help: &str) {
        self.draft.diagnostics.push(Diagnostic::warning(code, message).at(at).help(help));
    }

    fn push(&mut self, kind: Kind, location: Location) -> NodeId {
        let nodes = &mut self.draft.graph.nodes;
        let (logical, properties) = (None, Vec::new());
        nodes.push(Node {
            kind,
            named: None,
            logical,
            is_connect_type: false,
            properties,
            location,
        });
        NodeId(nodes.len() - 1)
    }

    /// Stands in for a type whose mistake has been reported.
    fn broken(&mut self, location: Location) -> NodeId {
        let id = self.push(Kind::Null, location);
        self.draft.broken.insert(id);
        id
    }

    fn schema_or_broken(
        &mut self,
        json: Option<&'j Value<'j>>,
        space: &Rc<str>,
        at: Location,
    ) -> NodeId {
        json.map(|json| self.schema(json, space)).unwrap_or_else(|| self.broken(at))
    }

    fn schema(&mut self, json: &'j Value<'j>, namespace: &Rc<str>) -> NodeId {
        let location = locate(self.source, json);
        self.depth += 1;
        let id = match json {
            Value::StringLit(name) => match Kind::primitive(&name.value) {
                Some(kind) => self.push(kind, location),
                None => self.reference(name, namespace),
            },
            Value::Array(union) => {
                let branches = union.elements.iter().map(|branch| self.schema(branch, namespace));
                let kind = Kind::Union(branches.collect());
                self.push(kind, location)
            }
            Value::Object(object) => self.object(object, namespace),
            _ => {
                let help = match json {
                    Value::NullKeyword(_) => r#"the null type is written in quotes: "null""#,
                    _ => "a type is a name in quotes, an object, or an array of branches",
                };
                let message = format!("{} is not a type", Json::from_ast(json));
                self.error("invalid-type", location.clone(), message, help);
                self.broken(location)
            }
        };
        self.depth -= 1;
        id
    }

    /// Messages are left out, but for the named types that they define.
    fn protocol(&mut self, protocol: &'j Object<'j>) -> Vec<NodeId> {
        let text = |key| protocol.get_string(key).map_or("", |text| &text.value);
        let namespace = Name::new(text("protocol"), text("namespace")).namespace().into();
        let list = |object: &'j Object<'j>, key| {
            object.get_array(key).map_or(&[][..], |array| &array.elements)
        };
        let roots =
            list(protocol, "types").iter().map(|json| self.schema(json, &namespace)).collect();
        let messages = protocol.get_object("messages").into_iter().flat_map(|all| &all.properties);
        for message in messages.filter_map(|message| message.value.as_object()) {
            let request = list(message, "request").iter();
            let parameters = request.filter_map(|parameter| parameter.as_object()?.get("type"));
            let types = parameters.chain(message.get("response")).map(|member| &member.value);
            types.chain(list(message, "errors")).for_each(|json| _ = self.schema(json, &namespace));
        }
        roots
    }

    fn reference(&mut self, name: &StringLit<'_>, namespace: &Rc<str>) -> NodeId {
        let placeholder = self.push(Kind::Null, locate(self.source, name));
        let (name, namespace) = (name.value.to_string(), Rc::clone(namespace));
        self.draft.references.push(Reference { placeholder, name, namespace });
        placeholder
    }

    fn object(&mut self, object: &'j Object<'j>, namespace: &Rc<str>) -> NodeId {
        let location = locate(self.source, object);
        let mut attributes = Attributes::new(self.source, object);
        let Some(type_name) = self.type_name(&mut attributes) else {
            attributes.into_properties(&mut self.draft.diagnostics);
            return self.broken(location);
        };
        let mut inner = |builder: &mut Self, key| {
            let json = attributes.require(key, &type_name.value, r#""string""#);
            builder.schema_or_broken(json, namespace, location.clone())
        };
        let kind = match &*type_name.value {
            "array" => Some(Kind::Array(inner(self, "items"))),
            "map" => Some(Kind::Map(inner(self, "values"))),
            other => Kind::primitive(other),
        };
        let id = match (kind, &*type_name.value) {
            (Some(kind), _) => self.push(kind, location),
            (None, word @ ("record" | "error" | "enum" | "fixed")) => {
                self.named(word, &mut attributes, namespace, location)
            }
            (None, word) => {
                let Some(intended) = intended_definition(word, &attributes) else {
                    let (place, home) = ("a reference to a named type", "the type's definition");
                    self.warn_of_stray_type(&attributes, place, home);
                    return self.reference(type_name, namespace);
                };
                let (at, help) =
                    (locate(self.source, type_name), format!("did you mean `{intended}`?"));
                self.error("unknown-type", at, format!("`{word}` is not a kind of type"), &help);
                self.named(intended, &mut attributes, namespace, location)
            }
        };
        self.annotate(id, attributes);
        id
    }

    fn type_name(&mut self, attributes: &mut Attributes<'j>) -> Option<&'j StringLit<'j>> {
        let (json, message, help) = match (attributes.peek("type"), attributes.peek("protocol")) {
            (None, Some(protocol)) => {
                (protocol, "this is a protocol, not a schema", "give its file the extension .avpr")
            }
            (Some(nested @ (Value::Array(_) | Value::Object(_))), _) => {
                let message = "only a field's `type` can be an object or a union";
                (nested, message, r#"remove the {"type": ..} around it"#)
            }
            _ => return attributes.require_string("type", "schema", r#""record""#),
        };
        self.error("invalid-type", locate(self.source, json), message.into(), help);
        None
    }

    fn annotate(&mut self, id: NodeId, mut attributes: Attributes<'j>) {
        let declared = attributes.peek("logicalType");
        attributes.warn_of_misspelt("logicalType");
        let node = &mut self.draft.graph.nodes[id.0];
        node.properties = attributes.into_properties(&mut self.draft.diagnostics);
        let specified = Logical::declared_on(node);
        node.logical = specified.as_ref().ok().copied().flatten();
        if node.logical.is_none() {
            node.logical = Logical::connected_on(node);
            node.is_connect_type = node.logical.is_some();
        }
        if let (Some(declared), Err(Ignored { reason, help }), None) =
            (declared, specified, node.logical)
        {
            let message = format!("{reason}, so this is a plain {}", node.kind.type_name());
            self.warn("invalid-logical-type", locate(self.source, declared), message, &help);
        }
    }

    fn named(
        &mut self,
        word: &str,
        attributes: &mut Attributes<'j>,
        enclosing: &str,
        whole: Location,
    ) -> NodeId {
        let declared = attributes.optional("namespace");
        let declared =
            declared.and_then(|json| attributes.string(json, "`namespace`", r#""com.example""#));
        let namespace = declared.map_or(enclosing, |declared| &declared.value);
        let literal = attributes.require_string("name", word, r#""Order""#);
        let mut name = Name::new(literal.map_or("", |literal| &literal.value), namespace);
        if name.full().len() > LONGEST_NAME {
            let message = format!("this type's full name is longer than {LONGEST_NAME} bytes");
            self.error("invalid-name", whole.clone(), message, "shorten the name or the namespace");
            name = Name::new("", "");
        }
        let id = match literal {
            Some(literal) => self.define(&name, locate(self.source, literal)),
            None => self.broken(whole),
        };
        let aliases =
            attributes.aliases().iter().map(|alias| Name::new(alias, name.namespace())).collect();
        attributes.warn_of_misspelt("aliases");
        attributes.warn_of_misspelt("namespace");
        let doc = attributes.doc();
        let kind = match word {
            "enum" => self.enumeration(attributes),
            "fixed" => Kind::Fixed(size(attributes).unwrap_or_else(|| {
                self.draft.broken.insert(id);
                0
            })),
            _ => {
                let (declared, namespace) = (declared_fields(attributes), name.namespace().into());
                let fields = if self.depth > DEEPEST_RECORD_IN_PLACE {
                    self.postponed.push_back((id, declared, namespace));
                    Vec::new()
                } else {
                    self.fields(declared, &namespace)
                };
                Kind::Record { fields, is_error: word == "error" }
            }
        };
        let node = &mut self.draft.graph.nodes[id.0];
        (node.kind, node.named) = (kind, Some(Named { name, aliases, doc }));
        id
    }

    fn define(&mut self, name: &Name, location: Location) -> NodeId {
        if Kind::primitive(name.full()).is_some() {
            let message = format!("`{name}` is a primitive type");
            self.error("invalid-name", location.clone(), message, "choose another name");
        }
        self.check_spelling(name.simple(), &location);
        let id = self.push(Kind::Null, location);
        match self.draft.graph.names.entry(name.clone()) {
            Entry::Occupied(first) => self.draft.repeats.push((id, *first.get())),
            Entry::Vacant(entry) => drop(entry.insert(id)),
        }
        id
    }

    /// Registries hold names that Java's default validator rejects, so they only get a warning.
    fn check_spelling(&mut self, name: &str, location: &Location) {
        let starts_well = name.starts_with(|first: char| first == '_' || first.is_alphabetic());
        if !starts_well || !name.chars().all(|each| each == '_' || each.is_alphanumeric()) {
            let message =
                format!("`{name}` is not a valid Avro name, and other libraries may reject it");
            let help = "start with a letter or `_`, and go on with letters, digits or `_`";
            self.warn("invalid-name", location.clone(), message, help);
        }
    }

    /// Checks the name of a field or a symbol against its siblings.
    fn member(&mut self, what: &str, name: &'j StringLit<'j>, seen: &mut Siblings<'j>) {
        let location = locate(self.source, name);
        self.check_spelling(&name.value, &location);
        if let Some(first) = seen.insert(&name.value, location.clone()) {
            let message = format!("the {what} `{}` appears twice", name.value);
            let error = Diagnostic::error("duplicate-name", message).at(location);
            let error = error.related(first, "first here").help("rename or remove one of them");
            self.draft.diagnostics.push(error);
        }
    }

    fn enumeration(&mut self, attributes: &mut Attributes<'j>) -> Kind {
        let mut seen = HashMap::new();
        let mut symbols = Vec::new();
        for json in attributes.require_array("symbols", "enum", r#"["OPEN", "CLOSED"]"#) {
            if let Some(symbol) = attributes.string(json, "a symbol", r#""OPEN""#) {
                self.member("symbol", symbol, &mut seen);
                symbols.push(symbol.value.to_string());
            }
        }
        attributes.warn_of_misspelt("default");
        // The attribute stays among the properties, so that it is printed even when it is invalid.
        let declared = attributes.peek("default").filter(|json| json.as_null_keyword().is_none());
        let wanted = declared.and_then(Value::as_string_lit).map(|symbol| &*symbol.value);
        let default = symbols.iter().position(|symbol| Some(symbol.as_str()) == wanted);
        if let (Some(json), None) = (declared, default) {
            let known = symbols.iter().map(String::as_str).filter(|_| wanted.is_some());
            let help = guess(wanted.unwrap_or_default(), known, "name one of the symbols");
            let message = "this default is not a symbol of the enum, so the enum has no default";
            self.warn("invalid-default", locate(self.source, json), message.into(), &help);
        }
        Kind::Enum { symbols, default }
    }

    fn fields(&mut self, declared: Vec<&'j Object<'j>>, namespace: &Rc<str>) -> Vec<Field> {
        let mut seen = HashMap::new();
        declared.into_iter().filter_map(|object| self.field(object, namespace, &mut seen)).collect()
    }

    fn field(
        &mut self,
        object: &'j Object<'j>,
        namespace: &Rc<str>,
        seen: &mut Siblings<'j>,
    ) -> Option<Field> {
        let mut attributes = Attributes::new(self.source, object);
        let name = attributes.require_string("name", "field", r#""id""#);
        let declared = attributes.require("type", "field", r#""string""#);
        let node = self.schema_or_broken(declared, namespace, locate(self.source, object));
        self.warn_of_logical_type_on_field(&attributes, node);
        let default = attributes.take("default").map(|json| FieldDefault {
            json: Json::from_ast(json),
            encoded: None,
            remedy: None,
            location: locate(self.source, json),
        });
        let (doc, aliases) = (attributes.doc(), attributes.aliases());
        attributes.warn_of_misspelt("default");
        attributes.warn_of_misspelt("aliases");
        let properties = attributes.into_properties(&mut self.draft.diagnostics);
        let name = name?;
        self.member("field", name, seen);
        let (location, name) = (locate(self.source, name), name.value.to_string());
        Some(Field { name, node, aliases, doc, default, properties, location })
    }

    fn warn_of_logical_type_on_field(&mut self, field: &Attributes<'j>, id: NodeId) {
        let Some(logical) = field.peek("logicalType").map(Json::from_ast) else { return };
        let graph = &self.draft.graph;
        let branches =
            if let Kind::Union(branches) = &graph[id].kind { &branches[..] } else { &[id] };
        let target =
            branches.iter().map(|id| &graph[*id]).find(|node| !matches!(node.kind, Kind::Null));
        if target.is_some_and(|node| node.property("logicalType") == Some(&logical)) {
            return;
        }
        let type_name =
            target.map(|node| node.kind.type_name()).filter(|name| Kind::primitive(name).is_some());
        let remedy = type_name.map_or("the type's definition".into(), |type_name| {
            let parameters = ["precision", "scale"].into_iter().filter_map(|key| {
                Some(format!(", \"{key}\": {}", Json::from_ast(field.peek(key)?)))
            });
            let parameters: String = parameters.collect();
            format!(r#"the type: {{"type": "{type_name}", "logicalType": {logical}{parameters}}}"#)
        });
        self.warn_of_stray_type(field, "a field", &remedy);
    }

    fn warn_of_stray_type(&mut self, attributes: &Attributes<'j>, place: &str, home: &str) {
        if let Some(json) = attributes.peek("logicalType") {
            let (at, help) = (locate(self.source, json), format!("move it into {home}"));
            let message = format!("`logicalType` has no effect on {place}");
            self.warn("misplaced-logical-type", at, message, &help);
        }
    }
}

fn declared_fields<'j>(record: &mut Attributes<'j>) -> Vec<&'j Object<'j>> {
    const EXAMPLE: &str = r#"{"name": "id", "type": "long"}"#;
    let mut objects = Vec::new();
    for json in record.require_array("fields", "record", &format!("[{EXAMPLE}]")) {
        match json {
            Value::Object(object) => objects.push(object),
            _ => record.invalid(json, "a field must be an object".into(), EXAMPLE),
        }
    }
    objects
}

/// The kind of definition that an object with an unknown `type` was meant to be. Without a body,
/// it is a reference.
fn intended_definition(word: &str, attributes: &Attributes<'_>) -> Option<&'static str> {
    let bodies = [("fields", "record"), ("symbols", "enum"), ("size", "fixed")];
    let (_, intended) = bodies.into_iter().find(|(body, _)| attributes.peek(body).is_some())?;
    (attributes.peek("name").is_some() && !word.contains('.')).then_some(intended)
}

fn size(attributes: &mut Attributes<'_>) -> Option<usize> {
    let json = attributes.require("size", "fixed", "16")?;
    let size = json.as_number_lit().and_then(|number| number.value.parse::<i32>().ok());
    let size = size.and_then(|size| usize::try_from(size).ok());
    if size.is_none() {
        attributes.invalid(json, "`size` must be a whole number of bytes, below 2^31".into(), "16");
    }
    size
}
